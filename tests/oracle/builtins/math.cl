// The engines agree to the bit on the math functions.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#define MATH(T, I, U)                                                                              \
  kernel void unary_##T(global T *a, global T *out) {                                              \
    START;                                                                                         \
    T x = a[id];                                                                                   \
    PUT(acos(x)), PUT(acosh(x)), PUT(acospi(x)), PUT(asin(x)), PUT(asinh(x)), PUT(asinpi(x));      \
    PUT(atan(x)), PUT(atanh(x)), PUT(atanpi(x)), PUT(cbrt(x)), PUT(ceil(x)), PUT(cos(x));          \
    PUT(cosh(x)), PUT(cospi(x)), PUT(erf(x)), PUT(erfc(x)), PUT(exp(x)), PUT(exp2(x));             \
    PUT(exp10(x)), PUT(expm1(x)), PUT(fabs(x)), PUT(floor(x)), PUT(lgamma(x)), PUT(log(x));        \
    PUT(log2(x)), PUT(log10(x)), PUT(log1p(x)), PUT(logb(x)), PUT(rint(x)), PUT(round(x));         \
    PUT(rsqrt(x)), PUT(sin(x)), PUT(sinh(x)), PUT(sinpi(x)), PUT(sqrt(x)), PUT(tan(x));            \
    PUT(tanh(x)), PUT(tanpi(x)), PUT(tgamma(x)), PUT(trunc(x));                                    \
  }                                                                                                \
  kernel void others_##T(global T *a, global T *b, global T *c, global I *n, global T *out) {      \
    START;                                                                                         \
    T x = a[id], y = b[id], z = c[id];                                                             \
    PUT(atan2(x, y)), PUT(atan2pi(x, y)), PUT(fdim(x, y)), PUT(fmax(x, y)), PUT(fmin(x, y));       \
    PUT(fmod(x, y)), PUT(hypot(x, y)), PUT(maxmag(x, y)), PUT(minmag(x, y)), PUT(pow(x, y));       \
    PUT(nextafter(x, y)), PUT(powr(x, y)), PUT(remainder(x, y)), PUT(fma(x, y, z));                \
    PUT(mad(x, y, z)), PUT(x * y + z), PUT(x / y), PUT(ldexp(x, n[id])), PUT(pown(x, n[id]));      \
    PUT(rootn(x, n[id])), PUT(copysign(x, y));                                                     \
  }                                                                                                \
  kernel void pairs_##T(global T *a, global T *b, global U *code, global T *out, global I *n) {    \
    START;                                                                                         \
    T x = a[id], second;                                                                           \
    I number;                                                                                      \
    PUT(fract(x, &second)), PUT(second), PUT(modf(x, &second)), PUT(second);                       \
    PUT(sincos(x, &second)), PUT(second), PUT(frexp(x, &number)), PUT_IN(n, number);               \
    PUT(lgamma_r(x, &number)), PUT_IN(n, number), PUT(remquo(x, b[id], &n[id]));                   \
    PUT_IN(n, ilogb(x)), PUT(nan(code[id]));                                                       \
  }

MATH(float, int, uint)
MATH(half, int, ushort)
MATH(double2, int2, ulong2)
MATH(float3, int3, uint3)

kernel void fast(global float2 *a, global float2 *b, global float2 *out) {
  START;
  float2 x = a[id], y = b[id];
  PUT(native_cos(x)), PUT(native_divide(x, y)), PUT(native_exp(x)), PUT(native_log2(x));
  PUT(native_powr(x, y)), PUT(native_recip(x)), PUT(native_rsqrt(x)), PUT(half_sin(x));
  PUT(half_divide(x, y)), PUT(half_exp10(x)), PUT(half_recip(x)), PUT(half_sqrt(x));
  PUT(fmin(x, y.x)), PUT(ldexp(x, 3));
}
