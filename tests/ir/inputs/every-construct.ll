; Syntax that the reader and the printer must carry through unchanged.
source_filename = "some \22file\22.c"
target datalayout = "e-p:64:64-p3:32:32-A5"
module asm "nop ; \22x\22"
module asm "ret"

%pair = type { i32, %"odd name", [2 x %packed] }
%"odd name" = type { ptr, <2 x half> }
%packed = type <{ i8, i64 }>
%hidden = type opaque
%0 = type { i1 }
%empty = type {}

$group = comdat any
$own = comdat largest

@0 = private unnamed_addr constant [7 x i8] c"a\\b\22;\FF\00", align 1
@"a b" = thread_local(initialexec) addrspace(3) global %0 { i1 true }, section "x, y", comdat($group), !note !0
@outside = external dso_local global %hidden
@own = linkonce_odr global %packed <{ i8 -1, i64 ptrtoint (ptr @outside to i64) }>, comdat, align 16 #0
@mixed = global { %empty, [0 x i8], [2 x i8], <2 x ptr> } { %empty zeroinitializer, [0 x i8] undef, [2 x i8] [i8 1, i8 undef], <2 x ptr> <ptr @own, ptr null> }
@floats = global { half, bfloat, float, float, double, double, x86_fp80, fp128, ppc_fp128 } { half 1.5, bfloat -2.0, float 0x7FF4000000000000, float 0x36A0000000000000, double 0.7, double 3.0e-301, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@targets = constant [2 x ptr] [ptr blockaddress(@jumps, %named), ptr blockaddress(@jumps, %2)]
@equivalent = constant [2 x ptr] [ptr dso_local_equivalent @jumps, ptr no_cfi @jumps]
@signed = constant ptr ptrauth (ptr @own, i32 2, i64 9)
@inner = alias i64, getelementptr inbounds inrange(-1, 8) (i8, ptr @own, i64 1)
@moved = alias i8, addrspacecast (ptr addrspace(3) @"a b" to ptr)
@other = weak alias void (ptr, i32), ptr @jumps
@picked = ifunc i32 (i8, ...), ptr @resolver

declare !note !0 noundef range(i32 0, 9) i32 @variadic(ptr nocapture readonly "key"="a) b", ...) cold alignstack(8)
declare cc99 void @by_value(ptr byval(%pair) align 8, target("spirv.Image", i32, 1), i8 signext) memory(argmem: read)
declare extern_weak amdgpu_gfx ptr @personality() addrspace(0)
declare void @llvm.assume(i1)
declare i32 @llvm.read_register.i32(metadata)
declare void @llvm.unheard.of(metadata, token)

define ptr @resolver() unnamed_addr section "s" align 32 gc "shadow-stack" prefix i32 7 !note !1 {
  ret ptr null
}

define void @jumps(ptr %0, i32 %"the key") {
  switch i32 %"the key", label %named [
    i32 -1, label %2
    i32 4, label %2
  ], !prof !2
2:
  indirectbr ptr %0, [label %named, label %"a label long enough to pass the column of the comment"]
named:
  switch i32 0, label %2 []
"a label long enough to pass the column of the comment":
  callbr void asm sideeffect "jmp $0\0A", "!i"() to label %named [label %2]
dead:
  %nothing = phi i8
  %early = add nuw nsw i8 %late, 1
  %late = udiv exact i8 %early, 3
  unreachable
}

define <vscale x 2 x i32> @values(<vscale x 2 x i32> %v, <2 x float> %f, %pair %p, ptr %q, i64 %n) {
  %a = add <vscale x 2 x i32> %v, splat (i32 3)
  %b = shufflevector <2 x float> %f, <2 x float> <float 1.0, float poison>, <3 x i32> <i32 1, i32 1, i32 1>
  %c = shufflevector <vscale x 2 x i32> %a, <vscale x 2 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %d = fcmp fast uge <2 x float> %f, zeroinitializer
  %e = select nnan nsz <2 x i1> %d, <2 x float> %f, <2 x float> splat (float 2.5)
  %g = extractvalue %pair %p, 2, 1, 0
  %h = insertvalue %pair %p, ptr @0, 1, 0
  %i = getelementptr nusw nuw %pair, ptr %q, <2 x i64> <i64 0, i64 1>, i32 1
  %j = icmp samesign ult i64 %n, xor (i64 ptrtoint (ptr @own to i64), i64 -1)
  %k = trunc nuw nsw i64 %n to i7
  %l = or disjoint i7 %k, -64
  %m = uitofp nneg i7 %l to bfloat
  %o = fneg reassoc arcp contract afn bfloat %m
  %r = freeze bfloat %o
  %s = ptrtoaddr ptr %q to i64
  %t = icmp eq <vscale x 2 x ptr> splat (ptr @own), zeroinitializer
  %u = select i1 %j, <2 x ptr> splat (ptr null), <2 x ptr> splat (ptr @own)
  ret <vscale x 2 x i32> %a
}

define void @memory(ptr addrspace(3) %p, ptr %list, i16 %n) {
  %a = alloca inalloca %pair, i16 %n, align 4, addrspace(5)
  %b = load atomic volatile i32, ptr addrspace(3) %p syncscope("agent") acquire, align 4, !range !3, !noundef !{}
  store atomic i32 %b, ptr addrspace(3) %p release, align 4
  %c = cmpxchg weak volatile ptr addrspace(3) %p, i32 0, i32 %b syncscope("one-as") acq_rel monotonic
  %d = atomicrmw volatile fmax ptr addrspace(3) %p, float 1.0 seq_cst
  fence syncscope("workgroup") seq_cst
  %e = va_arg ptr %list, %0
  ret void
}

define i32 @calls(ptr %f, ptr addrspace(1) %far, ...) {
  %a = tail call noundef i32 (ptr, ...) @variadic(ptr nonnull dereferenceable(4) @0, double 1.0) nounwind "k"="v"
  %b = notail call nnan fastcc float %f(float nofpclass(nan inf) 0.0, [1 x i8] c"x")
  call addrspace(1) void %far()
  call void null(i32 %a)
  call void @llvm.assume(i1 true) [ "align"(ptr %f, i64 8), "cold"() ]
  %c = call i32 @llvm.read_register.i32(metadata !4)
  call void @llvm.unheard.of(metadata i32 %c, token none)
  call void @llvm.unheard.of(metadata !"text, (1)", token none)
  %d = call { i32, i32 } asm inteldialect "mov \22%0\22", "=r,=r,~{memory}"()
  %e = musttail call i32 (ptr, ptr addrspace(1), ...) @calls(ptr %f, ptr addrspace(1) %far, ...)
  ret i32 %e
}

define i32 @landing(ptr %f) personality ptr @personality {
  %1 = invoke i32 %f(i32 1) to label %2 unwind label %3, !note !0
2:
  ret i32 %1
3:
  %4 = landingpad { ptr, i32 } cleanup catch ptr @own filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %4
}

define void @funclets(ptr %f) personality ptr @personality {
  invoke void %f() to label %done unwind label %dispatch
dispatch:
  %1 = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %2 = catchpad within %1 [ptr %f, i32 64]
  call void %f() [ "funclet"(token %2) ]
  catchret from %2 to label %done
cleanup:
  %3 = cleanuppad within none []
  cleanupret from %3 unwind to caller
done:
  ret void
}

define i32 @described(i32 %x) !dbg !8 {
  %1 = add i32 %x, 0, !dbg !10
    #dbg_value(i32 %1, !9, !DIExpression(DW_OP_plus_uconst, 1), !10)
    #dbg_value(!DIArgList(i32 %1, i32 %x), !9, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !10)
  ret i32 %1, !dbg !10
}

attributes #0 = { "data"="1" }

!llvm.module.flags = !{!5}
!llvm.dbg.cu = !{!6}
!0 = !{!"!1 and %pair in a string", ptr @own}
!1 = distinct !{!1, !0, null}
!2 = !{!"branch_weights", i32 1, i32 2, i32 3}
!3 = !{i32 0, i32 10}
!4 = !{!"sp"}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = distinct !DICompileUnit(language: DW_LANG_C, file: !7, emissionKind: FullDebug)
!7 = !DIFile(filename: "a.c", directory: "/")
!8 = distinct !DISubprogram(name: "described", file: !7, type: !DISubroutineType(types: !{}), unit: !6, spFlags: DISPFlagDefinition)
!9 = !DILocalVariable(name: "y", scope: !8)
!10 = !DILocation(line: 1, scope: !8)
