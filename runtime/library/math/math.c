// Finds the routine for a function, and fits arrays of any length and precision to it.
#include "runtime/library/math/routines.h"

#include "runtime/bits.h"
#include "runtime/library/convert.h"

#include <math.h>

enum { MAX_OPERANDS = 3, CHUNK = 64 };

static const struct {
  const char *name, *shape;
  size_t operand_count;
} functions[MATH_FUNCTION_COUNT] = {
#define X(NAME, name, shape) {#name, shape, sizeof(shape) - 2},
    MATH_FUNCTIONS(X)
#undef X
};

static math_routine *const *const float_routines[ISA_COUNT] = {
    math_routines_32_baseline, math_routines_32_avx2, math_routines_32_avx512};
static math_routine *const *const double_routines[ISA_COUNT] = {
    math_routines_64_baseline, math_routines_64_avx2, math_routines_64_avx512};

const char *math_name(enum math_function function) {
  return functions[function].name;
}

const char *math_shape(enum math_function function) {
  return functions[function].shape;
}

// A request, and the precision that it is computed in.
struct math_call {
  enum isa isa;
  enum math_function function;
  enum scalar_type precision, working;
  math_routine *routine;
};

// Position 0 is the result.
static enum scalar_type type_at(const struct math_call *call, size_t position) {
  return functions[call->function].shape[position] == 'i' ? SCALAR_I32 : call->precision;
}

static void change_type(enum isa isa, enum scalar_type from, enum scalar_type to, void *result,
                        const void *source, size_t count) {
  if (from == to)
    memcpy(result, source, count * scalar_size(to));
  else
    convert_lanes(isa, (struct conversion){from, to}, result, source, count);
}

// Runs up to CHUNK values from `first` on, through padded arrays of the working precision.
static void run_chunk(const struct math_call *call, void *result, const void *const operands[],
                      size_t first, size_t count) {
  _Alignas(MATH_VECTOR_BYTES)
      uint8_t arrays[MAX_OPERANDS][CHUNK * sizeof(double) + MATH_VECTOR_BYTES];
  for (size_t i = 0; i < functions[call->function].operand_count; i++) {
    const enum scalar_type type = type_at(call, i + 1);
    const uint8_t *source = (const uint8_t *)operands[i] + first * scalar_size(type);
    memset(arrays[i] + count * scalar_size(call->working), 0, MATH_VECTOR_BYTES);
    change_type(call->isa, type, call->working, arrays[i], source, count);
  }
  call->routine(arrays[0], (const void *[]){arrays[0], arrays[1], arrays[2]}, count);
  const enum scalar_type type = type_at(call, 0);
  change_type(call->isa, call->working, type, (uint8_t *)result + first * scalar_size(type),
              arrays[0], count);
}

static bool needs_conversions(const struct math_call *call) {
  for (size_t position = 0; position <= functions[call->function].operand_count; position++)
    if (type_at(call, position) != call->working)
      return true;
  return false;
}

// A lone work-item asks for one value at a time. It fills the vector, since padding with zeros
// would send some routines down their slow paths.
static void run_single(const struct math_call *call, void *result, const void *const operands[]) {
  const bool is_float = call->working == SCALAR_F32;
  _Alignas(MATH_VECTOR_BYTES) uint64_t vectors[MAX_OPERANDS][MATH_VECTOR_BYTES / sizeof(uint64_t)];
  for (size_t i = 0; i < functions[call->function].operand_count; i++) {
    uint32_t words[2];
    memcpy(&words[0], operands[i], sizeof *words);
    memcpy(&words[1], (const uint8_t *)operands[i] + (is_float ? 0 : sizeof *words), sizeof *words);
    for (size_t at = 0; at < MATH_VECTOR_BYTES / sizeof(uint64_t); at++)
      vectors[i][at] = (uint64_t)words[1] << 32 | words[0];
  }
  call->routine(vectors[0], (const void *[]){vectors[0], vectors[1], vectors[2]}, 1);
  if (is_float)
    memcpy(result, vectors[0], sizeof(float));
  else
    memcpy(result, vectors[0], sizeof(double));
}

enum { HALF_ONE = 0x3c00, HALF_NAN = 0x7e00, HALF_SIGN = 0x8000 };

static uint16_t next_half(uint16_t from, uint16_t toward) {
  const float x = half_to_float(from), y = half_to_float(toward);
  if (isunordered(x, y))
    return HALF_NAN;
  if (x == y)
    return toward;
  if (x == 0)
    return (toward & HALF_SIGN) | 1;
  return (y < x) == (x < 0) ? from + 1 : from - 1;
}

static struct math_call plan_call(enum isa isa, enum math_function function,
                                  enum scalar_type precision) {
  math_routine *in_float = float_routines[isa][function];
  // In float, a half fma would round twice.
  if (in_float && (precision == SCALAR_F32 || (precision == SCALAR_F16 && function != MATH_FMA)))
    return (struct math_call){isa, function, precision, SCALAR_F32, in_float};
  return (struct math_call){isa, function, precision, SCALAR_F64, double_routines[isa][function]};
}

void math_lanes(enum isa isa, enum math_function function, enum scalar_type precision, void *result,
                const void *const operands[], size_t count) {
  uint16_t *halves = precision == SCALAR_F16 ? result : NULL;
  if (halves && function == MATH_NEXTAFTER) {
    for (size_t i = 0; i < count; i++)
      halves[i] = next_half(((const uint16_t *)operands[0])[i], ((const uint16_t *)operands[1])[i]);
    return;
  }

  const struct math_call call = plan_call(isa, function, precision);
  size_t done = 0;
  if (!needs_conversions(&call)) {
    if (count == 1) {
      run_single(&call, result, operands);
      return;
    }
    done =
        count & -(MATH_VECTOR_BYTES / (precision == SCALAR_F32 ? sizeof(float) : sizeof(double)));
    call.routine(result, operands, done);
  }
  for (; done < count; done += CHUNK)
    run_chunk(&call, result, operands, done, count - done < CHUNK ? count - done : CHUNK);

  if (halves && function == MATH_FRACT) // narrowing may have rounded it up to 1
    for (size_t i = 0; i < count; i++)
      halves[i] -= halves[i] == HALF_ONE;
}

uint64_t math_scalar(enum math_function function, enum scalar_type precision, uint64_t x,
                     uint64_t y, uint64_t z) {
  // Each is a packed array of one, whatever its size.
  union {
    uint64_t bits;
    uint16_t half;
    int32_t integer;
    float single;
    double wide;
  } values[] = {{0}, {x}, {y}, {z}};
  const enum isa best = isa_best(); // AVX-512 gains nothing on one value
  math_lanes(best < ISA_AVX2 ? best : ISA_AVX2, function, precision, &values[0],
             (const void *[]){&values[1], &values[2], &values[3]}, 1);
  return values[0].bits;
}
