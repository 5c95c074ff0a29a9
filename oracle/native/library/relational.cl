// The relational functions, and shuffles.
#include "library.h"

// clang-format off
#if PART == 1

#define MAGNITUDE(T, x) (BITS(T, x) & GREATEST(SIGNED(T)))
#define LEAST_NORMAL_half (1UL << 10)
#define LEAST_NORMAL_float (1UL << 23)
#define LEAST_NORMAL_double (1UL << 52)

// True is 1 for a scalar, and -1 in a lane.
#define TEST_VECTOR(N, T, name) \
  BUILTIN PASTE(SIGNED(T), N) name(T##N x) BY_LANE(SIGNED(T), N, -name(x[i]))
#define TEST(T, name, value) BUILTIN int name(T x) { return value; } WIDTHS(TEST_VECTOR, T, name)
#define RELATION_VECTOR(N, T, name) \
  BUILTIN PASTE(SIGNED(T), N) name(T##N x, T##N y) BY_LANE(SIGNED(T), N, -name(x[i], y[i]))
#define RELATION(T, name, value) \
  BUILTIN int name(T x, T y) { return value; } WIDTHS(RELATION_VECTOR, T, name)

#define RELATIONS(T, ...) \
  RELATION(T, isequal, x == y) RELATION(T, isnotequal, x != y) \
  RELATION(T, isgreater, x > y) RELATION(T, isgreaterequal, x >= y) \
  RELATION(T, isless, x < y) RELATION(T, islessequal, x <= y) \
  RELATION(T, islessgreater, x < y || x > y) \
  RELATION(T, isordered, x == x && y == y) RELATION(T, isunordered, x != x || y != y) \
  TEST(T, isfinite, MAGNITUDE(T, x) < BITS(T, INFINITY)) \
  TEST(T, isinf, MAGNITUDE(T, x) == BITS(T, INFINITY)) \
  TEST(T, isnan, MAGNITUDE(T, x) > BITS(T, INFINITY)) \
  TEST(T, isnormal, isfinite(x) && MAGNITUDE(T, x) >= LEAST_NORMAL_##T) \
  TEST(T, signbit, BITS(T, x) >> (BIT_COUNT(T) - 1))
FLOATS(RELATIONS)

#define SIGN_FOLD(N, T, name, operator) \
  BUILTIN int name(T##N x) { \
    T folded = x[0]; \
    for (int i = 1; i < N; i++) \
      folded = folded operator x[i]; \
    return folded < 0; \
  }
#define SIGNS(T, ...) \
  BUILTIN int any(T x) { return x < 0; } WIDTHS(SIGN_FOLD, T, any, |) \
  BUILTIN int all(T x) { return x < 0; } WIDTHS(SIGN_FOLD, T, all, &)
SIGNED_INTEGERS(SIGNS)

#define SELECT_VECTOR(N, T, C) \
  BUILTIN T##N select(T##N x, T##N y, PASTE(C, N) z) BY_LANE(T, N, (SIGNED(T))z[i] < 0 ? y[i] : x[i])
#define SELECT(T, C) BUILTIN T select(T x, T y, C z) { return z ? y : x; } WIDTHS(SELECT_VECTOR, T, C)
#define SELECTS(T, ...) \
  SELECT(T, SIGNED(T)) SELECT(T, UNSIGNED(T)) \
  DEFINE_3(T, bitselect, T, T, T, FROM_BITS(T, (BITS(T, x) & ~BITS(T, z)) | (BITS(T, y) & BITS(T, z))))
NUMBERS(SELECTS)

#else

#define SHUFFLE(T, M, N) \
  BUILTIN T##N shuffle(T##M x, PASTE(UNSIGNED(T), N) mask) BY_LANE(T, N, x[mask[i] % M]) \
  BUILTIN T##N shuffle2(T##M x, T##M y, PASTE(UNSIGNED(T), N) mask) \
      BY_LANE(T, N, mask[i] & M ? y[mask[i] % M] : x[mask[i] % M])
#define SHUFFLES_FROM(T, M) SHUFFLE(T, M, 2) SHUFFLE(T, M, 4) SHUFFLE(T, M, 8) SHUFFLE(T, M, 16)
#define SHUFFLES(T, ...) \
  SHUFFLES_FROM(T, 2) SHUFFLES_FROM(T, 4) SHUFFLES_FROM(T, 8) SHUFFLES_FROM(T, 16)
NUMBERS(SHUFFLES)

#endif
