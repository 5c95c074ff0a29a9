// Integer functions, bit instructions, extended arithmetic and integer dot products, for any width.
#include "interp/builtins/rules.h"

#define MINIMUM(a, b) (expansion->is_signed ? BINARY(SMIN, a, b) : BINARY(UMIN, a, b))
#define MAXIMUM(a, b) (expansion->is_signed ? BINARY(SMAX, a, b) : BINARY(UMAX, a, b))
#define SHIFT_DOWN(a, count) (expansion->is_signed ? WITH(ASHR, a, count) : WITH(LSHR, a, count))

// How many bits of the register lie above the value.
static unsigned spare_bits(const struct expansion *expansion) {
  return ir_bits(ir_type_for(expansion->bits)) - expansion->bits;
}

static struct ir_value *binary(const struct expansion *expansion, struct ir_value *const *x) {
  return ir_binary(expansion->function, expansion->rule->option, x[0], x[1]);
}

static struct ir_value *absolute(const struct expansion *expansion, struct ir_value *const *x) {
  return expansion->is_signed ? MAXIMUM(x[0], BINARY(SUB, INTEGER_LIKE(x[0], 0), x[0])) : x[0];
}

static struct ir_value *difference(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(SUB, MAXIMUM(x[0], x[1]), MINIMUM(x[0], x[1]));
}

static struct ir_value *clamp(const struct expansion *expansion, struct ir_value *const *x) {
  return MINIMUM(MAXIMUM(x[0], x[1]), x[2]);
}

// The second operand is first limited to what the first has room for.
static struct ir_value *add_saturating(const struct expansion *expansion,
                                       struct ir_value *const *x) {
  if (!expansion->is_signed)
    return BINARY(ADD, x[0], MINIMUM(x[1], WITH(XOR, x[0], ir_ones(expansion->bits))));
  const uint64_t sign = sign_bit(expansion->bits);
  struct ir_value *low = BINARY(SUB, INTEGER_LIKE(x[0], -sign), WITH(SMIN, x[0], 0));
  struct ir_value *high = BINARY(SUB, INTEGER_LIKE(x[0], sign - 1), WITH(SMAX, x[0], 0));
  return BINARY(ADD, x[0], MINIMUM(MAXIMUM(x[1], low), high));
}

static struct ir_value *subtract_saturating(const struct expansion *expansion,
                                            struct ir_value *const *x) {
  if (!expansion->is_signed)
    return BINARY(SUB, MAXIMUM(x[0], x[1]), x[1]);
  const uint64_t sign = sign_bit(expansion->bits);
  struct ir_value *minus_one = INTEGER_LIKE(x[0], UINT64_MAX);
  struct ir_value *low = WITH(SUB, MAXIMUM(x[0], minus_one), sign - 1);
  struct ir_value *high = WITH(ADD, MINIMUM(x[0], minus_one), sign);
  return BINARY(SUB, x[0], MINIMUM(MAXIMUM(x[1], low), high));
}

enum { DOWNWARD, UPWARD };

static struct ir_value *average(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *half = SHIFT_DOWN(BINARY(XOR, x[0], x[1]), 1);
  return expansion->rule->option == UPWARD ? BINARY(SUB, BINARY(OR, x[0], x[1]), half)
                                           : BINARY(ADD, BINARY(AND, x[0], x[1]), half);
}

static struct ir_value *multiply_high(const struct expansion *expansion,
                                      struct ir_value *const *x) {
  if (expansion->bits <= spare_bits(expansion))
    return SHIFT_DOWN(BINARY(MUL, x[0], x[1]), expansion->bits);
  struct ir_value *raised = WITH(SHL, x[0], spare_bits(expansion));
  return expansion->is_signed ? BINARY(SMULH, raised, x[1]) : BINARY(UMULH, raised, x[1]);
}

static struct ir_value *multiply_high_add(const struct expansion *expansion,
                                          struct ir_value *const *x) {
  return BINARY(ADD, multiply_high(expansion, x), x[2]);
}

static struct ir_value *multiply_add(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(ADD, BINARY(MUL, x[0], x[1]), x[2]);
}

static struct ir_value *wrap(const struct expansion *expansion, struct ir_value *value) {
  return lower_wrap(expansion->lowering, value, expansion->bits);
}

static struct ir_value *one_if(const struct expansion *expansion, struct ir_value *condition,
                               const struct ir_value *model) {
  return TERNARY(SELECT, condition, INTEGER_LIKE(model, 1), INTEGER_LIKE(model, 0));
}

