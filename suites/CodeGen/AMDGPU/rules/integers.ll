; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=fiji
; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; RUN: wavecc check --strict %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel

; Each function fires the rule of its name, which the prover cannot finish, or only just.

define i32 @into_select_sdiv(i1 %c) {
  %s = select i1 %c, i32 -1000, i32 77
  %r = sdiv i32 %s, -13
  ret i32 %r
}

define i32 @sdiv_nonnegative(i32 %x, i32 %y) {
  %a = lshr i32 %x, 1
  %b = lshr i32 %y, 9
  %r = sdiv i32 %a, %b
  ret i32 %r
}

define i32 @into_select_srem(i1 %c) {
  %s = select i1 %c, i32 -1000, i32 77
  %r = srem i32 %s, -13
  ret i32 %r
}

define i32 @srem_nonnegative(i32 %x, i32 %y) {
  %a = lshr i32 %x, 1
  %b = lshr i32 %y, 9
  %r = srem i32 %a, %b
  ret i32 %r
}

define i32 @srem(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  ret i32 %r
}

define i32 @udiv_shifted(i32 %x, i32 %y) {
  %n = and i32 %y, 31
  %d = shl i32 4, %n
  %r = udiv i32 %x, %d
  ret i32 %r
}

define i64 @mul_negative_power(i64 %x) {
  %r = mul i64 %x, -4096
  ret i64 %r
}

define i32 @sbfe_of_lshr(i32 %x) {
  %s = lshr i32 %x, 5
  %r = call i32 @llvm.amdgcn.sbfe(i32 %s, i32 7, i32 9)
  ret i32 %r
}

define i32 @sbfe_of_ashr(i32 %x) {
  %s = ashr i32 %x, 5
  %r = call i32 @llvm.amdgcn.sbfe(i32 %s, i32 7, i32 9)
  ret i32 %r
}

define i32 @sbfe_of_shl(i32 %x) {
  %s = shl i32 %x, 3
  %r = call i32 @llvm.amdgcn.sbfe(i32 %s, i32 7, i32 9)
  ret i32 %r
}

define i32 @sbfe_of_sbfe(i32 %x) {
  %s = call i32 @llvm.amdgcn.sbfe(i32 %x, i32 3, i32 20)
  %r = call i32 @llvm.amdgcn.sbfe(i32 %s, i32 7, i32 9)
  ret i32 %r
}

define i32 @ashr_of_sbfe(i32 %x) {
  %s = call i32 @llvm.amdgcn.sbfe(i32 %x, i32 3, i32 9)
  %r = ashr i32 %s, 4
  ret i32 %r
}

define i32 @ashr_of_sbfe_past_the_field(i32 %x) {
  %s = call i32 @llvm.amdgcn.sbfe(i32 %x, i32 3, i32 9)
  %r = ashr i32 %s, 12
  ret i32 %r
}

define i24 @fshl_other(i24 %x, i24 %y, i24 %n) {
  %r = call i24 @llvm.fshl(i24 %x, i24 %y, i24 %n)
  ret i24 %r
}

define i24 @fshr_other(i24 %x, i24 %y, i24 %n) {
  %r = call i24 @llvm.fshr(i24 %x, i24 %y, i24 %n)
  ret i24 %r
}

define i64 @umulh24(i32 %x, i32 %y) {
  %a = lshr i32 %x, 8
  %b = lshr i32 %y, 8
  %c = zext i32 %a to i64
  %d = zext i32 %b to i64
  %p = mul i64 %c, %d
  %r = lshr i64 %p, 32
  ret i64 %r
}

define i64 @umad_small(i32 %x, i32 %y) {
  %a = lshr i32 %x, 6
  %b = lshr i32 %y, 27
  %c = zext i32 %a to i64
  %d = zext i32 %b to i64
  %r = mul i64 %c, %d
  ret i64 %r
}

define i32 @v_med3_u(i32 %x, i32 %y, i32 %z) {
  %a = call i32 @llvm.umin(i32 %x, i32 %y)
  %b = call i32 @llvm.umax(i32 %x, i32 %y)
  %c = call i32 @llvm.umin(i32 %b, i32 %z)
  %r = call i32 @llvm.umax(i32 %a, i32 %c)
  ret i32 %r
}

define i32 @v_med3_u_reversed(i32 %x, i32 %y, i32 %z) {
  %a = call i32 @llvm.umax(i32 %x, i32 %y)
  %b = call i32 @llvm.umin(i32 %x, i32 %y)
  %c = call i32 @llvm.umax(i32 %b, i32 %z)
  %r = call i32 @llvm.umin(i32 %a, i32 %c)
  ret i32 %r
}

