; ModuleID = '<stdin>'
source_filename = "mandelbrot.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: write)
define protected amdgpu_kernel void @mandelbrot(ptr addrspace(1) noundef writeonly align 4 captures(none) %steps, i32 noundef %width, float noundef %spacing, i32 noundef %limit) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i2 = add i32 %mul.i1, %1
  %div.i = udiv i32 %add.i2, %width
  %2 = mul i32 %div.i, %width
  %rem.i.decomposed = sub i32 %add.i2, %2
  %conv.i = uitofp i32 %rem.i.decomposed to float
  %mul.i = fmul float %spacing, %conv.i
  %sub.i = fadd float %mul.i, -2.000000e+00
  %conv2.i = uitofp i32 %div.i to float
  %mul3.i = fmul float %spacing, %conv2.i
  %sub4.i = fadd float %mul3.i, -1.000000e+00
  %cmp.i7.not = icmp eq i32 %limit, 0
  br i1 %cmp.i7.not, label %__clang_ocl_kern_imp_mandelbrot.exit, label %land.rhs.i

land.rhs.i:                                       ; preds = %while.body.i, %entry
  %x.0.i10 = phi float [ %add13.i, %while.body.i ], [ 0.000000e+00, %entry ]
  %step.0.i9 = phi i32 [ %inc.i, %while.body.i ], [ 0, %entry ]
  %y.0.i8 = phi float [ %add16.i, %while.body.i ], [ 0.000000e+00, %entry ]
  %mul6.i = fmul float %x.0.i10, %x.0.i10
  %mul7.i = fmul float %y.0.i8, %y.0.i8
  %add.i = fadd float %mul7.i, %mul6.i
  %cmp8.i = fcmp ugt float %add.i, 4.000000e+00
  br i1 %cmp8.i, label %__clang_ocl_kern_imp_mandelbrot.exit, label %while.body.i

while.body.i:                                     ; preds = %land.rhs.i
  %sub12.i = fsub float %mul6.i, %mul7.i
  %add13.i = fadd float %sub.i, %sub12.i
  %mul14.i = fmul float %x.0.i10, 2.000000e+00
  %mul15.i = fmul float %y.0.i8, %mul14.i
  %add16.i = fadd float %sub4.i, %mul15.i
  %inc.i = add nuw i32 %step.0.i9, 1
  %exitcond.not = icmp eq i32 %inc.i, %limit
  br i1 %exitcond.not, label %__clang_ocl_kern_imp_mandelbrot.exit, label %land.rhs.i

__clang_ocl_kern_imp_mandelbrot.exit:             ; preds = %while.body.i, %land.rhs.i, %entry
  %step.0.i.lcssa = phi i32 [ 0, %entry ], [ %step.0.i9, %land.rhs.i ], [ %limit, %while.body.i ]
  %idxprom.i = zext i32 %add.i2 to i64
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %steps, i64 %idxprom.i
  store i32 %step.0.i.lcssa, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!8 = !{i32 1, i32 0, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"uint*", !"uint", !"float", !"uint"}
!11 = !{!"", !"", !"", !""}
!12 = !{i32 64, i32 1, i32 1}
