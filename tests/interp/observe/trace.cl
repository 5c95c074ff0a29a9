// RUN: lockstep run %s --global 4,4 --local 2,2 --offset 0,10 --trace 3,11 --trace-instructions \
// RUN:   f32x2:4=iota i32:16 2>&1 | FileCheck %s --implicit-check-not='Store out['
// RUN: not lockstep run %s --global 4,4 --offset 0,10 --trace 3,1 f32x2:4=iota i32:16 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: error: there is no work-item with the global id 3,1,0 to trace

kernel void k(global const float2 *in, global int *out) {
  // CHECK: trace.cl:[[@LINE+2]]: int x = get_global_id(0), y = get_global_id(1) - 10;
  // CHECK: Store x = 3
  int x = get_global_id(0), y = get_global_id(1) - 10;
  // CHECK: Store y = 1
  // CHECK: Load in[3] = (6, 7)
  // CHECK: Store pair = (3, 3.5)
  float2 pair = in[x] / 2;
  // CHECK: BranchConditional = true
  // CHECK: Store out[7] = 4294967293 (-3)
  if (y == 1) out[y * 4 + x] = -pair.x;
  else out[y * 4 + x] = 0;
}
