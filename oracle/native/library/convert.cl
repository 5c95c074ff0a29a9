// The conversions to the type that PART names.
#include "library.h"

#define IS_FLOAT (PASTE(TYPE_, PART) >= TYPE_half)
#define NAME(N, suffix) PASTE(PASTE(PASTE(convert_, PART), N), suffix)

// clang-format off
#define CONVERSION_VECTOR(N, From, suffix) \
  BUILTIN PASTE(PART, N) NAME(N, suffix)(From##N x) BY_LANE(PART, N, NAME(, suffix)(x[i]))
#define CONVERSION(From, suffix, rounding, saturate) \
  BUILTIN PART NAME(, suffix)(From x) { return CONVERT(From, PART, rounding, saturate | NATIVE_MAY_FLUSH, x); } \
  WIDTHS(CONVERSION_VECTOR, From, suffix)
#define ROUNDINGS(From, prefix, saturate) \
  CONVERSION(From, prefix, IS_FLOAT ? NATIVE_ROUNDING_IN_FORCE : NATIVE_RTZ, saturate) \
  CONVERSION(From, prefix##_rte, NATIVE_RTE, saturate) \
  CONVERSION(From, prefix##_rtz, NATIVE_RTZ, saturate) \
  CONVERSION(From, prefix##_rtp, NATIVE_RTP, saturate) \
  CONVERSION(From, prefix##_rtn, NATIVE_RTN, saturate)

#define SATURATES_char 1
#define SATURATES_uchar 1
#define SATURATES_short 1
#define SATURATES_ushort 1
#define SATURATES_int 1
#define SATURATES_uint 1
#define SATURATES_long 1
#define SATURATES_ulong 1

NUMBERS(ROUNDINGS, , 0)
#if PASTE(SATURATES_, PART)
NUMBERS(ROUNDINGS, _sat, NATIVE_SATURATES)
#endif
