// A handler for each row of operations.h and each mix of uniform operands and rows.
#include "interp/handlers/lanes.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

// Bit 0, 1 or 2 of `rows` says that a, b or c is a row. With none, the result is uniform too.
#define FORM(name, rows, Result, First, Rest, expression)                                          \
  HANDLER(name##_##rows) {                                                                         \
    Result *result = REGISTER(Result, op->result);                                                 \
    const First *as = REGISTER(First, op->a), a_shared = *as;                                      \
    const Rest *bs = REGISTER(Rest, op->b), b_shared = *bs;                                        \
    const Rest *cs = REGISTER(Rest, op->c), c_shared = *cs;                                        \
    FOR_EACH_CHUNK (base, chunks)                                                                  \
      FOR_EACH_IN_CHUNK (lane, base) {                                                             \
        const First a = (rows) & 1 ? as[lane] : a_shared;                                          \
        const Rest b UNUSED = (rows) & 2 ? bs[lane] : b_shared;                                    \
        const Rest c UNUSED = (rows) & 4 ? cs[lane] : c_shared;                                    \
        result[lane] = (Result)(expression);                                                       \
      }                                                                                            \
    NEXT;                                                                                          \
  }

#define UNIFORM_FORM(name, Result, First, Rest, expression)                                        \
  HANDLER(name##_0) {                                                                              \
    const First a = *REGISTER(First, op->a);                                                       \
    const Rest b UNUSED = *REGISTER(Rest, op->b), c UNUSED = *REGISTER(Rest, op->c);               \
    *REGISTER(Result, op->result) = (Result)(expression);                                          \
    NEXT;                                                                                          \
  }

// clang-format off
#define UNARY(op, Result, First, ...)                                                              \
  UNIFORM_FORM(op##_##Result##_##First, Result, First, First, __VA_ARGS__)                         \
  FORM(op##_##Result##_##First, 1, Result, First, First, __VA_ARGS__)
#define BINARY(op, Result, First, ...)                                                             \
  UNARY(op, Result, First, __VA_ARGS__)                                                            \
  FORM(op##_##Result##_##First, 2, Result, First, First, __VA_ARGS__)                              \
  FORM(op##_##Result##_##First, 3, Result, First, First, __VA_ARGS__)
#define TERNARY_FORMS(name, ...)                                                                   \
  UNIFORM_FORM(name, __VA_ARGS__) FORM(name, 1, __VA_ARGS__) FORM(name, 2, __VA_ARGS__)            \
  FORM(name, 3, __VA_ARGS__)      FORM(name, 4, __VA_ARGS__) FORM(name, 5, __VA_ARGS__)            \
  FORM(name, 6, __VA_ARGS__)      FORM(name, 7, __VA_ARGS__)
#define TERNARY(op, Result, First, ...)                                                            \
  TERNARY_FORMS(op##_##Result##_##First, Result, First, Result, __VA_ARGS__)
// clang-format on

UNARY_OPERATIONS(UNARY)
BINARY_OPERATIONS(BINARY)
TERNARY_OPERATIONS(TERNARY)

#ifdef __F16C__
#define HALF_UNIFORM(op, Result, First, ...)                                                       \
  UNIFORM_FORM(op##_##Result##_##First, Result, First, First, __VA_ARGS__)
HALF_OPERATIONS(HALF_UNIFORM)

typedef uint16_t u16x8 __attribute__((vector_size(16)));

HANDLER(HALF_TO_FLOAT_f32_u32_1) {
  const u32x8 *halves = REGISTER(u32x8, op->a);
  __m256 *floats = REGISTER(__m256, op->result);
  FOR_EACH_CHUNK (base, chunks)
    for (size_t run = base / 8; run < base / 8 + CHUNK_LANES / 8; run++)
      floats[run] = _mm256_cvtph_ps((__m128i) __builtin_convertvector(halves[run], u16x8));
  NEXT;
}

HANDLER(FLOAT_TO_HALF_u32_f32_1) {
  const __m256 *floats = REGISTER(__m256, op->a);
  __m256i *halves = REGISTER(__m256i, op->result);
  FOR_EACH_CHUNK (base, chunks)
    for (size_t run = base / 8; run < base / 8 + CHUNK_LANES / 8; run++)
      halves[run] = _mm256_cvtepu16_epi32(_mm256_cvtps_ph(floats[run], _MM_FROUND_TO_NEAREST_INT));
  NEXT;
}
#else
HALF_OPERATIONS(UNARY)
#endif

// Hiding that `old` is the result keeps the compiler from a masked store, which is slow on AMD.
#define MASKED_MOVE(name, Type, source)                                                            \
  HANDLER(name) {                                                                                  \
    Type *result = REGISTER(Type, op->result);                                                     \
    const Type *old = result;                                                                      \
    __asm__("" : "+r"(old));                                                                       \
    const Type *as = REGISTER(Type, op->a), a_shared UNUSED = *as;                                 \
    FOR_EACH_CHUNK (base, chunks) {                                                                \
      const Type bits = batch->active.chunks[base / CHUNK_LANES];                                  \
      FOR_EACH_IN_CHUNK (lane, base) {                                                             \
        const Type taken = -(bits >> (lane - base) & 1);                                           \
        result[lane] = ((source) & taken) | (old[lane] & ~taken);                                  \
      }                                                                                            \
    }                                                                                              \
    NEXT;                                                                                          \
  }

#define MOVES(Type)                                                                                \
  UNIFORM_FORM(PHI_##Type##_##Type, Type, Type, Type, a)                                           \
  FORM(SPREAD_##Type##_##Type, 0, Type, Type, Type, a)                                             \
  FORM(SPREAD_##Type##_##Type, 1, Type, Type, Type, a)                                             \
  MASKED_MOVE(KEEP_##Type##_##Type##_0, Type, a_shared)                                            \
  MASKED_MOVE(KEEP_##Type##_##Type##_1, Type, as[lane])
MOVES(u32)
MOVES(u64)

#define AT(op, Result, First) [IR_##op][sizeof(Result) == 8][sizeof(First) == 8]
#define FORMS_2(name) name##_0, name##_1
#define FORMS_4(name) FORMS_2(name), name##_2, name##_3
#define FORMS_8(name) FORMS_4(name), name##_4, name##_5, name##_6, name##_7
#define ROW_2(op, Result, First, ...) AT(op, Result, First) = {FORMS_2(op##_##Result##_##First)},
#define ROW_4(op, Result, First, ...) AT(op, Result, First) = {FORMS_4(op##_##Result##_##First)},
#define ROW_8(op, Result, First, ...) AT(op, Result, First) = {FORMS_8(op##_##Result##_##First)},
#define MOVE_ROWS(Type)                                                                            \
  AT(PHI, Type, Type) = {PHI_##Type##_##Type##_0},                                                 \
                ROW_2(SPREAD, Type, Type, 0) ROW_2(KEEP, Type, Type, 0)

arithmetic_handlers FOR_ISA(arithmetic) = {UNARY_OPERATIONS(ROW_2) HALF_OPERATIONS(ROW_2)
                                               BINARY_OPERATIONS(ROW_4) TERNARY_OPERATIONS(ROW_8)
                                                   MOVE_ROWS(u32) MOVE_ROWS(u64)};
