; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906

; Each function fires the rule of its name, which no proof covers.

define float @fneg_twice(float %x) {
  %fneg = fneg float %x
  %fneg2 = fneg float %fneg
  ret float %fneg2
}

define float @fabs_of_fneg(float %x) {
  %fneg = fneg float %x
  %fabs = call float @llvm.fabs(float %fneg)
  ret float %fabs
}

define float @fabs_of_fabs(float %x) {
  %fabs = call float @llvm.fabs(float %x)
  %fabs2 = call float @llvm.fabs(float %fabs)
  ret float %fabs2
}

define float @fabs_of_copysign(float %x, float %y) {
  %copysign = call float @llvm.copysign(float %x, float %y)
  %fabs = call float @llvm.fabs(float %copysign)
  ret float %fabs
}

define float @fabs_nonnegative(i32 %n) {
  %lshr = lshr i32 %n, 1
  %bitcast = bitcast i32 %lshr to float
  %fabs = call float @llvm.fabs(float %bitcast)
  ret float %fabs
}

define float @copysign_of_fneg(float %x, float %y) {
  %fneg = fneg float %x
  %copysign = call float @llvm.copysign(float %fneg, float %y)
  ret float %copysign
}

define float @copysign_of_fabs(float %x, float %y) {
  %fabs = call float @llvm.fabs(float %x)
  %copysign = call float @llvm.copysign(float %fabs, float %y)
  ret float %copysign
}

define float @copysign_of_copysign(float %x, float %z, float %y) {
  %copysign = call float @llvm.copysign(float %x, float %z)
  %copysign2 = call float @llvm.copysign(float %copysign, float %y)
  ret float %copysign2
}

define float @copysign_from_fpext(float %x, half %h) {
  %fpext = fpext nnan half %h to float
  %copysign = call float @llvm.copysign(float %x, float %fpext)
  ret float %copysign
}

define float @copysign_from_fptrunc(float %x, double %d) {
  %fptrunc = fptrunc nnan double %d to float
  %copysign = call float @llvm.copysign(float %x, float %fptrunc)
  ret float %copysign
}

define float @copysign_from_copysign(float %x, float %z, float %y) {
  %copysign = call float @llvm.copysign(float %z, float %y)
  %copysign2 = call float @llvm.copysign(float %x, float %copysign)
  ret float %copysign2
}

define float @copysign_positive(float %x) {
  %copysign = call float @llvm.copysign(float %x, float 2.0)
  ret float %copysign
}

define float @copysign_negative(float %x) {
  %copysign = call float @llvm.copysign(float %x, float -2.0)
  ret float %copysign
}

define float @copysign_same(float %x) {
  %copysign = call float @llvm.copysign(float %x, float %x)
  ret float %copysign
}

define float @negated_fmul(float %x, float %y) {
  %fneg = fneg float %x
  %fneg2 = fneg float %y
  %fmul = fmul float %fneg, %fneg2
  ret float %fmul
}

define float @negated_fdiv(float %x, float %y) {
  %fneg = fneg float %x
  %fneg2 = fneg float %y
  %fdiv = fdiv float %fneg, %fneg2
  ret float %fdiv
}

define float @negated_factor(float %x) {
  %fneg = fneg float %x
  %fmul = fmul float %fneg, 3.0
  ret float %fmul
}

define float @select_fneg(i1 %c, float %x, float %y) {
  %fneg = fneg float %x
  %fneg2 = fneg float %y
  %select = select i1 %c, float %fneg, float %fneg2
  ret float %select
}

define float @select_fabs(i1 %c, float %x, float %y) {
  %fabs = call float @llvm.fabs(float %x)
  %fabs2 = call float @llvm.fabs(float %y)
  %select = select i1 %c, float %fabs, float %fabs2
  ret float %select
}

define half @select_fneg_first(i1 %c, half %h) {
  %fneg = fneg half %h
  %select = select i1 %c, half %fneg, half 3.0
  ret half %select
}

define half @select_fabs_first(i1 %c, half %h) {
  %fabs = call half @llvm.fabs(half %h)
  %select = select i1 %c, half %fabs, half 3.0
  ret half %select
}

