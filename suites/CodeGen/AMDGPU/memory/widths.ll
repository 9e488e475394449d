; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck --check-prefix=GFX900 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; Accesses of any size and alignment, cut down to the bytes that matter.

define i32 @signed_byte(ptr addrspace(1) %p) {
  %byte = load i8, ptr addrspace(1) %p
  %wide = sext i8 %byte to i32
  ret i32 %wide
}

define i32 @only_the_third_byte(ptr addrspace(1) %p) {
  %word = load i32, ptr addrspace(1) %p
  %shifted = lshr i32 %word, 16
  %byte = and i32 %shifted, 255
  ret i32 %byte
}

define i32 @volatile_keeps_its_size(ptr addrspace(1) %p) {
  %pair = load volatile <2 x i32>, ptr addrspace(1) %p
  %second = extractelement <2 x i32> %pair, i32 1
  ret i32 %second
}

define void @three_dwords(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %value = load <3 x i32>, ptr addrspace(1) %from, align 4
  store <3 x i32> %value, ptr addrspace(1) %to, align 4
  ret void
}

define i32 @misaligned(ptr addrspace(3) %p) {
  %value = load i32, ptr addrspace(3) %p, align 2
  ret i32 %value
}

define void @seven_bytes(ptr addrspace(3) %p, i56 %value) {
  store i56 %value, ptr addrspace(3) %p, align 8
  ret void
}

define void @bits(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %bits = load <8 x i1>, ptr addrspace(1) %from
  %third = extractelement <8 x i1> %bits, i32 2
  store i1 %third, ptr addrspace(1) %to
  ret void
}

define <2 x i16> @into_the_high_half(ptr addrspace(3) %p, <2 x i16> %pair) {
  %half = load i16, ptr addrspace(3) %p
  %changed = insertelement <2 x i16> %pair, i16 %half, i32 1
  ret <2 x i16> %changed
}

define <2 x i16> @into_the_low_half(ptr addrspace(1) %p, <2 x i16> %pair) {
  %half = load i16, ptr addrspace(1) %p
  %changed = insertelement <2 x i16> %pair, i16 %half, i32 0
  ret <2 x i16> %changed
}

define void @from_the_high_half(ptr addrspace(1) %p, i32 %pair) {
  %high = lshr i32 %pair, 16
  %half = trunc i32 %high to i16
  store i16 %half, ptr addrspace(1) %p
  ret void
}

define i16 @only_the_indexed_element(ptr addrspace(1) %p, i32 %index) {
  %vector = load <12 x i16>, ptr addrspace(1) %p, align 8
  %small = and i32 %index, 15
  %element = extractelement <12 x i16> %vector, i32 %small
  ret i16 %element
}

define i32 @range_makes_the_mask_needless(ptr addrspace(1) %p) {
  %small = load i32, ptr addrspace(1) %p, !range !0
  %masked = and i32 %small, 255
  ret i32 %masked
}

!0 = !{i32 0, i32 200}
