; RUN: wavecc check --strict %s -mtriple=amdgcn--amdpal -mcpu=fiji
; RUN: wavecc check --strict %s -mtriple=amdgcn--amdpal -mcpu=tahiti

; The zeros above a narrow value do not reach into the fault status behind it.
define amdgpu_ps float @status_of_a_byte(<4 x i32> inreg %buffer) {
  %both = call { i8, i32 } @llvm.amdgcn.struct.buffer.load(<4 x i32> %buffer, i32 0, i32 0, i32 0, i32 0)
  %status = extractvalue { i8, i32 } %both, 1
  %result = bitcast i32 %status to float
  ret float %result
}

; PAL's table of descriptors lies where the attribute says.
define amdgpu_kernel void @far_table(ptr addrspace(5) %to, i32 %x) "amdgpu-git-ptr-high"="0x77" {
  store i32 %x, ptr addrspace(5) %to
  ret void
}

; On GFX6 a bfloat travels as a float, so it is never a signalling NaN.
define i16 @bits_of(bfloat %x) {
  %bits = bitcast bfloat %x to i16
  ret i16 %bits
}
