// A kernel's vec_type_hint keeps its sign, which SPIR-V's execution mode lacks.
// RUN: lockstep inspect %s | FileCheck %s

// CHECK: vector type hint uint4
__attribute__((vec_type_hint(uint4))) kernel void without_sign(void) {}

// CHECK: vector type hint char{{$}}
__attribute__((vec_type_hint(char))) kernel void with_sign(void) {}

// CHECK: vector type hint float2
__attribute__((vec_type_hint(float2))) kernel void real(void) {}
