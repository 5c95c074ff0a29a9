// The engines agree on conversions, in every rounding mode.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#define MODES(out, name, x)                                                                        \
  PUT_IN(out, name(x)), PUT_IN(out, name##_rte(x)), PUT_IN(out, name##_rtz(x));                    \
  PUT_IN(out, name##_rtp(x)), PUT_IN(out, name##_rtn(x))

#define FROM(T)                                                                                    \
  kernel void from_##T(global T *a, global long *n, global double *d) {                            \
    START;                                                                                         \
    T x = a[id];                                                                                   \
    MODES(n, convert_char_sat, x), MODES(n, convert_ushort_sat, x), MODES(n, convert_int_sat, x);  \
    MODES(n, convert_ulong_sat, x), MODES(d, convert_half, x), MODES(d, convert_float, x);         \
    MODES(d, convert_double, x);                                                                   \
  }

FROM(char)
FROM(uint)
FROM(long)
FROM(ulong)
FROM(half)
FROM(float)
FROM(double)

kernel void vectors(global float4 *a, global int4 *b, global int4 *out, global float4 *real) {
  START;
  MODES(out, convert_int4, a[id]);
  MODES(real, convert_float4, b[id]);
  PUT(convert_int4(convert_uchar4(b[id]))), PUT(convert_int4(convert_short4_sat(b[id])));
}
