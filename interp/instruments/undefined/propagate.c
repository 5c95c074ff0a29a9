// Which bits of a result are uninitialised: those that could differ if the uninitialised bits of
// its operands did. The rules are exact for bit operations, shifts, sums and comparisons. A product
// spoils all bits from the lowest that can differ, and anything else spoils all.
#include "interp/instruments/undefined/undefined.h"

struct shadow_term {
  struct ir_value *value, *bits;
};

static struct ir_value *either(struct ir_function *function, struct ir_value *a,
                               struct ir_value *b) {
  return ir_binary(function, IR_OR, a, b);
}

static struct ir_value *both(struct ir_function *function, struct ir_value *a, struct ir_value *b) {
  return ir_binary(function, IR_AND, a, b);
}

static struct ir_value *lowest(struct ir_function *function, struct shadow_term term) {
  return both(function, term.value, ir_not(function, term.bits));
}

static struct ir_value *highest(struct ir_function *function, struct shadow_term term) {
  return either(function, term.value, term.bits);
}

static struct ir_value *negated(struct ir_function *function, struct ir_value *a) {
  return ir_binary(function, IR_SUB, ir_constant(function, a->type, 0), a);
}

static struct ir_value *widened(struct ir_function *function, struct ir_value *truth,
                                enum ir_type type) {
  return type == IR_64 ? ir_unary(function, IR_SEXT, IR_64, truth) : truth;
}

static struct ir_value *is_set(struct ir_function *function, struct ir_value *bits) {
  return ir_with(function, IR_NE, bits, 0);
}

// That of the first operand with any uninitialised bit.
static struct ir_value *first_origin(struct ir_function *function, const struct shadow *operands,
                                     size_t count) {
  struct ir_value *origin = NULL;
  while (count-- > 0)
    if (!ir_is_constant(operands[count].bits, 0))
      origin = origin ? ir_ternary(function, IR_SELECT, is_set(function, operands[count].bits),
                                   operands[count].origin, origin)
                      : operands[count].origin;
  return origin ? origin : ir_constant(function, IR_32, 0);
}

struct shadow undefined_taint(struct ir_function *function, enum ir_type type,
                              const struct shadow *operands, size_t count) {
  struct ir_value *any = ir_constant(function, IR_32, 0);
  for (size_t i = 0; i < count; i++)
    any = either(function, any, is_set(function, operands[i].bits));
  return (struct shadow){widened(function, any, type), first_origin(function, operands, count)};
}

// A known 0 decides an AND, and a known 1 an OR.
static struct ir_value *through_logic(struct ir_function *function, enum ir_op op,
                                      struct shadow_term a, struct shadow_term b) {
  if (op == IR_OR) {
    a.value = ir_not(function, a.value);
    b.value = ir_not(function, b.value);
  }
  return either(function, both(function, a.bits, highest(function, b)),
                both(function, b.bits, a.value));
}

// A carry is known where it is the same for the lowest and the highest possible operands.
static struct ir_value *through_sum(struct ir_function *function, enum ir_op op,
                                    struct shadow_term a, struct shadow_term b) {
  struct ir_value *low = lowest(function, b), *high = highest(function, b);
  struct ir_value *least = ir_binary(function, op, lowest(function, a), op == IR_ADD ? low : high);
  struct ir_value *most = ir_binary(function, op, highest(function, a), op == IR_ADD ? high : low);
  return either(function, ir_binary(function, IR_XOR, least, most),
                either(function, a.bits, b.bits));
}

// a's bits, moved up past the zeros that b surely ends in.
static struct ir_value *scaled(struct ir_function *function, struct shadow_term a,
                               struct shadow_term b) {
  if (ir_is_constant(a.bits, 0))
    return a.bits;
  struct ir_value *high = highest(function, b);
  return ir_binary(function, IR_MUL, a.bits, both(function, high, negated(function, high)));
}

static struct ir_value *upwards(struct ir_function *function, struct ir_value *bits) {
  return either(function, bits, negated(function, bits));
}

static struct ir_value *through_product(struct ir_function *function, struct shadow_term a,
                                        struct shadow_term b) {
  return upwards(function, either(function, scaled(function, a, b), scaled(function, b, a)));
}

static struct ir_value *through_shift(struct ir_function *function, enum ir_op op,
                                      struct shadow_term a, struct shadow_term count) {
  const enum ir_type type = a.value->type;
  struct ir_value *count_bits = ir_with(function, IR_AND, count.bits, ir_bits(type) - 1);
  return either(function, ir_binary(function, op, a.bits, count.value),
                widened(function, is_set(function, count_bits), type));
}

