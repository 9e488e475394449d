; RUN: llc -mtriple=amdgcn-- -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-- -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-- -mcpu=gfx1100

; A shader's inreg arguments are in SGPRs. Its float results are in VGPRs, and all others in SGPRs.

define amdgpu_vs { i32, float } @results_by_type(i32 inreg %uniform, float %varying) {
  %next = add i32 %uniform, 1
  %first = insertvalue { i32, float } poison, i32 %next, 0
  %both = insertvalue { i32, float } %first, float %varying, 1
  ret { i32, float } %both
}

define amdgpu_ps float @unused_inputs_take_no_register(<2 x float> %unused, <2 x float> %used) {
  %second = extractelement <2 x float> %used, i32 1
  ret float %second
}

define amdgpu_ps float @the_driver_can_place_them(<2 x float> %unused, <2 x float> %used) "InitialPSInputAddr"="1" {
  %second = extractelement <2 x float> %used, i32 1
  ret float %second
}

define amdgpu_cs i64 @pointer_in_an_odd_pair(i32 inreg %first, ptr addrspace(4) inreg %table) {
  %value = load i64, ptr addrspace(4) %table
  ret i64 %value
}

define amdgpu_cs float @scratch_without_a_descriptor(i32 inreg %unused, float %x) {
  %slot = alloca float, addrspace(5)
  store volatile float %x, ptr addrspace(5) %slot
  %same = load volatile float, ptr addrspace(5) %slot
  ret float %same
}

define amdgpu_gfx i32 @graphics_convention(i32 inreg %uniform, i32 %varying) {
  %sum = add i32 %uniform, %varying
  ret i32 %sum
}
