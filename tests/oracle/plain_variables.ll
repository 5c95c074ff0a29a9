; C puts variables in the private address space. What a function leaves in them is compared.
; RUN: lockstep diff %s | FileCheck %s
; RUN: sed 's/, 64$/, 65/' %s > %t.ll
; RUN: not lockstep diff %s %t.ll | FileCheck %s --check-prefix=WRONG

target triple = "spir64-unknown-unknown"

@last = global i32 0
@count = internal global i32 0

; CHECK: remember: agree
; WRONG: remember: differ: {{.*}}last
define spir_func i32 @remember(i32 %x) {
  %marked = or i32 %x, 64
  store i32 %marked, ptr @last
  ret i32 %x
}

; CHECK: set: agree
; CHECK: assumed that what it leaves in a static variable matters
define spir_func void @set(i32 %x) {
  store i32 %x, ptr @count
  ret void
}
