; ModuleID = '<stdin>'
source_filename = "matrix/gemm.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @gemm(ptr addrspace(1) noundef writeonly align 4 captures(none) %c, ptr addrspace(1) noundef readonly align 2 captures(none) %a, ptr addrspace(1) noundef readonly align 2 captures(none) %b, i32 noundef %size) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i = add i32 %mul.i1, %1
  %div73.i = lshr i32 %add.i, 5
  %div174.i = lshr i32 %size, 4
  %div2.i = udiv i32 %div73.i, %div174.i
  %mul.i = shl nuw nsw i32 %div2.i, 4
  %rem8.i = lshr i32 %1, 4
  %div975.i = and i32 %rem8.i, 1
  %cmp.not.i = icmp ult i32 %mul.i, %size
  br i1 %cmp.not.i, label %for.cond.i.preheader, label %__clang_ocl_kern_imp_gemm.exit

for.cond.i.preheader:                             ; preds = %entry
  %rem6.i = and i32 %1, 15
  %2 = mul i32 %div2.i, %div174.i
  %rem.i.decomposed = sub i32 %div73.i, %2
  %mul4.i = shl nuw nsw i32 %rem.i.decomposed, 4
  %add15.i = or disjoint i32 %mul.i, %rem6.i
  %mul16.i = mul i32 %add15.i, %size
  %add19.i = or disjoint i32 %mul4.i, %rem6.i
  br label %for.cond11.i.preheader

