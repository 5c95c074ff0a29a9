// C's operators and conversions. On vectors they work component by component.
#include "debugger/values/expression.h"

#include "interp/ir/operations.h"

struct value arithmetic_truth(bool truth) {
  return value_integer(source_number(SOURCE_SIGNED, 4), truth);
}

static bool is_pointer(const struct value *value) {
  return value->type->kind == SOURCE_POINTER || value->type->kind == SOURCE_ARRAY;
}

bool arithmetic_is_true(const struct debug_view *view, const struct value *value) {
  return value->type->kind == SOURCE_FLOAT ? value_to_double(view, value) != 0
                                           : value_bits(view, value) != 0;
}

struct value arithmetic_vector(const struct debug_view *view, const struct value *components,
                               size_t count) {
  const struct source_type *element = components[0].type;
  uint8_t bytes[VALUE_MAX_BYTES] = {0};
  if (count * element->size > sizeof bytes)
    view_fail(view, "the vector is too long to compute with");
  for (size_t index = 0; index < count; index++)
    value_read(view, &components[index], bytes + index * element->size);
  return value_of_bytes(source_sequence(&view->symbols->types, SOURCE_VECTOR, element, count),
                        bytes, sizeof bytes);
}

size_t arithmetic_width(const struct debug_view *view, const struct source_type *type) {
  if (type->kind != SOURCE_VECTOR)
    return 0;
  if (type->count < 1 || type->count > MAX_COMPONENTS)
    view_fail(view, "the vector is too long to compute with");
  return type->count;
}

struct value arithmetic_component(const struct debug_view *view, const struct value *value,
                                  size_t index) {
  return value->type->kind == SOURCE_VECTOR ? value_element(view, value, (int64_t)index) : *value;
}

static uint64_t truncate_real(const struct debug_view *view, double real) {
  if (!(real > -0x1p63 - 1 && real < 0x1p64))
    view_fail(view, "%g does not fit an integer", real);
  return real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
}

// By way of a double, a long would be rounded twice.
static float to_float(const struct debug_view *view, const struct value *value) {
  if (!value_is_integer(value))
    return (float)value_to_double(view, value);
  const uint64_t bits = value_bits(view, value);
  return value->type->kind == SOURCE_SIGNED ? (float)(int64_t)bits : (float)bits;
}

struct value arithmetic_convert(const struct debug_view *view, const struct value *value,
                                const struct source_type *type) {
  struct value components[MAX_COMPONENTS];
  const size_t width = arithmetic_width(view, type);
  if (width && value->type->kind == SOURCE_VECTOR && value->type->count != width)
    view_fail(view, "the vectors have different lengths");
  for (size_t index = 0; index < width; index++) {
    struct value part = arithmetic_component(view, value, index);
    if (part.type->kind == SOURCE_BOOL && arithmetic_is_true(view, &part)) // all ones, in a vector
      part = value_integer(source_number(SOURCE_SIGNED, 4), UINT64_MAX);
    components[index] = arithmetic_convert(view, &part, type->element);
  }
  if (width)
    return arithmetic_vector(view, components, width);
  if (type->kind == SOURCE_FLOAT)
    return value_real(type, type->size == sizeof(float) ? to_float(view, value)
                                                        : value_to_double(view, value));
  if (type->kind == SOURCE_BOOL)
    return value_integer(type, arithmetic_is_true(view, value));
  if (value->type->kind == SOURCE_FLOAT)
    return value_integer(type, truncate_real(view, value_to_double(view, value)));
  const uint64_t bits = value_bits(view, value);
  if (!view->probed || is_pointer(value) == (type->kind == SOURCE_POINTER))
    return value_integer(type, bits);
  return value_integer(type, is_pointer(value) ? probe_address_of(view->probed, bits)
                                               : probe_pointer_at(view->probed, bits));
}

static const struct source_type *promoted(const struct debug_view *view,
                                          const struct value *value) {
  const struct source_type *type = value->type;
  if (!value_is_integer(value) && type->kind != SOURCE_FLOAT)
    view_fail(view, "the operator needs a number");
  return type->kind != SOURCE_FLOAT && type->size < 4 ? source_number(SOURCE_SIGNED, 4)
                                                      : source_number(type->kind, type->size);
}

