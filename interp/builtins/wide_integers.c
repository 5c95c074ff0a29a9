// Integers of more than 64 bits, as lists of 64-bit limbs with the lowest first. An operation
// extends its operands to whole limbs, and cuts its result back.
#include "interp/builtins/builtins.h"
#include "interp/builtins/rules.h"
#include "interp/lower/tables.h"

static uint32_t limbs_for(unsigned bits) {
  return (bits + 63) / 64;
}

static struct ir_value *limb(const struct expansion *expansion, uint64_t bits) {
  return ir_constant(expansion->function, IR_64, bits);
}

static struct ir_value *one_if(const struct expansion *expansion, struct ir_value *condition) {
  return TERNARY(SELECT, condition, limb(expansion, 1), limb(expansion, 0));
}

static struct ir_value *sign_of(const struct expansion *expansion, struct scalars x) {
  return WITH(ASHR, x.items[x.count - 1], 63);
}

static struct scalars filled(const struct expansion *expansion, uint32_t count,
                             struct ir_value *each) {
  const struct scalars result = lower_scalars(expansion->lowering, count);
  for (uint32_t i = 0; i < count; i++)
    result.items[i] = each;
  return result;
}

static unsigned width_of(const struct expansion *expansion, size_t index) {
  const struct spirv_instruction type =
      spirv_definition(expansion->lowering->module, operand_type(expansion, index));
  if (type.opcode != SpvOpTypeInt)
    lower_refuse(expansion->lowering, "operand %zu must be an integer", index + 1);
  return type.operands[0];
}

// An integer operand of any width, extended or cut to `count` whole limbs.
static struct scalars operand_limbs(const struct expansion *expansion, size_t index,
                                    uint32_t count) {
  const unsigned top_bits = (width_of(expansion, index) - 1) % 64 + 1;
  const struct scalars given = operand_scalars(expansion, index);
  struct ir_value *top = ir_resize(expansion->function, given.items[given.count - 1], top_bits, 64,
                                   expansion->is_signed);
  const struct scalars result =
      filled(expansion, count, expansion->is_signed ? WITH(ASHR, top, 63) : limb(expansion, 0));
  for (uint32_t i = 0; i < count && i < given.count; i++)
    result.items[i] = i + 1 == given.count ? top : given.items[i];
  return result;
}

static void define_limbs(const struct expansion *expansion, struct scalars x) {
  x.count = limbs_for(expansion->result_bits);
  x.items[x.count - 1] = ir_resize(expansion->function, x.items[x.count - 1], 64,
                                   (expansion->result_bits - 1) % 64 + 1, false);
  lower_define(expansion->lowering, x);
}

static struct scalars choose(const struct expansion *expansion, struct ir_value *condition,
                             struct scalars if_true, struct scalars if_false) {
  const struct scalars result = lower_scalars(expansion->lowering, if_true.count);
  for (uint32_t i = 0; i < result.count; i++)
    result.items[i] = TERNARY(SELECT, condition, if_true.items[i], if_false.items[i]);
  return result;
}

static struct scalars by_limb(const struct expansion *expansion, enum ir_op op, struct scalars x,
                              struct scalars y) {
  const struct scalars result = lower_scalars(expansion->lowering, x.count);
  for (uint32_t i = 0; i < x.count; i++)
    result.items[i] = ir_binary(expansion->function, op, x.items[i], y.items[i]);
  return result;
}

static struct scalars inverted(const struct expansion *expansion, struct scalars x) {
  return by_limb(expansion, IR_XOR, x, filled(expansion, x.count, limb(expansion, UINT64_MAX)));
}

static struct scalars add(const struct expansion *expansion, struct scalars x, struct scalars y,
                          uint64_t carry_in) {
  const struct scalars result = lower_scalars(expansion->lowering, x.count);
  struct ir_value *carry = limb(expansion, carry_in);
  for (uint32_t i = 0; i < x.count; i++) {
    struct ir_value *sum = BINARY(ADD, x.items[i], y.items[i]);
    result.items[i] = BINARY(ADD, sum, carry);
    carry = one_if(expansion,
                   BINARY(OR, BINARY(ULT, sum, x.items[i]), BINARY(ULT, result.items[i], sum)));
  }
  return result;
}

static struct scalars subtract(const struct expansion *expansion, struct scalars x,
                               struct scalars y) {
  return add(expansion, x, inverted(expansion, y), 1);
}

