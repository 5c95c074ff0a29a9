// A derived buffer grows when a pointer has left it before a call, as it does for a plain access.
// RUN: lockstep diff %s --trials 2
// RUN: %exits 3 lockstep diff %s --kernel counts --global 1 i32:8 | FileCheck %s
// CHECK: undefined: out-of-bounds: {{.*}} at offset 400000

kernel void counts(global int *bins) { atomic_inc(&bins[100000]); }

kernel void copies(global int *out, global const int *in) {
  vstore4(vload4(0, in + 1000), 0, out + 64);
}

void set(global int *flag) { *flag = 1; }

kernel void calls(global int *flags) { set(flags + 300); }
