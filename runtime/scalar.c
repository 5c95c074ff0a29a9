#include "runtime/scalar.h"

#include "base/vector.h"
#include "runtime/bits.h"
#include "runtime/half.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
  const char *name, *opencl_name;
  size_t size;
} scalars[] = {
    [SCALAR_NONE] = {"struct", "void", 1}, [SCALAR_I8] = {"i8", "char", 1},
    [SCALAR_I16] = {"i16", "short", 2},    [SCALAR_I32] = {"i32", "int", 4},
    [SCALAR_I64] = {"i64", "long", 8},     [SCALAR_U8] = {"u8", "uchar", 1},
    [SCALAR_U16] = {"u16", "ushort", 2},   [SCALAR_U32] = {"u32", "uint", 4},
    [SCALAR_U64] = {"u64", "ulong", 8},    [SCALAR_F16] = {"f16", "half", 2},
    [SCALAR_F32] = {"f32", "float", 4},    [SCALAR_F64] = {"f64", "double", 8},
};

enum { MAX_DIGITS = 17, NUMBER_CAPACITY = 40 };

size_t scalar_size(enum scalar_type type) {
  return scalars[type].size;
}

const char *scalar_name(enum scalar_type type) {
  return scalars[type].name;
}

const char *scalar_opencl_name(enum scalar_type type) {
  return scalars[type].opencl_name;
}

bool scalar_is_float(enum scalar_type type) {
  return type >= SCALAR_F16;
}

bool scalar_is_signed(enum scalar_type type) {
  return type >= SCALAR_I8 && type <= SCALAR_I64;
}

size_t element_size(struct element_type type) {
  return scalar_size(type.scalar) * (type.count == 3 ? 4 : type.count ? type.count : 1);
}

enum scalar_type scalar_of_size(bool is_float, size_t size) {
  for (enum scalar_type type = SCALAR_I8; type < COUNT_OF(scalars); type++)
    if (scalar_is_float(type) == is_float && scalar_size(type) == size)
      return type;
  return SCALAR_NONE;
}

uint64_t scalar_load(enum scalar_type type, const void *value) {
  const uint64_t bits = bits_load(value, 0, scalar_size(type));
  return scalar_is_signed(type) ? (uint64_t)bits_sign_extend(bits, 8 * scalar_size(type)) : bits;
}

void scalar_store(enum scalar_type type, uint64_t bits, void *value) {
  bits_store(value, 0, scalar_size(type), bits);
}

double scalar_to_double(enum scalar_type type, const void *value) {
  const uint64_t bits = scalar_load(type, value);
  switch (type) {
  case SCALAR_F16: return half_to_float((uint16_t)bits);
  case SCALAR_F32: return bits_as_float(bits);
  case SCALAR_F64: return bits_as_double(bits);
  default: return scalar_is_signed(type) ? (double)(int64_t)bits : (double)bits;
  }
}

void scalar_store_float(enum scalar_type type, double number, void *value) {
  if (type == SCALAR_F16)
    scalar_store(type, half_from_double(number, ROUND_TO_EVEN), value);
  else if (type == SCALAR_F32)
    scalar_store(type, bits_of_float((float)number), value);
  else
    scalar_store(type, bits_of_double(number), value);
}

// Returns where the number ends.
static const char *read_float(enum scalar_type type, const char *text, void *value) {
  char *end = NULL;
  scalar_store_float(type, type == SCALAR_F32 ? strtof(text, &end) : strtod(text, &end), value);
  return end;
}

