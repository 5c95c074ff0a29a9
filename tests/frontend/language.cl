// RUN: lockstep run %s --global 1 i32:4 --print 0 -D N=2 | FileCheck %s --check-prefix=DEFAULT
// RUN: lockstep run %s --global 1 i32:4 --print 0 --address-bits 32 --optimize \
// RUN:   --build-options '-cl-std=CL1.2 -D "N=(1 + 2)" -cl-mad-enable' | FileCheck %s --check-prefix=OPTIONS
// RUN: %exits 2 lockstep inspect %s 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: %exits 2 lockstep inspect %s --build-options -fplugin=x 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// DEFAULT: 300 8 4 0
// OPTIONS: 120 4 9 0
// UNKNOWN: unknown build option '-fplugin=x'

inline int square(int x) { return x * x; }

kernel void k(global int *out) {
  out[0] = __OPENCL_C_VERSION__;
  out[1] = sizeof(size_t);
  // ERROR: language.cl:[[@LINE+1]]:19: error: use of undeclared identifier 'N'
  out[2] = square(N);
  // The product is 1 + 2^-11 + 2^-24, whose last term is lost unless the two operations are fused.
  float x = 1 + 0x1p-12f + out[3];
  out[3] = x * x - (1 + 0x1p-11f) != 0;
}
