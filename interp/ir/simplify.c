// Algebra on single operations. Every rule keeps the result to the bit, so floats have none.
#include "interp/ir/ir.h"

enum { SEARCH_DEPTH = 4 };

static bool is_constant(const struct ir_value *value) {
  return value->op == IR_CONSTANT;
}

// Whether the value is `op` of something and a constant.
static bool matches(struct ir_value *value, enum ir_op op, struct ir_value **other,
                    uint64_t *constant) {
  if (value->op != op || !is_constant(ir_operand(value, 1)))
    return false;
  *other = ir_operand(value, 0);
  *constant = ir_operand(value, 1)->constant;
  return true;
}

static uint64_t all_ones(const struct ir_value *value) {
  return ir_ones(ir_bits(value->type));
}

static bool is_power_of_two(uint64_t bits) {
  return bits && !(bits & (bits - 1));
}

static bool is_bool(struct ir_value *value, int depth) {
  switch (value->op) {
  case IR_CONSTANT:
    return value->type == IR_32 && (!value->constant || value->constant == UINT32_MAX);
  case IR_AND:
  case IR_OR:
  case IR_XOR:
  case IR_PHI:
    for (size_t index = 0; index < value->operand_count; index++)
      if (!depth || index > 3 || !value->operands[index] ||
          !is_bool(ir_operand(value, index), depth - 1))
        return false;
    return true;
  default: return ir_is_comparison(value->op);
  }
}

// The bits that may be set.
static uint64_t possible_bits(struct ir_value *value, int depth) {
  const uint64_t all = all_ones(value);
  const uint64_t shift_mask = ir_bits(value->type) - 1;
  struct ir_value *other;
  uint64_t shift;
  if (is_constant(value))
    return value->constant;
  if (value->op == IR_LOAD && !value->access->is_pointer)
    return ir_ones(value->access->size * 8U);
  if (value->op == IR_FLOAT_TO_HALF)
    return UINT16_MAX;
  if (!depth--)
    return all;
  if (value->op == IR_ZEXT || value->op == IR_NARROW)
    return possible_bits(ir_operand(value, 0), depth) & all;
  if (value->op == IR_AND)
    return possible_bits(ir_operand(value, 0), depth) & possible_bits(ir_operand(value, 1), depth);
  if (value->op == IR_OR || value->op == IR_XOR)
    return possible_bits(ir_operand(value, 0), depth) | possible_bits(ir_operand(value, 1), depth);
  if (matches(value, IR_SHL, &other, &shift))
    return possible_bits(other, depth) << (shift & shift_mask) & all;
  if (matches(value, IR_LSHR, &other, &shift))
    return possible_bits(other, depth) >> (shift & shift_mask);
  return all;
}

static bool is_never_negative(struct ir_value *value) {
  return possible_bits(value, SEARCH_DEPTH) <= all_ones(value) >> 1;
}

// Division by a constant as a multiplication, after Granlund and Montgomery (1994).
static struct ir_value *divide_unsigned(struct ir_function *function, struct ir_value *a,
                                        uint64_t divisor) {
  if (is_power_of_two(divisor))
    return ir_with(function, IR_LSHR, a, (uint64_t)__builtin_ctzll(divisor));
  const unsigned log = 64 - (unsigned)__builtin_clzll(divisor - 1);
  const __uint128_t excess = ((__uint128_t)1 << log) - divisor;
  struct ir_value *high =
      ir_with(function, IR_UMULH, a, (uint64_t)((excess << ir_bits(a->type)) / divisor) + 1);
  struct ir_value *half = ir_with(function, IR_LSHR, ir_binary(function, IR_SUB, a, high), 1);
  return ir_with(function, IR_LSHR, ir_binary(function, IR_ADD, high, half), log - 1);
}

static struct ir_value *divide_signed(struct ir_function *function, struct ir_value *a,
                                      uint64_t divisor) {
  const unsigned bits = ir_bits(a->type), log = 64 - (unsigned)__builtin_clzll(divisor - 1);
  struct ir_value *sign = ir_with(function, IR_ASHR, a, bits - 1);
  if (is_power_of_two(divisor)) {
    struct ir_value *rounding = ir_with(function, IR_AND, sign, divisor - 1);
    return ir_with(function, IR_ASHR, ir_binary(function, IR_ADD, a, rounding), log);
  }
  const uint64_t magic = (uint64_t)(((__uint128_t)1 << (bits + log - 1)) / divisor) + 1;
  struct ir_value *scaled = ir_binary(function, IR_ADD, a, ir_with(function, IR_SMULH, a, magic));
  return ir_binary(function, IR_SUB, ir_with(function, IR_ASHR, scaled, log - 1), sign);
}

static struct ir_value *and_constant(struct ir_function *function, struct ir_value *a,
                                     uint64_t mask) {
  const uint64_t possible = possible_bits(a, SEARCH_DEPTH);
  if (!(possible & mask))
    return ir_constant(function, a->type, 0);
  if (!(possible & ~mask))
    return a;
  // A sign extension whose added bits are dropped again.
  struct ir_value *shifted, *source;
  uint64_t right, left;
  if (matches(a, IR_ASHR, &shifted, &right) && matches(shifted, IR_SHL, &source, &left) &&
      left == right && left < ir_bits(a->type) && mask <= all_ones(a) >> left)
    return ir_with(function, IR_AND, source, mask);
  return NULL;
}

