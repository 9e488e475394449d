; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Arguments after the 31st register, and results after the 32nd, go through private memory.

define i64 @each_part_has_a_slot(<31 x i32> %registers, i8 signext %byte, i64 %wide, i1 %flag) {
  %extended = sext i8 %byte to i64
  %chosen = select i1 %flag, i64 %extended, i64 %wide
  ret i64 %chosen
}

define i32 @vector_straddles(<32 x i32> %vector) {
  %first = extractelement <32 x i32> %vector, i32 0
  %last = extractelement <32 x i32> %vector, i32 31
  %sum = add i32 %first, %last
  ret i32 %sum
}

define { <32 x i32>, i16 } @large_result(i16 %x) {
  %result = insertvalue { <32 x i32>, i16 } poison, i16 %x, 1
  ret { <32 x i32>, i16 } %result
}

define void @explicit_result_address(ptr addrspace(5) sret({ i8, i32 }) %result, i32 %x) {
  %second = getelementptr inbounds { i8, i32 }, ptr addrspace(5) %result, i32 0, i32 1
  store i32 %x, ptr addrspace(5) %second
  ret void
}

define i32 @by_value(ptr addrspace(5) byval([4 x i32]) align 4 %copy) {
  %third = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 2
  %value = load i32, ptr addrspace(5) %third
  ret i32 %value
}
