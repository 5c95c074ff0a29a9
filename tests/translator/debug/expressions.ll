; A value that the instruction set cannot express is optimised out, and never wrong.
; REQUIRES: llvm-22+
; RUN: lockstep-spirv %s -o %t.spv && spirv-val %t.spv
; RUN: lockstep-spirv -r %t.spv -o - | llvm-dis | FileCheck %s --check-prefixes=CHECK,PLAIN
; RUN: lockstep-spirv %s --spirv-debug-info-version=nonsemantic-shader-200 -o %t.spv \
; RUN:   --spirv-debug-exact-types
; RUN: lockstep-spirv -r %t.spv -o - | llvm-dis | FileCheck %s --check-prefixes=CHECK,EXTENDED

target triple = "spir64"

define spir_func void @f(i32 %a, i32 %b, ptr %p) !dbg !3 {
; CHECK: #dbg_value(i32 %a, {{.*}} !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value)
    #dbg_value(i32 %a, !5, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value), !7)
; PLAIN-NEXT: #dbg_value(i32 undef, {{.*}} !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; EXTENDED-NEXT: #dbg_value(i32 %a, {{.*}} !DIExpression(DW_OP_consts, 18446744073709551613, DW_OP_mul, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32)
    #dbg_value(i32 %a, !5, !DIExpression(DW_OP_consts, 18446744073709551613, DW_OP_mul, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32), !7)
; PLAIN-NEXT: #dbg_value(i32 undef, {{.*}} !DIExpression()
; EXTENDED-NEXT: #dbg_value(!DIArgList(i32 %a, i32 %b), {{.*}} DW_OP_LLVM_arg, 1, DW_OP_minus
    #dbg_value(!DIArgList(i32 %a, i32 %b), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !7)
; An operand has 32 bits in every set.
; CHECK-NEXT: #dbg_value(i32 undef, {{.*}} !DIExpression()
    #dbg_value(i32 %a, !5, !DIExpression(DW_OP_plus_uconst, 4294967296, DW_OP_stack_value), !7)
; CHECK-NEXT: #dbg_value(i32 undef,
    #dbg_value(!DIArgList(), !5, !DIExpression(DW_OP_constu, 1, DW_OP_stack_value), !7)
; CHECK-NEXT: #dbg_value(i32 undef,
    #dbg_value(!{}, !5, !DIExpression(), !7)
; An address that is not a variable's comes back as an address.
; CHECK-NEXT: %member = getelementptr
  %member = getelementptr i32, ptr %p, i64 1
; CHECK-NEXT: #dbg_declare(ptr %member, {{.*}} !DIExpression(DW_OP_LLVM_fragment, 0, 32)
    #dbg_declare(ptr %member, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
; CHECK-NEXT: ret void, !dbg ![[PLACE:[0-9]+]]
  ret void, !dbg !8
}

; A line from another file keeps that file.
; CHECK: ![[PLACE]] = !DILocation(line: 70, scope: ![[BLOCK:[0-9]+]])
; CHECK: ![[BLOCK]] = !DILexicalBlockFile({{.*}} file: ![[FILE:[0-9]+]], discriminator: 0)
; CHECK: ![[FILE]] = !DIFile(filename: "quote\22d.h", directory: "/src")

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocation(line: 70, scope: !DILexicalBlockFile(scope: !3, file: !DIFile(filename: "quote\22d.h", directory: "/src"), discriminator: 0))
