; ModuleID = '<stdin>'
source_filename = "sort.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@sort.shared = internal unnamed_addr addrspace(3) global [64 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @sort(ptr addrspace(1) noundef align 4 captures(none) %keys) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %1 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %1, 6
  %add.i = add i32 %mul.i1, %0
  %idxprom.i = zext i32 %add.i to i64
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %keys, i64 %idxprom.i
  %2 = load i32, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4, !amdgpu.noclobber !13
  %arrayidx7.i = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %0
  %and.i = and i32 %0, 2
  %tobool.not.i = icmp eq i32 %and.i, 0
  %and10.i = and i32 %0, 1
  %3 = icmp eq i32 %and10.i, 0
  store i32 %2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i = xor i32 %0, 1
  %arrayidx9.i = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i
  %4 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i = icmp slt i32 %4, %2
  %5 = xor i1 %3, %cmp15.i
  %cmp17.i = xor i1 %5, %tobool.not.i
  %cond.i = select i1 %cmp17.i, i32 %4, i32 %2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %and.i.1 = and i32 %0, 4
  %tobool.not.i.1 = icmp eq i32 %and.i.1, 0
  store i32 %cond.i, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i.1 = xor i32 %0, 2
  %arrayidx9.i.1 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i.1
  %6 = load i32, ptr addrspace(3) %arrayidx9.i.1, align 4, !tbaa !4
  %cmp15.i.1 = icmp slt i32 %6, %cond.i
  %7 = xor i1 %tobool.not.i, %cmp15.i.1
  %cmp17.i.1 = xor i1 %7, %tobool.not.i.1
  %cond.i.1 = select i1 %cmp17.i.1, i32 %6, i32 %cond.i
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %8 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i.1.1 = icmp slt i32 %8, %cond.i.1
  %9 = xor i1 %3, %cmp15.i.1.1
  %cmp17.i.1.1 = xor i1 %9, %tobool.not.i.1
  %cond.i.1.1 = select i1 %cmp17.i.1.1, i32 %8, i32 %cond.i.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %and.i.2 = and i32 %0, 8
  %tobool.not.i.2 = icmp eq i32 %and.i.2, 0
  store i32 %cond.i.1.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i.2 = xor i32 %0, 4
  %arrayidx9.i.2 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i.2
  %10 = load i32, ptr addrspace(3) %arrayidx9.i.2, align 4, !tbaa !4
  %cmp15.i.2 = icmp slt i32 %10, %cond.i.1.1
  %11 = xor i1 %tobool.not.i.1, %cmp15.i.2
  %cmp17.i.2 = xor i1 %11, %tobool.not.i.2
  %cond.i.2 = select i1 %cmp17.i.2, i32 %10, i32 %cond.i.1.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %12 = load i32, ptr addrspace(3) %arrayidx9.i.1, align 4, !tbaa !4
  %cmp15.i.2.1 = icmp slt i32 %12, %cond.i.2
  %13 = xor i1 %tobool.not.i, %cmp15.i.2.1
  %cmp17.i.2.1 = xor i1 %13, %tobool.not.i.2
  %cond.i.2.1 = select i1 %cmp17.i.2.1, i32 %12, i32 %cond.i.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.2.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %14 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i.2.2 = icmp slt i32 %14, %cond.i.2.1
  %15 = xor i1 %3, %cmp15.i.2.2
  %cmp17.i.2.2 = xor i1 %15, %tobool.not.i.2
  %cond.i.2.2 = select i1 %cmp17.i.2.2, i32 %14, i32 %cond.i.2.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %and.i.3 = and i32 %0, 16
  %tobool.not.i.3 = icmp eq i32 %and.i.3, 0
  store i32 %cond.i.2.2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i.3 = xor i32 %0, 8
  %arrayidx9.i.3 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i.3
  %16 = load i32, ptr addrspace(3) %arrayidx9.i.3, align 4, !tbaa !4
  %cmp15.i.3 = icmp slt i32 %16, %cond.i.2.2
  %17 = xor i1 %tobool.not.i.2, %cmp15.i.3
  %cmp17.i.3 = xor i1 %17, %tobool.not.i.3
  %cond.i.3 = select i1 %cmp17.i.3, i32 %16, i32 %cond.i.2.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.3, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %18 = load i32, ptr addrspace(3) %arrayidx9.i.2, align 4, !tbaa !4
  %cmp15.i.3.1 = icmp slt i32 %18, %cond.i.3
  %19 = xor i1 %tobool.not.i.1, %cmp15.i.3.1
  %cmp17.i.3.1 = xor i1 %19, %tobool.not.i.3
  %cond.i.3.1 = select i1 %cmp17.i.3.1, i32 %18, i32 %cond.i.3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.3.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %20 = load i32, ptr addrspace(3) %arrayidx9.i.1, align 4, !tbaa !4
  %cmp15.i.3.2 = icmp slt i32 %20, %cond.i.3.1
  %21 = xor i1 %tobool.not.i, %cmp15.i.3.2
  %cmp17.i.3.2 = xor i1 %21, %tobool.not.i.3
  %cond.i.3.2 = select i1 %cmp17.i.3.2, i32 %20, i32 %cond.i.3.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.3.2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %22 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i.3.3 = icmp slt i32 %22, %cond.i.3.2
  %23 = xor i1 %3, %cmp15.i.3.3
  %cmp17.i.3.3 = xor i1 %23, %tobool.not.i.3
  %cond.i.3.3 = select i1 %cmp17.i.3.3, i32 %22, i32 %cond.i.3.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %and.i.4 = and i32 %0, 32
  %tobool.not.i.4 = icmp eq i32 %and.i.4, 0
  store i32 %cond.i.3.3, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i.4 = xor i32 %0, 16
  %arrayidx9.i.4 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i.4
  %24 = load i32, ptr addrspace(3) %arrayidx9.i.4, align 4, !tbaa !4
  %cmp15.i.4 = icmp slt i32 %24, %cond.i.3.3
  %25 = xor i1 %tobool.not.i.3, %cmp15.i.4
  %cmp17.i.4 = xor i1 %25, %tobool.not.i.4
  %cond.i.4 = select i1 %cmp17.i.4, i32 %24, i32 %cond.i.3.3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.4, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %26 = load i32, ptr addrspace(3) %arrayidx9.i.3, align 4, !tbaa !4
  %cmp15.i.4.1 = icmp slt i32 %26, %cond.i.4
  %27 = xor i1 %tobool.not.i.2, %cmp15.i.4.1
  %cmp17.i.4.1 = xor i1 %27, %tobool.not.i.4
  %cond.i.4.1 = select i1 %cmp17.i.4.1, i32 %26, i32 %cond.i.4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.4.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %28 = load i32, ptr addrspace(3) %arrayidx9.i.2, align 4, !tbaa !4
  %cmp15.i.4.2 = icmp slt i32 %28, %cond.i.4.1
  %29 = xor i1 %tobool.not.i.1, %cmp15.i.4.2
  %cmp17.i.4.2 = xor i1 %29, %tobool.not.i.4
  %cond.i.4.2 = select i1 %cmp17.i.4.2, i32 %28, i32 %cond.i.4.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.4.2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %30 = load i32, ptr addrspace(3) %arrayidx9.i.1, align 4, !tbaa !4
  %cmp15.i.4.3 = icmp slt i32 %30, %cond.i.4.2
  %31 = xor i1 %tobool.not.i, %cmp15.i.4.3
  %cmp17.i.4.3 = xor i1 %31, %tobool.not.i.4
  %cond.i.4.3 = select i1 %cmp17.i.4.3, i32 %30, i32 %cond.i.4.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.4.3, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %32 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i.4.4 = icmp slt i32 %32, %cond.i.4.3
  %33 = xor i1 %3, %cmp15.i.4.4
  %cmp17.i.4.4 = xor i1 %33, %tobool.not.i.4
  %cond.i.4.4 = select i1 %cmp17.i.4.4, i32 %32, i32 %cond.i.4.3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %and.i.5 = and i32 %0, 64
  %tobool.not.i.5 = icmp eq i32 %and.i.5, 0
  store i32 %cond.i.4.4, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %xor.i.5 = xor i32 %0, 32
  %arrayidx9.i.5 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort.shared, i32 %xor.i.5
  %34 = load i32, ptr addrspace(3) %arrayidx9.i.5, align 4, !tbaa !4
  %cmp15.i.5 = icmp slt i32 %34, %cond.i.4.4
  %35 = xor i1 %tobool.not.i.4, %cmp15.i.5
  %cmp17.i.5 = xor i1 %35, %tobool.not.i.5
  %cond.i.5 = select i1 %cmp17.i.5, i32 %34, i32 %cond.i.4.4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %36 = load i32, ptr addrspace(3) %arrayidx9.i.4, align 4, !tbaa !4
  %cmp15.i.5.1 = icmp slt i32 %36, %cond.i.5
  %37 = xor i1 %tobool.not.i.3, %cmp15.i.5.1
  %cmp17.i.5.1 = xor i1 %37, %tobool.not.i.5
  %cond.i.5.1 = select i1 %cmp17.i.5.1, i32 %36, i32 %cond.i.5
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5.1, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %38 = load i32, ptr addrspace(3) %arrayidx9.i.3, align 4, !tbaa !4
  %cmp15.i.5.2 = icmp slt i32 %38, %cond.i.5.1
  %39 = xor i1 %tobool.not.i.2, %cmp15.i.5.2
  %cmp17.i.5.2 = xor i1 %39, %tobool.not.i.5
  %cond.i.5.2 = select i1 %cmp17.i.5.2, i32 %38, i32 %cond.i.5.1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5.2, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %40 = load i32, ptr addrspace(3) %arrayidx9.i.2, align 4, !tbaa !4
  %cmp15.i.5.3 = icmp slt i32 %40, %cond.i.5.2
  %41 = xor i1 %tobool.not.i.1, %cmp15.i.5.3
  %cmp17.i.5.3 = xor i1 %41, %tobool.not.i.5
  %cond.i.5.3 = select i1 %cmp17.i.5.3, i32 %40, i32 %cond.i.5.2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5.3, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %42 = load i32, ptr addrspace(3) %arrayidx9.i.1, align 4, !tbaa !4
  %cmp15.i.5.4 = icmp slt i32 %42, %cond.i.5.3
  %43 = xor i1 %tobool.not.i, %cmp15.i.5.4
  %cmp17.i.5.4 = xor i1 %43, %tobool.not.i.5
  %cond.i.5.4 = select i1 %cmp17.i.5.4, i32 %42, i32 %cond.i.5.3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5.4, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %44 = load i32, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !4
  %cmp15.i.5.5 = icmp slt i32 %44, %cond.i.5.4
  %45 = xor i1 %3, %cmp15.i.5.5
  %cmp17.i.5.5 = xor i1 %45, %tobool.not.i.5
  %cond.i.5.5 = select i1 %cmp17.i.5.5, i32 %44, i32 %cond.i.5.4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %cond.i.5.5, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4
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
!8 = !{i32 1}
!9 = !{!"none"}
!10 = !{!"int*"}
!11 = !{!""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{}
