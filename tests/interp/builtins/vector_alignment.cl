// RUN: lockstep run %s --kernel k --global 1 f16:8=iota f32:6 i32=4 --print 1 | FileCheck %s
// RUN: %exits 1 lockstep run %s --kernel k --global 1 f16:8=iota f32:6 i32=2 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK: 4 5 6 4 5 6
kernel void k(global half *in, global float *out, int start) {
  // BAD-NOT: error
  vstore3(vload_half3(0, in + start), 0, out);
  // BAD: vector_alignment.cl:[[@LINE+1]]:{{.*}} misaligned
  vstore3(vloada_half3(0, in + start), 1, out);
}
