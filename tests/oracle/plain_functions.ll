; A function that no kernel calls is checked through a kernel that a harness adds, in both languages.
; RUN: lockstep diff %s | FileCheck %s
; RUN: lockstep-spirv %s -o %t.spv
; RUN: lockstep diff %t.spv | FileCheck %s
; RUN: lockstep diff %s %t.spv | FileCheck %s

; Its result is compared, and the memory that it reaches, and the calls of what is only declared.
; RUN: sed 's/sdiv/udiv/; s/fmul/fadd/; s/i32 7)/i32 8)/; s/xor i1/and i1/' %s > %t.wrong.ll
; RUN: not lockstep diff %s %t.wrong.ll | FileCheck %s --check-prefix=WRONG
; RUN: not lockstep diff %t.spv %t.wrong.ll | FileCheck %s --check-prefix=WRONG

; A function can be named, even an internal one, and its harness can be kept.
; RUN: lockstep diff %s --kernel twice --save-harness %t.bc | FileCheck %s --check-prefix=NAMED
; RUN: lockstep run %t.bc --kernel lockstep_call_twice --global 1 i32=21 | FileCheck %s --check-prefix=RUNS
; RUN: not lockstep diff %s --kernel absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; NAMED: twice: agree
; NAMED-NOT: quotient
; RUNS: result: 42
; ABSENT: has no kernel named 'absent'

target triple = "spir64-unknown-unknown"

; CHECK: quotient: agree
; CHECK-NEXT: assumed a kernel that calls this function and prints its result
; WRONG: quotient: differ: line 1 of the output: {{.*}} prints "result: {{-?[0-9]+}}"
; WRONG: replay: {{.*}} --kernel quotient{{$}}
define spir_func i32 @quotient(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}

; CHECK: scale: agree
; WRONG: scale: differ: argument 0
define spir_func void @scale(ptr %private, ptr addrspace(4) %generic) {
  %a = load float, ptr %private
  %b = load float, ptr addrspace(4) %generic
  %c = fmul float %a, %b
  store float %c, ptr %private
  ret void
}

; CHECK: members: agree
; WRONG: members: differ
define spir_func { i1, <3 x half> } @members({ i1, <3 x half> } %pair, i1 %flag) {
  %old = extractvalue { i1, <3 x half> } %pair, 0
  %new = xor i1 %old, %flag
  %result = insertvalue { i1, <3 x half> } %pair, i1 %new, 0
  ret { i1, <3 x half> } %result
}

; CHECK: caller: agree
; CHECK: assumed that a function with no body, such as elsewhere,
; WRONG: caller: differ: {{.*}} prints "call of elsewhere: {{-?[0-9]+}} 7", and {{.*}} 8"
define spir_func i32 @caller(i32 %x) {
  %y = call spir_func i32 @twice(i32 %x)
  %z = call spir_func i32 @elsewhere(i32 %y, i32 7)
  ret i32 %z
}

; CHECK-NOT: twice
define internal spir_func i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

declare spir_func i32 @elsewhere(i32, i32)
