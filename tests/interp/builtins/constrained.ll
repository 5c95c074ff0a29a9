; RUN: lockstep run %s --global 1 u32:4 f32=1 --print 0 | FileCheck %s

; 1 + 2^-30 rounds up to 0x3f800001, 1 / 3 towards zero to 0x3eaaaaaa, and 1 - 2^-30 down to
; 0x3f7fffff. The instruction after those rounds to nearest again, giving 0x3f800000.
; CHECK: 1065353217 1051372202 1065353215 1065353216

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, float %one) strictfp {
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %one, float 0x3E10000000000000, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %third = call float @llvm.experimental.constrained.fdiv.f32(float %one, float 3.0, metadata !"round.towardzero", metadata !"fpexcept.ignore") strictfp
  %less = call float @llvm.experimental.constrained.fsub.f32(float %one, float 0x3E10000000000000, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  %near = call float @llvm.experimental.constrained.fadd.f32(float %one, float 0x3E10000000000000, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %v0 = insertelement <4 x float> zeroinitializer, float %sum, i32 0
  %v1 = insertelement <4 x float> %v0, float %third, i32 1
  %v2 = insertelement <4 x float> %v1, float %less, i32 2
  %v3 = insertelement <4 x float> %v2, float %near, i32 3
  store <4 x float> %v3, ptr addrspace(1) %out
  ret void
}

declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.fsub.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.fdiv.f32(float, float, metadata, metadata)
