; No decoration says more than the IR did, and none is written twice.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=MaxByteOffset \
; RUN:   --implicit-check-not=Alignment
target triple = "spir64-unknown-unknown"

; CHECK-DAG: OpDecorate %global Alignment 32
; CHECK-DAG: OpDecorate %p Alignment 8
; CHECK-DAG: OpDecorate %local Alignment 16
@global = addrspace(1) global i32 0, align 4, !spirv.Decorations !{!{i32 44, i32 32}}

define spir_func void @f(ptr align 8 dereferenceable(4) %p)
    !spirv.ParameterDecorations !{!{!{i32 44, i32 4}}} {
  %local = alloca i32, align 4, !spirv.Decorations !{!{i32 44, i32 16}}
  ret void
}

; Its result depends on which work-items call it, so it is not Const.
; CHECK: %vote = OpFunction %uint None
define spir_func i32 @vote(i32 %x) convergent readnone {
  %r = call spir_func i32 @_Z13sub_group_anyi(i32 %x)
  ret i32 %r
}

declare spir_func i32 @_Z13sub_group_anyi(i32) convergent readnone

; Its failure acquires, so its success must too.
; CHECK: OpAtomicCompareExchange %uint %cell %uint_0 %uint_8 %uint_2
define spir_func void @exchange(ptr addrspace(1) %cell) {
  %pair = cmpxchg ptr addrspace(1) %cell, i32 5, i32 6 release acquire
  ret void
}
