; ModuleID = '<stdin>'
source_filename = "nbody.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @nbody(ptr addrspace(1) noalias noundef writeonly align 16 captures(none) %pulls, ptr addrspace(1) noalias noundef readonly align 16 captures(none) %bodies, i32 noundef %count, float noundef %softening) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 !reqd_work_group_size !13 {
entry:
  tail call void @llvm.experimental.noalias.scope.decl(metadata !14)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !17)
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i2 = add i32 %mul.i1, %1
  %idxprom.i = zext i32 %add.i2 to i64
  %arrayidx.i = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %bodies, i64 %idxprom.i
  %2 = load <4 x float>, ptr addrspace(1) %arrayidx.i, align 16, !alias.scope !17, !noalias !14, !amdgpu.noclobber !19
  %cmp.i5.not = icmp eq i32 %count, 0
  br i1 %cmp.i5.not, label %__clang_ocl_kern_imp_nbody.exit, label %for.body.i

for.body.i:                                       ; preds = %for.body.i, %entry
  %pull.0.i7 = phi <3 x float> [ %12, %for.body.i ], [ zeroinitializer, %entry ]
  %other.0.i6 = phi i32 [ %inc.i, %for.body.i ], [ 0, %entry ]
  %idxprom1.i = zext i32 %other.0.i6 to i64
  %arrayidx2.i = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %bodies, i64 %idxprom1.i
  %3 = load <4 x float>, ptr addrspace(1) %arrayidx2.i, align 16, !alias.scope !17, !noalias !14, !amdgpu.noclobber !19
  %4 = fsub <4 x float> %3, %2
  %sub.i = shufflevector <4 x float> %4, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %5 = extractelement <4 x float> %4, i64 0
  %6 = extractelement <4 x float> %4, i64 1
  %mul3.i = fmul float %6, %6
  %7 = tail call float @llvm.fmuladd.f32(float %5, float %5, float %mul3.i)
  %8 = extractelement <4 x float> %4, i64 2
  %9 = tail call float @llvm.fmuladd.f32(float %8, float %8, float %7)
  %add.i = fadd float %softening, %9
  %10 = extractelement <4 x float> %3, i64 3
  %11 = tail call float @llvm.sqrt.f32(float %add.i), !fpmath !20
  %mul.i = fmul float %add.i, %11
  %div.i = fdiv float %10, %mul.i, !fpmath !21
  %splat.splatinsert.i = insertelement <3 x float> poison, float %div.i, i64 0
  %splat.splat.i = shufflevector <3 x float> %splat.splatinsert.i, <3 x float> poison, <3 x i32> zeroinitializer
  %12 = tail call <3 x float> @llvm.fmuladd.v3f32(<3 x float> %sub.i, <3 x float> %splat.splat.i, <3 x float> %pull.0.i7)
  %inc.i = add nuw i32 %other.0.i6, 1
  %exitcond.not = icmp eq i32 %inc.i, %count
  br i1 %exitcond.not, label %__clang_ocl_kern_imp_nbody.exit.loopexit, label %for.body.i

__clang_ocl_kern_imp_nbody.exit.loopexit:         ; preds = %for.body.i
  %13 = shufflevector <3 x float> %12, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  br label %__clang_ocl_kern_imp_nbody.exit

__clang_ocl_kern_imp_nbody.exit:                  ; preds = %__clang_ocl_kern_imp_nbody.exit.loopexit, %entry
  %pull.0.i.lcssa = phi <4 x float> [ <float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float undef>, %entry ], [ %13, %__clang_ocl_kern_imp_nbody.exit.loopexit ]
  %vecinit7.i = insertelement <4 x float> %pull.0.i.lcssa, float 0.000000e+00, i64 3
  %arrayidx10.i = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %pulls, i64 %idxprom.i
  store <4 x float> %vecinit7.i, ptr addrspace(1) %arrayidx10.i, align 16, !tbaa !22, !alias.scope !14, !noalias !17
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.fmuladd.v3f32(<3 x float>, <3 x float>, <3 x float>) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
!8 = !{i32 1, i32 1, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"float4*", !"float4*", !"uint", !"float"}
!11 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"uint", !"float"}
!12 = !{!"restrict", !"restrict const", !"", !""}
!13 = !{i32 64, i32 1, i32 1}
!14 = !{!15}
!15 = distinct !{!15, !16, !"__clang_ocl_kern_imp_nbody: %pulls"}
!16 = distinct !{!16, !"__clang_ocl_kern_imp_nbody"}
!17 = !{!18}
!18 = distinct !{!18, !16, !"__clang_ocl_kern_imp_nbody: %bodies"}
!19 = !{}
!20 = !{float 3.000000e+00}
!21 = !{float 2.500000e+00}
!22 = !{!6, !6, i64 0}