define half @select_fneg_second(i1 %c, half %h) {
  %fneg = fneg half %h
  %select = select i1 %c, half 3.0, half %fneg
  ret half %select
}

define half @select_fabs_second(i1 %c, half %h) {
  %fabs = call half @llvm.fabs(half %h)
  %select = select i1 %c, half 3.0, half %fabs
  ret half %select
}

define float @fadd_nan(float %x) {
  %fadd = fadd float %x, 0x7FF8000000000000
  ret float %fadd
}

define float @fmul_nan(float %x) {
  %fmul = fmul float %x, 0x7FF8000000000000
  ret float %fmul
}

define float @fdiv_nan(float %x) {
  %fdiv = fdiv float %x, 0x7FF8000000000000
  ret float %fdiv
}

define float @minnum_nan(float %x) {
  %minnum = call float @llvm.minnum(float %x, float 0x7FF8000000000000)
  ret float %minnum
}

define float @maxnum_nan(float %x) {
  %maxnum = call float @llvm.maxnum(float %x, float 0x7FF8000000000000)
  ret float %maxnum
}

define float @fadd_negative_zero(float %x) {
  %fadd = fadd float %x, -0.0
  ret float %fadd
}

define float @fadd_zero(float %x) {
  %fadd = fadd nsz float %x, 0.0
  ret float %fadd
}

define float @fmul_one(float %x) {
  %fmul = fmul float %x, 1.0
  ret float %fmul
}

define float @fmul_minus_one(float %x) {
  %fmul = fmul float %x, -1.0
  ret float %fmul
}

define float @fma_one(float %x, float %y) {
  %fma = call float @llvm.fma(float %x, float 1.0, float %y)
  ret float %fma
}

define float @fma_minus_one(float %x, float %y) {
  %fma = call float @llvm.fma(float %x, float -1.0, float %y)
  ret float %fma
}

define float @fmul_doubled(float %x) {
  %fadd = fadd float %x, %x
  %fmul = fmul reassoc float %fadd, 3.0
  ret float %fmul
}

define float @into_select_fadd(i1 %c) {
  %select = select i1 %c, float 3.0, float 5.0
  %fadd = fadd float %select, 7.0
  ret float %fadd
}

define float @into_select_fmul(i1 %c) {
  %select = select i1 %c, float 3.0, float 5.0
  %fmul = fmul float %select, 7.0
  ret float %fmul
}

define float @into_select_fdiv(i1 %c) {
  %select = select i1 %c, float 3.0, float 5.0
  %fdiv = fdiv float %select, 7.0
  ret float %fdiv
}

define float @fneg_into_constant_select(i1 %c) {
  %select = select i1 %c, float 3.0, float 5.0
  %fneg = fneg float %select
  ret float %fneg
}

define float @distribute_plus(float %x, float %y) {
  %fadd = fadd contract ninf float %x, 1.0
  %fmul = fmul contract ninf nsz float %fadd, %y
  ret float %fmul
}

define float @distribute_minus(float %x, float %y) {
  %fadd = fadd contract ninf float %x, -1.0
  %fmul = fmul contract ninf nsz float %fadd, %y
  ret float %fmul
}

define float @fdiv_constant(float %x) {
  %fdiv = fdiv float %x, 8.0
  ret float %fdiv
}

define float @rcp_of_sqrt(float %x) {
  %sqrt = call contract float @llvm.amdgcn.sqrt(float %x)
  %rcp = call contract float @llvm.amdgcn.rcp(float %sqrt)
  ret float %rcp
}

define half @half_reciprocal_root(half %h) {
  %sqrt = call contract half @llvm.sqrt(half %h)
  %fdiv = fdiv contract half 1.0, %sqrt
  ret half %fdiv
}

define half @half_reciprocal_negated_root(half %h) {
  %sqrt = call contract half @llvm.sqrt(half %h)
  %fdiv = fdiv contract half -1.0, %sqrt
  ret half %fdiv
}

