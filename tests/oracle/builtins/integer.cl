// The engines agree on the integer functions, bit fields and dot products.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#define INTEGER(T)                                                                                 \
  kernel void integer_##T(global T *a, global T *b, global T *c, global T *out) {                  \
    START;                                                                                         \
    T x = a[id], y = b[id], z = c[id];                                                             \
    PUT(as_##T(abs(x))), PUT(as_##T(abs_diff(x, y))), PUT(add_sat(x, y)), PUT(sub_sat(x, y));      \
    PUT(hadd(x, y)), PUT(rhadd(x, y)), PUT(clamp(x, min(y, z), max(y, z))), PUT(clz(x));           \
    PUT(ctz(x)), PUT(popcount(x)), PUT(mul_hi(x, y)), PUT(mad_hi(x, y, z)), PUT(rotate(x, y));     \
    PUT(mad_sat(x, y, z)), PUT(bit_reverse(x)), PUT(bitfield_insert(x, y, id % 4, id % 5));        \
    PUT(as_##T(bitfield_extract_signed(x, id % 4, id % 5)));                                       \
    PUT(as_##T(bitfield_extract_unsigned(x, id % 4, id % 5)));                                     \
  }

INTEGER(char)
INTEGER(uchar4)
INTEGER(short3)
INTEGER(ushort)
INTEGER(int)
INTEGER(uint2)
INTEGER(long)
INTEGER(ulong)

kernel void widening(global int *a, global uint *b, global long *out) {
  START;
  int x = a[id];
  uint y = b[id];
  PUT(upsample(x, y)), PUT(upsample((short)x, (ushort)y)), PUT(upsample((uchar)x, (uchar)y));
  PUT(mul24(x >> 8, (int)y >> 8)), PUT(mad24(y >> 8, (uint)x >> 8, y));
}

kernel void dot_products(global uint *a, global uint *b, global int *c, global int *out) {
  START;
  uint x = a[id], y = b[id];
  PUT(dot(as_char4(x), as_char4(y))), PUT(dot(as_uchar4(x), as_uchar4(y)));
  PUT(dot(as_uchar4(x), as_char4(y))), PUT(dot(as_char4(x), as_uchar4(y)));
  PUT(dot_acc_sat(as_char4(x), as_char4(y), c[id])), PUT(dot_4x8packed_su_int(x, y));
  PUT(dot_acc_sat_4x8packed_uu_uint(x, y, c[id])), PUT(dot_acc_sat_4x8packed_us_int(x, y, c[id]));
}
