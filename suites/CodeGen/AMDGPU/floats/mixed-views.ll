; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

; A clamp of two halves is no modifier of the float sum that made their bits.
define <2 x half> @clamp_halves_of_a_float(float %x, float %y) {
  %sum = fadd float %x, %y
  %halves = bitcast float %sum to <2 x half>
  %low = call <2 x half> @llvm.maxnum(<2 x half> %halves, <2 x half> zeroinitializer)
  %both = call <2 x half> @llvm.minnum(<2 x half> %low, <2 x half> splat (half 1.0))
  ret <2 x half> %both
}

define float @dot_with_a_magnitude(i32 %a, i32 %b, float %c) {
  %size = call float @llvm.fabs(float %c)
  %dot = call float @llvm.amdgcn.dot4.f32.fp8.fp8(i32 %a, i32 %b, float %size)
  ret float %dot
}

; The addend of a dot product of halves can be negated, but has no modifier for its magnitude.
define float @dot_of_halves_with_a_magnitude(<2 x half> %a, <2 x half> %b, float %c) {
  %size = call float @llvm.fabs(float %c)
  %dot = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> %b, float %size, i1 false)
  ret float %dot
}

; The y and z of a work-group share a register, whether or not the kernel asks for z.
define amdgpu_kernel void @row_of_group(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %y, ptr addrspace(1) %out
  ret void
}
