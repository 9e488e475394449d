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
  %add.i2 = add i32 %mul.i1, %1
  %div75.i = lshr i32 %add.i2, 5
  %div176.i = lshr i32 %size, 4
  %div2.i = udiv i32 %div75.i, %div176.i
  %mul.i = shl nuw nsw i32 %div2.i, 4
  %cmp.not.i = icmp ult i32 %mul.i, %size
  br i1 %cmp.not.i, label %for.cond.i.preheader, label %__clang_ocl_kern_imp_gemm.exit

for.cond.i.preheader:                             ; preds = %entry
  %rem6.i = and i32 %1, 15
  %2 = mul i32 %div2.i, %div176.i
  %rem.i.decomposed = sub i32 %div75.i, %2
  %mul4.i = shl nuw nsw i32 %rem.i.decomposed, 4
  %3 = lshr i32 %1, 1
  %mul11.i = and i32 %3, 8
  %add16.i = or disjoint i32 %mul.i, %rem6.i
  %mul17.i = mul i32 %add16.i, %size
  %add20.i = or disjoint i32 %mul4.i, %rem6.i
  br label %for.body.i

for.cond30.i.preheader:                           ; preds = %for.body.i
  %invariant.op = or disjoint i32 %mul11.i, %mul.i
  %vecext.i = extractelement <8 x float> %20, i64 0
  %mul37.i = mul i32 %invariant.op, %size
  %add39.i = add i32 %add20.i, %mul37.i
  %idxprom40.i = zext i32 %add39.i to i64
  %arrayidx41.i = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i
  store float %vecext.i, ptr addrspace(1) %arrayidx41.i, align 4, !tbaa !13
  %vecext.i.1 = extractelement <8 x float> %20, i64 1
  %add36.i.reass.1 = or disjoint i32 %invariant.op, 1
  %mul37.i.1 = mul i32 %add36.i.reass.1, %size
  %add39.i.1 = add i32 %add20.i, %mul37.i.1
  %idxprom40.i.1 = zext i32 %add39.i.1 to i64
  %arrayidx41.i.1 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.1
  store float %vecext.i.1, ptr addrspace(1) %arrayidx41.i.1, align 4, !tbaa !13
  %vecext.i.2 = extractelement <8 x float> %20, i64 2
  %add36.i.reass.2 = or disjoint i32 %invariant.op, 2
  %mul37.i.2 = mul i32 %add36.i.reass.2, %size
  %add39.i.2 = add i32 %add20.i, %mul37.i.2
  %idxprom40.i.2 = zext i32 %add39.i.2 to i64
  %arrayidx41.i.2 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.2
  store float %vecext.i.2, ptr addrspace(1) %arrayidx41.i.2, align 4, !tbaa !13
  %vecext.i.3 = extractelement <8 x float> %20, i64 3
  %add36.i.reass.3 = or disjoint i32 %invariant.op, 3
  %mul37.i.3 = mul i32 %add36.i.reass.3, %size
  %add39.i.3 = add i32 %add20.i, %mul37.i.3
  %idxprom40.i.3 = zext i32 %add39.i.3 to i64
  %arrayidx41.i.3 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.3
  store float %vecext.i.3, ptr addrspace(1) %arrayidx41.i.3, align 4, !tbaa !13
  %vecext.i.4 = extractelement <8 x float> %20, i64 4
  %add36.i.reass.4 = or disjoint i32 %invariant.op, 4
  %mul37.i.4 = mul i32 %add36.i.reass.4, %size
  %add39.i.4 = add i32 %add20.i, %mul37.i.4
  %idxprom40.i.4 = zext i32 %add39.i.4 to i64
  %arrayidx41.i.4 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.4
  store float %vecext.i.4, ptr addrspace(1) %arrayidx41.i.4, align 4, !tbaa !13
  %vecext.i.5 = extractelement <8 x float> %20, i64 5
  %add36.i.reass.5 = or disjoint i32 %invariant.op, 5
  %mul37.i.5 = mul i32 %add36.i.reass.5, %size
  %add39.i.5 = add i32 %add20.i, %mul37.i.5
  %idxprom40.i.5 = zext i32 %add39.i.5 to i64
  %arrayidx41.i.5 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.5
  store float %vecext.i.5, ptr addrspace(1) %arrayidx41.i.5, align 4, !tbaa !13
  %vecext.i.6 = extractelement <8 x float> %20, i64 6
  %add36.i.reass.6 = or disjoint i32 %invariant.op, 6
  %mul37.i.6 = mul i32 %add36.i.reass.6, %size
  %add39.i.6 = add i32 %add20.i, %mul37.i.6
  %idxprom40.i.6 = zext i32 %add39.i.6 to i64
  %arrayidx41.i.6 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.6
  store float %vecext.i.6, ptr addrspace(1) %arrayidx41.i.6, align 4, !tbaa !13
  %vecext.i.7 = extractelement <8 x float> %20, i64 7
  %add36.i.reass.7 = or disjoint i32 %invariant.op, 7
  %mul37.i.7 = mul i32 %add36.i.reass.7, %size
  %add39.i.7 = add i32 %add20.i, %mul37.i.7
  %idxprom40.i.7 = zext i32 %add39.i.7 to i64
  %arrayidx41.i.7 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom40.i.7
  store float %vecext.i.7, ptr addrspace(1) %arrayidx41.i.7, align 4, !tbaa !13
  br label %__clang_ocl_kern_imp_gemm.exit

