; `wavecc opt` runs on this before a server forks. It takes the paths that most inputs need.
target triple = "amdgcn"

%pair = type { i32, float }
@text = constant [2 x i8] c"a\00"
@pair = constant %pair { i32 1, float 2.5 }

define i1 @integers(i32 noundef %x, i32 %y, i1 %c) {
entry:
  %masked = and i32 %x, 15
  %shifted = shl nuw i32 %masked, 2
  %sum = add nsw i32 %shifted, %y
  %back = sub i32 %sum, %y
  %flipped = xor i32 %back, -1
  %quotient = udiv i32 %flipped, 3
  %larger = call i32 @llvm.smax(i32 %quotient, i32 %y)
  %small = icmp ult i32 %larger, 100
  br i1 %small, label %then, label %join
then:
  %same = icmp eq i32 %x, %y
  %picked = select i1 %same, i32 %x, i32 %y
  %either = or i1 %same, %c
  call void @llvm.assume(i1 %either)
  br label %join
join:
  %merged = phi i32 [ %picked, %then ], [ 1, %entry ]
  %r = icmp ne i32 %merged, 0
  ret i1 %r
}

define <2 x i16> @vectors(<2 x i8> %x) {
  %folded = mul <2 x i8> <i8 1, i8 poison>, splat (i8 3)
  %inserted = insertelement <2 x i8> %x, i8 undef, i32 0
  %shuffled = shufflevector <2 x i8> %inserted, <2 x i8> %folded, <2 x i32> <i32 1, i32 2>
  %shifted = lshr <2 x i8> %shuffled, <i8 1, i8 2>
  %r = zext <2 x i8> %shifted to <2 x i16>
  ret <2 x i16> %r
}

define i1 @floats(ptr %p, float %x) nounwind {
  %field = getelementptr inbounds %pair, ptr @pair, i32 0, i32 1
  %constant = load float, ptr %field
  %product = fmul nnan float %constant, 0x3FF8000000000000
  %larger = call float @llvm.maxnum(float %x, float %product)
  %sum = fadd float %larger, 0.0
  %count = load i32, ptr %p, !range !{i32 1, i32 9}
  %some = icmp ugt i32 %count, 0
  store i1 %some, ptr %p
  %r = fcmp olt float %sum, 0.0
  ret i1 %r
}
