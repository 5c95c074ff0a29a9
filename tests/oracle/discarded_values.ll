; What a kernel computes and discards is printed, so that a wrong translation of it shows.
; RUN: lockstep diff %s | FileCheck %s
; RUN: lockstep-spirv %s -o %t.spv
; RUN: lockstep diff %t.spv | FileCheck %s

; RUN: env EDIT='s/= ashr/= lshr/; s/= fsub/= fadd/; s/icmp sgt/icmp ugt/; s/i32 123/i32 124/; s/= mul/= or/' \
; RUN:   not lockstep diff %s --translator %S/Inputs/editing-translator | FileCheck %s --check-prefixes=WRONG,LLVM
; RUN: env EDIT='s/= ashr/= lshr/; s/= fsub/= fadd/; s/icmp sgt/icmp ugt/; s/i32 123/i32 124/; s/= mul/= or/' \
; RUN:   not lockstep diff %t.spv --translator %S/Inputs/editing-translator | FileCheck %s --check-prefix=WRONG

; A second file may have dropped such values, and a launch that is given runs the module as it is.
; RUN: not lockstep diff %s %t.spv --kernel unused | FileCheck %s --check-prefix=PLAIN
; RUN: not lockstep diff %s --kernel unused --global 1 i32=1 | FileCheck %s --check-prefix=PLAIN
; RUN: not lockstep diff %s --kernel unused --no-harness | FileCheck %s --check-prefix=PLAIN
; PLAIN: unused: nothing-observable

target triple = "spir64-unknown-unknown"

@kept = internal addrspace(1) global i32 0
@table = addrspace(1) global [2 x i32] [i32 5, i32 123]

; CHECK: first: agree
; CHECK-NEXT: assumed that the variables which no code uses matter
; WRONG: first: differ: {{.*}}table{{.*}}123
define spir_kernel void @first() {
  ret void
}

; CHECK: unused: agree
; CHECK-NEXT: assumed that the values which it discards matter
; WRONG: unused: differ: {{.*}} prints "shifted in unused: -
define spir_kernel void @unused(i32 %x) {
  %shifted = ashr i32 %x, 1
  ret void
}

; CHECK: never_read: agree
; CHECK: assumed a value for each undefined operand, and each variable that is never set
; WRONG: never_read: differ
define spir_kernel void @never_read(float %x) {
  %unset = alloca float
  %result = alloca float
  %y = load float, ptr %unset
  %z = fsub float %x, %y
  store float %z, ptr %result
  ret void
}

; CHECK: branches: agree
; CHECK-NEXT: assumed that the path through code with no effect matters
; WRONG: branches: differ: {{.*}} "block
define spir_kernel void @branches(i32 %x) {
  %is_positive = icmp sgt i32 %x, 0
  br i1 %is_positive, label %then, label %end
then:
  br label %end
end:
  ret void
}

; CHECK: private_parameter: agree
; CHECK-NEXT: assumed that a parameter which points to private memory has a copy of a buffer
; WRONG: private_parameter: differ: argument 0
define spir_kernel void @private_parameter(ptr %p) {
  %x = load i32, ptr %p
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  ret void
}

; CHECK: static_variable: agree
; LLVM: static_variable: differ
define spir_kernel void @static_variable(ptr addrspace(1) %out, i32 %x) {
  store i32 %x, ptr addrspace(1) %out
  %y = mul i32 %x, 5
  store i32 %y, ptr addrspace(1) @kept
  ret void
}

; Fast math lets a result move in its last places, and no further.
; CHECK: inexact: agree
; WRONG: inexact: differ
define spir_kernel void @inexact(float %x, float %y) {
  %difference = fsub reassoc nsz float %x, %y
  ret void
}

; CHECK: constant_caller: agree
; WRONG: constant_caller: agree
define spir_kernel void @constant_caller(ptr addrspace(1) %out) {
  %y = call spir_func i32 @halve(i32 4)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; The value is poison, which is harmless until it is printed. The verdict without a harness stands.
; CHECK: harmless_poison: agree
; CHECK-NEXT: not checked: the values that it discards, since printing them gives undefined
; WRONG: harmless_poison: agree
define spir_kernel void @harmless_poison(ptr addrspace(1) %out, i32 %x) {
  %width = or i32 %x, 32
  %poison = shl i32 1, %width
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK: only_assumed: agree
; WRONG: only_assumed: differ
define spir_kernel void @only_assumed(i32 %x) {
  %holds = icmp sgt i32 %x, -5
  call void @llvm.assume(i1 %holds)
  ret void
}

declare void @llvm.assume(i1)

; Its caller's argument hides the fault, and others show it.
; CHECK-NOT: halve
; WRONG: halve: differ
define internal spir_func i32 @halve(i32 %x) {
  %y = ashr i32 %x, 1
  ret i32 %y
}