define float @fdiv_by_sqrt(float %x, float %y) {
  %sqrt = call contract float @llvm.sqrt(float %y)
  %fdiv = fdiv contract afn float %x, %sqrt
  ret float %fdiv
}

define float @fadd_reassociated(float %x) {
  %fadd = fadd reassoc float %x, 3.0
  %fadd2 = fadd reassoc nsz float %fadd, 5.0
  ret float %fadd2
}

define float @fmul_reassociated(float %x) {
  %fmul = fmul reassoc float %x, 3.0
  %fmul2 = fmul reassoc nsz float %fmul, 5.0
  ret float %fmul2
}

define float @fptrunc_of_fpext(float %x) {
  %fpext = fpext float %x to double
  %fptrunc = fptrunc double %fpext to float
  ret float %fptrunc
}

define double @fpext_twice(half %h) {
  %fpext = fpext half %h to float
  %fpext2 = fpext float %fpext to double
  ret double %fpext2
}

define float @sitofp_nonnegative(i32 %n) {
  %lshr = lshr i32 %n, 1
  %sitofp = sitofp i32 %lshr to float
  ret float %sitofp
}

define i1 @ord_of_numbers(i32 %n, i32 %m) {
  %sitofp = sitofp i32 %n to float
  %sitofp2 = sitofp i32 %m to float
  %fcmp_ord = fcmp ord float %sitofp, %sitofp2
  ret i1 %fcmp_ord
}

define i1 @uno_of_numbers(i32 %n, i32 %m) {
  %sitofp = sitofp i32 %n to float
  %sitofp2 = sitofp i32 %m to float
  %fcmp_uno = fcmp uno float %sitofp, %sitofp2
  ret i1 %fcmp_uno
}

define i1 @ord_of_constant(float %x) {
  %fcmp_ord = fcmp ord float %x, 3.0
  ret i1 %fcmp_ord
}

define i1 @uno_of_constant(float %x) {
  %fcmp_uno = fcmp uno float %x, 3.0
  ret i1 %fcmp_uno
}

define i1 @negated_oeq(float %x) {
  %fneg = fneg float %x
  %fcmp_oeq = fcmp oeq float %fneg, 3.0
  ret i1 %fcmp_oeq
}

define i1 @negated_one(float %x) {
  %fneg = fneg float %x
  %fcmp_one = fcmp one float %fneg, 3.0
  ret i1 %fcmp_one
}

define i1 @negated_ueq(float %x) {
  %fneg = fneg float %x
  %fcmp_ueq = fcmp ueq float %fneg, 3.0
  ret i1 %fcmp_ueq
}

define i1 @negated_une(float %x) {
  %fneg = fneg float %x
  %fcmp_une = fcmp une float %fneg, 3.0
  ret i1 %fcmp_une
}

define i1 @negated_olt(float %x) {
  %fneg = fneg float %x
  %fcmp_olt = fcmp olt float %fneg, 3.0
  ret i1 %fcmp_olt
}

define i1 @negated_ole(float %x) {
  %fneg = fneg float %x
  %fcmp_ole = fcmp ole float %fneg, 3.0
  ret i1 %fcmp_ole
}

define i1 @negated_ogt(float %x) {
  %fneg = fneg float %x
  %fcmp_ogt = fcmp ogt float %fneg, 3.0
  ret i1 %fcmp_ogt
}

define i1 @negated_oge(float %x) {
  %fneg = fneg float %x
  %fcmp_oge = fcmp oge float %fneg, 3.0
  ret i1 %fcmp_oge
}

define i1 @negated_ult(float %x) {
  %fneg = fneg float %x
  %fcmp_ult = fcmp ult float %fneg, 3.0
  ret i1 %fcmp_ult
}

define i1 @negated_ule(float %x) {
  %fneg = fneg float %x
  %fcmp_ule = fcmp ule float %fneg, 3.0
  ret i1 %fcmp_ule
}

define i1 @negated_ugt(float %x) {
  %fneg = fneg float %x
  %fcmp_ugt = fcmp ugt float %fneg, 3.0
  ret i1 %fcmp_ugt
}