// One known bit that differs settles it.
static struct ir_value *through_equality(struct ir_function *function, struct shadow_term a,
                                         struct shadow_term b) {
  const struct shadow_term difference = {ir_binary(function, IR_XOR, a.value, b.value),
                                         either(function, a.bits, b.bits)};
  return both(function, is_set(function, difference.bits),
              ir_with(function, IR_EQ, lowest(function, difference), 0));
}

// It is known if it comes out the same at both extremes.
static struct ir_value *through_order(struct ir_function *function, enum ir_op op,
                                      struct shadow_term a, struct shadow_term b) {
  if (op == IR_SLT || op == IR_SLE) {
    const uint64_t sign = (uint64_t)1 << (ir_bits(a.value->type) - 1);
    a.value = ir_with(function, IR_XOR, a.value, sign);
    b.value = ir_with(function, IR_XOR, b.value, sign);
    op = op == IR_SLT ? IR_ULT : IR_ULE;
  }
  return ir_binary(function, IR_XOR,
                   ir_binary(function, op, lowest(function, a), highest(function, b)),
                   ir_binary(function, op, highest(function, a), lowest(function, b)));
}

static struct ir_value *through_choice(struct ir_function *function, struct shadow_term condition,
                                       struct shadow_term a, struct shadow_term b) {
  struct ir_value *chosen = ir_ternary(function, IR_SELECT, condition.value, a.bits, b.bits);
  if (ir_is_constant(condition.bits, 0))
    return chosen;
  struct ir_value *different = either(function, ir_binary(function, IR_XOR, a.value, b.value),
                                      either(function, a.bits, b.bits));
  return ir_ternary(function, IR_SELECT, condition.bits, different, chosen);
}

static struct ir_value *through_extreme(struct ir_function *function, enum ir_op op,
                                        struct shadow_term a, struct shadow_term b) {
  const enum ir_op less = op == IR_SMIN || op == IR_SMAX ? IR_SLT : IR_ULT;
  const struct shadow_term is_less = {ir_binary(function, less, a.value, b.value),
                                      through_order(function, less, a, b)};
  return op == IR_UMIN || op == IR_SMIN ? through_choice(function, is_less, a, b)
                                        : through_choice(function, is_less, b, a);
}

// NULL where there is no finer rule.
static struct ir_value *exact_bits(struct ir_function *function, const struct ir_value *value,
                                   const struct shadow_term *terms) {
  const enum ir_op op = value->op;
  const struct shadow_term a = terms[0], b = terms[1], c = terms[2];
  switch (op) {
  case IR_XOR: return either(function, a.bits, b.bits);
  case IR_AND:
  case IR_OR: return through_logic(function, op, a, b);
  case IR_ADD:
  case IR_SUB: return through_sum(function, op, a, b);
  case IR_OFFSET: return upwards(function, either(function, a.bits, b.bits));
  case IR_MUL: return through_product(function, a, b);
  case IR_MUL_ADD:
    return upwards(function, either(function, through_product(function, a, b), c.bits));
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
  case IR_ROTATE: return through_shift(function, op, a, b);
  case IR_EQ:
  case IR_NE: return through_equality(function, a, b);
  case IR_ULT:
  case IR_ULE:
  case IR_SLT:
  case IR_SLE: return through_order(function, op, a, b);
  case IR_UMIN:
  case IR_UMAX:
  case IR_SMIN:
  case IR_SMAX: return through_extreme(function, op, a, b);
  case IR_SELECT: return through_choice(function, a, b, c);
  case IR_ZEXT:
  case IR_SEXT:
  case IR_NARROW: return ir_unary(function, op, value->type, a.bits);
  case IR_FLOAT_TO_HALF: return ir_with(function, IR_AND, is_set(function, a.bits), UINT16_MAX);
  default: return NULL;
  }
}

struct shadow undefined_propagate(struct ir_function *function, const struct ir_value *value,
                                  const struct shadow *operands) {
  struct shadow_term terms[3] = {0};
  for (size_t i = 0; i < value->operand_count && i < COUNT_OF(terms); i++)
    terms[i] = (struct shadow_term){ir_operand(value, i), operands[i].bits};
  struct ir_value *bits = exact_bits(function, value, terms);
  if (!bits)
    return undefined_taint(function, value->type, operands, value->operand_count);
  if (value->op != IR_SELECT)
    return (struct shadow){bits, first_origin(function, operands, value->operand_count)};
  struct ir_value *chosen =
      ir_ternary(function, IR_SELECT, terms[0].value, operands[1].origin, operands[2].origin);
  return (struct shadow){
      bits, ir_ternary(function, IR_SELECT, operands[0].bits, operands[0].origin, chosen)};
}
