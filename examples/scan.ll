; ModuleID = '<stdin>'
source_filename = "scan.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@scan.running = internal unnamed_addr addrspace(3) global [64 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @scan(ptr addrspace(1) noundef writeonly align 4 captures(none) %sums, ptr addrspace(1) noundef readonly align 4 captures(none) %values) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %1 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %1, 6
  %add.i2 = add i32 %mul.i1, %0
  %idxprom.i = zext i32 %add.i2 to i64
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %values, i64 %idxprom.i
  %2 = load i32, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4, !amdgpu.noclobber !13
  %arrayidx3.i = getelementptr inbounds nuw i32, ptr addrspace(3) @scan.running, i32 %0
  store i32 %2, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i = icmp eq i32 %0, 0
  br i1 %cmp4.not.i, label %if.end.i, label %if.then.i

if.then.i:                                        ; preds = %entry
  %3 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i = getelementptr i8, ptr addrspace(3) %3, i32 -4
  %4 = load i32, ptr addrspace(3) %arrayidx6.i, align 4, !tbaa !4
  %add.i = add nsw i32 %4, %2
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i, %entry
  %sum.1.i = phi i32 [ %add.i, %if.then.i ], [ %2, %entry ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %sum.1.i, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i.1 = icmp samesign ult i32 %0, 2
  br i1 %cmp4.not.i.1, label %if.end.i.1, label %if.then.i.1

if.then.i.1:                                      ; preds = %if.end.i
  %5 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i.1 = getelementptr i8, ptr addrspace(3) %5, i32 -8
  %6 = load i32, ptr addrspace(3) %arrayidx6.i.1, align 4, !tbaa !4
  %add.i.1 = add nsw i32 %6, %sum.1.i
  br label %if.end.i.1

if.end.i.1:                                       ; preds = %if.then.i.1, %if.end.i
  %sum.1.i.1 = phi i32 [ %add.i.1, %if.then.i.1 ], [ %sum.1.i, %if.end.i ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %sum.1.i.1, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i.2 = icmp samesign ult i32 %0, 4
  br i1 %cmp4.not.i.2, label %if.end.i.2, label %if.then.i.2

if.then.i.2:                                      ; preds = %if.end.i.1
  %7 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i.2 = getelementptr i8, ptr addrspace(3) %7, i32 -16
  %8 = load i32, ptr addrspace(3) %arrayidx6.i.2, align 4, !tbaa !4
  %add.i.2 = add nsw i32 %8, %sum.1.i.1
  br label %if.end.i.2

if.end.i.2:                                       ; preds = %if.then.i.2, %if.end.i.1
  %sum.1.i.2 = phi i32 [ %add.i.2, %if.then.i.2 ], [ %sum.1.i.1, %if.end.i.1 ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %sum.1.i.2, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i.3 = icmp samesign ult i32 %0, 8
  br i1 %cmp4.not.i.3, label %if.end.i.3, label %if.then.i.3

if.then.i.3:                                      ; preds = %if.end.i.2
  %9 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i.3 = getelementptr i8, ptr addrspace(3) %9, i32 -32
  %10 = load i32, ptr addrspace(3) %arrayidx6.i.3, align 4, !tbaa !4
  %add.i.3 = add nsw i32 %10, %sum.1.i.2
  br label %if.end.i.3

if.end.i.3:                                       ; preds = %if.then.i.3, %if.end.i.2
  %sum.1.i.3 = phi i32 [ %add.i.3, %if.then.i.3 ], [ %sum.1.i.2, %if.end.i.2 ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %sum.1.i.3, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i.4 = icmp samesign ult i32 %0, 16
  br i1 %cmp4.not.i.4, label %if.end.i.4, label %if.then.i.4

if.then.i.4:                                      ; preds = %if.end.i.3
  %11 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i.4 = getelementptr i8, ptr addrspace(3) %11, i32 -64
  %12 = load i32, ptr addrspace(3) %arrayidx6.i.4, align 4, !tbaa !4
  %add.i.4 = add nsw i32 %12, %sum.1.i.3
  br label %if.end.i.4

if.end.i.4:                                       ; preds = %if.then.i.4, %if.end.i.3
  %sum.1.i.4 = phi i32 [ %add.i.4, %if.then.i.4 ], [ %sum.1.i.3, %if.end.i.3 ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %sum.1.i.4, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp4.not.i.5 = icmp samesign ult i32 %0, 32
  br i1 %cmp4.not.i.5, label %if.end.i.5, label %if.then.i.5

if.then.i.5:                                      ; preds = %if.end.i.4
  %13 = getelementptr i32, ptr addrspace(3) @scan.running, i32 %0
  %arrayidx6.i.5 = getelementptr i8, ptr addrspace(3) %13, i32 -128
  %14 = load i32, ptr addrspace(3) %arrayidx6.i.5, align 4, !tbaa !4
  %add.i.5 = add nsw i32 %14, %sum.1.i.4
  br label %if.end.i.5

if.end.i.5:                                       ; preds = %if.then.i.5, %if.end.i.4
  %sum.1.i.5 = phi i32 [ %add.i.5, %if.then.i.5 ], [ %sum.1.i.4, %if.end.i.4 ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %arrayidx9.i = getelementptr inbounds nuw i32, ptr addrspace(1) %sums, i64 %idxprom.i
  store i32 %sum.1.i.5, ptr addrspace(1) %arrayidx9.i, align 4, !tbaa !4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!8 = !{i32 1, i32 1}
!9 = !{!"none", !"none"}
!10 = !{!"int*", !"int*"}
!11 = !{!"", !"const"}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{}