static const struct source_type *common_type(const struct source_type *a,
                                             const struct source_type *b) {
  if ((a->kind == SOURCE_FLOAT) != (b->kind == SOURCE_FLOAT))
    return a->kind == SOURCE_FLOAT ? a : b;
  if (a->size != b->size)
    return a->size > b->size ? a : b;
  return a->kind == SOURCE_UNSIGNED ? a : b;
}

const struct source_type *arithmetic_common_type(const struct debug_view *view,
                                                 const struct value *a, const struct value *b) {
  if (a->type->kind == SOURCE_VECTOR || b->type->kind == SOURCE_VECTOR)
    return a->type->kind == SOURCE_VECTOR ? a->type : b->type;
  const bool are_numbers = (value_is_integer(a) || a->type->kind == SOURCE_FLOAT) &&
                           (value_is_integer(b) || b->type->kind == SOURCE_FLOAT);
  return are_numbers ? common_type(promoted(view, a), promoted(view, b)) : NULL;
}

struct value arithmetic_unary(const struct debug_view *view, enum expression_operation op,
                              const struct value *a) {
  struct value operand =
      value_integer(source_number(SOURCE_SIGNED, 4), op == OP_NOT ? 0 : UINT64_MAX);
  return arithmetic_binary(view,
                           op == OP_NOT      ? OP_EQUAL
                           : op == OP_NEGATE ? OP_MULTIPLY
                                             : OP_XOR,
                           a, &operand);
}

static bool is_comparison(enum expression_operation op) {
  return op >= OP_EQUAL && op <= OP_GREATER_EQUAL;
}

// With a NaN, all three are false.
static struct value compare(enum expression_operation op, bool is_less, bool is_equal,
                            bool is_greater) {
  switch (op) {
  case OP_EQUAL: return arithmetic_truth(is_equal);
  case OP_UNEQUAL: return arithmetic_truth(!is_equal);
  case OP_LESS: return arithmetic_truth(is_less);
  case OP_LESS_EQUAL: return arithmetic_truth(is_less || is_equal);
  case OP_GREATER: return arithmetic_truth(is_greater);
  default: return arithmetic_truth(is_greater || is_equal);
  }
}

static struct value on_reals(const struct debug_view *view, enum expression_operation op,
                             const struct source_type *type, double a, double b) {
  switch (op) {
  case OP_ADD: return value_real(type, a + b);
  case OP_SUBTRACT: return value_real(type, a - b);
  case OP_MULTIPLY: return value_real(type, a * b);
  case OP_DIVIDE: return value_real(type, a / b);
  default:
    if (!is_comparison(op))
      view_fail(view, "the operator needs integers");
    return compare(op, a<b, a == b, a> b);
  }
}

static uint64_t quotient(const struct debug_view *view, uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0)
    view_fail(view, "division by zero");
  if (!is_signed)
    return a / b;
  return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static struct value on_integers(const struct debug_view *view, enum expression_operation op,
                                const struct source_type *type, uint64_t a, uint64_t b) {
  const bool is_signed = type->kind == SOURCE_SIGNED;
  const bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  const uint64_t shift = b & (type->size * 8 - 1); // as in OpenCL C
  switch (op) {
  case OP_ADD: return value_integer(type, a + b);
  case OP_SUBTRACT: return value_integer(type, a - b);
  case OP_MULTIPLY: return value_integer(type, a * b);
  case OP_DIVIDE: return value_integer(type, quotient(view, a, b, is_signed));
  case OP_REMAINDER: return value_integer(type, a - quotient(view, a, b, is_signed) * b);
  case OP_AND: return value_integer(type, a & b);
  case OP_OR: return value_integer(type, a | b);
  case OP_XOR: return value_integer(type, a ^ b);
  case OP_SHIFT_LEFT: return value_integer(type, a << shift);
  case OP_SHIFT_RIGHT:
    return value_integer(type, is_signed ? (uint64_t)((int64_t)a >> shift) : a >> shift);
  default: return compare(op, is_less, a == b, !is_less && a != b);
  }
}

