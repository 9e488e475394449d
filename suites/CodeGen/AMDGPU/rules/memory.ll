; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdpal -mcpu=gfx900

; Each function fires the rule of its name, which no proof covers.

@table = addrspace(4) constant [2 x i32] [i32 7, i32 11]

define <2 x i16> @load_low_half_of_constant(ptr addrspace(1) %p) {
  %half = load i16, ptr addrspace(1) %p
  %pair = insertelement <2 x i16> <i16 0, i16 1234>, i16 %half, i32 0
  ret <2 x i16> %pair
}

define <2 x i16> @load_only_high_half(ptr addrspace(1) %p) {
  %half = load i16, ptr addrspace(1) %p
  %pair = insertelement <2 x i16> poison, i16 %half, i32 1
  ret <2 x i16> %pair
}

define i32 @symbol(i1 %second) {
  %index = zext i1 %second to i32
  %p = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %value = load i32, ptr addrspace(4) %p
  ret i32 %value
}
