; RUN: llc -mtriple=amdgcn-- -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-- -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=gfx1100

; Accesses through a buffer descriptor.

define amdgpu_ps i32 @constants_merge(<4 x i32> inreg %buffer) {
  %a = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 16, i32 0)
  %b = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 20, i32 0)
  %far = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 2048, i32 0)
  %near = add i32 %a, %b
  %sum = add i32 %near, %far
  ret i32 %sum
}

define amdgpu_ps float @offset_differs_between_lanes(<4 x i32> inreg %buffer, i32 %index) {
  %aligned = and i32 %index, 252
  %offset = add i32 %aligned, 8
  %value = call float @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 %offset, i32 0)
  ret float %value
}

define amdgpu_cs void @raw_to_indexed(<4 x i32> inreg %from, <4 x i32> inreg %to, i32 inreg %start, i32 %index) {
  %value = call <2 x float> @llvm.amdgcn.raw.buffer.load(<4 x i32> %from, i32 4100, i32 %start, i32 1)
  call void @llvm.amdgcn.struct.buffer.store(<2 x float> %value, <4 x i32> %to, i32 %index, i32 8, i32 0, i32 2)
  ret void
}

define amdgpu_cs float @compare_and_swap(<4 x i32> inreg %buffer, i32 %offset, i32 %expected, i32 %new) {
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap(i32 %new, i32 %expected, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %bits = bitcast i32 %old to float
  ret float %bits
}

define amdgpu_ps float @descriptor_differs_between_lanes(<4 x i32> inreg %first, <4 x i32> inreg %second, i32 %choice) {
  %is_first = trunc i32 %choice to i1
  %buffer = select i1 %is_first, <4 x i32> %first, <4 x i32> %second
  %value = call float @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 8, i32 0)
  ret float %value
}
