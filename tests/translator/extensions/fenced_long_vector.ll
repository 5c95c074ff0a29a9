; A vector that SPIR-V lacks is fenced one element at a time. The extension has two names.
; REQUIRES: current-spirv
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_arithmetic_fence %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s
; RUN: lockstep-spirv %s -o - | spirv-val -
target triple = "spir64-unknown-unknown"

; CHECK: Extension "SPV_EXT_arithmetic_fence"
; CHECK-COUNT-5: 4 ArithmeticFenceEXT
define spir_kernel void @k(ptr addrspace(1) %data) {
  %loaded = load <5 x float>, ptr addrspace(1) %data
  %fenced = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %loaded)
  store <5 x float> %fenced, ptr addrspace(1) %data
  ret void
}

declare <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float>)
