; RUN: llc -mtriple=amdgcn-- -mcpu=fiji < %s | FileCheck --check-prefix=FIJI %s
; RUN: llc -mtriple=amdgcn-- -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=fiji
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=gfx1100

; Intrinsics that look across the lanes of a wave, and inline assembly.

define amdgpu_cs i64 @first_lane(i64 %x) {
  %first = call i64 @llvm.amdgcn.readfirstlane(i64 %x)
  %next = add i64 %first, 1
  ret i64 %next
}

define amdgpu_cs i64 @ballot_of_a_comparison(i32 %x) {
  %is_small = icmp ult i32 %x, 10
  %lanes = call i64 @llvm.amdgcn.ballot(i1 %is_small)
  ret i64 %lanes
}

define amdgpu_cs i64 @ballot_of_a_uniform_condition(i32 inreg %x) {
  %is_small = icmp ult i32 %x, 10
  %lanes = call i64 @llvm.amdgcn.ballot(i1 %is_small)
  ret i64 %lanes
}

define i32 @lane_number() {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %masked = and i32 %lane, 63
  ret i32 %masked
}

define i32 @assembly_operands(i32 %x, i32 inreg %y) {
  %first = call i32 asm "v_xor_b32 $0, $2, $1", "=v,v,s"(i32 %x, i32 %y)
  %second = call i32 asm "v_and_b32 $0, $2, $1", "=v,0,n"(i32 %first, i32 255)
  ret i32 %second
}

define i32 @assembly_fixed_and_clobbered(i32 %x) {
  %seven = call i32 asm sideeffect "s_mov_b32 $0, 7", "={s20},~{v0},~{vcc}"()
  %sum = add i32 %x, %seven
  ret i32 %sum
}
