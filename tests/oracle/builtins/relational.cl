// The engines agree on the relational functions and on shuffles.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#define RELATIONS(T, R, C)                                                                         \
  kernel void relations_##T(global T *a, global T *b, global C *c, global R *out, global T *t) {   \
    START;                                                                                         \
    T x = a[id], y = b[id];                                                                        \
    PUT(isequal(x, y)), PUT(isnotequal(x, y)), PUT(isgreater(x, y)), PUT(isgreaterequal(x, y));    \
    PUT(isless(x, y)), PUT(islessequal(x, y)), PUT(islessgreater(x, y)), PUT(isfinite(x));         \
    PUT(isinf(x)), PUT(isnan(x)), PUT(isnormal(x)), PUT(isordered(x, y)), PUT(isunordered(x, y));  \
    PUT_IN(t, select(x, y, c[id]));                                                                \
  }                                                                                                \
  kernel void sign_##T(global T *a, global R *out) {                                               \
    START;                                                                                         \
    PUT(signbit(a[id]));                                                                           \
  }

RELATIONS(float, int, uint)
RELATIONS(float4, int4, int4)
RELATIONS(double, int, long)
RELATIONS(double2, long2, ulong2)
RELATIONS(half3, short3, short3)

kernel void bits(global int4 *a, global int4 *b, global uint4 *c, global int4 *out) {
  START;
  int4 x = a[id], y = b[id];
  PUT((int4)(any(x), all(x), any(x.y), all(as_char16(y)))), PUT(bitselect(x, y, as_int4(c[id])));
  PUT(select(x, y, c[id])), PUT(shuffle(x.xy, c[id])), PUT(shuffle2(x, y, c[id]));
}