// `sign` is 0 or all ones.
static struct scalars negated_if(const struct expansion *expansion, struct scalars x,
                                 struct ir_value *sign) {
  const struct scalars signs = filled(expansion, x.count, sign);
  return subtract(expansion, by_limb(expansion, IR_XOR, x, signs), signs);
}

static struct scalars multiply(const struct expansion *expansion, struct scalars x,
                               struct scalars y) {
  struct scalars sum = filled(expansion, x.count, limb(expansion, 0));
  for (uint32_t i = 0; i < x.count; i++) {
    const struct scalars low = filled(expansion, x.count, limb(expansion, 0));
    const struct scalars high = filled(expansion, x.count + 1, limb(expansion, 0));
    for (uint32_t k = 0; i + k < x.count; k++) {
      low.items[i + k] = BINARY(MUL, x.items[i], y.items[k]);
      high.items[i + k + 1] = BINARY(UMULH, x.items[i], y.items[k]);
    }
    sum = add(expansion, add(expansion, sum, low, 0), high, 0);
  }
  return sum;
}

static struct ir_value *is_less(const struct expansion *expansion, struct scalars x,
                                struct scalars y, bool is_signed) {
  struct ir_value *less = ir_constant(expansion->function, IR_32, 0);
  for (uint32_t i = 0; i < x.count; i++)
    less = TERNARY(SELECT, BINARY(EQ, x.items[i], y.items[i]), less,
                   ir_binary(expansion->function, is_signed && i + 1 == x.count ? IR_SLT : IR_ULT,
                             x.items[i], y.items[i]));
  return less;
}

static struct ir_value *is_nonzero(const struct expansion *expansion, struct scalars x) {
  struct ir_value *any = x.items[0];
  for (uint32_t i = 1; i < x.count; i++)
    any = BINARY(OR, any, x.items[i]);
  return WITH(NE, any, 0);
}

// First by whole limbs, one power of two at a time, and then by the bits that are left.
static struct scalars shift(const struct expansion *expansion, enum ir_op op, struct scalars x,
                            struct ir_value *amount) {
  struct ir_value *fill = op == IR_ASHR ? sign_of(expansion, x) : limb(expansion, 0);
  const int64_t direction = op == IR_SHL ? -1 : 1;
  for (uint32_t step = 1; step < x.count; step *= 2) {
    const struct scalars moved = filled(expansion, x.count, fill);
    for (int64_t i = 0, from = direction * step; i < x.count; i++, from++)
      if (from >= 0 && from < x.count)
        moved.items[i] = x.items[from];
    x = choose(expansion, WITH(NE, WITH(AND, amount, 64ULL * step), 0), moved, x);
  }
  const struct scalars result = lower_scalars(expansion->lowering, x.count);
  struct ir_value *rest = WITH(XOR, amount, 63); // 63 - amount, since a shift uses six bits
  for (int64_t i = 0, from = direction; i < x.count; i++, from++) {
    struct ir_value *own = x.items[i], *next = from >= 0 && from < x.count ? x.items[from] : fill;
    result.items[i] =
        op == IR_SHL ? BINARY(OR, BINARY(SHL, own, amount), BINARY(LSHR, WITH(LSHR, next, 1), rest))
                     : BINARY(OR, BINARY(LSHR, own, amount), BINARY(SHL, WITH(SHL, next, 1), rest));
  }
  return result;
}

struct division {
  struct scalars quotient, remainder;
};

// Long division, a bit at a time. The dividend moves up into the remainder, and the quotient's bits
// come in behind it. The remainder has an extra limb, so that it cannot overflow.
static struct division divide(const struct expansion *expansion, struct scalars x,
                              struct scalars y) {
  struct ir_function *function = expansion->function;
  const uint32_t count = x.count, first = (uint32_t)function->slots.count;
  const struct scalars divisor = filled(expansion, count + 1, limb(expansion, 0));
  struct scalars both = filled(expansion, 2 * count + 1, limb(expansion, 0));
  for (uint32_t i = 0; i < count; i++) {
    both.items[i] = x.items[i];
    divisor.items[i] = y.items[i];
  }
  for (uint32_t i = 0; i < both.count; i++)
    ir_set(function, ir_slot(function, IR_64, NULL), both.items[i]);

  const struct lowered_loop loop =
      lower_loop(expansion->lowering, ir_constant(function, IR_32, 64ULL * count));
  for (uint32_t i = 0; i < both.count; i++)
    both.items[i] = ir_get(function, first + i);
  both = add(expansion, both, both, 0);
  struct scalars rest = {both.items + count, count + 1};
  struct ir_value *fits = NOT(is_less(expansion, rest, divisor, false));
  rest = choose(expansion, fits, subtract(expansion, rest, divisor), rest);
  both.items[0] = BINARY(OR, both.items[0], one_if(expansion, fits));
  for (uint32_t i = 0; i < both.count; i++)
    ir_set(function, first + i, i < count ? both.items[i] : rest.items[i - count]);
  lower_end_loop(expansion->lowering, loop);

  for (uint32_t i = 0; i < both.count; i++)
    both.items[i] = ir_get(function, first + i);
  return (struct division){{both.items, count}, {both.items + count, count}};
}