static struct value on_pointer(const struct debug_view *view, enum expression_operation op,
                               const struct value *a, const struct value *b) {
  struct source_types *types = &view->symbols->types;
  const uint64_t left = value_bits(view, a), right = value_bits(view, b);
  if (is_comparison(op))
    return compare(op, left<right, left == right, left> right);
  if (op == OP_ADD && !is_pointer(a))
    return on_pointer(view, op, b, a);
  const struct source_type *element = is_pointer(a) ? source_pointee(types, a->type) : a->type;
  const uint64_t stride = element->size ? element->size : 1;
  if (op == OP_SUBTRACT && is_pointer(a) && is_pointer(b))
    return value_integer(source_number(SOURCE_SIGNED, 8),
                         quotient(view, left - right, stride, true));
  if ((op != OP_ADD && op != OP_SUBTRACT) || !value_is_integer(b))
    view_fail(view, "the operator does not take these operands");
  return value_integer(a->type->kind == SOURCE_POINTER ? a->type
                                                       : source_pointer_to(types, element),
                       pointer_add(left, (op == OP_ADD ? right : -right) * stride));
}

// A vector's components are not promoted: a scalar takes their type, and a shift wraps at their
// width.
static struct value on_components(const struct debug_view *view, enum expression_operation op,
                                  const struct source_type *type, struct value a, struct value b) {
  if (op == OP_LOGICAL_AND)
    return arithmetic_truth(arithmetic_is_true(view, &a) && arithmetic_is_true(view, &b));
  if (op == OP_LOGICAL_OR)
    return arithmetic_truth(arithmetic_is_true(view, &a) || arithmetic_is_true(view, &b));
  if (type->kind != SOURCE_FLOAT && (a.type->kind == SOURCE_FLOAT || b.type->kind == SOURCE_FLOAT))
    view_fail(view, "a vector of integers does not mix with floating-point numbers");
  a = arithmetic_convert(view, &a, type);
  b = arithmetic_convert(view, &b, type);
  if (op >= OP_SHIFT_LEFT && type->kind != SOURCE_FLOAT)
    b.bits &= type->size * 8 - 1;
  return arithmetic_binary(view, op, &a, &b);
}

// A true comparison is all ones, in an integer as wide as the operands.
static struct value on_vectors(const struct debug_view *view, enum expression_operation op,
                               const struct value *a, const struct value *b) {
  const struct source_type *type = a->type->kind == SOURCE_VECTOR ? a->type : b->type;
  const size_t width = arithmetic_width(view, type);
  if (b->type->kind == SOURCE_VECTOR && b->type->count != width)
    view_fail(view, "the vectors have different lengths");
  struct value components[MAX_COMPONENTS];
  for (size_t index = 0; index < width; index++) {
    const struct value left = arithmetic_component(view, a, index),
                       right = arithmetic_component(view, b, index);
    const struct value result = on_components(view, op, type->element, left, right);
    components[index] =
        is_comparison(op) || op == OP_LOGICAL_AND || op == OP_LOGICAL_OR
            ? value_integer(source_number(SOURCE_SIGNED, type->element->size), -result.bits)
            : arithmetic_convert(view, &result, type->element);
  }
  return arithmetic_vector(view, components, width);
}

struct value arithmetic_binary(const struct debug_view *view, enum expression_operation op,
                               const struct value *a, const struct value *b) {
  if (a->type->kind == SOURCE_VECTOR || b->type->kind == SOURCE_VECTOR)
    return on_vectors(view, op, a, b);
  if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
    return on_components(view, op, a->type, *a, *b);
  if (is_pointer(a) || is_pointer(b))
    return on_pointer(view, op, a, b);
  const struct source_type *left = promoted(view, a), *right = promoted(view, b);
  const bool is_shift = op >= OP_SHIFT_LEFT && right->kind != SOURCE_FLOAT;
  const struct source_type *type = is_shift ? left : common_type(left, right);
  const struct value x = arithmetic_convert(view, a, type), y = arithmetic_convert(view, b, type);
  return type->kind == SOURCE_FLOAT
             ? on_reals(view, op, type, value_to_double(view, &x), value_to_double(view, &y))
             : on_integers(view, op, type, x.bits, y.bits);
}
