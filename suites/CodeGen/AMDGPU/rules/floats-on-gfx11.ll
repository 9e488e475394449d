; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Rules for instructions that GFX11 adds. No proof covers them.

define float @maxmin(float %x, float %y, float %z) {
  %maxnum = call float @llvm.maxnum(float %x, float %y)
  %minnum = call float @llvm.minnum(float %maxnum, float %z)
  ret float %minnum
}

define float @minmax(float %x, float %y, float %z) {
  %minnum = call float @llvm.minnum(float %x, float %y)
  %maxnum = call float @llvm.maxnum(float %minnum, float %z)
  ret float %maxnum
}
