; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti < %s | FileCheck --check-prefix=TAHITI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=tahiti
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Direct calls: values that live across them, the stack, and the launch values that a callee reads.

define internal i32 @triple(i32 %x) {
  %product = mul i32 %x, 3
  ret i32 %product
}

define i32 @value_survives_a_call(i32 %x, i32 %y) {
  %tripled = call i32 @triple(i32 %x)
  %sum = add i32 %tripled, %y
  ret i32 %sum
}

define internal i32 @own_id() {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %sum = add i32 %item, %group
  ret i32 %sum
}

define amdgpu_kernel void @ids_are_passed_on(ptr addrspace(1) %out) {
  %id = call i32 @own_id()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %id, ptr addrspace(1) %slot
  ret void
}

define internal i32 @last_of_many(<31 x i32> %unused, i32 %last) {
  ret i32 %last
}

define i32 @stack_argument(i32 %x) {
  %same = call i32 @last_of_many(<31 x i32> poison, i32 %x)
  ret i32 %same
}

define internal [33 x i32] @too_many_results(i32 %x) {
  %results = insertvalue [33 x i32] poison, i32 %x, 32
  ret [33 x i32] %results
}

define i32 @result_in_memory(i32 %x) {
  %results = call [33 x i32] @too_many_results(i32 %x)
  %last = extractvalue [33 x i32] %results, 32
  ret i32 %last
}

define internal void @increment(ptr addrspace(5) %counter) {
  %old = load i32, ptr addrspace(5) %counter
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(5) %counter
  ret void
}

define amdgpu_kernel void @callee_writes_the_frame(ptr addrspace(1) %out, i32 %start) {
  %counter = alloca i32, addrspace(5)
  store i32 %start, ptr addrspace(5) %counter
  call void @increment(ptr addrspace(5) %counter)
  %count = load i32, ptr addrspace(5) %counter
  store i32 %count, ptr addrspace(1) %out
  ret void
}

define hidden i32 @sum_up_to(i32 %limit) {
entry:
  %n = and i32 %limit, 7
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %recurse

recurse:
  %less = sub i32 %n, 1
  %rest = call i32 @sum_up_to(i32 %less)
  %sum = add i32 %rest, %n
  br label %done

done:
  %result = phi i32 [ 0, %entry ], [ %sum, %recurse ]
  ret i32 %result
}

define internal i32 @negate(i32 %x) {
  %negated = sub i32 0, %x
  ret i32 %negated
}

define i32 @callee_differs_between_lanes(i32 %x, i1 %triples) {
  %callee = select i1 %triples, ptr @triple, ptr @negate
  %result = call i32 %callee(i32 %x)
  ret i32 %result
}
