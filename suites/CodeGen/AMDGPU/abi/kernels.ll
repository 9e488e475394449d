; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Kernel arguments are scalar loads, merged, and only the inputs that are read are asked for.

define amdgpu_kernel void @one_load_for_all(ptr addrspace(1) %out, i32 %a, [3 x i32] %unused, i64 %b) {
  %wide = zext i32 %a to i64
  %sum = add i64 %wide, %b
  store i64 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @narrow_arguments_share_a_dword(ptr addrspace(1) %out, i1 %flag, i8 %byte, i16 %short) {
  %first = sext i8 %byte to i32
  %second = zext i16 %short to i32
  %chosen = select i1 %flag, i32 %first, i32 %second
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @pointer_stays_in_an_even_pair(i32 %unused, i32 %value, ptr addrspace(1) %out) {
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @packed_struct(ptr addrspace(1) %out, <{ i8, i32 }> %packed) {
  %misaligned = extractvalue <{ i8, i32 }> %packed, 1
  store i32 %misaligned, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @by_reference(ptr addrspace(1) %out, ptr addrspace(4) byref([4 x i32]) align 16 %table) {
  %last = getelementptr inbounds i32, ptr addrspace(4) %table, i64 3
  %value = load i32, ptr addrspace(4) %last
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @ids(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %sum = add i32 %z, %group
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @group_size_from_the_packet(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 6
  %size = load i16, ptr addrspace(4) %field, align 2
  store i16 %size, ptr addrspace(1) %out
  ret void
}
