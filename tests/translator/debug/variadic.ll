; The dots of a variadic function, such as an optimised module's printf, are valid and come back.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s
target triple = "spir64"

; CHECK: = !{![[INT:[0-9]+]], ![[INT]], null}
define spir_func i32 @first(i32 %value) !dbg !3 {
  ret i32 %value, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "first.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "first", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{!5, !5, null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 1, scope: !3)