// Forms the sum in two halves, and keeps the low one if the high one only extends it.
static struct ir_value *multiply_add_saturating(const struct expansion *expansion,
                                                struct ir_value *const *x) {
  const unsigned top = ir_bits(x[0]->type) - 1;
  struct ir_value *product = wrap(expansion, BINARY(MUL, x[0], x[1]));
  struct ir_value *low = wrap(expansion, BINARY(ADD, product, x[2]));
  struct ir_value *high =
      BINARY(ADD, multiply_high(expansion, x), one_if(expansion, BINARY(ULT, low, product), low));
  if (!expansion->is_signed)
    return TERNARY(SELECT, WITH(EQ, high, 0), low, INTEGER_LIKE(low, UINT64_MAX));
  high = BINARY(ADD, high, WITH(ASHR, x[2], top));
  struct ir_value *extension = WITH(ASHR, WITH(SHL, low, spare_bits(expansion)), top);
  struct ir_value *limit = WITH(XOR, WITH(ASHR, high, top), sign_bit(expansion->bits) - 1);
  return TERNARY(SELECT, BINARY(EQ, high, extension), low, limit);
}

static struct ir_value *multiply_by_short(const struct expansion *expansion,
                                          struct ir_value *const *x) {
  return BINARY(MUL, x[0], SHIFT_DOWN(WITH(SHL, x[1], 16), 16));
}

static struct ir_value *to_result_width(const struct expansion *expansion, struct ir_value *value) {
  return ir_resize(expansion->function, value, expansion->bits, expansion->result_bits, false);
}

static struct ir_value *upsample(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(OR, WITH(SHL, to_result_width(expansion, x[0]), expansion->bits),
                to_result_width(expansion, x[1]));
}

static struct ir_value *leading_zeros(const struct expansion *expansion,
                                      struct ir_value *const *x) {
  return WITH(SUB, UNARY(CLZ, x[0]), spare_bits(expansion));
}

static struct ir_value *trailing_zeros(const struct expansion *expansion,
                                       struct ir_value *const *x) {
  return UNARY(CTZ, WITH(OR, x[0], spare_bits(expansion) ? UINT64_C(1) << expansion->bits : 0));
}

static struct ir_value *count_ones(const struct expansion *expansion, struct ir_value *const *x) {
  return to_result_width(expansion, UNARY(POPCOUNT, x[0]));
}

static struct ir_value *rotate(const struct expansion *expansion, struct ir_value *const *x) {
  if (!spare_bits(expansion))
    return BINARY(ROTATE, x[0], x[1]);
  struct ir_value *count =
      BINARY(SUB, x[1], WITH(MUL, WITH(UDIV, x[1], expansion->bits), expansion->bits));
  struct ir_value *rest = BINARY(SUB, INTEGER_LIKE(count, expansion->bits), count);
  return BINARY(OR, BINARY(SHL, x[0], count), BINARY(LSHR, x[0], rest));
}

static struct ir_value *reverse(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *value = x[0];
  const unsigned width = ir_bits(value->type);
  for (unsigned step = 1; step < width; step *= 2) {
    const uint64_t lower = ir_ones(width) / ((UINT64_C(1) << step) + 1); // 0x55.., 0x33.., 0x0f..
    value = BINARY(OR, WITH(SHL, WITH(AND, value, lower), step),
                   WITH(AND, WITH(LSHR, value, step), lower));
  }
  return WITH(LSHR, value, spare_bits(expansion));
}

// An offset or a count, in the register width of the value.
static struct ir_value *position(const struct expansion *expansion, struct ir_value *number) {
  return ir_resize(expansion->function, number, 32, ir_bits(ir_type_for(expansion->bits)), false);
}

// `count` ones. A shift by the register's whole width would do nothing.
static struct ir_value *field_mask(const struct expansion *expansion, struct ir_value *count) {
  struct ir_value *wide = position(expansion, count), *ones = INTEGER_LIKE(wide, UINT64_MAX);
  return TERNARY(SELECT, WITH(ULT, count, ir_bits(wide->type)), NOT(BINARY(SHL, ones, wide)), ones);
}

static struct ir_value *insert_field(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *offset = position(expansion, x[2]);
  struct ir_value *changes = BINARY(XOR, x[0], BINARY(SHL, x[1], offset));
  return BINARY(XOR, x[0], BINARY(AND, changes, BINARY(SHL, field_mask(expansion, x[3]), offset)));
}

