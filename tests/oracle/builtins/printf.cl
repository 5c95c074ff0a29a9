// The engines agree on what printf prints.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

kernel void print(global int4 *n, global float2 *x, global ulong *wide) {
  size_t id = get_global_id(0);
  printf("%s %d %#x %c %v4hld\n", id & 1 ? "odd" : "even", n[id].x, n[id].y, 'a' + (int)id, n[id]);
  printf("%8.3f %a %v2hlg %lu %v2hhu\n", x[id].x, x[id].y, x[id], wide[id], (uchar2)(n[id].z, 200));
}
