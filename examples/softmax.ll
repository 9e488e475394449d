; ModuleID = '<stdin>'
source_filename = "softmax.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @softmax(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in, i32 noundef %columns) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call noundef i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i1 = shl i32 %0, 6
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add.i2 = add i32 %mul.i1, %1
  %rem.i = and i32 %1, 31
  %div57.i = lshr i32 %add.i2, 5
  %mul.i = mul i32 %columns, %div57.i
  %add.i = add i32 %mul.i, %rem.i
  %cmp.i = icmp ult i32 %rem.i, %columns
  br i1 %cmp.i, label %cond.true.i, label %cond.end.i

cond.true.i:                                      ; preds = %entry
  %idxprom.i = zext i32 %add.i to i64
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom.i
  %2 = load float, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !13, !amdgpu.noclobber !15
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i, %entry
  %cond.i = phi float [ %2, %cond.true.i ], [ 0xFFF0000000000000, %entry ]
  %astype.i = bitcast float %cond.i to i32
  %3 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype.i, i32 1055)
  %astype2.i = bitcast i32 %3 to float
  %4 = tail call float @llvm.maxnum.f32(float %cond.i, float %astype2.i)
  %astype3.i = bitcast float %4 to i32
  %5 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype3.i, i32 2079)
  %astype4.i = bitcast i32 %5 to float
  %6 = tail call float @llvm.maxnum.f32(float %4, float %astype4.i)
  %astype5.i = bitcast float %6 to i32
  %7 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype5.i, i32 4127)
  %astype6.i = bitcast i32 %7 to float
  %8 = tail call float @llvm.maxnum.f32(float %6, float %astype6.i)
  %astype7.i = bitcast float %8 to i32
  %9 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype7.i, i32 8223)
  %astype8.i = bitcast i32 %9 to float
  %10 = tail call float @llvm.maxnum.f32(float %8, float %astype8.i)
  %astype9.i = bitcast float %10 to i32
  %11 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype9.i, i32 16415)
  %astype10.i = bitcast i32 %11 to float
  %12 = tail call float @llvm.maxnum.f32(float %10, float %astype10.i)
  %sub.i = fsub float %cond.i, %12
  %13 = tail call float @llvm.exp.f32(float %sub.i)
  %astype11.i = bitcast float %13 to i32
  %14 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype11.i, i32 1055)
  %astype12.i = bitcast i32 %14 to float
  %add13.i = fadd float %13, %astype12.i
  %astype14.i = bitcast float %add13.i to i32
  %15 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype14.i, i32 2079)
  %astype15.i = bitcast i32 %15 to float
  %add16.i = fadd float %add13.i, %astype15.i
  %astype17.i = bitcast float %add16.i to i32
  %16 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype17.i, i32 4127)
  %astype18.i = bitcast i32 %16 to float
  %add19.i = fadd float %add16.i, %astype18.i
  %astype20.i = bitcast float %add19.i to i32
  %17 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype20.i, i32 8223)
  %astype21.i = bitcast i32 %17 to float
  %add22.i = fadd float %add19.i, %astype21.i
  %astype23.i = bitcast float %add22.i to i32
  %18 = tail call i32 @llvm.amdgcn.ds.swizzle(i32 %astype23.i, i32 16415)
  br i1 %cmp.i, label %if.then.i, label %__clang_ocl_kern_imp_softmax.exit

if.then.i:                                        ; preds = %cond.end.i
  %astype24.i = bitcast i32 %18 to float
  %add25.i = fadd float %add22.i, %astype24.i
  %div27.i = fdiv float %13, %add25.i, !fpmath !16
  %idxprom28.i = zext i32 %add.i to i64
  %arrayidx29.i = getelementptr inbounds nuw float, ptr addrspace(1) %out, i64 %idxprom28.i
  store float %div27.i, ptr addrspace(1) %arrayidx29.i, align 4, !tbaa !13
  br label %__clang_ocl_kern_imp_softmax.exit

__clang_ocl_kern_imp_softmax.exit:                ; preds = %if.then.i, %cond.end.i
  ret void
}

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32 immarg) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nofree nounwind willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{!"float*", !"float*", !"uint"}
!11 = !{!"", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!14, !14, i64 0}
!14 = !{!"float", !6, i64 0}
!15 = !{}
!16 = !{float 2.500000e+00}
