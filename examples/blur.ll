; ModuleID = '<stdin>'
source_filename = "blur.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @blur(ptr addrspace(1) noundef writeonly align 1 captures(none) %blurred, ptr addrspace(1) noundef readonly align 1 captures(none) %image, i32 noundef %width, i32 noundef %height) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i2 = add i32 %mul.i1, %1
  %div.i = udiv i32 %add.i2, %width
  %2 = mul i32 %div.i, %width
  %rem.i.decomposed = sub i32 %add.i2, %2
  %sub.i = add nsw i32 %height, -1
  %sub.i7 = add nsw i32 %width, -1
  %add7.i = add nsw i32 %rem.i.decomposed, -1
  %cond.i8 = tail call i32 @llvm.smin.i32(i32 %add7.i, i32 %sub.i7)
  %cmp.i6.inv = icmp sgt i32 %rem.i.decomposed, 0
  %cond5.i9 = select i1 %cmp.i6.inv, i32 %cond.i8, i32 0
  %add.i = add nsw i32 %div.i, -1
  %cond.i = tail call i32 @llvm.smin.i32(i32 %add.i, i32 %sub.i)
  %cmp.i5.inv = icmp sgt i32 %div.i, 0
  %cond5.i = select i1 %cmp.i5.inv, i32 %cond.i, i32 0
  %mul.i = mul nsw i32 %cond5.i, %width
  %add9.i = add nsw i32 %cond5.i9, %mul.i
  %idxprom.i = sext i32 %add9.i to i64
  %arrayidx.i = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i
  %3 = load i8, ptr addrspace(1) %arrayidx.i, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i = zext i8 %3 to i16
  %add14.i = add nuw nsw i16 %conv.i, 8
  %cmp.i6.1 = icmp slt i32 %rem.i.decomposed, 0
  %cond.i8.1 = tail call i32 @llvm.smin.i32(i32 %rem.i.decomposed, i32 %sub.i7)
  %cond5.i9.1 = select i1 %cmp.i6.1, i32 0, i32 %cond.i8.1
  %add9.i.1 = add nsw i32 %cond5.i9.1, %mul.i
  %idxprom.i.1 = sext i32 %add9.i.1 to i64
  %arrayidx.i.1 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.1
  %4 = load i8, ptr addrspace(1) %arrayidx.i.1, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.1 = zext i8 %4 to i16
  %shl.i.1 = shl nuw nsw i16 %conv.i.1, 1
  %add14.i.1 = add nuw nsw i16 %shl.i.1, %add14.i
  %add7.i.2 = add nuw nsw i32 %rem.i.decomposed, 1
  %cmp.i6.2 = icmp slt i32 %rem.i.decomposed, -1
  %cond.i8.2 = tail call i32 @llvm.smin.i32(i32 %add7.i.2, i32 %sub.i7)
  %cond5.i9.2 = select i1 %cmp.i6.2, i32 0, i32 %cond.i8.2
  %add9.i.2 = add nsw i32 %cond5.i9.2, %mul.i
  %idxprom.i.2 = sext i32 %add9.i.2 to i64
  %arrayidx.i.2 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.2
  %5 = load i8, ptr addrspace(1) %arrayidx.i.2, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.2 = zext i8 %5 to i16
  %add14.i.2 = add nuw nsw i16 %add14.i.1, %conv.i.2
  %cmp.i5.1 = icmp slt i32 %div.i, 0
  %cond.i.1 = tail call i32 @llvm.smin.i32(i32 %div.i, i32 %sub.i)
  %cond5.i.1 = select i1 %cmp.i5.1, i32 0, i32 %cond.i.1
  %mul.i.1 = mul nsw i32 %cond5.i.1, %width
  %add9.i.116 = add nsw i32 %cond5.i9, %mul.i.1
  %idxprom.i.117 = sext i32 %add9.i.116 to i64
  %arrayidx.i.118 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.117
  %6 = load i8, ptr addrspace(1) %arrayidx.i.118, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.119 = zext i8 %6 to i16
  %shl.i.120 = shl nuw nsw i16 %conv.i.119, 1
  %add14.i.121 = add nuw nsw i16 %shl.i.120, %add14.i.2
  %add9.i.1.1 = add nsw i32 %cond5.i9.1, %mul.i.1
  %idxprom.i.1.1 = sext i32 %add9.i.1.1 to i64
  %arrayidx.i.1.1 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.1.1
  %7 = load i8, ptr addrspace(1) %arrayidx.i.1.1, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.1.1 = zext i8 %7 to i16
  %shl.i.1.1 = shl nuw nsw i16 %conv.i.1.1, 2
  %add14.i.1.1 = add nuw nsw i16 %shl.i.1.1, %add14.i.121
  %add9.i.2.1 = add nsw i32 %cond5.i9.2, %mul.i.1
  %idxprom.i.2.1 = sext i32 %add9.i.2.1 to i64
  %arrayidx.i.2.1 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.2.1
  %8 = load i8, ptr addrspace(1) %arrayidx.i.2.1, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.2.1 = zext i8 %8 to i16
  %shl.i.2.1 = shl nuw nsw i16 %conv.i.2.1, 1
  %add14.i.2.1 = add nuw nsw i16 %shl.i.2.1, %add14.i.1.1
  %add.i.2 = add nsw i32 %div.i, 1
  %cmp.i5.2 = icmp slt i32 %div.i, -1
  %cond.i.2 = tail call i32 @llvm.smin.i32(i32 %add.i.2, i32 %sub.i)
  %cond5.i.2 = select i1 %cmp.i5.2, i32 0, i32 %cond.i.2
  %mul.i.2 = mul nsw i32 %cond5.i.2, %width
  %add9.i.222 = add nsw i32 %cond5.i9, %mul.i.2
  %idxprom.i.223 = sext i32 %add9.i.222 to i64
  %arrayidx.i.224 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.223
  %9 = load i8, ptr addrspace(1) %arrayidx.i.224, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.225 = zext i8 %9 to i16
  %add14.i.227 = add nuw nsw i16 %add14.i.2.1, %conv.i.225
  %add9.i.1.2 = add nsw i32 %cond5.i9.1, %mul.i.2
  %idxprom.i.1.2 = sext i32 %add9.i.1.2 to i64
  %arrayidx.i.1.2 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.1.2
  %10 = load i8, ptr addrspace(1) %arrayidx.i.1.2, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.1.2 = zext i8 %10 to i16
  %shl.i.1.2 = shl nuw nsw i16 %conv.i.1.2, 1
  %add14.i.1.2 = add nuw nsw i16 %shl.i.1.2, %add14.i.227
  %add9.i.2.2 = add nsw i32 %cond5.i9.2, %mul.i.2
  %idxprom.i.2.2 = sext i32 %add9.i.2.2 to i64
  %arrayidx.i.2.2 = getelementptr inbounds i8, ptr addrspace(1) %image, i64 %idxprom.i.2.2
  %11 = load i8, ptr addrspace(1) %arrayidx.i.2.2, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i.2.2 = zext i8 %11 to i16
  %add14.i.2.2 = add nuw nsw i16 %add14.i.1.2, %conv.i.2.2
  %div1833.i = lshr i16 %add14.i.2.2, 4
  %conv19.i = trunc nuw i16 %div1833.i to i8
  %idxprom21.i = zext i32 %add.i2 to i64
  %arrayidx22.i = getelementptr inbounds nuw i8, ptr addrspace(1) %blurred, i64 %idxprom21.i
  store i8 %conv19.i, ptr addrspace(1) %arrayidx22.i, align 1, !tbaa !13
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{!"uchar*", !"uchar*", !"int", !"int"}
!11 = !{!"", !"const", !"", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!6, !6, i64 0}
!14 = !{}
