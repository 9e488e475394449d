; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s | FileCheck --check-prefix=FIJI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010 < %s | FileCheck --check-prefix=GFX1010 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=fiji
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010

; Bases, indices and offsets in each family of instructions.

define amdgpu_kernel void @scalar_base_and_index(ptr addrspace(1) %array) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = add i32 %id, 100
  %slot = getelementptr i32, ptr addrspace(1) %array, i32 %next
  store i32 %id, ptr addrspace(1) %slot
  ret void
}

define i32 @negative_offset(ptr addrspace(1) %p) {
  %before = getelementptr i32, ptr addrspace(1) %p, i64 -3
  %value = load i32, ptr addrspace(1) %before
  ret i32 %value
}

define i32 @far_offsets_share_an_addition(ptr addrspace(1) %p) {
  %first = getelementptr i8, ptr addrspace(1) %p, i64 8192
  %second = getelementptr i8, ptr addrspace(1) %p, i64 8400
  %a = load i32, ptr addrspace(1) %first
  %b = load i32, ptr addrspace(1) %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

define amdgpu_kernel void @scalar_load_with_a_far_offset(ptr addrspace(1) %out, ptr addrspace(4) %table) {
  %entry = getelementptr i32, ptr addrspace(4) %table, i64 1000
  %value = load i32, ptr addrspace(4) %entry
  %next = add i32 %value, 1
  store i32 %next, ptr addrspace(1) %out
  ret void
}

define i32 @narrow_constant_pointer(ptr addrspace(6) inreg %table) {
  %entry = getelementptr inbounds i32, ptr addrspace(6) %table, i32 2
  %value = load i32, ptr addrspace(6) %entry
  ret i32 %value
}

define i32 @lds_base_may_be_negative(ptr addrspace(3) %p) {
  %entry = getelementptr i32, ptr addrspace(3) %p, i32 5
  %value = load i32, ptr addrspace(3) %entry
  ret i32 %value
}

define amdgpu_kernel void @scalar_until_written(ptr addrspace(1) %first, ptr addrspace(1) %second) {
  %a = load i32, ptr addrspace(1) %first
  %doubled = shl i32 %a, 1
  store i32 %doubled, ptr addrspace(1) %second
  %b = load i32, ptr addrspace(1) %first
  %next = add i32 %b, 1
  store i32 %next, ptr addrspace(1) %first
  ret void
}

define amdgpu_kernel void @offsets_follow_their_accesses(ptr addrspace(1) %out, ptr addrspace(3) %local, i1 %copies) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %first = getelementptr [8 x i32], ptr addrspace(3) %local, i32 %id, i32 1
  %second = getelementptr [8 x i32], ptr addrspace(3) %local, i32 %id, i32 5
  br i1 %copies, label %copy, label %done

copy:
  %a = load i32, ptr addrspace(3) %first
  %b = load i32, ptr addrspace(3) %second
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %to
  br label %done

done:
  ret void
}
