; What needs HSA: flat pointers into each aperture, and the dispatch packet.

@cell = addrspace(3) global i32 poison

define amdgpu_kernel void @through_flat(ptr %out, i32 %value, i1 %is_local) {
  %slot = alloca i32, addrspace(5)
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %local = addrspacecast ptr addrspace(3) @cell to ptr
  %either = select i1 %is_local, ptr %local, ptr %private
  store volatile i32 %value, ptr %either
  %back = load volatile i32, ptr %either
  store i32 %back, ptr %out
  ret void
}

define amdgpu_kernel void @cast(ptr addrspace(1) %out, ptr addrspace(3) %pointer) {
  %flat = addrspacecast ptr addrspace(3) %pointer to ptr
  store ptr %flat, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @ids(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i32 12
  %grid = load i32, ptr addrspace(4) %field
  %v0 = insertelement <4 x i32> poison, i32 %y, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %z, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %group, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %grid, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}
