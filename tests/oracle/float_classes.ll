; A float argument takes a number of each class, a signalling NaN among them.
; RUN: lockstep diff %s | FileCheck %s
; RUN: sed 's/i32 341/i32 340/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll | FileCheck %s --check-prefix=WRONG

; CHECK: classify: agree
; WRONG: classify: differ

target triple = "spir64-unknown-unknown"

define spir_func i1 @classify(double %x) {
  %is = call i1 @llvm.is.fpclass.f64(double %x, i32 341)
  ret i1 %is
}

declare i1 @llvm.is.fpclass.f64(double, i32)