define i1 @negated_uge(float %x) {
  %fneg = fneg float %x
  %fcmp_uge = fcmp uge float %fneg, 3.0
  ret i1 %fcmp_uge
}

define i1 @ord_both(float %x, float %y) {
  %fcmp_ord = fcmp ord float %x, %x
  %fcmp_ord2 = fcmp ord float %y, %y
  %and = and i1 %fcmp_ord, %fcmp_ord2
  ret i1 %and
}

define i1 @uno_both(float %x, float %y) {
  %fcmp_uno = fcmp uno float %x, %x
  %fcmp_uno2 = fcmp uno float %y, %y
  %or = or i1 %fcmp_uno, %fcmp_uno2
  ret i1 %or
}

define i1 @and_of_float_tests(float %x) {
  %is_fpclass = call i1 @llvm.is.fpclass(float %x, i32 103)
  %is_fpclass2 = call i1 @llvm.is.fpclass(float %x, i32 518)
  %and = and i1 %is_fpclass, %is_fpclass2
  ret i1 %and
}

define i1 @or_of_float_tests(float %x) {
  %is_fpclass = call i1 @llvm.is.fpclass(float %x, i32 103)
  %is_fpclass2 = call i1 @llvm.is.fpclass(float %x, i32 518)
  %or = or i1 %is_fpclass, %is_fpclass2
  ret i1 %or
}

define i1 @xor_of_float_tests(float %x) {
  %is_fpclass = call i1 @llvm.is.fpclass(float %x, i32 103)
  %is_fpclass2 = call i1 @llvm.is.fpclass(float %x, i32 518)
  %xor = xor i1 %is_fpclass, %is_fpclass2
  ret i1 %xor
}

define i1 @fclass_none(float %x) {
  %class = call i1 @llvm.amdgcn.class(float %x, i32 0)
  ret i1 %class
}

define i1 @fclass_all(float %x) {
  %class = call i1 @llvm.amdgcn.class(float %x, i32 1023)
  ret i1 %class
}

define float @minnum_same(float %x) {
  %minnum = call float @llvm.minnum(float %x, float %x)
  ret float %minnum
}

define float @maxnum_same(float %x) {
  %maxnum = call float @llvm.maxnum(float %x, float %x)
  ret float %maxnum
}

define float @minnum_constants(float %x, float %y) {
  %fadd = fadd float %x, %y
  %minnum = call float @llvm.minnum(float %fadd, float 3.0)
  %minnum2 = call float @llvm.minnum(float %minnum, float 5.0)
  ret float %minnum2
}

define float @maxnum_constants(float %x, float %y) {
  %fadd = fadd float %x, %y
  %maxnum = call float @llvm.maxnum(float %fadd, float 3.0)
  %maxnum2 = call float @llvm.maxnum(float %maxnum, float 5.0)
  ret float %maxnum2
}

define float @select_extreme(float %x, float %y) {
  %fcmp_olt = fcmp nnan olt float %x, %y
  %select = select nnan nsz i1 %fcmp_olt, float %x, float %y
  ret float %select
}

define float @clamp_between_reversed(float %x) {
  %minnum = call nnan float @llvm.minnum(float %x, float 1.0)
  %maxnum = call nnan float @llvm.maxnum(float %minnum, float 0.0)
  ret float %maxnum
}

define <2 x half> @pk_clamp_between(<2 x half> %u) {
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %u, <2 x half> splat (half 0.0))
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %maxnum, <2 x half> splat (half 1.0))
  ret <2 x half> %minnum
}

define float @clamp_median(float %x) {
  %fmed3 = call float @llvm.amdgcn.fmed3(float %x, float 0.0, float 1.0)
  ret float %fmed3
}

define float @clamp_twice(float %x) {
  %fmed3 = call float @llvm.amdgcn.fmed3(float %x, float 0.0, float 1.0)
  %fmed32 = call float @llvm.amdgcn.fmed3(float %fmed3, float 0.0, float 1.0)
  ret float %fmed32
}

