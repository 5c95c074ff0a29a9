// The adapter lets diff test llc's SPIR-V back end, for both address widths.
// REQUIRES: llvm-22
// RUN: lockstep diff %s --translator lockstep-llc | FileCheck %s
// RUN: lockstep diff %s --translator lockstep-llc --address-bits 32 | FileCheck %s
// RUN: clang -target spir -emit-llvm -c %s -o %t.bc && lockstep-llc %t.bc -o %t.spv
// RUN: spirv-dis %t.spv | grep -q 'OpMemoryModel Physical32'

// CHECK: k: agree
kernel void k(global uint *data) {
  data[get_global_id(0)] *= 3;
}