static struct ir_value *negate_comparison(struct ir_function *function,
                                          struct ir_value *comparison) {
  static const enum ir_op OPPOSITES[IR_OP_COUNT] = {
      [IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_ULT] = IR_ULE,
      [IR_ULE] = IR_ULT, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
  };
  const enum ir_op opposite = OPPOSITES[comparison->op];
  if (!opposite)
    return NULL;
  return ir_binary(function, opposite, ir_operand(comparison, 1), ir_operand(comparison, 0));
}

static struct ir_value *shift_constant(struct ir_function *function, enum ir_op op,
                                       struct ir_value *a, uint64_t count) {
  const unsigned bits = ir_bits(a->type);
  struct ir_value *inner;
  uint64_t before;
  if (count >= bits)
    return ir_with(function, op, a, count % bits);
  if (!count)
    return a;
  if (op == IR_ROTATE)
    return NULL;
  if (matches(a, op, &inner, &before) && before + count < bits)
    return ir_with(function, op, inner, before + count);
  if (op != IR_LSHR)
    return NULL;
  if (!(possible_bits(a, SEARCH_DEPTH) >> count))
    return ir_constant(function, a->type, 0);
  // Taking apart what was packed together.
  if (a->op == IR_OR && !(possible_bits(ir_operand(a, 0), SEARCH_DEPTH) >> count))
    return ir_with(function, IR_LSHR, ir_operand(a, 1), count);
  if (matches(a, IR_SHL, &inner, &before) && before == count)
    return ir_with(function, IR_AND, inner, all_ones(a) >> count);
  return NULL;
}

// C turns a bool into an int and tests it again.
static struct ir_value *equals_constant(struct ir_function *function, enum ir_op op,
                                        struct ir_value *a, uint64_t constant) {
  struct ir_value *inner;
  uint64_t mask = UINT32_MAX;
  if (a->op == IR_ZEXT && constant <= UINT32_MAX)
    return ir_with(function, op, ir_operand(a, 0), constant);
  if (!matches(a, IR_AND, &inner, &mask))
    inner = a;
  if (!mask || (constant && constant != mask) || !is_bool(inner, SEARCH_DEPTH))
    return NULL;
  return (op == IR_EQ) == (constant == mask) ? inner : ir_not(function, inner);
}

static struct ir_value *with_constant(struct ir_function *function, enum ir_op op,
                                      struct ir_value *a, struct ir_value *b) {
  const uint64_t constant = b->constant;
  const bool associates =
      op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR;
  if (associates && a->op == op && is_constant(ir_operand(a, 1)))
    return ir_binary(function, op, ir_operand(a, 0), ir_binary(function, op, ir_operand(a, 1), b));
  switch (op) {
  case IR_ADD:
  case IR_OFFSET: return constant ? NULL : a;
  case IR_SUB: return ir_with(function, IR_ADD, a, -constant);
  case IR_MUL:
    if (is_power_of_two(constant))
      return ir_with(function, IR_SHL, a, (uint64_t)__builtin_ctzll(constant));
    return constant ? NULL : b;
  case IR_AND: return and_constant(function, a, constant);
  case IR_OR: return !constant ? a : constant == all_ones(a) ? b : NULL;
  case IR_XOR:
    return !constant ? a : constant == all_ones(a) ? negate_comparison(function, a) : NULL;
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
  case IR_ROTATE: return shift_constant(function, op, a, constant);
  case IR_UDIV: return constant ? divide_unsigned(function, a, constant) : NULL;
  case IR_SDIV:
    if (!constant || constant > all_ones(a) >> 1)
      return NULL;
    return constant == 1 || is_never_negative(a) ? divide_unsigned(function, a, constant)
                                                 : divide_signed(function, a, constant);
  case IR_EQ:
  case IR_NE: return equals_constant(function, op, a, constant);
  default: return NULL;
  }
}

static struct ir_value *with_itself(struct ir_function *function, enum ir_op op,
                                    struct ir_value *a) {
  switch (op) {
  case IR_AND:
  case IR_OR:
  case IR_UMIN:
  case IR_UMAX:
  case IR_SMIN:
  case IR_SMAX: return a;
  case IR_SUB:
  case IR_XOR: return ir_constant(function, a->type, 0);
  case IR_EQ:
  case IR_ULE:
  case IR_SLE: return ir_constant(function, IR_32, UINT32_MAX);
  case IR_NE:
  case IR_ULT:
  case IR_SLT: return ir_constant(function, IR_32, 0);
  default: return NULL;
  }
}

