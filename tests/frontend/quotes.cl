// A definition in the build options is read as #define would read it, after any grouping quotes.
//
// RUN: lockstep run %s --global 1 i32:6 --print 0 -D "E='e'" --build-options \
// RUN:   "-DA='x' -D B='\n' -DC=' ' -DD='1 + 2' -DF=\\\"a\\tb\\\"" | FileCheck %s
// CHECK: 120 10 32 3 101 9

kernel void k(global int *out) {
  out[0] = A, out[1] = B, out[2] = C, out[3] = D, out[4] = E, out[5] = F[1];
}