static struct scalars divide_as_asked(const struct expansion *expansion, struct scalars x,
                                      struct scalars y) {
  const uint32_t opcode = expansion->rule->code;
  if (!expansion->is_signed)
    return opcode == SpvOpUDiv ? divide(expansion, x, y).quotient
                               : divide(expansion, x, y).remainder;
  struct ir_value *x_sign = sign_of(expansion, x), *y_sign = sign_of(expansion, y);
  const struct division division =
      divide(expansion, negated_if(expansion, x, x_sign), negated_if(expansion, y, y_sign));
  if (opcode == SpvOpSDiv)
    return negated_if(expansion, division.quotient, BINARY(XOR, x_sign, y_sign));
  const struct scalars rest = negated_if(expansion, division.remainder, x_sign);
  if (opcode == SpvOpSRem)
    return rest;
  struct ir_value *adjusts = BINARY(AND, BINARY(NE, x_sign, y_sign), is_nonzero(expansion, rest));
  return choose(expansion, adjusts, add(expansion, rest, y, 0), rest);
}

// The rules. The option of each is an enum ir_op, unless it says otherwise.

static void binary(const struct expansion *expansion) {
  const uint32_t count = limbs_for(expansion->result_bits);
  const struct scalars x = operand_limbs(expansion, 0, count),
                       y = operand_limbs(expansion, 1, count);
  const enum ir_op op = expansion->rule->option;
  struct scalars result;
  switch (op) {
  case IR_ADD: result = add(expansion, x, y, 0); break;
  case IR_SUB: result = subtract(expansion, x, y); break;
  case IR_MUL: result = multiply(expansion, x, y); break;
  case IR_UDIV: result = divide_as_asked(expansion, x, y); break;
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: {
    struct expansion without_sign = *expansion;
    without_sign.is_signed = false;
    result = shift(expansion, op, x, operand_limbs(&without_sign, 1, 1).items[0]);
    break;
  }
  default: result = by_limb(expansion, op, x, y);
  }
  define_limbs(expansion, result);
}

static void unary(const struct expansion *expansion) {
  struct scalars x = operand_limbs(expansion, 0, limbs_for(expansion->result_bits));
  const struct lowering *lowering = expansion->lowering;
  if (spirv_decoration(lowering->module, lowering->instruction.result,
                       SpvDecorationSaturatedConversion))
    lower_refuse(expansion->lowering, "the interpreter saturates integers of at most 64 bits");
  if (expansion->rule->code == SpvOpNot)
    x = inverted(expansion, x);
  else if (expansion->rule->code == SpvOpSNegate)
    x = negated_if(expansion, x, limb(expansion, UINT64_MAX));
  define_limbs(expansion, x);
}

enum { UNEQUAL = 0, LESS = 1, SWAPPED = 2, NEGATED = 4 }; // the options of a comparison

static void compare(const struct expansion *expansion) {
  const int option = expansion->rule->option;
  const uint32_t count = limbs_for(width_of(expansion, 0));
  const size_t first = option & SWAPPED ? 1 : 0;
  const struct scalars x = operand_limbs(expansion, first, count),
                       y = operand_limbs(expansion, 1 - first, count);
  struct ir_value *holds = option & LESS ? is_less(expansion, x, y, expansion->is_signed)
                                         : is_nonzero(expansion, by_limb(expansion, IR_XOR, x, y));
  lower_define_scalar(expansion->lowering, option & NEGATED ? NOT(holds) : holds);
}