static struct ir_value *simplify_binary(struct ir_function *function, enum ir_op op,
                                        struct ir_value *a, struct ir_value *b) {
  if (is_constant(a) && ir_has_flag(op, IR_COMMUTATIVE))
    return ir_binary(function, op, b, a);
  if (op == IR_OFFSET && a->op == IR_OFFSET && !ir_is_constant(b, 0))
    return ir_binary(function, op, ir_operand(a, 0),
                     ir_binary(function, IR_ADD, ir_operand(a, 1), b));
  if (is_constant(b))
    return with_constant(function, op, a, b);
  if (a == b)
    return with_itself(function, op, a);
  // What is left of a remainder by a power of two.
  struct ir_value *quotient, *dividend;
  uint64_t left, right;
  if (op == IR_SUB && matches(b, IR_SHL, &quotient, &left) &&
      matches(quotient, IR_LSHR, &dividend, &right) && dividend == a && left == right && left &&
      left < ir_bits(a->type))
    return ir_with(function, IR_AND, a, ir_ones((unsigned)left));
  return NULL;
}

static bool narrows_by_parts(enum ir_op op) {
  return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_AND || op == IR_OR ||
         op == IR_XOR;
}

// Whether the low half can be had without some of the 64-bit work, which costs twice as much.
static bool narrows_well(struct ir_value *value, int depth) {
  struct ir_value *inner;
  uint64_t count;
  if (value->op == IR_ZEXT || value->op == IR_SEXT)
    return true;
  if (matches(value, IR_SHL, &inner, &count))
    return count < 64 && (count >= 32 || (depth && narrows_well(inner, depth - 1)));
  return depth && narrows_by_parts(value->op) &&
         (narrows_well(ir_operand(value, 0), depth - 1) ||
          narrows_well(ir_operand(value, 1), depth - 1));
}

static struct ir_value *narrow(struct ir_function *function, struct ir_value *value) {
  if (!narrows_well(value, SEARCH_DEPTH - 1))
    return NULL;
  if (value->op == IR_ZEXT || value->op == IR_SEXT)
    return ir_operand(value, 0);
  if (value->op == IR_SHL && ir_operand(value, 1)->constant >= 32)
    return ir_constant(function, IR_32, 0);
  // The parts stop at a fixed depth, so a long chain costs neither stack nor repeated work.
  struct ir_value *parts[2];
  for (size_t index = 0; index < 2; index++) {
    struct ir_value *part = ir_operand(value, index);
    const bool is_leaf = is_constant(part) || part->op == IR_ZEXT || part->op == IR_SEXT;
    parts[index] = is_leaf ? ir_unary(function, IR_NARROW, IR_32, part)
                           : ir_add(function, IR_NARROW, IR_32, &part, 1);
  }
  return ir_binary(function, value->op, parts[0], parts[1]);
}

static struct ir_value *select_extreme(struct ir_function *function, struct ir_value *condition,
                                       struct ir_value *b, struct ir_value *c) {
  const bool is_signed = condition->op == IR_SLT || condition->op == IR_SLE;
  if (!is_signed && condition->op != IR_ULT && condition->op != IR_ULE)
    return NULL;
  struct ir_value *less = ir_operand(condition, 0), *greater = ir_operand(condition, 1);
  if (less == b && greater == c)
    return ir_binary(function, is_signed ? IR_SMIN : IR_UMIN, b, c);
  if (less == c && greater == b)
    return ir_binary(function, is_signed ? IR_SMAX : IR_UMAX, b, c);
  return NULL;
}

static struct ir_value *simplify_select(struct ir_function *function, struct ir_value *condition,
                                        struct ir_value *b, struct ir_value *c) {
  struct ir_value *inner;
  uint64_t mask;
  if (is_constant(condition))
    return condition->constant >> 31 ? b : c;
  if (b == c)
    return b;
  if (matches(condition, IR_XOR, &inner, &mask) && mask == UINT32_MAX)
    return ir_ternary(function, IR_SELECT, inner, c, b);
  if (!is_bool(condition, SEARCH_DEPTH))
    return NULL;
  if (b->type == IR_32 && ir_is_constant(c, 0))
    return ir_binary(function, IR_AND, condition, b);
  if (b->type == IR_32 && ir_is_constant(b, UINT32_MAX))
    return ir_binary(function, IR_OR, condition, c);
  if (ir_is_constant(c, 0) && is_constant(b) && b->constant <= UINT32_MAX)
    return ir_unary(function, IR_ZEXT, IR_64, ir_with(function, IR_AND, condition, b->constant));
  return select_extreme(function, condition, b, c);
}

struct ir_value *ir_simplify(struct ir_function *function, enum ir_op op, enum ir_type type,
                             struct ir_value *const *operands) {
  uint64_t bits[3] = {0};
  size_t count = 0, constants = 0;
  for (; count < 3 && operands[count]; count++) {
    constants += is_constant(operands[count]);
    bits[count] = operands[count]->constant;
  }
  if (constants == count)
    return ir_constant(function, type, ir_evaluate(op, type, operands[0]->type, bits));
  if (op == IR_SELECT)
    return simplify_select(function, operands[0], operands[1], operands[2]);
  if (op == IR_NARROW)
    return narrow(function, operands[0]);
  if (op == IR_SEXT && is_never_negative(operands[0]))
    return ir_unary(function, IR_ZEXT, IR_64, operands[0]);
  return count == 2 ? simplify_binary(function, op, operands[0], operands[1]) : NULL;
}
