// The integer functions, with bit fields and dot products.
#include "library.h"

// Wide enough for any product of two operands plus a third. Only that of two ulongs needs the sign.
#define WIDE_char long
#define WIDE_uchar long
#define WIDE_short long
#define WIDE_ushort long
#define WIDE_int long
#define WIDE_uint _BitInt(128)
#define WIDE_long _BitInt(128)
#define WIDE_ulong _BitInt(128)
#define WIDE(T, x) ((WIDE_##T)(x))

#define SATURATE(T, x) ((x) > GREATEST(T) ? GREATEST(T) : (x) < LEAST(T) ? LEAST(T) : (T)(x))
#define ROTATION(T, y) (BITS(T, y) % BIT_COUNT(T))

// clang-format off
#if PART == 1

#define ORDINARY(T, ...) \
  DEFINE_1(UNSIGNED(T), abs, T, x < 0 ? -(ulong)x : x) \
  DEFINE_2(UNSIGNED(T), abs_diff, T, T, x < y ? (ulong)y - (ulong)x : (ulong)x - (ulong)y) \
  DEFINE_2(T, min, T, T, y < x ? y : x) WIDTHS(SCALAR_SECOND, T, min, T) \
  DEFINE_2(T, max, T, T, x < y ? y : x) WIDTHS(SCALAR_SECOND, T, max, T) \
  DEFINE_3(T, clamp, T, T, T, min(max(x, y), z)) WIDTHS(SCALAR_LAST_TWO, T, clamp) \
  DEFINE_1(T, clz, T, x ? __builtin_clzl(BITS(T, x)) - (64 - BIT_COUNT(T)) : BIT_COUNT(T)) \
  DEFINE_1(T, ctz, T, x ? __builtin_ctzl(BITS(T, x)) : BIT_COUNT(T)) \
  DEFINE_1(T, popcount, T, __builtin_popcountl(BITS(T, x))) \
  DEFINE_2(T, rotate, T, T, BITS(T, x) << ROTATION(T, y) | BITS(T, x) >> ROTATION(T, -y))
INTEGERS(ORDINARY)

#elif PART == 2

// Exact, except that it stays just above ULONG_MAX once it has passed that.
HELPER _BitInt(128) product(ulong x, ulong y) {
  const unsigned _BitInt(128) exact = (unsigned _BitInt(128))x * y;
  return exact >> 64 ? (_BitInt(128))1 << 64 : exact;
}
#define PRODUCT(T, x, y) (TYPE_##T == TYPE_ulong ? product(x, y) : WIDE(T, x) * y)

#define WIDENING(T, ...) \
  HELPER T saturate_##T(WIDE_##T x) { return SATURATE(T, x); } \
  DEFINE_2(T, add_sat, T, T, saturate_##T(WIDE(T, x) + y)) \
  DEFINE_2(T, sub_sat, T, T, saturate_##T(WIDE(T, x) - y)) \
  DEFINE_3(T, mad_sat, T, T, T, saturate_##T(PRODUCT(T, x, y) + z)) \
  DEFINE_2(T, hadd, T, T, (WIDE(T, x) + y) >> 1) \
  DEFINE_2(T, rhadd, T, T, (WIDE(T, x) + y + 1) >> 1) \
  DEFINE_2(T, mul_hi, T, T, WIDE(T, x) * y >> BIT_COUNT(T)) \
  DEFINE_3(T, mad_hi, T, T, T, mul_hi(x, y) + z)
INTEGERS(WIDENING)

#define UPSAMPLE(R, T) DEFINE_2(R, upsample, T, UNSIGNED(T), (ulong)x << BIT_COUNT(T) | y)
UPSAMPLE(short, char) UPSAMPLE(ushort, uchar) UPSAMPLE(int, short) UPSAMPLE(uint, ushort)
UPSAMPLE(long, int) UPSAMPLE(ulong, uint)

#define FAST(T) DEFINE_2(T, mul24, T, T, x * y) DEFINE_3(T, mad24, T, T, T, x * y + z)
FAST(int) FAST(uint)

#else

static ulong field_mask(uint offset, uint count, uint width) {
  if (offset > width || count > width - offset)
    __lockstep_undefined(UNDEFINED_BIT_FIELD, USE_MATTERS);
  return count ? ~0UL >> (64 - count) : 0;
}

static long signed_field(ulong bits, uint offset, uint count, uint width) {
  const ulong mask = field_mask(offset, count, width), sign = mask ^ mask >> 1;
  return ((bits >> offset & mask) ^ sign) - sign;
}

#define FIELD_VECTORS(N, T) \
  BUILTIN T##N bitfield_insert(T##N x, T##N y, uint offset, uint count) \
      BY_LANE(T, N, bitfield_insert(x[i], y[i], offset, count)) \
  BUILTIN PASTE(SIGNED(T), N) bitfield_extract_signed(T##N x, uint offset, uint count) \
      BY_LANE(SIGNED(T), N, bitfield_extract_signed(x[i], offset, count)) \
  BUILTIN PASTE(UNSIGNED(T), N) bitfield_extract_unsigned(T##N x, uint offset, uint count) \
      BY_LANE(UNSIGNED(T), N, bitfield_extract_unsigned(x[i], offset, count))
#define FIELDS(T, ...) \
  DEFINE_1(T, bit_reverse, T, __builtin_bitreverse64(BITS(T, x)) >> (64 - BIT_COUNT(T))) \
  BUILTIN T bitfield_insert(T x, T y, uint offset, uint count) { \
    const ulong mask = field_mask(offset, count, BIT_COUNT(T)) << offset; \
    return (BITS(T, x) & ~mask) | (BITS(T, y) << offset & mask); \
  } \
  BUILTIN SIGNED(T) bitfield_extract_signed(T x, uint offset, uint count) { \
    return signed_field(BITS(T, x), offset, count, BIT_COUNT(T)); \
  } \
  BUILTIN UNSIGNED(T) bitfield_extract_unsigned(T x, uint offset, uint count) { \
    return BITS(T, x) >> offset & field_mask(offset, count, BIT_COUNT(T)); \
  } \
  WIDTHS(FIELD_VECTORS, T)
INTEGERS(FIELDS)

#define DOT(R, N, A, B) \
  HELPER long exact_dot(A##N x, B##N y) { \
    long sum = 0; \
    for (int i = 0; i < N; i++) \
      sum += (long)x[i] * y[i]; \
    return sum; \
  } \
  BUILTIN R dot(A##N x, B##N y) { return exact_dot(x, y); } \
  BUILTIN R dot_acc_sat(A##N x, B##N y, R z) { \
    if (exact_dot(x, y) != (R)exact_dot(x, y)) /* only the last addition saturates */ \
      __lockstep_undefined(UNDEFINED_OVERFLOW, USE_MATTERS); \
    const long sum = exact_dot(x, y) + z; \
    return SATURATE(R, sum); \
  }
#define DOTS(R, signs, A, B) \
  DOT(R, 4, A##char, B##char) DOT(R, 2, A##short, B##short) \
  BUILTIN R dot_4x8packed_##signs##_##R(uint x, uint y) { \
    return dot(as_##A##char4(x), as_##B##char4(y)); \
  } \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint x, uint y, R z) { \
    return dot_acc_sat(as_##A##char4(x), as_##B##char4(y), z); \
  }
DOTS(uint, uu, u, u) DOTS(int, ss, , ) DOTS(int, us, u, ) DOTS(int, su, , u)

#endif