define float @clamp_of_canonicalize(float %x) {
  %canonicalize = call float @llvm.canonicalize(float %x)
  %fmed3 = call float @llvm.amdgcn.fmed3(float %canonicalize, float 0.0, float 1.0)
  ret float %fmed3
}

define float @median_of_three(float %x, float %y, float %z) {
  %minnum = call nnan float @llvm.minnum(float %x, float %y)
  %maxnum = call nnan float @llvm.maxnum(float %x, float %y)
  %minnum2 = call nnan float @llvm.minnum(float %maxnum, float %z)
  %maxnum2 = call nnan float @llvm.maxnum(float %minnum, float %minnum2)
  ret float %maxnum2
}

define float @median_of_three_reversed(float %x, float %y, float %z) {
  %maxnum = call nnan float @llvm.maxnum(float %x, float %y)
  %minnum = call nnan float @llvm.minnum(float %x, float %y)
  %maxnum2 = call nnan float @llvm.maxnum(float %minnum, float %z)
  %minnum2 = call nnan float @llvm.minnum(float %maxnum, float %maxnum2)
  ret float %minnum2
}

define float @canonical_constant() "denormal-fp-math"="preserve-sign" {
  %canonicalize = call float @llvm.canonicalize(float 0x36A0000000000000)
  ret float %canonicalize
}

define <2 x half> @pk_already_canonical(<2 x half> %u, <2 x half> %v) {
  %fadd = fadd <2 x half> %u, %v
  %canonicalize = call <2 x half> @llvm.canonicalize(<2 x half> %fadd)
  ret <2 x half> %canonicalize
}

define float @fdiv_roughly(float %x, float %y) {
  %fdiv = fdiv afn float %x, %y
  ret float %fdiv
}

define float @fuse_double(float %x, float %z) "denormal-fp-math"="preserve-sign" {
  %fadd = fadd float %x, %x
  %fadd2 = fadd float %fadd, %z
  ret float %fadd2
}

define float @fuse_negated_double(float %z, float %x) "denormal-fp-math"="preserve-sign" {
  %fadd = fadd float %x, %x
  %fsub = fsub float %z, %fadd
  ret float %fsub
}

define <2 x half> @pk_clamp_each(half %h, half %i, half %j) {
  %fadd = fadd half %h, %i
  %insertelement = insertelement <2 x half> poison, half %fadd, i32 0
  %fmul = fmul half %h, %j
  %insertelement2 = insertelement <2 x half> %insertelement, half %fmul, i32 1
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %insertelement2, <2 x half> splat (half 0.0))
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %maxnum, <2 x half> splat (half 1.0))
  ret <2 x half> %minnum
}

define <2 x half> @pk_canonicalize_each(half %h, half %i, half %j) {
  %fadd = fadd half %h, %i
  %insertelement = insertelement <2 x half> poison, half %fadd, i32 0
  %insertelement2 = insertelement <2 x half> %insertelement, half %j, i32 1
  %canonicalize = call <2 x half> @llvm.canonicalize(<2 x half> %insertelement2)
  ret <2 x half> %canonicalize
}

define <2 x half> @pk_fuse_product(<2 x half> %u, <2 x half> %v, <2 x half> %w) {
  %fmul = fmul contract <2 x half> %u, %v
  %fadd = fadd contract <2 x half> %fmul, %w
  ret <2 x half> %fadd
}

define float @sitofp_wide(i64 %k) {
  %sitofp = sitofp i64 %k to float
  ret float %sitofp
}

define float @uitofp_wide(i64 %k) {
  %uitofp = uitofp i64 %k to float
  ret float %uitofp
}

define i64 @fptosi_wide(float %x) {
  %fptosi = fptosi float %x to i64
  ret i64 %fptosi
}

define i64 @fptoui_wide(float %x) {
  %fptoui = fptoui float %x to i64
  ret i64 %fptoui
}

define i8 @fptosi_sat_narrow(float %x) {
  %fptosi_sat = call i8 @llvm.fptosi.sat(float %x)
  ret i8 %fptosi_sat
}

