; Attributes and metadata that SPIR-V has no place for survive when both directions ask.
; RUN: lockstep-spirv --spirv-preserve-auxdata %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -r -S --spirv-preserve-auxdata %t.spv -o - | FileCheck %s
; RUN: lockstep-spirv -r -S %t.spv -o - | not grep mine
target triple = "spir64-unknown-unknown"

; CHECK: @g = {{.*}} %record zeroinitializer, {{.*}}!mine ![[#LIST:]] #[[#VARIABLE:]]
; CHECK: define spir_func void @f() #[[#FUNCTION:]] !mine ![[#LIST]]
; CHECK-DAG: attributes #[[#VARIABLE]] = { "mine" }
; CHECK-DAG: attributes #[[#FUNCTION]] = { cold nounwind "mine"="a\22b" }
; CHECK-DAG: ![[#LIST]] = !{!"text", i64 5}
%record = type { i8 }
@g = addrspace(1) global %record zeroinitializer, !mine !0 #1

define spir_func void @f() #0 !mine !0 {
  ret void
}

attributes #0 = { cold "mine"="a\22b" }
attributes #1 = { "mine" }
!0 = !{!"text", i64 5}
