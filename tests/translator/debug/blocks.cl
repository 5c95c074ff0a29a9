// clang gives the members of a block's type a file for their scope, where SPIR-V needs the record.
// REQUIRES: current-spirv
// RUN: clang -target spir64 -cl-std=CL2.0 -g -O0 -emit-llvm -c %s -o - | lockstep-spirv -o %t.spv
// RUN: spirv-val %t.spv
// RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s

// CHECK: !DIDerivedType(tag: DW_TAG_member, name: "__size"
kernel void k(global int *out, int step) {
  int (^advance)(int) = ^(int value) {
    return value + step;
  };
  *out = advance(*out);
}