for.body.i:                                       ; preds = %for.body.i, %for.cond.i.preheader
  %step.0.i8 = phi i32 [ 0, %for.cond.i.preheader ], [ %add27.i, %for.body.i ]
  %sums.0.i7 = phi <8 x float> [ zeroinitializer, %for.cond.i.preheader ], [ %20, %for.body.i ]
  %add.i = or disjoint i32 %step.0.i8, %mul11.i
  %add18.i = add i32 %add.i, %mul17.i
  %idxprom.i = zext i32 %add18.i to i64
  %arrayidx.i = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i
  %4 = load half, ptr addrspace(1) %arrayidx.i, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i = insertelement <8 x half> poison, half %4, i64 0
  %mul19.i = mul i32 %add.i, %size
  %add21.i = add i32 %add20.i, %mul19.i
  %idxprom22.i = zext i32 %add21.i to i64
  %arrayidx23.i = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i
  %5 = load half, ptr addrspace(1) %arrayidx23.i, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i = insertelement <8 x half> poison, half %5, i64 0
  %inc25.i = or disjoint i32 %add.i, 1
  %add18.i.1 = add i32 %inc25.i, %mul17.i
  %idxprom.i.1 = zext i32 %add18.i.1 to i64
  %arrayidx.i.1 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.1
  %6 = load half, ptr addrspace(1) %arrayidx.i.1, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.1 = insertelement <8 x half> %vecins.i, half %6, i64 1
  %mul19.i.1 = mul i32 %inc25.i, %size
  %add21.i.1 = add i32 %add20.i, %mul19.i.1
  %idxprom22.i.1 = zext i32 %add21.i.1 to i64
  %arrayidx23.i.1 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.1
  %7 = load half, ptr addrspace(1) %arrayidx23.i.1, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.1 = insertelement <8 x half> %vecins24.i, half %7, i64 1
  %inc25.i.1 = or disjoint i32 %add.i, 2
  %add18.i.2 = add i32 %inc25.i.1, %mul17.i
  %idxprom.i.2 = zext i32 %add18.i.2 to i64
  %arrayidx.i.2 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.2
  %8 = load half, ptr addrspace(1) %arrayidx.i.2, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.2 = insertelement <8 x half> %vecins.i.1, half %8, i64 2
  %mul19.i.2 = mul i32 %inc25.i.1, %size
  %add21.i.2 = add i32 %add20.i, %mul19.i.2
  %idxprom22.i.2 = zext i32 %add21.i.2 to i64
  %arrayidx23.i.2 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.2
  %9 = load half, ptr addrspace(1) %arrayidx23.i.2, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.2 = insertelement <8 x half> %vecins24.i.1, half %9, i64 2
  %inc25.i.2 = or disjoint i32 %add.i, 3
  %add18.i.3 = add i32 %inc25.i.2, %mul17.i
  %idxprom.i.3 = zext i32 %add18.i.3 to i64
  %arrayidx.i.3 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.3
  %10 = load half, ptr addrspace(1) %arrayidx.i.3, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.3 = insertelement <8 x half> %vecins.i.2, half %10, i64 3
  %mul19.i.3 = mul i32 %inc25.i.2, %size
  %add21.i.3 = add i32 %add20.i, %mul19.i.3
  %idxprom22.i.3 = zext i32 %add21.i.3 to i64
  %arrayidx23.i.3 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.3
  %11 = load half, ptr addrspace(1) %arrayidx23.i.3, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.3 = insertelement <8 x half> %vecins24.i.2, half %11, i64 3
  %inc25.i.3 = or disjoint i32 %add.i, 4
  %add18.i.4 = add i32 %inc25.i.3, %mul17.i
  %idxprom.i.4 = zext i32 %add18.i.4 to i64
  %arrayidx.i.4 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.4
  %12 = load half, ptr addrspace(1) %arrayidx.i.4, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.4 = insertelement <8 x half> %vecins.i.3, half %12, i64 4
  %mul19.i.4 = mul i32 %inc25.i.3, %size
  %add21.i.4 = add i32 %add20.i, %mul19.i.4
  %idxprom22.i.4 = zext i32 %add21.i.4 to i64
  %arrayidx23.i.4 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.4
  %13 = load half, ptr addrspace(1) %arrayidx23.i.4, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.4 = insertelement <8 x half> %vecins24.i.3, half %13, i64 4
  %inc25.i.4 = or disjoint i32 %add.i, 5
  %add18.i.5 = add i32 %inc25.i.4, %mul17.i
  %idxprom.i.5 = zext i32 %add18.i.5 to i64
  %arrayidx.i.5 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.5
  %14 = load half, ptr addrspace(1) %arrayidx.i.5, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.5 = insertelement <8 x half> %vecins.i.4, half %14, i64 5
  %mul19.i.5 = mul i32 %inc25.i.4, %size
  %add21.i.5 = add i32 %add20.i, %mul19.i.5
  %idxprom22.i.5 = zext i32 %add21.i.5 to i64
  %arrayidx23.i.5 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.5
  %15 = load half, ptr addrspace(1) %arrayidx23.i.5, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.5 = insertelement <8 x half> %vecins24.i.4, half %15, i64 5
  %inc25.i.5 = or disjoint i32 %add.i, 6
  %add18.i.6 = add i32 %inc25.i.5, %mul17.i
  %idxprom.i.6 = zext i32 %add18.i.6 to i64
  %arrayidx.i.6 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.6
  %16 = load half, ptr addrspace(1) %arrayidx.i.6, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.6 = insertelement <8 x half> %vecins.i.5, half %16, i64 6
  %mul19.i.6 = mul i32 %inc25.i.5, %size
  %add21.i.6 = add i32 %add20.i, %mul19.i.6
  %idxprom22.i.6 = zext i32 %add21.i.6 to i64
  %arrayidx23.i.6 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.6
  %17 = load half, ptr addrspace(1) %arrayidx23.i.6, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.6 = insertelement <8 x half> %vecins24.i.5, half %17, i64 6
  %inc25.i.6 = or disjoint i32 %add.i, 7
  %add18.i.7 = add i32 %inc25.i.6, %mul17.i
  %idxprom.i.7 = zext i32 %add18.i.7 to i64
  %arrayidx.i.7 = getelementptr inbounds nuw half, ptr addrspace(1) %a, i64 %idxprom.i.7
  %18 = load half, ptr addrspace(1) %arrayidx.i.7, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins.i.7 = insertelement <8 x half> %vecins.i.6, half %18, i64 7
  %mul19.i.7 = mul i32 %inc25.i.6, %size
  %add21.i.7 = add i32 %add20.i, %mul19.i.7
  %idxprom22.i.7 = zext i32 %add21.i.7 to i64
  %arrayidx23.i.7 = getelementptr inbounds nuw half, ptr addrspace(1) %b, i64 %idxprom22.i.7
  %19 = load half, ptr addrspace(1) %arrayidx23.i.7, align 2, !tbaa !15, !amdgpu.noclobber !17
  %vecins24.i.7 = insertelement <8 x half> %vecins24.i.6, half %19, i64 7
  %20 = tail call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %vecins.i.7, <8 x half> %vecins24.i.7, <8 x float> %sums.0.i7)
  %add27.i = add i32 %step.0.i8, 16
  %cmp10.i = icmp ult i32 %add27.i, %size
  br i1 %cmp10.i, label %for.body.i, label %for.cond30.i.preheader

__clang_ocl_kern_imp_gemm.exit:                   ; preds = %for.cond30.i.preheader, %entry
  ret void
}

; Function Attrs: convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half>, <8 x half>, <8 x float>) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { convergent nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+gfx12-insts,+wavefrontsize32" "uniform-work-group-size"="true" }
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
!14 = !{!"float", !6, i64 0}
!15 = !{!16, !16, i64 0}
!16 = !{!"half", !6, i64 0}
!17 = !{}
