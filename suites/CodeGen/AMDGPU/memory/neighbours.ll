; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel

; Accesses to two LDS variables share a base, and each must keep its order with the others of its own variable.

@first = addrspace(3) global [2 x i32] poison
@second = addrspace(3) global [2 x i32] poison

define amdgpu_kernel void @two_variables(ptr addrspace(1) %out, i8 %a) "amdgpu-flat-work-group-size"="1,1" {
  %late = load i8, ptr addrspace(1) %out
  store i8 %a, ptr addrspace(3) @first
  store i8 %late, ptr addrspace(3) @second
  %word = load i16, ptr addrspace(3) @second
  %low = and i16 %word, 255
  %high = lshr i16 %word, 8
  %byte = trunc i16 %low to i8
  %keep = getelementptr i8, ptr addrspace(3) @first, i32 7
  %other = trunc i16 %high to i8
  store volatile i8 %other, ptr addrspace(3) %keep
  %flipped = xor i8 %byte, 1
  store i8 %flipped, ptr addrspace(1) %out
  ret void
}
