; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | FileCheck %s
; RUN: wavecc check --strict -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s

; CHECK-LABEL: sum:
; CHECK: v_lshl_add_u64 v[{{.*}}], v[{{.*}}], 0, v[
define void @sum(i64 %x, i64 %y, ptr addrspace(1) %out) {
  %sum = add i64 %x, %y
  store i64 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: shifted_sum:
; CHECK: v_lshl_add_u64 v[{{.*}}], v[2:3], 4, v[0:1]
define void @shifted_sum(i64 %x, i64 %y, ptr addrspace(1) %out) {
  %shifted = shl i64 %y, 4
  %sum = add i64 %x, %shifted
  store i64 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: shifted_too_far:
; CHECK: v_lshlrev_b64 v[{{.*}}], 5,
define void @shifted_too_far(i64 %x, i64 %y, ptr addrspace(1) %out) {
  %shifted = shl i64 %y, 5
  %sum = add i64 %x, %shifted
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
