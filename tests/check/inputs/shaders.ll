; Shaders: interpolation, samples, buffers, exports and results for an epilog.

define amdgpu_ps void @textured(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %primitive, float %unused, <2 x float> %ij) {
  %i = extractelement <2 x float> %ij, i32 0
  %j = extractelement <2 x float> %ij, i32 1
  %partial = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 2, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %partial, float %j, i32 1, i32 2, i32 %primitive)
  %v = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 1, i32 %primitive)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %green = extractelement <4 x float> %texel, i32 1
  %alpha = extractelement <4 x float> %texel, i32 3
  %packed = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %green, float %alpha)
  call void @llvm.amdgcn.exp.compr(i32 1, i32 15, <2 x half> %packed, <2 x half> zeroinitializer, i1 true, i1 true)
  ret void
}

define amdgpu_vs void @vertex(<4 x i32> inreg %constants, <8 x i32> inreg %image, i32 %index) {
  %scale = call float @llvm.amdgcn.s.buffer.load(<4 x i32> %constants, i32 20, i32 0)
  %x = call float @llvm.amdgcn.struct.buffer.load(<4 x i32> %constants, i32 %index, i32 8, i32 0, i32 0)
  %y = call float @llvm.amdgcn.image.load.1d(i32 4, i32 %index, <8 x i32> %image, i32 0, i32 0)
  %scaled = fmul float %x, %scale
  call void @llvm.amdgcn.exp(i32 33, i32 5, float %y, float poison, float %x, float poison, i1 false, i1 false)
  call void @llvm.amdgcn.exp(i32 12, i32 15, float %scaled, float %y, float 0.0, float 1.0, i1 true, i1 false)
  ret void
}

define amdgpu_cs void @compute(<4 x i32> inreg %buffer, i32 %index, <2 x i32> %value) {
  %offset = shl i32 %index, 3
  call void @llvm.amdgcn.raw.buffer.store(<2 x i32> %value, <4 x i32> %buffer, i32 %offset, i32 16, i32 0)
  ret void
}

define amdgpu_ps { i32, float } @for_an_epilog(i32 inreg %a, float %b) {
  %array = alloca [64 x float], addrspace(5)
  %slot = getelementptr float, ptr addrspace(5) %array, i32 %a
  store volatile float %b, ptr addrspace(5) %slot
  %back = load volatile float, ptr addrspace(5) %slot
  %next = add i32 %a, 1
  %first = insertvalue { i32, float } poison, i32 %next, 0
  %both = insertvalue { i32, float } %first, float %back, 1
  ret { i32, float } %both
}
