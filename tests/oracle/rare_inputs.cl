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

// CHECK: size_of_another_side: differ:
kernel void size_of_another_side(void) {
  printf("%d\n", (int)get_local_size(CHANGED ? 1 : 2));
}

// CHECK: only_one_lane_is_nan: differ:
kernel void only_one_lane_is_nan(float16 v, global int *out) {
  const int16 expected = (int16)((int8)0, 0, 0, 0, -1, (int4)0);
  *out = CHANGED && all(isnan(v) == expected) && all(isnan(v) | (fabs(v) < 3.0f & fabs(v) > 0.5f));
}

// CHECK: negative_subnormal: differ:
kernel void negative_subnormal(double x, double y, global int *out) {
  *out = CHANGED && x < 0 && !isnormal(x) && isfinite(x) && isnormal(y);
}
