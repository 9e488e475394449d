; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; How each kind of value travels in registers, to and from a callable function.

define i32 @zeroext_needs_no_mask(i8 zeroext %x) {
  %wide = zext i8 %x to i32
  ret i32 %wide
}

define i32 @signext_needs_no_shift(i16 signext %x) {
  %wide = sext i16 %x to i32
  ret i32 %wide
}

define signext i8 @result_is_extended(i32 %x) {
  %narrow = trunc i32 %x to i8
  ret i8 %narrow
}

define zeroext i1 @mask_in_a_register(i1 %first, i1 %second) {
  %either = xor i1 %first, %second
  ret i1 %either
}

define <3 x i8> @a_register_for_each_byte(<3 x i8> %unused, <3 x i8> %bytes) {
  ret <3 x i8> %bytes
}

define <3 x i16> @halves_pair_up_from_gfx8(<3 x i16> %vector, i16 %middle) {
  %changed = insertelement <3 x i16> %vector, i16 %middle, i32 1
  ret <3 x i16> %changed
}

define i16 @half_is_a_float_before_gfx8(half %x) {
  %positive = call half @llvm.fabs.f16(half %x)
  %is_small = fcmp olt half %positive, 1.0
  %result = zext i1 %is_small to i16
  ret i16 %result
}

define i65 @odd_width_takes_three(i32 %unused, i65 %x) {
  ret i65 %x
}

define { i64, [2 x i8] } @aggregates_are_flattened({ i8, i64 } %pair) {
  %byte = extractvalue { i8, i64 } %pair, 0
  %wide = extractvalue { i8, i64 } %pair, 1
  %first = insertvalue { i64, [2 x i8] } zeroinitializer, i64 %wide, 0
  %second = insertvalue { i64, [2 x i8] } %first, i8 %byte, 1, 1
  ret { i64, [2 x i8] } %second
}

define i32 @inreg_skips_the_launch_values(<4 x i32> inreg %first, i32 inreg %second) {
  %last = extractelement <4 x i32> %first, i32 3
  %sum = add i32 %last, %second
  ret i32 %sum
}

define i32 @inreg_overflows_to_vgprs(<18 x i32> inreg %many, i32 inreg %last) {
  %first = extractelement <18 x i32> %many, i32 0
  %sum = add i32 %first, %last
  ret i32 %sum
}

define i32 @launch_values() {
  %item = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %sum = add i32 %item, %group
  ret i32 %sum
}