static struct ir_value *extract_field(const struct expansion *expansion,
                                      struct ir_value *const *x) {
  struct ir_value *mask = field_mask(expansion, x[2]);
  struct ir_value *field = BINARY(AND, BINARY(LSHR, x[0], position(expansion, x[1])), mask);
  if (!expansion->is_signed)
    return field;
  struct ir_value *sign = BINARY(XOR, mask, WITH(LSHR, mask, 1));
  return BINARY(SUB, BINARY(XOR, field, sign), sign);
}

// Bit i of the table is the result where the operands' bits spell i, the first operand's lowest.
// An operand that the function ignores drops out, and so may be uninitialised.
static struct ir_value *look_up_bits(const struct expansion *expansion, struct ir_value *const *x,
                                     unsigned count, uint64_t table) {
  if (!count)
    return INTEGER_LIKE(x[0], -(table & 1));
  const unsigned half = 1U << (count - 1);
  struct ir_value *if_clear = look_up_bits(expansion, x, count - 1, table);
  if (((table ^ table >> half) & ir_ones(half)) == 0)
    return if_clear;
  struct ir_value *if_set = look_up_bits(expansion, x, count - 1, table >> half);
  return BINARY(OR, BINARY(AND, if_clear, NOT(x[count - 1])), BINARY(AND, if_set, x[count - 1]));
}

static struct ir_value *bitwise_function(const struct expansion *expansion,
                                         struct ir_value *const *x) {
  const uint64_t table = lower_constant_operand(expansion->lowering, 3);
  if (table > UINT8_MAX)
    lower_refuse(expansion->lowering, "its lookup table has more than eight bits");
  return look_up_bits(expansion, x, 3, table);
}

static struct ir_value *carry(const struct expansion *expansion, struct ir_value *const *x) {
  return one_if(expansion, BINARY(ULT, wrap(expansion, BINARY(ADD, x[0], x[1])), x[0]), x[0]);
}

static struct ir_value *borrow(const struct expansion *expansion, struct ir_value *const *x) {
  return one_if(expansion, BINARY(ULT, x[0], x[1]), x[0]);
}

// A struct of the plain result and what overflowed from it.
static void two_halves(const struct expansion *expansion) {
  struct expansion member = *expansion;
  member.result_count = operand_scalars(expansion, 0).count;
  const struct scalars low = expand_components(&member, binary);
  const struct scalars high = expand_components(&member, expansion->rule->each);
  const struct scalars result = lower_scalars(expansion->lowering, 2 * (size_t)low.count);
  for (uint32_t i = 0; i < low.count; i++) {
    result.items[i] = wrap(expansion, low.items[i]);
    result.items[low.count + i] = wrap(expansion, high.items[i]);
  }
  lower_define(expansion->lowering, result);
}

// The components of a factor, as wide as the result. A scalar holds four bytes.
static struct scalars dot_factor(const struct expansion *expansion, size_t index) {
  const struct scalars given = operand_scalars(expansion, index);
  const bool is_packed = given.count == 1;
  const struct scalars factor = lower_scalars(expansion->lowering, is_packed ? 4 : given.count);
  if (operand_is_float(expansion, index) || (is_packed && operand_bits(expansion, index) != 32))
    lower_refuse(expansion->lowering, "operand %zu has the wrong type", index + 1);
  for (uint32_t i = 0; i < factor.count; i++)
    factor.items[i] =
        ir_resize(expansion->function,
                  is_packed ? WITH(AND, WITH(LSHR, given.items[0], 8 * i), 0xff) : given.items[i],
                  is_packed ? 8 : operand_bits(expansion, index), expansion->result_bits,
                  expansion->rule->operands[index] == 's');
  return factor;
}

enum { PLAIN, ACCUMULATING };

static void dot_product(const struct expansion *expansion) {
  if (!expansion->result_bits)
    lower_refuse(expansion->lowering, "the result must be an integer");
  const struct scalars a = dot_factor(expansion, 0), b = dot_factor(expansion, 1);
  if (a.count != b.count)
    lower_refuse(expansion->lowering, "the vectors differ in length");
  struct expansion on_result = *expansion;
  on_result.bits = expansion->result_bits;
  struct ir_value *sum = INTEGER_LIKE(a.items[0], 0);
  for (uint32_t i = 0; i < a.count; i++)
    sum = BINARY(ADD, sum, BINARY(MUL, a.items[i], b.items[i]));
  if (expansion->rule->option == ACCUMULATING) {
    struct ir_value *terms[] = {wrap(&on_result, sum),
                                lower_integer(expansion->lowering, 2, on_result.bits, false)};
    for (size_t i = 0; expansion->is_signed && i < COUNT_OF(terms); i++)
      terms[i] = lower_sign_extend(expansion->lowering, terms[i], on_result.bits);
    sum = add_saturating(&on_result, terms);
  }
  lower_define_scalar(expansion->lowering, wrap(&on_result, sum));
}