// Through one integer whose limbs are the other type's bits, laid end to end.
static void bitcast(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const struct leaves from = lower_leaves(lowering, operand_type(expansion, 0));
  const struct leaves to = lower_leaves(lowering, lowering->instruction.type);
  const struct scalars given = operand_scalars(expansion, 0);
  const struct scalars result = lower_scalars(lowering, to.count);
  uint32_t next = 0;
  unsigned used = 0; // of the bits of given.items[next]
  for (uint32_t i = 0; i < to.count; i++) {
    struct ir_value *value = limb(expansion, 0);
    for (unsigned have = 0; have < to.items[i].bits;) {
      if (next == from.count || from.items[next].kind != LEAF_NUMBER ||
          to.items[i].kind != LEAF_NUMBER)
        lower_refuse(lowering, "its operand and its result are not numbers of one size");
      const unsigned left = from.items[next].bits - used, wanted = to.items[i].bits - have;
      const unsigned taken = left < wanted ? left : wanted;
      struct ir_value *part =
          ir_resize(expansion->function, given.items[next], from.items[next].bits, 64, false);
      value = BINARY(OR, value, WITH(SHL, WITH(LSHR, part, used), have));
      have += taken;
      used = taken == left ? 0 : used + taken;
      next += taken == left;
    }
    result.items[i] = ir_resize(expansion->function, value, 64, to.items[i].bits, false);
  }
  lower_define(lowering, result);
}

// Conversions to and from float and double.

static void require_plain_conversion(const struct expansion *expansion, unsigned float_bits) {
  struct lowering *lowering = expansion->lowering;
  const spirv_id result = lowering->instruction.result;
  if (float_bits < 32 || float_mode_of(lowering, float_bits).rounding != ROUND_TO_EVEN ||
      spirv_decoration(lowering->module, result, SpvDecorationFPRoundingMode) ||
      spirv_decoration(lowering->module, result, SpvDecorationSaturatedConversion))
    lower_refuse(lowering, "an integer of more than 64 bits converts only to and from float and "
                           "double, with the default rounding and no saturation");
}

// The top 64 bits, made odd if any below them is set, round as the whole would. Scaling the result
// back is then exact, unless it overflows.
static void to_float(const struct expansion *expansion) {
  struct ir_function *function = expansion->function;
  const unsigned bits = expansion->result_bits;
  require_plain_conversion(expansion, bits);
  struct scalars x = operand_limbs(expansion, 0, limbs_for(width_of(expansion, 0)));
  struct ir_value *sign = expansion->is_signed ? sign_of(expansion, x) : limb(expansion, 0);
  x = negated_if(expansion, x, sign);
  struct ir_value *dropped = limb(expansion, 0);
  for (uint32_t i = 1; i < x.count; i++)
    dropped = TERNARY(SELECT, WITH(EQ, x.items[i], 0), dropped,
                      BINARY(SUB, limb(expansion, 64ULL * i), UNARY(CLZ, x.items[i])));
  const struct scalars top = shift(expansion, IR_LSHR, x, dropped);
  const struct scalars lost = by_limb(expansion, IR_XOR, x, shift(expansion, IR_SHL, top, dropped));
  struct ir_value *odd = BINARY(OR, top.items[0], one_if(expansion, is_nonzero(expansion, lost)));
  struct ir_value *rounded = ir_unary(function, IR_UNSIGNED_TO_FLOAT, ir_type_for(bits), odd);
  const uint64_t bias = infinity(bits) / smallest_normal(bits) / 2;
  struct ir_value *scale =
      WITH(MUL, WITH(UMIN, WITH(ADD, dropped, bias), 2 * bias + 1), smallest_normal(bits));
  scale = BINARY(OR, scale, WITH(AND, sign, sign_bit(bits)));
  lower_define_scalar(expansion->lowering,
                      BINARY(FMUL, rounded, ir_resize(function, scale, 64, bits, false)));
}

// The significand, shifted by the exponent. What does not fit has no defined result.
static void from_float(const struct expansion *expansion) {
  enum { FRACTION_BITS = 52, UNIT_EXPONENT = 1023 + FRACTION_BITS };
  const unsigned bits = operand_bits(expansion, 0);
  require_plain_conversion(expansion, bits);
  struct ir_value *value = expand_float_conversion(expansion, lower_scalar(expansion->lowering, 0),
                                                   bits, 64, ROUND_TO_EVEN);
  struct ir_value *exponent =
      WITH(SUB, WITH(LSHR, WITH(AND, value, infinity(64)), FRACTION_BITS), UNIT_EXPONENT);
  struct ir_value *significand =
      WITH(OR, WITH(AND, value, ir_ones(FRACTION_BITS)), smallest_normal(64));
  struct ir_value *down = WITH(SMIN, WITH(SMAX, BINARY(SUB, limb(expansion, 0), exponent), 0), 63);
  struct scalars x = filled(expansion, limbs_for(expansion->result_bits), limb(expansion, 0));
  x.items[0] = BINARY(LSHR, significand, down);
  x = shift(expansion, IR_SHL, x, WITH(SMAX, exponent, 0));
  define_limbs(expansion, negated_if(expansion, x, WITH(ASHR, value, 63)));
}

