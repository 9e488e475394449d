; ModuleID = '<stdin>'
source_filename = "histogram.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@histogram.own = internal addrspace(3) global [64 x i32] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @histogram(ptr addrspace(1) noundef align 4 captures(none) %bins, ptr addrspace(1) noundef readonly align 1 captures(none) %bytes, i32 noundef %count, i32 noundef %stride) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.own, i32 %0
  store i32 0, ptr addrspace(3) %arrayidx.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %1 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i = shl i32 %1, 6
  %add.i1 = add i32 %mul.i, %0
  %cmp.i2 = icmp ult i32 %add.i1, %count
  br i1 %cmp.i2, label %for.body.i, label %__clang_ocl_kern_imp_histogram.exit

for.body.i:                                       ; preds = %for.body.i, %entry
  %i.0.i3 = phi i32 [ %add.i, %for.body.i ], [ %add.i1, %entry ]
  %idxprom2.i = zext i32 %i.0.i3 to i64
  %arrayidx3.i = getelementptr inbounds nuw i8, ptr addrspace(1) %bytes, i64 %idxprom2.i
  %2 = load i8, ptr addrspace(1) %arrayidx3.i, align 1, !tbaa !13, !amdgpu.noclobber !14
  %3 = lshr i8 %2, 2
  %4 = zext nneg i8 %3 to i32
  %arrayidx5.i = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.own, i32 %4
  %5 = atomicrmw add ptr addrspace(3) %arrayidx5.i, i32 1 syncscope("workgroup") monotonic, align 4, !amdgpu.no.fine.grained.memory !14, !amdgpu.no.remote.memory !14
  %add.i = add i32 %i.0.i3, %stride
  %cmp.i = icmp ult i32 %add.i, %count
  br i1 %cmp.i, label %for.body.i, label %__clang_ocl_kern_imp_histogram.exit

__clang_ocl_kern_imp_histogram.exit:              ; preds = %for.body.i, %entry
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %idxprom7.i = zext nneg i32 %0 to i64
  %arrayidx8.i = getelementptr inbounds nuw i32, ptr addrspace(1) %bins, i64 %idxprom7.i
  %6 = load i32, ptr addrspace(3) %arrayidx.i, align 4, !tbaa !4
  %7 = atomicrmw add ptr addrspace(1) %arrayidx8.i, i32 %6 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !14, !amdgpu.no.remote.memory !14
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nounwind willreturn }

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
!10 = !{!"uint*", !"uchar*", !"uint", !"uint"}
!11 = !{!"", !"const", !"", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!6, !6, i64 0}
!14 = !{}
