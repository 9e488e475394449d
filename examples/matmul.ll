; ModuleID = '<stdin>'
source_filename = "matmul.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@matmul.a_tile = internal unnamed_addr addrspace(3) global [8 x [8 x float]] undef, align 4
@matmul.b_tile = internal unnamed_addr addrspace(3) global [8 x [8 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @matmul(ptr addrspace(1) noundef writeonly align 4 captures(none) %product, ptr addrspace(1) noundef readonly align 4 captures(none) %a, ptr addrspace(1) noundef readonly align 4 captures(none) %b, i32 noundef %size) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %div67.i = lshr i32 %size, 3
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %rem.i = and i32 %0, 7
  %div268.i = lshr i32 %0, 3
  %1 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %div4.i = udiv i32 %1, %div67.i
  %2 = mul i32 %div4.i, %div67.i
  %rem6.i.decomposed = sub i32 %1, %2
  %mul7.i = shl nuw i32 %rem6.i.decomposed, 3
  %add8.i = or disjoint i32 %mul7.i, %rem.i
  %cmp.i3.not = icmp eq i32 %size, 0
  br i1 %cmp.i3.not, label %__clang_ocl_kern_imp_matmul.exit, label %for.body.i.lr.ph

for.body.i.lr.ph:                                 ; preds = %entry
  %mul.i = shl i32 %div4.i, 3
  %add.i = add i32 %mul.i, %div268.i
  %mul9.i = mul i32 %add.i, %size
  %add10.i = add i32 %mul9.i, %rem.i
  %arrayidx13.i = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.a_tile, i32 %div268.i
  %arrayidx15.i = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx13.i, i32 %rem.i
  %arrayidx22.i = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.b_tile, i32 %div268.i
  %arrayidx24.i = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx22.i, i32 %rem.i
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @matmul.b_tile, i32 %rem.i
  %arrayidx32.i.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 4
  %gep.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 32
  %arrayidx32.i.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 8
  %gep.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 64
  %arrayidx32.i.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 12
  %gep.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 96
  %arrayidx32.i.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 16
  %gep.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 128
  %arrayidx32.i.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 20
  %gep.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 160
  %arrayidx32.i.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 24
  %gep.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 192
  %arrayidx32.i.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx13.i, i32 28
  %gep.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 224
  br label %for.body.i

for.body.i:                                       ; preds = %for.body.i, %for.body.i.lr.ph
  %start.0.i5 = phi i32 [ 0, %for.body.i.lr.ph ], [ %add39.i, %for.body.i ]
  %sum.0.i4 = phi float [ 0.000000e+00, %for.body.i.lr.ph ], [ %28, %for.body.i ]
  %add11.i = add i32 %add10.i, %start.0.i5
  %idxprom.i = zext i32 %add11.i to i64
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %a, i64 %idxprom.i
  %3 = load float, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !13, !amdgpu.noclobber !15
  store float %3, ptr addrspace(3) %arrayidx15.i, align 4, !tbaa !13
  %add16.i = add i32 %start.0.i5, %div268.i
  %mul17.i = mul i32 %add16.i, %size
  %add18.i = add i32 %mul17.i, %add8.i
  %idxprom19.i = zext i32 %add18.i to i64
  %arrayidx20.i = getelementptr inbounds nuw float, ptr addrspace(1) %b, i64 %idxprom19.i
  %4 = load float, ptr addrspace(1) %arrayidx20.i, align 4, !tbaa !13, !amdgpu.noclobber !15
  store float %4, ptr addrspace(3) %arrayidx24.i, align 4, !tbaa !13
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %5 = load float, ptr addrspace(3) %arrayidx13.i, align 4, !tbaa !13
  %6 = load float, ptr addrspace(3) %invariant.gep, align 4, !tbaa !13
  %7 = tail call float @llvm.fmuladd.f32(float %5, float %6, float %sum.0.i4)
  %8 = load float, ptr addrspace(3) %arrayidx32.i.1, align 4, !tbaa !13
  %9 = load float, ptr addrspace(3) %gep.1, align 4, !tbaa !13
  %10 = tail call float @llvm.fmuladd.f32(float %8, float %9, float %7)
  %11 = load float, ptr addrspace(3) %arrayidx32.i.2, align 4, !tbaa !13
  %12 = load float, ptr addrspace(3) %gep.2, align 4, !tbaa !13
  %13 = tail call float @llvm.fmuladd.f32(float %11, float %12, float %10)
  %14 = load float, ptr addrspace(3) %arrayidx32.i.3, align 4, !tbaa !13
  %15 = load float, ptr addrspace(3) %gep.3, align 4, !tbaa !13
  %16 = tail call float @llvm.fmuladd.f32(float %14, float %15, float %13)
  %17 = load float, ptr addrspace(3) %arrayidx32.i.4, align 4, !tbaa !13
  %18 = load float, ptr addrspace(3) %gep.4, align 4, !tbaa !13
  %19 = tail call float @llvm.fmuladd.f32(float %17, float %18, float %16)
  %20 = load float, ptr addrspace(3) %arrayidx32.i.5, align 4, !tbaa !13
  %21 = load float, ptr addrspace(3) %gep.5, align 4, !tbaa !13
  %22 = tail call float @llvm.fmuladd.f32(float %20, float %21, float %19)
  %23 = load float, ptr addrspace(3) %arrayidx32.i.6, align 4, !tbaa !13
  %24 = load float, ptr addrspace(3) %gep.6, align 4, !tbaa !13
  %25 = tail call float @llvm.fmuladd.f32(float %23, float %24, float %22)
  %26 = load float, ptr addrspace(3) %arrayidx32.i.7, align 4, !tbaa !13
  %27 = load float, ptr addrspace(3) %gep.7, align 4, !tbaa !13
  %28 = tail call float @llvm.fmuladd.f32(float %26, float %27, float %25)
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %add39.i = add i32 %start.0.i5, 8
  %cmp.i = icmp ult i32 %add39.i, %size
  br i1 %cmp.i, label %for.body.i, label %__clang_ocl_kern_imp_matmul.exit

__clang_ocl_kern_imp_matmul.exit:                 ; preds = %for.body.i, %entry
  %mul41.i.pre-phi = phi i32 [ 0, %entry ], [ %mul9.i, %for.body.i ]
  %sum.0.i.lcssa = phi float [ 0.000000e+00, %entry ], [ %28, %for.body.i ]
  %add42.i = add i32 %mul41.i.pre-phi, %add8.i
  %idxprom43.i = zext i32 %add42.i to i64
  %arrayidx44.i = getelementptr inbounds nuw float, ptr addrspace(1) %product, i64 %idxprom43.i
  store float %sum.0.i.lcssa, ptr addrspace(1) %arrayidx44.i, align 4, !tbaa !13
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent nocallback nofree nounwind willreturn }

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
!10 = !{!"float*", !"float*", !"float*", !"uint"}
!11 = !{!"", !"const", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!14, !14, i64 0}
!14 = !{!"float", !6, i64 0}
!15 = !{}
