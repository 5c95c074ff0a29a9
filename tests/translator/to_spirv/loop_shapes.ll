; A loop keeps its hint whatever its shape, and the hint stays on that loop.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_unstructured_loop_controls %s -o %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s
target triple = "spir64-unknown-unknown"

; CHECK-LABEL: @only_a_switch(
; CHECK: switch i32
; CHECK: ], !llvm.loop
define spir_func i32 @only_a_switch(i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ %n, %entry ], [ %next, %header ]
  %next = add i32 %i, 1
  switch i32 %next, label %header [ i32 9, label %exit ], !llvm.loop !0
exit:
  %last = phi i32 [ %i, %header ]
  ret i32 %last
}

; CHECK-LABEL: @endless(
; CHECK: br label %header, !llvm.loop
define spir_func void @endless(ptr addrspace(1) %p) {
entry:
  br label %header
header:
  store volatile i32 1, ptr addrspace(1) %p
  br label %header, !llvm.loop !1
}

; CHECK-LABEL: @exit_before_latch(
; CHECK: label %header, label %exit, !llvm.loop
define spir_func void @exit_before_latch(i1 %a, i1 %b) {
entry:
  br label %header
header:
  br i1 %a, label %exit, label %latch
exit:
  ret void
latch:
  br i1 %b, label %header, label %exit, !llvm.loop !2
}

; CHECK-LABEL: @shared_exit(
; CHECK: label %second, label %exit, !llvm.loop
; CHECK: label %first, label %exit, !llvm.loop
define spir_func void @shared_exit(i1 %a, i1 %b) {
entry:
  br i1 %a, label %first, label %second
second:
  br i1 %b, label %second, label %exit, !llvm.loop !3
first:
  br i1 %b, label %first, label %exit, !llvm.loop !4
exit:
  ret void
}

; CHECK-LABEL: @no_longer_a_loop(
; CHECK-NOT: !llvm.loop
define spir_func void @no_longer_a_loop(i1 %a) {
entry:
  br i1 %a, label %exit, label %copy
exit:
  ret void
copy:
  br label %exit, !llvm.loop !6
}

!6 = distinct !{!6, !5}
!0 = distinct !{!0, !5}
!1 = distinct !{!1, !5}
!2 = distinct !{!2, !5}
!3 = distinct !{!3, !5}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
