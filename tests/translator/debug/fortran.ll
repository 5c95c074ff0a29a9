; Bounds and addresses come back as they were, or as unknown, and never as something else.
; REQUIRES: llvm-16+
; RUN: lockstep-spirv %s -o %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefixes=CHECK,PLAIN
; RUN: lockstep-spirv %s --spirv-debug-info-version=nonsemantic-shader-200 -o %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefixes=CHECK,EXTENDED

target triple = "spir64"

; Only the first variable of a common block is at the block's address.
; CHECK: @common = {{.*}} !dbg ![[PAIR:[0-9]+]]
; CHECK-DAG: ![[PAIR]] = !DIGlobalVariableExpression(var: ![[FIRST:[0-9]+]],
; CHECK-DAG: ![[FIRST]] = distinct !DIGlobalVariable(name: "first"
@common = addrspace(1) global [2 x i32] zeroinitializer, !dbg !4, !dbg !6

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
; EXTENDED-DAG: language: DW_LANG_Fortran18
!0 = distinct !DICompileUnit(language: DW_LANG_Fortran18, file: !1, emissionKind: FullDebug, globals: !{!4, !6, !8, !10})
!1 = !DIFile(filename: "a.f90", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "integer", size: 32, encoding: DW_ATE_signed)
!4 = !DIGlobalVariableExpression(var: !5, expr: !DIExpression())
!5 = distinct !DIGlobalVariable(name: "first", scope: !0, type: !3, isDefinition: true)
!6 = !DIGlobalVariableExpression(var: !7, expr: !DIExpression(DW_OP_plus_uconst, 4))
!7 = distinct !DIGlobalVariable(name: "second", scope: !0, type: !3, isDefinition: true)

; integer :: fixed(-3:6, 6) has 10 * 6 elements of 32 bits.
; CHECK-DAG: DW_TAG_array_type, {{.*}} size: 1920
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression())
!9 = distinct !DIGlobalVariable(name: "fixed", scope: !0, type: !12, isDefinition: true)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 1920, elements: !{!DISubrange(lowerBound: -3, upperBound: 6), !DISubrange(upperBound: 6)})

; CHECK-DAG: !DISubrange(lowerBound: 0, upperBound: ![[FIRST]])
; PLAIN-DAG: !DISubrange(count: -1, lowerBound: 2)
; EXTENDED-DAG: !DISubrange(count: ![[FIRST]], lowerBound: 2)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "adjustable", scope: !0, type: !13, isDefinition: true)
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(lowerBound: 0, upperBound: !5), !DISubrange(count: !5, lowerBound: 2)})
