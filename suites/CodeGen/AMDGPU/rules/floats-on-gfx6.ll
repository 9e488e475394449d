; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti

; Rules for processors without halves or rounding of doubles. No proof covers them.

define float @already_half(half %h, float %x) {
  %floor = call half @llvm.floor(half %h)
  %fneg = fneg half %floor
  %fpext = fpext half %fneg to float
  %fadd = fadd float %fpext, %x
  ret float %fadd
}

define i1 @half_class(half %h) {
  %is_fpclass = call i1 @llvm.is.fpclass(half %h, i32 166)
  ret i1 %is_fpclass
}

define half @half_fmul(half %h, half %i) {
  %fmul = fmul half %h, %i
  ret half %fmul
}

define half @half_minnum(half %h, half %i) {
  %minnum = call half @llvm.minnum(half %h, half %i)
  ret half %minnum
}

define half @half_maxnum(half %h, half %i) {
  %maxnum = call half @llvm.maxnum(half %h, half %i)
  ret half %maxnum
}

define half @half_fma(half %h, half %i, half %j) {
  %fma = call half @llvm.fma(half %h, half %i, half %j)
  ret half %fma
}

define half @half_fmed3(half %h, half %i, half %j) {
  %fmed3 = call half @llvm.amdgcn.fmed3(half %h, half %i, half %j)
  ret half %fmed3
}

define half @half_clamp(half %h) {
  %maxnum = call half @llvm.maxnum(half %h, half 0.0)
  %minnum = call half @llvm.minnum(half %maxnum, half 1.0)
  ret half %minnum
}

define half @half_canonicalize(half %h) {
  %canonicalize = call half @llvm.canonicalize(half %h)
  ret half %canonicalize
}

define half @half_floor(half %h) {
  %floor = call half @llvm.floor(half %h)
  ret half %floor
}

define half @half_ceil(half %h) {
  %ceil = call half @llvm.ceil(half %h)
  ret half %ceil
}

define half @half_trunc(half %h) {
  %trunc = call half @llvm.trunc(half %h)
  ret half %trunc
}

define half @half_rint(half %h) {
  %rint = call half @llvm.rint(half %h)
  ret half %rint
}

define half @half_frexp_mant(half %h) {
  %frexp_mant = call half @llvm.amdgcn.frexp.mant(half %h)
  ret half %frexp_mant
}

define half @half_sqrt(half %h) {
  %sqrt = call half @llvm.sqrt(half %h)
  ret half %sqrt
}

define half @half_rsq(half %h) {
  %rsq = call half @llvm.amdgcn.rsq(half %h)
  ret half %rsq
}

define half @half_rcp(half %h) {
  %rcp = call half @llvm.amdgcn.rcp(half %h)
  ret half %rcp
}

define half @half_ldexp(half %h, i32 %n) {
  %ldexp = call half @llvm.ldexp(half %h, i32 %n)
  ret half %ldexp
}

define i16 @half_frexp_exp(half %h) {
  %frexp_exp = call i16 @llvm.amdgcn.frexp.exp(half %h)
  ret i16 %frexp_exp
}

define i1 @half_oeq(half %h, half %i) {
  %fcmp_oeq = fcmp oeq half %h, %i
  ret i1 %fcmp_oeq
}

define i1 @half_ole(half %h, half %i) {
  %fcmp_ole = fcmp ole half %h, %i
  ret i1 %fcmp_ole
}

define i1 @half_one(half %h, half %i) {
  %fcmp_one = fcmp one half %h, %i
  ret i1 %fcmp_one
}

define i1 @half_ord(half %h, half %i) {
  %fcmp_ord = fcmp ord half %h, %i
  ret i1 %fcmp_ord
}

define i1 @half_uno(half %h, half %i) {
  %fcmp_uno = fcmp uno half %h, %i
  ret i1 %fcmp_uno
}

define i1 @half_ueq(half %h, half %i) {
  %fcmp_ueq = fcmp ueq half %h, %i
  ret i1 %fcmp_ueq
}

define i1 @half_ult(half %h, half %i) {
  %fcmp_ult = fcmp ult half %h, %i
  ret i1 %fcmp_ult
}

define i1 @half_ule(half %h, half %i) {
  %fcmp_ule = fcmp ule half %h, %i
  ret i1 %fcmp_ule
}

define i1 @half_une(half %h, half %i) {
  %fcmp_une = fcmp une half %h, %i
  ret i1 %fcmp_une
}

define <2 x half> @unpack_fadd(<2 x half> %u, <2 x half> %v) {
  %fadd = fadd <2 x half> %u, %v
  ret <2 x half> %fadd
}

define <2 x half> @unpack_fmul(<2 x half> %u, <2 x half> %v) {
  %fmul = fmul <2 x half> %u, %v
  ret <2 x half> %fmul
}

define <2 x half> @unpack_minnum(<2 x half> %u, <2 x half> %v) {
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %u, <2 x half> %v)
  ret <2 x half> %minnum
}

define <2 x half> @unpack_maxnum(<2 x half> %u, <2 x half> %v) {
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %u, <2 x half> %v)
  ret <2 x half> %maxnum
}

define <2 x half> @unpack_fma(<2 x half> %u, <2 x half> %v, <2 x half> %w) {
  %fma = call <2 x half> @llvm.fma(<2 x half> %u, <2 x half> %v, <2 x half> %w)
  ret <2 x half> %fma
}

define <2 x half> @unpack_canonicalize(<2 x half> %u) {
  %canonicalize = call <2 x half> @llvm.canonicalize(<2 x half> %u)
  ret <2 x half> %canonicalize
}

define <2 x half> @unpack_clamp(<2 x half> %u) {
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %u, <2 x half> splat (half 0.0))
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %maxnum, <2 x half> splat (half 1.0))
  ret <2 x half> %minnum
}

define double @ceil_double(double %d) {
  %ceil = call double @llvm.ceil(double %d)
  ret double %ceil
}

define double @rint_double(double %d) {
  %rint = call double @llvm.rint(double %d)
  ret double %rint
}

define float @min_legacy(float %x, float %y) {
  %fcmp_olt = fcmp olt float %x, %y
  %select = select i1 %fcmp_olt, float %x, float %y
  ret float %select
}

define float @max_legacy(float %x, float %y) {
  %fcmp_oge = fcmp oge float %x, %y
  %select = select nsz i1 %fcmp_oge, float %x, float %y
  ret float %select
}

define float @larger_of_two_zeros(float %x, float %y) {
  %fcmp_oge = fcmp oge float %x, %y
  %select = select i1 %fcmp_oge, float %x, float %y
  ret float %select
}
