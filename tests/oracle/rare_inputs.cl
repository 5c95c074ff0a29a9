// Derived inputs reach differences that few values show.
// RUN: sed 's/^#define CHANGED 0/#define CHANGED 1/' %s > %t.cl
// RUN: %exits 1 lockstep diff %s %t.cl | FileCheck %s
#define CHANGED 0

// CHECK: constant_of_the_second_file: differ:
kernel void constant_of_the_second_file(global const int *in, global int *out) {
  int value = in[get_global_id(0)];
#if CHANGED
  if (value == 123457)
    value = 0;
#endif
  out[get_global_id(0)] = value;
}

// CHECK: rounded_twice: differ:
kernel void rounded_twice(global const double *in, global half *out) {
  const size_t i = get_global_id(0);
#if CHANGED
  vstore_half((float)in[i], i, out);
#else
  vstore_half(in[i], i, out);
#endif
}

// CHECK: two_groups_assumed: differ:
kernel void two_groups_assumed(global int *out) {
  out[get_global_id(0)] = CHANGED ? 2 : get_num_groups(0);
}
