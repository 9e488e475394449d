; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; Rules for v_mad_mix, which no proof covers.

define half @mixed_fmad_to_half(half %h, half %i, float %z) "denormal-fp-math"="preserve-sign" {
  %fpext = fpext half %h to float
  %fpext2 = fpext half %i to float
  %fmul = fmul float %fpext, %fpext2
  %fadd = fadd float %fmul, %z
  %fptrunc = fptrunc float %fadd to half
  ret half %fptrunc
}
