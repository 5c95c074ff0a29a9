; Scopes keep their identity: the two lists share a domain and differ in their scopes.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_memory_access_aliasing %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: lockstep-spirv -spirv-text %s -o - | not grep INTEL
target triple = "spir64-unknown-unknown"

; SPIRV: AliasDomainDeclINTEL [[#DOMAIN:]]
; SPIRV-COUNT-2: AliasScopeDeclINTEL [[#]] [[#DOMAIN]]
; SPIRV: DecorateId [[#]] NoAliasINTEL
; LLVM: load {{.*}} !alias.scope ![[#FIRST:]], !noalias ![[#SECOND:]]
; LLVM: store {{.*}} !alias.scope ![[#SECOND]]
; LLVM: call {{.*}} !noalias ![[#FIRST]]
; LLVM: ![[#FIRST]] = !{![[#ONE:]]}
; LLVM: ![[#ONE]] = distinct !{![[#ONE]], ![[#DOMAIN:]]}
; LLVM: ![[#SECOND]] = !{![[#TWO:]]}
; LLVM: ![[#TWO]] = distinct !{![[#TWO]], ![[#DOMAIN]]}
define spir_func void @f(ptr %a, ptr %b) {
  %value = load i32, ptr %a, !alias.scope !0, !noalias !1
  store i32 %value, ptr %b, !alias.scope !1
  call spir_func void @g(), !noalias !0
  ret void
}

declare spir_func void @g()

!0 = !{!2}
!1 = !{!3}
!2 = distinct !{!2, !4}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
