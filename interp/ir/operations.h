// The pure operations of the scalar IR. One row gives an operation's meaning for one width; the
// constant folder and the handlers of every instruction set are stamped from it.
//
//   X(operation, result type, operand type, expression in a, b and c)
//
// No operation traps or has undefined behaviour, since they also run on lanes that are masked off.
// A comparison gives 0 or all ones, in 32 bits.
#pragma once

#include "runtime/half.h"

#include <math.h>
#include <stdint.h>

typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;

// A pointer is an object and a signed offset into it, so it always knows its allocation:
//
//    63        48 47                                 0
//   +------------+------------------------------------+
//   |   object   |   + offset, -2^47 to 2^47 - 1      |      Object 0 is null.
//   +------------+------------------------------------+
enum { POINTER_OBJECT_SHIFT = 48, POINTER_OBJECT_LIMIT = 1 << 15 };

static inline u64 pointer_to_object(u64 object) {
  return object << POINTER_OBJECT_SHIFT;
}

static inline u64 pointer_object(u64 pointer) {
  return (pointer + ((u64)1 << (POINTER_OBJECT_SHIFT - 1))) >> POINTER_OBJECT_SHIFT;
}

static inline s64 pointer_offset(u64 pointer) {
  return (s64)(pointer - pointer_to_object(pointer_object(pointer)));
}

// An offset that would reach another object's range becomes this one, far outside any object.
#define POINTER_FAR_OFFSET ((u64)1 << (POINTER_OBJECT_SHIFT - 2))

static inline u64 pointer_add(u64 pointer, u64 bytes) {
  const u64 object = pointer_object(pointer);
  const int stays = pointer_object(pointer + bytes) == object || object == 0;
  return stays ? pointer + bytes : pointer_to_object(object) + POINTER_FAR_OFFSET;
}

// Of two NaN operands x86 returns the first, and a compiler may swap them. Hiding the later ones
// makes the payload the same in every build of the handlers.
#define UNLESS_NAN(x, value) ((x) != (x) ? 0 : (value))
#define UNLESS_EITHER_NAN(x, y, value) (__builtin_isunordered(x, y) ? 0 : (value))
#define TRUTH(condition) ((condition) ? UINT32_MAX : 0)
#define NONZERO(x) ((x) ? (x) : 1)

// Doubles divide 32-bit integers exactly, and unlike integer division they vectorise.
static inline u32 divide_u32(u32 a, u32 b) {
  return (u32)((f64)a / (f64)NONZERO(b));
}

static inline u32 divide_s32(s32 a, s32 b) {
  const u32 quotient = (u32)(s32)((f64)a / (f64)(b == -1 ? 1 : NONZERO(b)));
  return b == -1 ? -quotient : quotient;
}

static inline u64 divide_s64(s64 a, s64 b) {
  return b == -1 ? -(u64)a : (u64)(a / NONZERO(b));
}

#define SATURATED(type, x, low, high, largest)                                                     \
  ((x) >= (high) ? (largest) : (type)((x) > (low) ? (x) : (x) != (x) ? 0 : (low)))

// clang-format off
#define UNARY_OPERATIONS(X)                                                                        \
  X(CLZ, u32, u32, a ? __builtin_clz(a) : 32)      X(CLZ, u64, u64, a ? __builtin_clzll(a) : 64)   \
  X(CTZ, u32, u32, a ? __builtin_ctz(a) : 32)      X(CTZ, u64, u64, a ? __builtin_ctzll(a) : 64)   \
  X(POPCOUNT, u32, u32, __builtin_popcount(a))     X(POPCOUNT, u64, u64, __builtin_popcountll(a))  \
  X(SQRT, f32, f32, sqrtf(a))                      X(SQRT, f64, f64, sqrt(a))                      \
  X(FLOOR, f32, f32, a != a ? a + a : floorf(a))   X(FLOOR, f64, f64, a != a ? a + a : floor(a))   \
  X(CEIL, f32, f32, a != a ? a + a : ceilf(a))     X(CEIL, f64, f64, a != a ? a + a : ceil(a))     \
  X(FTRUNC, f32, f32, a != a ? a + a : truncf(a))  X(FTRUNC, f64, f64, a != a ? a + a : trunc(a))  \
  X(RINT, f32, f32, a != a ? a + a : rintf(a))     X(RINT, f64, f64, a != a ? a + a : rint(a))     \
  X(ZEXT, u64, u32, a)                             X(SEXT, s64, s32, a)                            \
  X(NARROW, u32, u64, a)                                                                           \
  X(FCONVERT, f64, f32, a)                         X(FCONVERT, f32, f64, a)                        \
  X(SIGNED_TO_FLOAT, f32, s32, a)                  X(SIGNED_TO_FLOAT, f32, s64, a)                 \
  X(SIGNED_TO_FLOAT, f64, s32, a)                  X(SIGNED_TO_FLOAT, f64, s64, a)                 \
  X(UNSIGNED_TO_FLOAT, f32, u32, a)                X(UNSIGNED_TO_FLOAT, f32, u64, a)               \
  X(UNSIGNED_TO_FLOAT, f64, u32, a)                X(UNSIGNED_TO_FLOAT, f64, u64, a)               \
  X(FLOAT_TO_SIGNED, s32, f32, SATURATED(s32, a, -0x1p31F, 0x1p31F, INT32_MAX))                    \
  X(FLOAT_TO_SIGNED, s32, f64, SATURATED(s32, a, -0x1p31, 0x1p31, INT32_MAX))                      \
  X(FLOAT_TO_SIGNED, s64, f32, SATURATED(s64, a, -0x1p63F, 0x1p63F, INT64_MAX))                    \
  X(FLOAT_TO_SIGNED, s64, f64, SATURATED(s64, a, -0x1p63, 0x1p63, INT64_MAX))                      \
  X(FLOAT_TO_UNSIGNED, u32, f32, SATURATED(u32, a, 0.0F, 0x1p32F, UINT32_MAX))                     \
  X(FLOAT_TO_UNSIGNED, u32, f64, SATURATED(u32, a, 0.0, 0x1p32, UINT32_MAX))                       \
  X(FLOAT_TO_UNSIGNED, u64, f32, SATURATED(u64, a, 0.0F, 0x1p64F, UINT64_MAX))                     \
  X(FLOAT_TO_UNSIGNED, u64, f64, SATURATED(u64, a, 0.0, 0x1p64, UINT64_MAX))

