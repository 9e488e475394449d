; ModuleID = '<stdin>'
source_filename = "crc32.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@remainders = internal local_unnamed_addr addrspace(4) constant [16 x i32] [i32 0, i32 498536548, i32 997073096, i32 651767980, i32 1994146192, i32 1802195444, i32 1303535960, i32 1342533948, i32 -306674912, i32 -267414716, i32 -690576408, i32 -882789492, i32 -1687895376, i32 -2032938284, i32 -1609899400, i32 -1111625188], align 4

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @crc32(ptr addrspace(1) noundef writeonly align 4 captures(none) %checksums, ptr addrspace(1) noundef readonly align 1 captures(none) %records, i32 noundef %length) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i = add i32 %mul.i1, %1
  %mul.i = mul i32 %length, %add.i
  %idx.ext.i = zext i32 %mul.i to i64
  %add.ptr.i = getelementptr inbounds nuw i8, ptr addrspace(1) %records, i64 %idx.ext.i
  %cmp.i4.not = icmp eq i32 %length, 0
  br i1 %cmp.i4.not, label %__clang_ocl_kern_imp_crc32.exit, label %for.body.i

for.body.i:                                       ; preds = %for.body.i, %entry
  %i.0.i6 = phi i32 [ %inc.i, %for.body.i ], [ 0, %entry ]
  %crc.0.i5 = phi i32 [ %xor8.i, %for.body.i ], [ -1, %entry ]
  %idxprom.i = zext i32 %i.0.i6 to i64
  %arrayidx.i = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr.i, i64 %idxprom.i
  %2 = load i8, ptr addrspace(1) %arrayidx.i, align 1, !tbaa !13, !amdgpu.noclobber !14
  %conv.i = zext i8 %2 to i32
  %xor.i = xor i32 %crc.0.i5, %conv.i
  %shr.i = lshr i32 %xor.i, 4
  %and.i = and i32 %xor.i, 15
  %idxprom1.i = zext nneg i32 %and.i to i64
  %arrayidx2.i = getelementptr inbounds nuw i32, ptr addrspace(4) @remainders, i64 %idxprom1.i
  %3 = load i32, ptr addrspace(4) %arrayidx2.i, align 4, !tbaa !4
  %xor3.i = xor i32 %shr.i, %3
  %shr4.i = lshr i32 %xor3.i, 4
  %and5.i = and i32 %xor3.i, 15
  %idxprom6.i = zext nneg i32 %and5.i to i64
  %arrayidx7.i = getelementptr inbounds nuw i32, ptr addrspace(4) @remainders, i64 %idxprom6.i
  %4 = load i32, ptr addrspace(4) %arrayidx7.i, align 4, !tbaa !4
  %xor8.i = xor i32 %shr4.i, %4
  %inc.i = add nuw i32 %i.0.i6, 1
  %exitcond.not = icmp eq i32 %inc.i, %length
  br i1 %exitcond.not, label %__clang_ocl_kern_imp_crc32.exit.loopexit, label %for.body.i

__clang_ocl_kern_imp_crc32.exit.loopexit:         ; preds = %for.body.i
  %5 = xor i32 %xor8.i, -1
  br label %__clang_ocl_kern_imp_crc32.exit

__clang_ocl_kern_imp_crc32.exit:                  ; preds = %__clang_ocl_kern_imp_crc32.exit.loopexit, %entry
  %crc.0.i.lcssa = phi i32 [ 0, %entry ], [ %5, %__clang_ocl_kern_imp_crc32.exit.loopexit ]
  %idxprom10.i = zext i32 %add.i to i64
  %arrayidx11.i = getelementptr inbounds nuw i32, ptr addrspace(1) %checksums, i64 %idxprom10.i
  store i32 %crc.0.i.lcssa, ptr addrspace(1) %arrayidx11.i, align 4, !tbaa !4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{!"uint*", !"uchar*", !"uint"}
!11 = !{!"", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!6, !6, i64 0}
!14 = !{}
