; ModuleID = '<stdin>'
source_filename = "reduce.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@reduce.partial = internal unnamed_addr addrspace(3) global [64 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @reduce(ptr addrspace(1) noundef align 4 captures(none) %total, ptr addrspace(1) noundef readonly align 4 captures(none) %values, i32 noundef %count) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %1 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i = shl i32 %1, 6
  %add.i = add i32 %mul.i, %0
  %cmp.i = icmp ult i32 %add.i, %count
  br i1 %cmp.i, label %cond.true.i, label %cond.end.i

cond.true.i:                                      ; preds = %entry
  %idxprom.i = zext i32 %add.i to i64
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %values, i64 %idxprom.i
  %2 = load i32, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4, !amdgpu.noclobber !13
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i, %entry
  %cond.i = phi i32 [ %2, %cond.true.i ], [ 0, %entry ]
  %arrayidx4.i = getelementptr inbounds nuw i32, ptr addrspace(3) @reduce.partial, i32 %0
  store i32 %cond.i, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp6.i = icmp samesign ult i32 %0, 32
  br i1 %cmp6.i, label %if.then.i, label %for.inc.i

if.then.i:                                        ; preds = %cond.end.i
  %arrayidx8.i = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx4.i, i32 128
  %3 = load i32, ptr addrspace(3) %arrayidx8.i, align 4, !tbaa !4
  %4 = load i32, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %add11.i = add nsw i32 %4, %3
  store i32 %add11.i, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  br label %for.inc.i

for.inc.i:                                        ; preds = %if.then.i, %cond.end.i
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp6.i.1 = icmp samesign ult i32 %0, 16
  br i1 %cmp6.i.1, label %if.then.i.1, label %for.inc.i.1

if.then.i.1:                                      ; preds = %for.inc.i
  %arrayidx8.i.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx4.i, i32 64
  %5 = load i32, ptr addrspace(3) %arrayidx8.i.1, align 4, !tbaa !4
  %6 = load i32, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %add11.i.1 = add nsw i32 %6, %5
  store i32 %add11.i.1, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  br label %for.inc.i.1

for.inc.i.1:                                      ; preds = %if.then.i.1, %for.inc.i
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp6.i.2 = icmp samesign ult i32 %0, 8
  br i1 %cmp6.i.2, label %if.then.i.2, label %for.inc.i.2

if.then.i.2:                                      ; preds = %for.inc.i.1
  %arrayidx8.i.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx4.i, i32 32
  %7 = load i32, ptr addrspace(3) %arrayidx8.i.2, align 4, !tbaa !4
  %8 = load i32, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %add11.i.2 = add nsw i32 %8, %7
  store i32 %add11.i.2, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  br label %for.inc.i.2

for.inc.i.2:                                      ; preds = %if.then.i.2, %for.inc.i.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp6.i.3 = icmp samesign ult i32 %0, 4
  br i1 %cmp6.i.3, label %if.then.i.3, label %for.inc.i.3

if.then.i.3:                                      ; preds = %for.inc.i.2
  %arrayidx8.i.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx4.i, i32 16
  %9 = load i32, ptr addrspace(3) %arrayidx8.i.3, align 4, !tbaa !4
  %10 = load i32, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %add11.i.3 = add nsw i32 %10, %9
  store i32 %add11.i.3, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  br label %for.inc.i.3

for.inc.i.3:                                      ; preds = %if.then.i.3, %for.inc.i.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp6.i.4 = icmp samesign ult i32 %0, 2
  br i1 %cmp6.i.4, label %if.then.i.4, label %for.inc.i.4

if.then.i.4:                                      ; preds = %for.inc.i.3
  %arrayidx8.i.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx4.i, i32 8
  %11 = load i32, ptr addrspace(3) %arrayidx8.i.4, align 4, !tbaa !4
  %12 = load i32, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %add11.i.4 = add nsw i32 %12, %11
  store i32 %add11.i.4, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  br label %for.inc.i.4

for.inc.i.4:                                      ; preds = %if.then.i.4, %for.inc.i.3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cond = icmp eq i32 %0, 0
  br i1 %cond, label %if.then.i.5, label %__clang_ocl_kern_imp_reduce.exit

if.then.i.5:                                      ; preds = %for.inc.i.4
  %13 = load <2 x i32>, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %14 = extractelement <2 x i32> %13, i64 0
  %15 = extractelement <2 x i32> %13, i64 1
  %add11.i.5 = add nsw i32 %14, %15
  store i32 %add11.i.5, ptr addrspace(3) %arrayidx4.i, align 4, !tbaa !4
  %16 = load i32, ptr addrspace(3) @reduce.partial, align 4, !tbaa !4
  %17 = atomicrmw add ptr addrspace(1) %total, i32 %16 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !13, !amdgpu.no.remote.memory !13
  br label %__clang_ocl_kern_imp_reduce.exit

__clang_ocl_kern_imp_reduce.exit:                 ; preds = %if.then.i.5, %for.inc.i.4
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
!8 = !{i32 1, i32 1, i32 0}
!9 = !{!"none", !"none", !"none"}
!10 = !{!"int*", !"int*", !"uint"}
!11 = !{!"", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{}
