; A bound that is off by one is found, even where the optimiser has folded both ends into one test.
; RUN: sed 's/, 26$/, 25/' %s > %t.ll
; RUN: not lockstep diff %s %t.ll --kernel is_upper | FileCheck %s
; CHECK: is_upper: differ: {{.*}} prints "result: 1", and {{.*}} "result: 0"

; The cause of `undefined` is the wild pointer, and not a buffer that diff first made too small.
; RUN: not lockstep diff %s --kernel follow | FileCheck %s --check-prefix=WILD
; WILD: follow: undefined
; WILD-NOT: argument 0, which has

target triple = "spir64-unknown-unknown"

define spir_func i1 @is_upper(i32 %letter) {
  %place = add i32 %letter, -65
  %is_inside = icmp ult i32 %place, 26
  ret i1 %is_inside
}

define spir_func i32 @follow(ptr %link) {
  %next = load ptr, ptr %link
  %value = load i32, ptr %next
  ret i32 %value
}
