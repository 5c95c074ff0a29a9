; llvm.minnum may give -0 for two zeros of opposite signs, as a select of the second operand does.
; RUN: sed 's/%%least = .*/%%least = select i1 %%is_less, float %%x, float %%y/' %s > %t.ll
; RUN: %exits 3 lockstep diff %s %t.ll --global 1 f32:1=7 f32=0 f32=-0.0 | FileCheck %s
; CHECK: undefined: the result may depend on
; RUN: %exits 1 lockstep diff %s %t.ll --global 1 f32:1=7 f32=0 f32=nan
target triple = "spir64-unknown-unknown"

declare float @llvm.minnum.f32(float, float)

define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %is_less = fcmp olt float %x, %y
  %least = call float @llvm.minnum.f32(float %x, float %y)
  store float %least, ptr addrspace(1) %out
  ret void
}