for.cond11.i.preheader:                           ; preds = %for.cond11.i.preheader, %for.cond.i.preheader
  %column.0.i9 = phi <16 x half> [ undef, %for.cond.i.preheader ], [ %vecins23.i.15, %for.cond11.i.preheader ]
  %row.0.i8 = phi <16 x half> [ undef, %for.cond.i.preheader ], [ %vecins.i.15, %for.cond11.i.preheader ]
  %step.0.i7 = phi i32 [ 0, %for.cond.i.preheader ], [ %add26.i, %for.cond11.i.preheader ]
  %sums.0.i6 = phi <8 x float> [ zeroinitializer, %for.cond.i.preheader ], [ %35, %for.cond11.i.preheader ]
  %add17.i = add i32 %step.0.i7, %mul16.i
  %idxprom.i = zext i32 %add17.i to i64
  %arrayidx.i = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i
  %3 = load half, ptr addrspace(1) %arrayidx.i, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i = insertelement <16 x half> %row.0.i8, half %3, i64 0
  %mul18.i = mul i32 %step.0.i7, %size
  %add20.i = add i32 %add19.i, %mul18.i
  %idxprom21.i = zext i32 %add20.i to i64
  %arrayidx22.i = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i
  %4 = load half, ptr addrspace(1) %arrayidx22.i, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i = insertelement <16 x half> %column.0.i9, half %4, i64 0
  %inc24.i = or disjoint i32 %step.0.i7, 1
  %add17.i.1 = add i32 %inc24.i, %mul16.i
  %idxprom.i.1 = zext i32 %add17.i.1 to i64
  %arrayidx.i.1 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.1
  %5 = load half, ptr addrspace(1) %arrayidx.i.1, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.1 = insertelement <16 x half> %vecins.i, half %5, i64 1
  %mul18.i.1 = mul i32 %inc24.i, %size
  %add20.i.1 = add i32 %add19.i, %mul18.i.1
  %idxprom21.i.1 = zext i32 %add20.i.1 to i64
  %arrayidx22.i.1 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.1
  %6 = load half, ptr addrspace(1) %arrayidx22.i.1, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.1 = insertelement <16 x half> %vecins23.i, half %6, i64 1
  %inc24.i.1 = or disjoint i32 %step.0.i7, 2
  %add17.i.2 = add i32 %inc24.i.1, %mul16.i
  %idxprom.i.2 = zext i32 %add17.i.2 to i64
  %arrayidx.i.2 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.2
  %7 = load half, ptr addrspace(1) %arrayidx.i.2, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.2 = insertelement <16 x half> %vecins.i.1, half %7, i64 2
  %mul18.i.2 = mul i32 %inc24.i.1, %size
  %add20.i.2 = add i32 %add19.i, %mul18.i.2
  %idxprom21.i.2 = zext i32 %add20.i.2 to i64
  %arrayidx22.i.2 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.2
  %8 = load half, ptr addrspace(1) %arrayidx22.i.2, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.2 = insertelement <16 x half> %vecins23.i.1, half %8, i64 2
  %inc24.i.2 = or disjoint i32 %step.0.i7, 3
  %add17.i.3 = add i32 %inc24.i.2, %mul16.i
  %idxprom.i.3 = zext i32 %add17.i.3 to i64
  %arrayidx.i.3 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.3
  %9 = load half, ptr addrspace(1) %arrayidx.i.3, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.3 = insertelement <16 x half> %vecins.i.2, half %9, i64 3
  %mul18.i.3 = mul i32 %inc24.i.2, %size
  %add20.i.3 = add i32 %add19.i, %mul18.i.3
  %idxprom21.i.3 = zext i32 %add20.i.3 to i64
  %arrayidx22.i.3 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.3
  %10 = load half, ptr addrspace(1) %arrayidx22.i.3, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.3 = insertelement <16 x half> %vecins23.i.2, half %10, i64 3
  %inc24.i.3 = or disjoint i32 %step.0.i7, 4
  %add17.i.4 = add i32 %inc24.i.3, %mul16.i
  %idxprom.i.4 = zext i32 %add17.i.4 to i64
  %arrayidx.i.4 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.4
  %11 = load half, ptr addrspace(1) %arrayidx.i.4, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.4 = insertelement <16 x half> %vecins.i.3, half %11, i64 4
  %mul18.i.4 = mul i32 %inc24.i.3, %size
  %add20.i.4 = add i32 %add19.i, %mul18.i.4
  %idxprom21.i.4 = zext i32 %add20.i.4 to i64
  %arrayidx22.i.4 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.4
  %12 = load half, ptr addrspace(1) %arrayidx22.i.4, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.4 = insertelement <16 x half> %vecins23.i.3, half %12, i64 4
  %inc24.i.4 = or disjoint i32 %step.0.i7, 5
  %add17.i.5 = add i32 %inc24.i.4, %mul16.i
  %idxprom.i.5 = zext i32 %add17.i.5 to i64
  %arrayidx.i.5 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.5
  %13 = load half, ptr addrspace(1) %arrayidx.i.5, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.5 = insertelement <16 x half> %vecins.i.4, half %13, i64 5
  %mul18.i.5 = mul i32 %inc24.i.4, %size
  %add20.i.5 = add i32 %add19.i, %mul18.i.5
  %idxprom21.i.5 = zext i32 %add20.i.5 to i64
  %arrayidx22.i.5 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.5
  %14 = load half, ptr addrspace(1) %arrayidx22.i.5, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.5 = insertelement <16 x half> %vecins23.i.4, half %14, i64 5
  %inc24.i.5 = or disjoint i32 %step.0.i7, 6
  %add17.i.6 = add i32 %inc24.i.5, %mul16.i
  %idxprom.i.6 = zext i32 %add17.i.6 to i64
  %arrayidx.i.6 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.6
  %15 = load half, ptr addrspace(1) %arrayidx.i.6, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.6 = insertelement <16 x half> %vecins.i.5, half %15, i64 6
  %mul18.i.6 = mul i32 %inc24.i.5, %size
  %add20.i.6 = add i32 %add19.i, %mul18.i.6
  %idxprom21.i.6 = zext i32 %add20.i.6 to i64
  %arrayidx22.i.6 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.6
  %16 = load half, ptr addrspace(1) %arrayidx22.i.6, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.6 = insertelement <16 x half> %vecins23.i.5, half %16, i64 6
  %inc24.i.6 = or disjoint i32 %step.0.i7, 7
  %add17.i.7 = add i32 %inc24.i.6, %mul16.i
  %idxprom.i.7 = zext i32 %add17.i.7 to i64
  %arrayidx.i.7 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.7
  %17 = load half, ptr addrspace(1) %arrayidx.i.7, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.7 = insertelement <16 x half> %vecins.i.6, half %17, i64 7
  %mul18.i.7 = mul i32 %inc24.i.6, %size
  %add20.i.7 = add i32 %add19.i, %mul18.i.7
  %idxprom21.i.7 = zext i32 %add20.i.7 to i64
  %arrayidx22.i.7 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.7
  %18 = load half, ptr addrspace(1) %arrayidx22.i.7, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.7 = insertelement <16 x half> %vecins23.i.6, half %18, i64 7
  %inc24.i.7 = or disjoint i32 %step.0.i7, 8
  %add17.i.8 = add i32 %inc24.i.7, %mul16.i
  %idxprom.i.8 = zext i32 %add17.i.8 to i64
  %arrayidx.i.8 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.8
  %19 = load half, ptr addrspace(1) %arrayidx.i.8, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.8 = insertelement <16 x half> %vecins.i.7, half %19, i64 8
  %mul18.i.8 = mul i32 %inc24.i.7, %size
  %add20.i.8 = add i32 %add19.i, %mul18.i.8
  %idxprom21.i.8 = zext i32 %add20.i.8 to i64
  %arrayidx22.i.8 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.8
  %20 = load half, ptr addrspace(1) %arrayidx22.i.8, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.8 = insertelement <16 x half> %vecins23.i.7, half %20, i64 8
  %inc24.i.8 = or disjoint i32 %step.0.i7, 9
  %add17.i.9 = add i32 %inc24.i.8, %mul16.i
  %idxprom.i.9 = zext i32 %add17.i.9 to i64
  %arrayidx.i.9 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.9
  %21 = load half, ptr addrspace(1) %arrayidx.i.9, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.9 = insertelement <16 x half> %vecins.i.8, half %21, i64 9
  %mul18.i.9 = mul i32 %inc24.i.8, %size
  %add20.i.9 = add i32 %add19.i, %mul18.i.9
  %idxprom21.i.9 = zext i32 %add20.i.9 to i64
  %arrayidx22.i.9 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.9
  %22 = load half, ptr addrspace(1) %arrayidx22.i.9, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.9 = insertelement <16 x half> %vecins23.i.8, half %22, i64 9
  %inc24.i.9 = or disjoint i32 %step.0.i7, 10
  %add17.i.10 = add i32 %inc24.i.9, %mul16.i
  %idxprom.i.10 = zext i32 %add17.i.10 to i64
  %arrayidx.i.10 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.10
  %23 = load half, ptr addrspace(1) %arrayidx.i.10, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.10 = insertelement <16 x half> %vecins.i.9, half %23, i64 10
  %mul18.i.10 = mul i32 %inc24.i.9, %size
  %add20.i.10 = add i32 %add19.i, %mul18.i.10
  %idxprom21.i.10 = zext i32 %add20.i.10 to i64
  %arrayidx22.i.10 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.10
  %24 = load half, ptr addrspace(1) %arrayidx22.i.10, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.10 = insertelement <16 x half> %vecins23.i.9, half %24, i64 10
  %inc24.i.10 = or disjoint i32 %step.0.i7, 11
  %add17.i.11 = add i32 %inc24.i.10, %mul16.i
  %idxprom.i.11 = zext i32 %add17.i.11 to i64
  %arrayidx.i.11 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.11
  %25 = load half, ptr addrspace(1) %arrayidx.i.11, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.11 = insertelement <16 x half> %vecins.i.10, half %25, i64 11
  %mul18.i.11 = mul i32 %inc24.i.10, %size
  %add20.i.11 = add i32 %add19.i, %mul18.i.11
  %idxprom21.i.11 = zext i32 %add20.i.11 to i64
  %arrayidx22.i.11 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.11
  %26 = load half, ptr addrspace(1) %arrayidx22.i.11, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.11 = insertelement <16 x half> %vecins23.i.10, half %26, i64 11
  %inc24.i.11 = or disjoint i32 %step.0.i7, 12
  %add17.i.12 = add i32 %inc24.i.11, %mul16.i
  %idxprom.i.12 = zext i32 %add17.i.12 to i64
  %arrayidx.i.12 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.12
  %27 = load half, ptr addrspace(1) %arrayidx.i.12, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.12 = insertelement <16 x half> %vecins.i.11, half %27, i64 12
  %mul18.i.12 = mul i32 %inc24.i.11, %size
  %add20.i.12 = add i32 %add19.i, %mul18.i.12
  %idxprom21.i.12 = zext i32 %add20.i.12 to i64
  %arrayidx22.i.12 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.12
  %28 = load half, ptr addrspace(1) %arrayidx22.i.12, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.12 = insertelement <16 x half> %vecins23.i.11, half %28, i64 12
  %inc24.i.12 = or disjoint i32 %step.0.i7, 13
  %add17.i.13 = add i32 %inc24.i.12, %mul16.i
  %idxprom.i.13 = zext i32 %add17.i.13 to i64
  %arrayidx.i.13 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.13
  %29 = load half, ptr addrspace(1) %arrayidx.i.13, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.13 = insertelement <16 x half> %vecins.i.12, half %29, i64 13
  %mul18.i.13 = mul i32 %inc24.i.12, %size
  %add20.i.13 = add i32 %add19.i, %mul18.i.13
  %idxprom21.i.13 = zext i32 %add20.i.13 to i64
  %arrayidx22.i.13 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.13
  %30 = load half, ptr addrspace(1) %arrayidx22.i.13, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.13 = insertelement <16 x half> %vecins23.i.12, half %30, i64 13
  %inc24.i.13 = or disjoint i32 %step.0.i7, 14
  %add17.i.14 = add i32 %inc24.i.13, %mul16.i
  %idxprom.i.14 = zext i32 %add17.i.14 to i64
  %arrayidx.i.14 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.14
  %31 = load half, ptr addrspace(1) %arrayidx.i.14, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.14 = insertelement <16 x half> %vecins.i.13, half %31, i64 14
  %mul18.i.14 = mul i32 %inc24.i.13, %size
  %add20.i.14 = add i32 %add19.i, %mul18.i.14
  %idxprom21.i.14 = zext i32 %add20.i.14 to i64
  %arrayidx22.i.14 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.14
  %32 = load half, ptr addrspace(1) %arrayidx22.i.14, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.14 = insertelement <16 x half> %vecins23.i.13, half %32, i64 14
  %inc24.i.14 = or disjoint i32 %step.0.i7, 15
  %add17.i.15 = add i32 %inc24.i.14, %mul16.i
  %idxprom.i.15 = zext i32 %add17.i.15 to i64
  %arrayidx.i.15 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.15
  %33 = load half, ptr addrspace(1) %arrayidx.i.15, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins.i.15 = insertelement <16 x half> %vecins.i.14, half %33, i64 15
  %mul18.i.15 = mul i32 %inc24.i.14, %size
  %add20.i.15 = add i32 %add19.i, %mul18.i.15
  %idxprom21.i.15 = zext i32 %add20.i.15 to i64
  %arrayidx22.i.15 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom21.i.15
  %34 = load half, ptr addrspace(1) %arrayidx22.i.15, align 2, !tbaa !13, !amdgpu.noclobber !15
  %vecins23.i.15 = insertelement <16 x half> %vecins23.i.14, half %34, i64 15
  %35 = tail call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %vecins.i.15, <16 x half> %vecins23.i.15, <8 x float> %sums.0.i6)
  %add26.i = add i32 %step.0.i7, 16
  %cmp10.i = icmp ult i32 %add26.i, %size
  br i1 %cmp10.i, label %for.cond11.i.preheader, label %for.cond29.i.preheader

