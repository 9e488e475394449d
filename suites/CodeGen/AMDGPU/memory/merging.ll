; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck --check-prefix=GFX900 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; Neighbouring accesses become one, unless something between them may touch the same bytes.

define i32 @loads(ptr addrspace(1) %p) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @loads_around_a_store(ptr addrspace(1) %p, ptr addrspace(1) %other) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %other
  %b = load i32, ptr addrspace(1) %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @loads_around_an_unrelated_store(ptr addrspace(1) %p, ptr addrspace(1) noalias %other) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %other
  %b = load i32, ptr addrspace(1) %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @constant_bytes(ptr addrspace(1) %p) {
  %second = getelementptr i8, ptr addrspace(1) %p, i64 1
  %rest = getelementptr i8, ptr addrspace(1) %p, i64 2
  store i8 1, ptr addrspace(1) %p, align 4
  store i8 2, ptr addrspace(1) %second
  store i16 3, ptr addrspace(1) %rest
  ret void
}

define i16 @stored_value_is_reused(ptr addrspace(1) %p, i32 %x) {
  %high = getelementptr i8, ptr addrspace(1) %p, i64 2
  store i32 0, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %p
  %half = load i16, ptr addrspace(1) %high
  ret i16 %half
}

define i32 @two_lds_addresses(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i32 100
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @two_lds_addresses_far_apart(ptr addrspace(3) %p, i64 %a, i64 %b) {
  %q = getelementptr i64, ptr addrspace(3) %p, i32 320
  store i64 %a, ptr addrspace(3) %q
  store i64 %b, ptr addrspace(3) %p
  ret void
}
