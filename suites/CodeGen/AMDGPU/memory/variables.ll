; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s | FileCheck --check-prefix=FIJI %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck --check-prefix=GFX1100 %s
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=fiji
; RUN: wavecc check %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; Allocas, globals, LDS variables and the casts between address spaces.

@primes = internal addrspace(4) constant [4 x i16] [i16 2, i16 3, i16 5, i16 7]
@counter = addrspace(1) global i32 41
@flag = internal addrspace(3) global i8 poison
@tile = internal addrspace(3) global [64 x i32] poison

define i32 @alloca_in_registers(i32 %x, i1 %condition) {
entry:
  %pair = alloca [2 x i32], addrspace(5)
  %second = getelementptr [2 x i32], ptr addrspace(5) %pair, i32 0, i32 1
  store i64 0, ptr addrspace(5) %pair, align 4
  br i1 %condition, label %change, label %done

change:
  store i32 %x, ptr addrspace(5) %second
  br label %done

done:
  %value = load i32, ptr addrspace(5) %second
  ret i32 %value
}

define i32 @indexed_alloca_in_registers(<4 x i32> %values, i32 %index) {
  %array = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %values, ptr addrspace(5) %array
  %within = and i32 %index, 3
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %within
  %value = load i32, ptr addrspace(5) %element
  ret i32 %value
}

define i32 @alloca_in_memory(i32 %x, i32 %index) {
  %array = alloca [64 x i32], addrspace(5)
  %last = getelementptr [64 x i32], ptr addrspace(5) %array, i32 0, i32 63
  store i32 7, ptr addrspace(5) %last
  %within = and i32 %index, 63
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %within
  store i32 %x, ptr addrspace(5) %element
  %value = load i32, ptr addrspace(5) %last
  ret i32 %value
}

define i32 @alignment_beyond_the_stack() {
  %slot = alloca i32, align 64, addrspace(5)
  %address = ptrtoint ptr addrspace(5) %slot to i32
  store volatile i32 %address, ptr addrspace(5) %slot
  %stored = load volatile i32, ptr addrspace(5) %slot
  %low = and i32 %stored, 63
  ret i32 %low
}

define i16 @constant_table(i32 %index) {
  %within = and i32 %index, 3
  %entry = getelementptr i16, ptr addrspace(4) @primes, i32 %within
  %prime = load i16, ptr addrspace(4) %entry
  ret i16 %prime
}

define i32 @through_the_got() {
  %value = load i32, ptr addrspace(1) @counter
  ret i32 %value
}

define amdgpu_kernel void @lds_variables(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 0, i32 %id
  store i8 1, ptr addrspace(3) @flag
  store i32 %id, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  %first = load i32, ptr addrspace(3) @tile
  store i32 %first, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @flat_reaches_lds(ptr addrspace(3) %local, i32 %x) {
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  store volatile i32 %x, ptr %flat
  ret void
}

define amdgpu_kernel void @flat_reaches_scratch(ptr addrspace(1) %out, i64 %x) {
  %slot = alloca i64, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  store volatile i64 %x, ptr %flat
  %same = load volatile i64, ptr addrspace(5) %slot
  store i64 %same, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @scratch_without_a_frame(ptr addrspace(1) %out, ptr addrspace(5) %private) {
  %value = load i32, ptr addrspace(5) %private
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define i32 @alloca_across_a_loop(i32 %x, i32 %limit) {
entry:
  %pair = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %pair, i32 1
  store i32 1, ptr addrspace(5) %pair
  store i32 %x, ptr addrspace(5) %second
  %rounds = and i32 %limit, 7
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load i32, ptr addrspace(5) %pair
  %b = load i32, ptr addrspace(5) %second
  %sum = add i32 %a, %b
  store i32 %b, ptr addrspace(5) %pair
  store i32 %sum, ptr addrspace(5) %second
  %next = add i32 %round, 1
  %again = icmp ult i32 %round, %rounds
  br i1 %again, label %loop, label %done

done:
  %result = load i32, ptr addrspace(5) %pair
  ret i32 %result
}