define i8 @fptoui_sat_narrow(float %x) {
  %fptoui_sat = call i8 @llvm.fptoui.sat(float %x)
  ret i8 %fptoui_sat
}

define double @half_to_double(half %h) {
  %fpext = fpext half %h to double
  ret double %fpext
}

define half @double_to_half_roughly(float %x) {
  %fpext = fpext float %x to double
  %fptrunc = fptrunc afn double %fpext to half
  ret half %fptrunc
}

define i32 @pk_low_fadd(<2 x half> %u, <2 x half> %v) {
  %fadd = fadd <2 x half> %u, %v
  %bitcast = bitcast <2 x half> %fadd to i32
  %and = and i32 %bitcast, 32767
  ret i32 %and
}

define i32 @pk_low_fmul(<2 x half> %u, <2 x half> %v) {
  %fmul = fmul <2 x half> %u, %v
  %bitcast = bitcast <2 x half> %fmul to i32
  %and = and i32 %bitcast, 32767
  ret i32 %and
}

define i32 @pk_low_minnum(<2 x half> %u, <2 x half> %v) {
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %u, <2 x half> %v)
  %bitcast = bitcast <2 x half> %minnum to i32
  %and = and i32 %bitcast, 32767
  ret i32 %and
}

define i32 @pk_low_maxnum(<2 x half> %u, <2 x half> %v) {
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %u, <2 x half> %v)
  %bitcast = bitcast <2 x half> %maxnum to i32
  %and = and i32 %bitcast, 32767
  ret i32 %and
}

define i32 @inverse_ballot(i64 inreg %k, i32 %n, i32 %m) {
  %inverse_ballot = call i1 @llvm.amdgcn.inverse.ballot(i64 %k)
  %select = select i1 %inverse_ballot, i32 %n, i32 %m
  ret i32 %select
}

define float @negate_fmul(float %x, float %y) {
  %fmul = fmul float %x, %y
  %fneg = fneg float %fmul
  ret float %fneg
}

; No rule may fire here: a legacy product of zero is +0 whatever the signs.
define float @negated_legacy_product(float %x, float %y) {
  %fmul_legacy = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %fneg = fneg float %fmul_legacy
  ret float %fneg
}

define float @negate_fadd(float %x, float %y) {
  %fadd = fadd nsz float %x, %y
  %fneg = fneg float %fadd
  ret float %fneg
}

define float @negate_fma(float %x, float %y, float %z) {
  %fma = call nsz float @llvm.fma(float %x, float %y, float %z)
  %fneg = fneg float %fma
  ret float %fneg
}

define float @negate_fmad(float %x, float %y, float %z) "denormal-fp-math"="preserve-sign" {
  %fmul = fmul nsz float %x, %y
  %fadd = fadd nsz float %fmul, %z
  %fneg = fneg float %fadd
  ret float %fneg
}

define float @negate_minnum(float %x, float %y) {
  %minnum = call float @llvm.minnum(float %x, float %y)
  %fneg = fneg float %minnum
  ret float %fneg
}

define float @negate_maxnum(float %x, float %y) {
  %maxnum = call float @llvm.maxnum(float %x, float %y)
  %fneg = fneg float %maxnum
  ret float %fneg
}

define float @negate_fmed3(i32 %n, i32 %m) {
  %sitofp = sitofp i32 %n to float
  %sitofp2 = sitofp i32 %m to float
  %fmed3 = call float @llvm.amdgcn.fmed3(float %sitofp, float %sitofp2, float 3.0)
  %fneg = fneg float %fmed3
  ret float %fneg
}

define float @negate_rcp(float %x) {
  %rcp = call float @llvm.amdgcn.rcp(float %x)
  %fneg = fneg float %rcp
  ret float %fneg
}

define float @negate_trunc(float %x) {
  %trunc = call float @llvm.trunc(float %x)
  %fneg = fneg float %trunc
  ret float %fneg
}

define float @negate_rint(float %x) {
  %rint = call float @llvm.rint(float %x)
  %fneg = fneg float %rint
  ret float %fneg
}

