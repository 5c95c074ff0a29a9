// What a kernel leaves in a program-scope variable is a result, but a vector's padding is not.
// RUN: lockstep diff %s | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: %exits 3 lockstep diff %s --optimize | FileCheck %s --check-prefixes=CHECK,GONE

global int number;
global float3 position;

// CHECK: only_a_variable: agree
kernel void only_a_variable(int value) {
  number = value;
}

// CHECK: padded_variable: agree
kernel void padded_variable(float x) {
  position = (float3)(x, 1, 2);
}

struct particle {
  int kind;
  float3 position;
};

// CHECK: padded_member: agree
kernel void padded_member(global struct particle *out, float x) {
  out[get_global_id(0)].position = (float3)(x, 1, 2);
}

// KEPT: only_reads: agree
// KEPT-NEXT: assumed that the values which it discards matter
// GONE: only_reads: nothing-observable
kernel void only_reads(int value) {
  int unused = number + value;
}
