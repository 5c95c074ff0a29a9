; A function that one of two files has emptied is still compared, whichever file that is.
; RUN: sed '/^  store/d' %s > %t.ll
; RUN: not lockstep diff %s %t.ll | FileCheck %s
; RUN: not lockstep diff %t.ll %s | FileCheck %s
; CHECK: mark: differ: argument 0

target triple = "spir64-unknown-unknown"

define spir_func void @mark(ptr %place) {
  store i32 99, ptr %place
  ret void
}