define float @negate_sin(float %x) {
  %sin = call float @llvm.amdgcn.sin(float %x)
  %fneg = fneg float %sin
  ret float %fneg
}

define float @negate_canonicalize(float %x) {
  %canonicalize = call float @llvm.canonicalize(float %x)
  %fneg = fneg float %canonicalize
  ret float %fneg
}

define float @negate_fptrunc(double %d) {
  %fptrunc = fptrunc double %d to float
  %fneg = fneg float %fptrunc
  ret float %fneg
}

define float @fneg_into_fpext(half %h) {
  %fpext = fpext half %h to float
  %fneg = fneg float %fpext
  ret float %fneg
}

define float @fneg_into_select(i1 %c, float %x, float %y) {
  %select = select i1 %c, float %x, float %y
  %fneg = fneg float %select
  ret float %fneg
}

define float @fabs_into_select(i1 %c, float %x, float %y) {
  %select = select i1 %c, float %x, float %y
  %fabs = call float @llvm.fabs(float %select)
  ret float %fabs
}

define float @negated_fabs(float %x) {
  %fabs = call float @llvm.fabs(float %x)
  %fneg = fneg float %fabs
  ret float %fneg
}

define <2 x half> @pack_signs(<2 x half> %u) {
  %fneg = fneg <2 x half> %u
  ret <2 x half> %fneg
}

define <2 x half> @pack_mixed(<2 x half> %u, half %h, half %i, half %j) "denormal-fp-math"="preserve-sign" {
  %fpext = fpext half %h to float
  %fpext2 = fpext half %i to float
  %fpext3 = fpext half %j to float
  %fma = call float @llvm.fma(float %fpext, float %fpext2, float %fpext3)
  %fptrunc = fptrunc float %fma to half
  %insertelement = insertelement <2 x half> %u, half %fptrunc, i32 1
  ret <2 x half> %insertelement
}

define <2 x half> @pack_halves(half %h, half %i, half %j) {
  %fma = call half @llvm.fma(half %h, half %i, half %j)
  %insertelement = insertelement <2 x half> poison, half %fma, i32 0
  %fma2 = call half @llvm.fma(half %j, half %j, half %h)
  %insertelement2 = insertelement <2 x half> %insertelement, half %fma2, i32 1
  ret <2 x half> %insertelement2
}

define <2 x half> @pk_clamp_result(<2 x half> %u, <2 x half> %v) {
  %fadd = fadd <2 x half> %u, %v
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %fadd, <2 x half> splat (half 0.0))
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %maxnum, <2 x half> splat (half 1.0))
  ret <2 x half> %minnum
}

define float @scale_result_2(float %x, float %y) "denormal-fp-math"="preserve-sign" "amdgpu-ieee"="false" {
  %fadd = fadd float %x, %y
  %fmul = fmul nsz float %fadd, 2.0
  ret float %fmul
}

define float @scale_result_4(float %x, float %y) "denormal-fp-math"="preserve-sign" "amdgpu-ieee"="false" {
  %fadd = fadd float %x, %y
  %fmul = fmul nsz float %fadd, 4.0
  ret float %fmul
}

define float @scale_result_half(float %x, float %y) "denormal-fp-math"="preserve-sign" "amdgpu-ieee"="false" {
  %fadd = fadd float %x, %y
  %fmul = fmul nsz float %fadd, 0.5
  ret float %fmul
}

define float @double_result(float %x, float %y) "denormal-fp-math"="preserve-sign" "amdgpu-ieee"="false" {
  %fsub = fsub float %x, %y
  %fadd = fadd nsz float %fsub, %fsub
  ret float %fadd
}

define float @legacy_multiply_add(float %x, float %y, float %z) "denormal-fp-math"="preserve-sign" {
  %fmul_legacy = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %fadd = fadd float %fmul_legacy, %z
  ret float %fadd
}

define float @max3(float %x, float %y, float %z) {
  %maxnum = call float @llvm.maxnum(float %x, float %y)
  %maxnum2 = call float @llvm.maxnum(float %maxnum, float %z)
  ret float %maxnum2
}

