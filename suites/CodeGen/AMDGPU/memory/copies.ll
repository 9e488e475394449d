; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck --check-prefix=GFX900 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; memcpy, memmove and memset: in a row when short, and in loops otherwise.

define void @short_copy(ptr addrspace(1) noalias %to, ptr addrspace(1) noalias %from) {
  call void @llvm.memcpy(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i64 23, i1 false)
  ret void
}

define void @short_move(ptr addrspace(1) %from) {
  %to = getelementptr i8, ptr addrspace(1) %from, i64 4
  call void @llvm.memmove(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i64 24, i1 false)
  ret void
}

define void @long_fill(ptr addrspace(1) %to, i8 %byte) {
  call void @llvm.memset(ptr addrspace(1) align 4 %to, i8 %byte, i64 290, i1 false)
  ret void
}

define void @move_of_any_length(ptr addrspace(1) %middle, i32 %distance, i32 %length) {
  %bytes = and i32 %length, 63
  %signed = ashr i32 %distance, 27
  %from = getelementptr i8, ptr addrspace(1) %middle, i32 16
  %to = getelementptr i8, ptr addrspace(1) %from, i32 %signed
  call void @llvm.memmove(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %bytes, i1 false)
  ret void
}

define i32 @copy_into_registers(ptr addrspace(1) %from) {
  %copy = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) align 4 %copy, ptr addrspace(1) align 4 %from, i32 16, i1 false)
  %third = getelementptr i32, ptr addrspace(5) %copy, i32 2
  %value = load i32, ptr addrspace(5) %third
  ret i32 %value
}
