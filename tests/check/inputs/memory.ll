; Kernels and callable functions that use each address space, atomics, barriers and calls.

@table = private addrspace(4) constant [4 x i16] [i16 3, i16 -1, i16 400, i16 7]
@text = addrspace(4) constant [6 x i8] c"a;\22\0A\FF\00"
@counter = addrspace(1) global i32 5
@second = weak alias i16, getelementptr (i16, ptr addrspace(4) @table, i32 1)
@shared = addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @variables(ptr addrspace(1) %out, i32 %index) {
  %entry = getelementptr inbounds i16, ptr addrspace(4) @table, i32 %index
  %half = load i16, ptr addrspace(4) %entry
  %letter = getelementptr inbounds i8, ptr addrspace(4) @text, i32 %index
  %byte = load i8, ptr addrspace(4) %letter
  %a = sext i16 %half to i32
  %b = zext i8 %byte to i32
  %old = load i32, ptr addrspace(1) @counter
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) @counter
  store i32 %old, ptr addrspace(1) %out
  ret void
}

define i16 @through_alias() {
  %entry = load volatile i16, ptr addrspace(4) @second
  ret i16 %entry
}

define amdgpu_kernel void @reverse(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="128,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %own
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %value, ptr addrspace(3) %slot
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 127
  %mirror = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %swapped = load i32, ptr addrspace(3) %mirror
  store i32 %swapped, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @odd_arguments(ptr addrspace(1) %out, i1 %flag, <3 x i8> %bytes, { i16, double } %pair) {
  %double = extractvalue { i16, double } %pair, 1
  %chosen = select i1 %flag, double %double, double 1.5
  store double %chosen, ptr addrspace(1) %out
  %next = getelementptr i8, ptr addrspace(1) %out, i32 8
  store <3 x i8> %bytes, ptr addrspace(1) %next
  ret void
}

define amdgpu_kernel void @scratch(ptr addrspace(1) %out, i32 %value) {
  %array = alloca [64 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %id, 63
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %value, ptr addrspace(5) %slot
  %back = load volatile i32, ptr addrspace(5) %slot
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %back, ptr addrspace(1) %own
  ret void
}

define internal i32 @callee(ptr addrspace(5) %slot, i32 %step) noinline {
  %old = load i32, ptr addrspace(5) %slot
  %new = mul i32 %old, %step
  store i32 %new, ptr addrspace(5) %slot
  ret i32 %old
}

define i32 @caller(i32 %a, i32 %b) {
  %slot = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %slot
  %first = call i32 @callee(ptr addrspace(5) %slot, i32 %b)
  %second = call i32 @callee(ptr addrspace(5) %slot, i32 3)
  %sum = add i32 %first, %second
  %total = xor i32 %sum, %b
  ret i32 %total
}

define amdgpu_kernel void @kernel_calls(ptr addrspace(1) %out, i32 %a) {
  %result = call i32 @caller(i32 %a, i32 9)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define i32 @by_value(ptr addrspace(5) byval({ i32, i32 }) %pair, [32 x i32] %many) {
  %second = getelementptr i32, ptr addrspace(5) %pair, i32 1
  %a = load i32, ptr addrspace(5) %second
  %b = extractvalue [32 x i32] %many, 31
  %difference = sub i32 %a, %b
  ret i32 %difference
}

define i32 @pair_caller(i32 %a) {
  %pair = alloca { i32, i32 }, addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %pair, i32 1
  store i32 %a, ptr addrspace(5) %second
  %result = call i32 @by_value(ptr addrspace(5) byval({ i32, i32 }) %pair, [32 x i32] zeroinitializer)
  ret i32 %result
}

define [33 x i32] @large_result(i32 %a) {
  %result = insertvalue [33 x i32] zeroinitializer, i32 %a, 32
  ret [33 x i32] %result
}

define signext i8 @extended(i8 zeroext %a, i16 signext %b) {
  %narrow = trunc i16 %b to i8
  %sum = add i8 %a, %narrow
  ret i8 %sum
}

define void @copy(ptr addrspace(1) %to, ptr addrspace(3) %from, i8 %byte) {
  call void @llvm.memcpy(ptr addrspace(1) align 4 %to, ptr addrspace(3) align 4 %from, i32 13, i1 false)
  call void @llvm.memset(ptr addrspace(3) %from, i8 %byte, i32 3, i1 false)
  ret void
}

define amdgpu_kernel void @count(ptr addrspace(1) %total) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope("agent") monotonic
  ret void
}

define i64 @global_atomics(ptr addrspace(1) %p, i64 %a, i64 %b) {
  %1 = atomicrmw min ptr addrspace(1) %p, i64 %a syncscope("agent") monotonic, !amdgpu.no.remote.memory !{}
  %2 = atomicrmw udec_wrap ptr addrspace(1) %p, i64 %b syncscope("agent") monotonic, !amdgpu.no.remote.memory !{}
  %3 = cmpxchg ptr addrspace(1) %p, i64 %b, i64 %1 seq_cst seq_cst
  %4 = extractvalue { i64, i1 } %3, 0
  %5 = xor i64 %2, %4
  ret i64 %5
}

define i32 @local_atomics(ptr addrspace(3) %p, i32 %a, i32 %b) {
  %1 = atomicrmw umax ptr addrspace(3) %p, i32 %a monotonic
  %2 = cmpxchg ptr addrspace(3) %p, i32 %a, i32 %b monotonic monotonic
  %3 = atomicrmw uinc_wrap ptr addrspace(3) %p, i32 %b monotonic
  %4 = atomicrmw xchg ptr addrspace(3) %p, i32 %1 monotonic
  %5 = add i32 %3, %4
  ret i32 %5
}

define i8 @narrow_atomic(ptr addrspace(1) %p, i8 %a) {
  %old = atomicrmw nand ptr addrspace(1) %p, i8 %a monotonic
  ret i8 %old
}

define float @float_atomics(ptr addrspace(3) %p, ptr addrspace(1) %q, float %a) {
  %1 = atomicrmw fadd ptr addrspace(3) %p, float %a monotonic
  %2 = atomicrmw fmax ptr addrspace(1) %q, float %1 monotonic
  ret float %2
}

define i32 @loop(i32 %count, i32 %start) {
entry:
  br label %head
head:
  %index = phi i32 [ 0, %entry ], [ %next, %body ]
  %value = phi i32 [ %start, %entry ], [ %tripled, %body ]
  %done = icmp uge i32 %index, %count
  br i1 %done, label %exit, label %body
body:
  %next = add i32 %index, 1
  %tripled = mul i32 %value, 3
  switch i32 %tripled, label %head [ i32 9, label %exit ]
exit:
  ret i32 %value
}

define amdgpu_kernel void @pinned_values(i32 %a) {
  %pinned = call <2 x i32> asm sideeffect "; def $0", "=s"()
  %first = extractelement <2 x i32> %pinned, i32 1
  %sum = add i32 %first, %a
  call void asm sideeffect "; use $0", "v"(i32 %sum)
  ret void
}