for.cond29.i.preheader:                           ; preds = %for.cond11.i.preheader
  %invariant.op = or disjoint i32 %div975.i, %mul.i
  %vecext.i = extractelement <8 x float> %35, i64 0
  %mul36.i = mul i32 %invariant.op, %size
  %add38.i = add i32 %add19.i, %mul36.i
  %idxprom39.i = zext i32 %add38.i to i64
  %arrayidx40.i = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i
  store float %vecext.i, ptr addrspace(1) %arrayidx40.i, align 4, !tbaa !16
  %vecext.i.1 = extractelement <8 x float> %35, i64 1
  %add35.i.reass.1 = or disjoint i32 %invariant.op, 2
  %mul36.i.1 = mul i32 %add35.i.reass.1, %size
  %add38.i.1 = add i32 %add19.i, %mul36.i.1
  %idxprom39.i.1 = zext i32 %add38.i.1 to i64
  %arrayidx40.i.1 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.1
  store float %vecext.i.1, ptr addrspace(1) %arrayidx40.i.1, align 4, !tbaa !16
  %vecext.i.2 = extractelement <8 x float> %35, i64 2
  %add35.i.reass.2 = or disjoint i32 %invariant.op, 4
  %mul36.i.2 = mul i32 %add35.i.reass.2, %size
  %add38.i.2 = add i32 %add19.i, %mul36.i.2
  %idxprom39.i.2 = zext i32 %add38.i.2 to i64
  %arrayidx40.i.2 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.2
  store float %vecext.i.2, ptr addrspace(1) %arrayidx40.i.2, align 4, !tbaa !16
  %vecext.i.3 = extractelement <8 x float> %35, i64 3
  %add35.i.reass.3 = or disjoint i32 %invariant.op, 6
  %mul36.i.3 = mul i32 %add35.i.reass.3, %size
  %add38.i.3 = add i32 %add19.i, %mul36.i.3
  %idxprom39.i.3 = zext i32 %add38.i.3 to i64
  %arrayidx40.i.3 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.3
  store float %vecext.i.3, ptr addrspace(1) %arrayidx40.i.3, align 4, !tbaa !16
  %vecext.i.4 = extractelement <8 x float> %35, i64 4
  %add35.i.reass.4 = or disjoint i32 %invariant.op, 8
  %mul36.i.4 = mul i32 %add35.i.reass.4, %size
  %add38.i.4 = add i32 %add19.i, %mul36.i.4
  %idxprom39.i.4 = zext i32 %add38.i.4 to i64
  %arrayidx40.i.4 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.4
  store float %vecext.i.4, ptr addrspace(1) %arrayidx40.i.4, align 4, !tbaa !16
  %vecext.i.5 = extractelement <8 x float> %35, i64 5
  %add35.i.reass.5 = or disjoint i32 %invariant.op, 10
  %mul36.i.5 = mul i32 %add35.i.reass.5, %size
  %add38.i.5 = add i32 %add19.i, %mul36.i.5
  %idxprom39.i.5 = zext i32 %add38.i.5 to i64
  %arrayidx40.i.5 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.5
  store float %vecext.i.5, ptr addrspace(1) %arrayidx40.i.5, align 4, !tbaa !16
  %vecext.i.6 = extractelement <8 x float> %35, i64 6
  %add35.i.reass.6 = or disjoint i32 %invariant.op, 12
  %mul36.i.6 = mul i32 %add35.i.reass.6, %size
  %add38.i.6 = add i32 %add19.i, %mul36.i.6
  %idxprom39.i.6 = zext i32 %add38.i.6 to i64
  %arrayidx40.i.6 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.6
  store float %vecext.i.6, ptr addrspace(1) %arrayidx40.i.6, align 4, !tbaa !16
  %vecext.i.7 = extractelement <8 x float> %35, i64 7
  %add35.i.reass.7 = or disjoint i32 %invariant.op, 14
  %mul36.i.7 = mul i32 %add35.i.reass.7, %size
  %add38.i.7 = add i32 %add19.i, %mul36.i.7
  %idxprom39.i.7 = zext i32 %add38.i.7 to i64
  %arrayidx40.i.7 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom39.i.7
  store float %vecext.i.7, ptr addrspace(1) %arrayidx40.i.7, align 4, !tbaa !16
  br label %__clang_ocl_kern_imp_gemm.exit

__clang_ocl_kern_imp_gemm.exit:                   ; preds = %for.cond29.i.preheader, %entry
  ret void
}

; Function Attrs: convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half>, <16 x half>, <8 x float>) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { convergent nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+gfx11-insts,+wavefrontsize32" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 1, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"float*", !"half*", !"half*", !"uint"}
!11 = !{!"", !"const", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!14, !14, i64 0}
!14 = !{!"half", !6, i64 0}
!15 = !{}
!16 = !{!17, !17, i64 0}
!17 = !{!"float", !6, i64 0}
