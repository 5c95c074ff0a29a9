; A block follows those that dominate it, and code that nothing reaches is left out.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=dead
target triple = "spir64"

; CHECK: %entry = OpLabel
; CHECK: %middle = OpLabel
; CHECK: %last = OpLabel
; CHECK-NEXT: %result = OpPhi %uint %sum %middle{{$}}
define spir_func i32 @f(i32 %x) {
entry:
  br label %middle
last:
  %result = phi i32 [%sum, %middle], [%sum, %middle], [%dead.value, %dead]
  ret i32 %result
dead:
  %dead.own = bitcast i8 %dead.own to i8
  %dead.a = addrspacecast ptr %dead.b to ptr addrspace(4)
  %dead.b = addrspacecast ptr addrspace(4) %dead.a to ptr
  %dead.value = load i32, ptr %dead.b
  br label %last
middle:
  %sum = add i32 %x, 1
  br i1 true, label %last, label %last
}
