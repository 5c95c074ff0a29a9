// The engines agree on the common and geometric functions.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#define GEOMETRY(T, S)                                                                             \
  kernel void geometry_##T(global T *a, global T *b, global T *c, global S *s, global T *out) {    \
    START;                                                                                         \
    T x = a[id], y = b[id], z = c[id];                                                             \
    PUT(clamp(x, y, z)), PUT(degrees(x)), PUT(radians(x)), PUT(max(x, y)), PUT(min(x, s[id]));     \
    PUT(mix(x, y, z)), PUT(mix(x, y, s[id])), PUT(step(x, y)), PUT(step(s[id], y));                \
    PUT(smoothstep(x, y, z)), PUT(sign(x)), PUT(normalize(x));                                     \
    PUT_IN(s, dot(x, y)), PUT_IN(s, length(x)), PUT_IN(s, distance(x, y));                         \
  }

GEOMETRY(float, float)
GEOMETRY(float4, float)
GEOMETRY(double3, double)
GEOMETRY(half2, half)

kernel void fast_and_cross(global float4 *a, global float4 *b, global float4 *out) {
  START;
  float4 x = a[id], y = b[id];
  PUT(cross(x, y)), PUT((float4)(cross(x.wzy, y.xyz), 1)), PUT(fast_normalize(x));
  PUT((float4)(fast_length(x), fast_distance(x, y), fast_length(y.xy), fast_normalize(x.z)));
}