static void format_float(struct text *text, enum scalar_type type, const void *value) {
  const double number = scalar_to_double(type, value);
  if (!isfinite(number)) {
    text_append_string(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    return;
  }
  if (number == trunc(number) && fabs(number) < 1e16) {
    text_format(text, "%.0f", number);
    return;
  }
  // Where fewer digits than the type always keeps will do, %g drops the zeros.
  const int kept_digits = type == SCALAR_F64 ? 15 : type == SCALAR_F32 ? 6 : 1;
  char digits[NUMBER_CAPACITY];
  for (int precision = fabs(number) < 1e-37 ? 1 : kept_digits; precision <= MAX_DIGITS;
       precision++) {
    uint64_t again = 0;
    snprintf(digits, sizeof digits, "%.*g", precision, number);
    read_float(type, digits, &again);
    if (again == scalar_load(type, value))
      break;
  }
  text_append_string(text, digits);
}

void scalar_format(struct text *text, enum scalar_type type, const void *value) {
  if (scalar_is_float(type))
    format_float(text, type, value);
  else if (scalar_is_signed(type))
    text_format(text, "%" PRId64, (int64_t)scalar_load(type, value));
  else
    text_format(text, "%" PRIu64, scalar_load(type, value));
}

static bool not_a(enum scalar_type type, const char *text, struct error *error) {
  return error_set(error, "'%.64s' is not a number of type %s", text, scalar_name(type));
}

static bool too_large(enum scalar_type type, const char *text, struct error *error) {
  return error_set(error, "%.64s does not fit in %s", text, scalar_name(type));
}

static bool parse_float(enum scalar_type type, const char *text, void *value, struct error *error) {
  if (strncasecmp(text, "nan:", 4) == 0) {
    char *end = NULL;
    scalar_store(type, strtoull(text + 4, &end, 16), value);
    return (!*end && isnan(scalar_to_double(type, value))) || not_a(type, text, error);
  }
  const char *end = read_float(type, text, value);
  if (end == text || *end)
    return not_a(type, text, error);
  return !isinf(scalar_to_double(type, value)) || strcasestr(text, "inf") ||
         too_large(type, text, error);
}

bool scalar_parse(enum scalar_type type, const char *text, void *value, struct error *error) {
  if (scalar_is_float(type))
    return parse_float(type, text, value, error);
  const bool negative = text[0] == '-';
  const char *digits = text + (negative || text[0] == '+');
  const bool hexadecimal = strncasecmp(digits, "0x", 2) == 0;
  char *end = NULL;
  errno = 0;
  const uint64_t magnitude = strtoull(digits, &end, hexadecimal ? 16 : 10);
  if (!isdigit((unsigned char)*digits) || *end)
    return not_a(type, text, error);
  const uint64_t all_bits = bits_mask(8 * scalar_size(type));
  // Hexadecimal gives bits, so it may set the sign.
  const uint64_t limit = !scalar_is_signed(type)    ? (negative ? 0 : all_bits)
                         : hexadecimal && !negative ? all_bits
                                                    : all_bits / 2 + negative;
  if (errno || magnitude > limit)
    return too_large(type, text, error);
  scalar_store(type, negative ? -magnitude : magnitude, value);
  return true;
}

// 1 for no digits, and 0 if they are no vector's length.
static uint32_t vector_length(const char *digits, size_t length) {
  if (length == 1 && digits[0] && strchr("2348", digits[0]))
    return (uint32_t)(digits[0] - '0');
  return length == 2 && memcmp(digits, "16", 2) == 0 ? 16 : length == 0;
}

bool element_parse(const char *text, size_t length, struct element_type *type) {
  for (enum scalar_type scalar = SCALAR_I8; scalar < COUNT_OF(scalars); scalar++) {
    size_t used = strlen(scalars[scalar].name);
    if (length < used || strncasecmp(text, scalars[scalar].name, used) != 0)
      continue;
    const bool is_vector = length > used;
    if (is_vector && (tolower((unsigned char)text[used]) != 'x' || length == used + 1))
      return false;
    used += is_vector;
    *type = (struct element_type){scalar, vector_length(text + used, length - used)};
    return type->count > 0;
  }
  return false;
}

void element_format(struct text *text, struct element_type type) {
  text_append_string(text, scalar_name(type.scalar));
  if (type.count > 1)
    text_format(text, "x%" PRIu32, type.count);
}

struct element_type element_from_opencl(const char *name, size_t length) {
  for (enum scalar_type scalar = SCALAR_I8; scalar < COUNT_OF(scalars); scalar++) {
    const size_t used = strlen(scalars[scalar].opencl_name);
    if (length >= used && memcmp(name, scalars[scalar].opencl_name, used) == 0 &&
        vector_length(name + used, length - used))
      return (struct element_type){scalar, vector_length(name + used, length - used)};
  }
  return (struct element_type){SCALAR_NONE, 1};
}
