; RUN: llc -mtriple=amdgcn-- -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-- -mcpu=gfx1010 < %s | FileCheck --check-prefix=GFX1010 %s
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=gfx1010

; Interpolation, sampling, exports and kill.

define amdgpu_ps float @interpolate(i32 inreg %primitive, <2 x float> %weights) {
  %i = extractelement <2 x float> %weights, i32 0
  %j = extractelement <2 x float> %weights, i32 1
  %partial = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 2, i32 %primitive)
  %smooth = call float @llvm.amdgcn.interp.p2(float %partial, float %j, i32 1, i32 2, i32 %primitive)
  %flat = call float @llvm.amdgcn.interp.mov(i32 2, i32 3, i32 0, i32 %primitive)
  %sum = fadd float %smooth, %flat
  ret float %sum
}

define amdgpu_ps float @only_the_channel_that_is_read(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %blue = extractelement <4 x float> %texel, i32 2
  ret float %blue
}

define amdgpu_ps <4 x float> @explicit_level_needs_no_quads(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t, float %face, float %level) {
  %texel = call <4 x float> @llvm.amdgcn.image.sample.l.cube(i32 15, float %s, float %t, float %face, float %level, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %texel
}

define amdgpu_ps <2 x float> @fetch(<8 x i32> inreg %image, i32 %x, i32 %y) {
  %texel = call <2 x float> @llvm.amdgcn.image.load.2d(i32 5, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  ret <2 x float> %texel
}

define amdgpu_ps void @exports(float %depth, i32 %bits) {
  %colours = bitcast i32 %bits to <2 x half>
  call void @llvm.amdgcn.exp(i32 8, i32 1, float %depth, float poison, float poison, float poison, i1 false, i1 false)
  call void @llvm.amdgcn.exp.compr(i32 0, i32 15, <2 x half> %colours, <2 x half> zeroinitializer, i1 true, i1 true)
  ret void
}

define amdgpu_ps void @kill(i32 %coverage, float %shade) {
  %is_covered = icmp ne i32 %coverage, 12345
  call void @llvm.amdgcn.kill(i1 %is_covered)
  call void @llvm.amdgcn.exp(i32 0, i32 1, float %shade, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

define amdgpu_ps float @image_differs_between_lanes(<8 x i32> %image, <4 x i32> inreg %sampler, float %s) {
  %texel = call float @llvm.amdgcn.image.sample.lz.1d(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %texel
}