static void constant(const struct expansion *expansion) {
  const struct spirv_instruction instruction = expansion->lowering->instruction;
  const struct scalars x = lower_scalars(expansion->lowering, limbs_for(expansion->result_bits));
  for (size_t i = 0; i < x.count; i++)
    x.items[i] = limb(expansion, spirv_operand_or(instruction, 2 * i, 0) |
                                     (uint64_t)spirv_operand_or(instruction, 2 * i + 1, 0) << 32);
  define_limbs(expansion, x);
}

#define SIGNED(opcode, function, option) {SpvOp##opcode, "s", NULL, option, function}
#define UNSIGNED(opcode, function, option) {SpvOp##opcode, "u", NULL, option, function}

static const struct rule RULES[] = {
    UNSIGNED(Constant, constant, 0),
    UNSIGNED(SpecConstant, constant, 0),
    UNSIGNED(Bitcast, bitcast, 0),
    UNSIGNED(UConvert, unary, 0),
    SIGNED(SConvert, unary, 0),
    UNSIGNED(ConvertUToF, to_float, 0),
    SIGNED(ConvertSToF, to_float, 0),
    UNSIGNED(ConvertFToU, from_float, 0),
    SIGNED(ConvertFToS, from_float, 0),
    UNSIGNED(Not, unary, 0),
    SIGNED(SNegate, unary, 0),
    UNSIGNED(IAdd, binary, IR_ADD),
    UNSIGNED(ISub, binary, IR_SUB),
    UNSIGNED(IMul, binary, IR_MUL),
    UNSIGNED(UDiv, binary, IR_UDIV),
    UNSIGNED(UMod, binary, IR_UDIV),
    SIGNED(SDiv, binary, IR_UDIV),
    SIGNED(SRem, binary, IR_UDIV),
    SIGNED(SMod, binary, IR_UDIV),
    UNSIGNED(BitwiseAnd, binary, IR_AND),
    UNSIGNED(BitwiseOr, binary, IR_OR),
    UNSIGNED(BitwiseXor, binary, IR_XOR),
    UNSIGNED(ShiftLeftLogical, binary, IR_SHL),
    UNSIGNED(ShiftRightLogical, binary, IR_LSHR),
    SIGNED(ShiftRightArithmetic, binary, IR_ASHR),
    UNSIGNED(IEqual, compare, UNEQUAL | NEGATED),
    UNSIGNED(INotEqual, compare, UNEQUAL),
    UNSIGNED(ULessThan, compare, LESS),
    UNSIGNED(UGreaterThan, compare, LESS | SWAPPED),
    UNSIGNED(UGreaterThanEqual, compare, LESS | NEGATED),
    UNSIGNED(ULessThanEqual, compare, LESS | SWAPPED | NEGATED),
    SIGNED(SLessThan, compare, LESS),
    SIGNED(SGreaterThan, compare, LESS | SWAPPED),
    SIGNED(SGreaterThanEqual, compare, LESS | NEGATED),
    SIGNED(SLessThanEqual, compare, LESS | SWAPPED | NEGATED),
    {0},
};

// Any other instruction that computes refuses such an operand by itself.
bool lower_wide_integers(struct lowering *lowering) {
  const struct spirv_module *module = lowering->module;
  const struct rule *rule = rule_find(lowering, RULES);
  if (!rule)
    return false;
  const struct expansion expansion = {
      lowering, lowering->function, rule, .is_signed = rule->operands[0] == 's',
      .result_bits = spirv_scalar_bits(module, lowering->instruction.type)};
  bool is_wide = expansion.result_bits > 64;
  for (size_t index = 0; rule->whole != constant && index < operand_count(&expansion); index++)
    is_wide |= spirv_scalar_bits(module, operand_type(&expansion, index)) > 64;
  if (!is_wide)
    return false;
  if (!lower_leaves(lowering, lowering->instruction.type).count || !expansion.result_bits)
    lower_refuse(lowering, "its result is not a number");
  rule->whole(&expansion);
  return true;
}