define i64 @smulh24(i32 %x, i32 %y) {
  %a = ashr i32 %x, 8
  %b = ashr i32 %y, 8
  %c = sext i32 %a to i64
  %d = sext i32 %b to i64
  %p = mul i64 %c, %d
  %r = lshr i64 %p, 32
  ret i64 %r
}

define i64 @smad_small(i32 %x, i32 %y) {
  %a = ashr i32 %x, 6
  %b = ashr i32 %y, 27
  %c = sext i32 %a to i64
  %d = sext i32 %b to i64
  %r = mul i64 %c, %d
  ret i64 %r
}

define i32 @v_med3_s(i32 %x, i32 %y, i32 %z) {
  %a = call i32 @llvm.smin(i32 %x, i32 %y)
  %b = call i32 @llvm.smax(i32 %x, i32 %y)
  %c = call i32 @llvm.smin(i32 %b, i32 %z)
  %r = call i32 @llvm.smax(i32 %a, i32 %c)
  ret i32 %r
}

define i32 @v_med3_s_reversed(i32 %x, i32 %y, i32 %z) {
  %a = call i32 @llvm.smax(i32 %x, i32 %y)
  %b = call i32 @llvm.smin(i32 %x, i32 %y)
  %c = call i32 @llvm.smax(i32 %b, i32 %z)
  %r = call i32 @llvm.smin(i32 %a, i32 %c)
  ret i32 %r
}

define i32 @mul_constant(i32 %x) {
  %p = mul i32 %x, 65533
  %r = and i32 %p, 4095
  ret i32 %r
}

define i32 @v_dot(i32 %x, i32 %y, i32 %z) {
  %x0 = and i32 %x, 65535
  %x1 = lshr i32 %x, 16
  %y0 = and i32 %y, 65535
  %y1 = lshr i32 %y, 16
  %p = mul i32 %x0, %y0
  %q = mul i32 %x1, %y1
  %s = add i32 %p, %z
  %r = add i32 %s, %q
  ret i32 %r
}

define i32 @v_low_half_clean(i16 %x, i16 %y) {
  %m = call i16 @llvm.smax(i16 %x, i16 %y)
  %r = zext i16 %m to i32
  ret i32 %r
}

define i32 @v_shl_into_high_half(i16 %x, i16 %y) {
  %m = call i16 @llvm.smax(i16 %x, i16 %y)
  %w = zext i16 %m to i32
  %r = shl i32 %w, 16
  ret i32 %r
}

define i32 @v_bytes_or(i32 %x, i32 %y) {
  %a = shl i32 %x, 24
  %b = lshr i32 %y, 8
  %c = and i32 %b, 16711935
  %r = or i32 %a, %c
  ret i32 %r
}

define i32 @v_bytes_bswap(i32 %x) {
  %r = call i32 @llvm.bswap(i32 %x)
  ret i32 %r
}

define i32 @v_bytes_lshr(i32 %x) {
  %s = call i32 @llvm.bswap(i32 %x)
  %r = lshr i32 %s, 16
  ret i32 %r
}

define i32 @v_bytes_shl(i32 %x) {
  %s = call i32 @llvm.bswap(i32 %x)
  %r = shl i32 %s, 16
  ret i32 %r
}

define i32 @v_and_or(i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, %y
  %r = or i32 %a, %z
  ret i32 %r
}

define void @branch_on_not(i32 %x, ptr addrspace(1) %p) {
entry:
  %odd = trunc i32 %x to i1
  %even = xor i1 %odd, true
  br i1 %even, label %then, label %end
then:
  store i32 %x, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

define i1 @and_loaded_last(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %v = load i32, ptr addrspace(1) %p
  %late = icmp slt i32 %v, %x
  %early = icmp slt i32 %x, 0
  %other = icmp slt i32 %y, 0
  %both = and i1 %late, %early
  %r = and i1 %both, %other
  ret i1 %r
}

define i1 @or_loaded_last(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %v = load i32, ptr addrspace(1) %p
  %late = icmp slt i32 %v, %x
  %early = icmp slt i32 %x, 0
  %other = icmp slt i32 %y, 0
  %both = or i1 %late, %early
  %r = or i1 %both, %other
  ret i1 %r
}

define i1 @xor_loaded_last(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %v = load i32, ptr addrspace(1) %p
  %late = icmp slt i32 %v, %x
  %early = icmp slt i32 %x, 0
  %other = icmp slt i32 %y, 0
  %both = xor i1 %late, %early
  %r = xor i1 %both, %other
  ret i1 %r
}