// These have F16C handlers of their own.
#define HALF_OPERATIONS(X)                                                                         \
  X(HALF_TO_FLOAT, f32, u32, half_to_float((uint16_t)a))                                           \
  X(FLOAT_TO_HALF, u32, f32, half_from_float(a, ROUND_TO_EVEN))

#define INTEGER_OPERATIONS(X, U, S, BITS)                                                          \
  X(ADD, U, U, a + b)              X(SUB, U, U, a - b)              X(MUL, U, U, a * b)            \
  X(AND, U, U, a & b)              X(OR, U, U, a | b)               X(XOR, U, U, a ^ b)            \
  X(SHL, U, U, a << (b & (BITS - 1)))                                                              \
  X(LSHR, U, U, a >> (b & (BITS - 1)))                                                             \
  X(ASHR, S, S, a >> (b & (BITS - 1)))                                                             \
  X(ROTATE, U, U, a << (b & (BITS - 1)) | a >> (-b & (BITS - 1)))                                  \
  X(UMIN, U, U, a < b ? a : b)     X(UMAX, U, U, a < b ? b : a)                                    \
  X(SMIN, S, S, a < b ? a : b)     X(SMAX, S, S, a < b ? b : a)                                    \
  X(EQ, u32, U, TRUTH(a == b))     X(NE, u32, U, TRUTH(a != b))                                    \
  X(ULT, u32, U, TRUTH(a < b))     X(ULE, u32, U, TRUTH(a <= b))                                   \
  X(SLT, u32, S, TRUTH(a < b))     X(SLE, u32, S, TRUTH(a <= b))

#define FLOAT_OPERATIONS(X, F)                                                                     \
  X(FADD, F, F, a + UNLESS_NAN(a, b))              X(FSUB, F, F, a - b)                            \
  X(FMUL, F, F, a * UNLESS_NAN(a, b))              X(FDIV, F, F, a / b)                            \
  X(FMIN, F, F, b < a || a != a ? b : a)        X(FMAX, F, F, a < b || a != a ? b : a)       \
  X(FEQ, u32, F, TRUTH(a == b))                    X(FLT, u32, F, TRUTH(a < b))                    \
  X(FLE, u32, F, TRUTH(a <= b))                    X(FUNO, u32, F, TRUTH(__builtin_isunordered(a, b)))

#define BINARY_OPERATIONS(X)                                                                       \
  INTEGER_OPERATIONS(X, u32, s32, 32)              INTEGER_OPERATIONS(X, u64, s64, 64)             \
  FLOAT_OPERATIONS(X, f32)                         FLOAT_OPERATIONS(X, f64)                        \
  X(UDIV, u32, u32, divide_u32(a, b))              X(UDIV, u64, u64, a / NONZERO(b))               \
  X(SDIV, u32, s32, divide_s32(a, b))              X(SDIV, u64, s64, divide_s64(a, b))             \
  X(UMULH, u32, u32, (u64)a * b >> 32)             X(UMULH, u64, u64, (__uint128_t)a * b >> 64)    \
  X(SMULH, s32, s32, (s64)a * b >> 32)             X(SMULH, s64, s64, (__int128_t)a * b >> 64)     \
  X(OFFSET, u64, u64, pointer_add(a, b))

#define FUSED_OPERATIONS(X, U, BITS)                                                               \
  X(MUL_ADD, U, U, a * b + c)                      X(ADD_ADD, U, U, a + b + c)                     \
  X(SHL_OR, U, U, a << (b & (BITS - 1)) | c)       X(LSHR_AND, U, U, a >> (b & (BITS - 1)) & c)    \
  X(LSHR_XOR, U, U, a >> (b & (BITS - 1)) ^ c)

// X(operation, type of the result and of b and c, type of a, expression)
#define TERNARY_OPERATIONS(X)                                                                      \
  X(SELECT, u32, s32, a < 0 ? b : c)               X(SELECT, u64, s32, a < 0 ? b : c)              \
  FUSED_OPERATIONS(X, u32, 32)                     FUSED_OPERATIONS(X, u64, 64)                    \
  X(FMA, f32, f32, fmaf(a, UNLESS_NAN(a, b), UNLESS_EITHER_NAN(a, b, c)))                          \
  X(FMA, f64, f64, fma(a, UNLESS_NAN(a, b), UNLESS_EITHER_NAN(a, b, c)))
// clang-format on
