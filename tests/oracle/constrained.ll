; A constrained intrinsic rounds as it says, and leaves the next operation to round to nearest.
; RUN: lockstep run %s --engine native --global 1 f32:3 f32=1 f32=1e-10 --print 0 | FileCheck %s
; spirv-val allows FPRoundingMode only on conversions, so diff would stop at the translation.
; RUN: lockstep run %s --global 1 f32:3 f32=1 f32=1e-10 --print 0 | FileCheck %s
; CHECK: {{^}}1.0000001 0.99999994 1{{$}}
target triple = "spir64-unknown-unknown"

declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.fsub.f32(float, float, metadata, metadata)

define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) strictfp {
  %up = call float @llvm.experimental.constrained.fadd.f32(
      float %x, float %y, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %down = call float @llvm.experimental.constrained.fsub.f32(
      float %x, float %y, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  %near = call float @llvm.experimental.constrained.fsub.f32(
      float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %second = getelementptr float, ptr addrspace(1) %out, i64 1
  %third = getelementptr float, ptr addrspace(1) %out, i64 2
  store float %up, ptr addrspace(1) %out, align 4
  store float %down, ptr addrspace(1) %second, align 4
  store float %near, ptr addrspace(1) %third, align 4
  ret void
}