const struct rule integer_rules[] = {
    {STD(SAbs), "s", absolute},
    {STD(UAbs), "u", absolute},
    {STD(SAbs_diff), "ss", difference},
    {STD(UAbs_diff), "uu", difference},
    {STD(SAdd_sat), "ss", add_saturating},
    {STD(UAdd_sat), "uu", add_saturating},
    {STD(SSub_sat), "ss", subtract_saturating},
    {STD(USub_sat), "uu", subtract_saturating},
    {STD(SHadd), "ss", average, DOWNWARD},
    {STD(UHadd), "uu", average, DOWNWARD},
    {STD(SRhadd), "ss", average, UPWARD},
    {STD(URhadd), "uu", average, UPWARD},
    {STD(SClamp), "sss", clamp},
    {STD(UClamp), "uuu", clamp},
    {STD(SMin), "ss", binary, IR_SMIN},
    {STD(UMin), "uu", binary, IR_UMIN},
    {STD(SMax), "ss", binary, IR_SMAX},
    {STD(UMax), "uu", binary, IR_UMAX},
    {STD(SMul_hi), "ss", multiply_high},
    {STD(UMul_hi), "uu", multiply_high},
    {STD(SMad_hi), "sss", multiply_high_add},
    {STD(UMad_hi), "uuu", multiply_high_add},
    {STD(SMad_sat), "sss", multiply_add_saturating},
    {STD(UMad_sat), "uuu", multiply_add_saturating},
    {STD(SMul24), "uu", binary, IR_MUL},
    {STD(UMul24), "uu", binary, IR_MUL},
    {STD(SMad24), "uuu", multiply_add},
    {STD(UMad24), "uuu", multiply_add},
    {STD(S_Upsample), "uu", upsample},
    {STD(U_Upsample), "uu", upsample},
    {STD(Clz), "u", leading_zeros},
    {STD(Ctz), "u", trailing_zeros},
    {STD(Popcount), "u", count_ones},
    {STD(Rotate), "uu", rotate},

    {SpvOpBitCount, "u", count_ones},
    {SpvOpBitReverse, "u", reverse},
    {SpvOpBitFieldInsert, "uuii", insert_field},
    {SpvOpBitFieldSExtract, "sii", extract_field},
    {SpvOpBitFieldUExtract, "uii", extract_field},
    {SpvOpBitwiseFunctionINTEL, "uuu", bitwise_function},
    {SpvOpIAddCarry, "uu", carry, IR_ADD, two_halves},
    {SpvOpISubBorrow, "uu", borrow, IR_SUB, two_halves},
    {SpvOpSMulExtended, "ss", multiply_high, IR_MUL, two_halves},
    {SpvOpUMulExtended, "uu", multiply_high, IR_MUL, two_halves},
    {SpvOpSDot, "ss", NULL, PLAIN, dot_product},
    {SpvOpUDot, "uu", NULL, PLAIN, dot_product},
    {SpvOpSUDot, "su", NULL, PLAIN, dot_product},
    {SpvOpSDotAccSat, "ss", NULL, ACCUMULATING, dot_product},
    {SpvOpUDotAccSat, "uu", NULL, ACCUMULATING, dot_product},
    {SpvOpSUDotAccSat, "su", NULL, ACCUMULATING, dot_product},

    // SPV_INTEL_shader_integer_functions2
    {SpvOpUCountLeadingZerosINTEL, "u", leading_zeros},
    {SpvOpUCountTrailingZerosINTEL, "u", trailing_zeros},
    {SpvOpAbsISubINTEL, "ss", difference},
    {SpvOpAbsUSubINTEL, "uu", difference},
    {SpvOpIAddSatINTEL, "ss", add_saturating},
    {SpvOpUAddSatINTEL, "uu", add_saturating},
    {SpvOpISubSatINTEL, "ss", subtract_saturating},
    {SpvOpUSubSatINTEL, "uu", subtract_saturating},
    {SpvOpIAverageINTEL, "ss", average, DOWNWARD},
    {SpvOpUAverageINTEL, "uu", average, DOWNWARD},
    {SpvOpIAverageRoundedINTEL, "ss", average, UPWARD},
    {SpvOpUAverageRoundedINTEL, "uu", average, UPWARD},
    {SpvOpIMul32x16INTEL, "ss", multiply_by_short},
    {SpvOpUMul32x16INTEL, "uu", multiply_by_short},
    {0},
};