define half @ldexp_half(half %h, i32 %n) {
  %ldexp = call half @llvm.ldexp(half %h, i32 %n)
  ret half %ldexp
}

define float @rcp_of_signed(i32 %n) {
  %sitofp = sitofp i32 %n to float
  %rcp = call float @llvm.amdgcn.rcp(float %sitofp)
  ret float %rcp
}

define float @ceil(float %x) {
  %ceil = call float @llvm.ceil(float %x)
  ret float %ceil
}

define float @rint(float %x) {
  %rint = call float @llvm.rint(float %x)
  ret float %rint
}

define float @frexp_mant(float %x) {
  %frexp_mant = call float @llvm.amdgcn.frexp.mant(float %x)
  ret float %frexp_mant
}

define float @rsq(float %x) {
  %rsq = call float @llvm.amdgcn.rsq(float %x)
  ret float %rsq
}

define float @log2(float %x) {
  %log = call float @llvm.amdgcn.log(float %x)
  ret float %log
}

define float @cos(float %x) {
  %cos = call float @llvm.amdgcn.cos(float %x)
  ret float %cos
}

define i16 @frexp_exp_half(half %h) {
  %frexp_exp = call i16 @llvm.amdgcn.frexp.exp(half %h)
  ret i16 %frexp_exp
}

define float @byte_to_float(i32 %n) {
  %and = and i32 %n, 255
  %uitofp = uitofp i32 %and to float
  ret float %uitofp
}

define i32 @fptosi(float %x) {
  %fptosi = fptosi float %x to i32
  ret i32 %fptosi
}

define i32 @fptosi_sat(float %x) {
  %fptosi_sat = call i32 @llvm.fptosi.sat(float %x)
  ret i32 %fptosi_sat
}

define i32 @fptoui_sat(float %x) {
  %fptoui_sat = call i32 @llvm.fptoui.sat(float %x)
  ret i32 %fptoui_sat
}

define i1 @fclass_half(half %h, i32 %n) {
  %class = call i1 @llvm.amdgcn.class(half %h, i32 %n)
  ret i1 %class
}

define <2 x half> @pk_fmul(<2 x half> %u, <2 x half> %v) {
  %fmul = fmul <2 x half> %u, %v
  ret <2 x half> %fmul
}

define <2 x half> @pk_minnum(<2 x half> %u, <2 x half> %v) {
  %minnum = call <2 x half> @llvm.minnum(<2 x half> %u, <2 x half> %v)
  ret <2 x half> %minnum
}

define <2 x half> @pk_maxnum(<2 x half> %u, <2 x half> %v) {
  %maxnum = call <2 x half> @llvm.maxnum(<2 x half> %u, <2 x half> %v)
  ret <2 x half> %maxnum
}

define <2 x half> @pk_canonicalize(<2 x half> %u) {
  %canonicalize = call <2 x half> @llvm.canonicalize(<2 x half> %u)
  ret <2 x half> %canonicalize
}

define <2 x i16> @load_low_half_of_constant(<2 x i16> %q, ptr addrspace(1) %p) {
  %insertelement = insertelement <2 x i16> %q, i16 7, i32 1
  %load = load i16, ptr addrspace(1) %p
  %insertelement2 = insertelement <2 x i16> %insertelement, i16 %load, i32 0
  ret <2 x i16> %insertelement2
}

define <2 x i16> @load_only_high_half(ptr addrspace(1) %p) {
  %load = load i16, ptr addrspace(1) %p
  %insertelement = insertelement <2 x i16> poison, i16 %load, i32 1
  ret <2 x i16> %insertelement
}

define float @fuse_extended_product(half %x, half %y, float %z) {
  %product = fmul contract half %x, %y
  %wide = fpext half %product to float
  %sum = fadd contract float %wide, %z
  ret float %sum
}

define float @fuse_negated_extended_product(half %x, half %y, float %z) {
  %product = fmul contract half %x, %y
  %wide = fpext half %product to float
  %difference = fsub contract float %z, %wide
  ret float %difference
}
