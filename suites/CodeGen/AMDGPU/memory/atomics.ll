; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Atomics with and without an instruction, and the waits and invalidations of each ordering.

define void @unused_result(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret void
}

define i64 @sequentially_consistent(ptr addrspace(1) %p, i64 %x) {
  %old = atomicrmw umax ptr addrspace(1) %p, i64 %x seq_cst, !amdgpu.no.remote.memory !{}
  ret i64 %old
}

define i32 @may_cross_pcie(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw or ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %old
}

define i32 @in_lds(ptr addrspace(3) %p, i32 %x) {
  %old = atomicrmw uinc_wrap ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %old
}

define { i32, i1 } @compare_and_swap(ptr addrspace(1) %p, i32 %new) {
  %expected = load i32, ptr addrspace(1) %p
  %result = cmpxchg ptr addrspace(1) %p, i32 %expected, i32 %new monotonic monotonic
  ret { i32, i1 } %result
}

define { i64, i1 } @compare_and_swap_in_lds(ptr addrspace(3) %p, i64 %new) {
  %expected = load i64, ptr addrspace(3) %p
  %result = cmpxchg ptr addrspace(3) %p, i64 %expected, i64 %new monotonic monotonic
  ret { i64, i1 } %result
}

define i32 @nand_is_a_loop(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %old
}

define i8 @byte_within_its_word(ptr addrspace(3) %p, i8 %x, i32 %word) {
  store i32 %word, ptr addrspace(3) %p
  %third = getelementptr i8, ptr addrspace(3) %p, i32 2
  %old = atomicrmw udec_wrap ptr addrspace(3) %third, i8 %x monotonic
  ret i8 %old
}

define i32 @private_needs_no_atomic(ptr addrspace(5) %p, i32 %x) {
  %old = atomicrmw min ptr addrspace(5) %p, i32 %x seq_cst
  ret i32 %old
}

define i32 @release_and_acquire(ptr addrspace(1) %flag, ptr addrspace(1) %data) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  fence syncscope("workgroup") acquire
  %value = load atomic i32, ptr addrspace(1) %data syncscope("agent") acquire, align 4
  ret i32 %value
}
