; What a host needs of a variable is never left out. A draft's decoration and the final one share a
; name in the text form, and each comes back from it as itself.
; REQUIRES: current-spirv
; RUN: lockstep-spirv --spirv-ext=+all %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o %t.spt
; RUN: FileCheck %s < %t.spt
; RUN: lockstep-spirv -to-binary %t.spt -o - | cmp - %t.spv
; RUN: %exits 2 lockstep-spirv %s -o %t.none 2>&1 | FileCheck %s --check-prefix=REFUSED
; CHECK: HostAccessINTEL 2 "draft"
; CHECK: HostAccessINTEL WriteINTEL "final"
; REFUSED: RequiresExtension
target triple = "spir64-unknown-unknown"

@draft = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6147, i32 2, !"draft"}}
@final = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6188, i32 2, !"final"}}
