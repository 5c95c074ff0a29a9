// Numeric conversions, with FPRoundingMode and SaturatedConversion. The IR has the default modes,
// and the runtime does the others.
#include "interp/builtins/rules.h"

static enum scalar_type float_type(unsigned bits) {
  return bits == 16 ? SCALAR_F16 : bits == 32 ? SCALAR_F32 : SCALAR_F64;
}

void halves_pack(uint16_t *restrict halves, const uint32_t *restrict lanes, size_t count) {
  for (size_t i = 0; i < count; i++)
    halves[i] = (uint16_t)lanes[i];
}

void halves_unpack(uint32_t *restrict lanes, const uint16_t *restrict halves, size_t count) {
  for (size_t i = 0; i < count; i++)
    lanes[i] = halves[i];
}

static void run_conversion(const void *data, const struct worker *worker, void *result,
                           const void *const *operands, size_t count) {
  const struct conversion *conversion = data;
  uint16_t halves[MAX_LANES];
  const bool to_half = conversion->to == SCALAR_F16;
  convert_lanes(worker->run->variant.isa, *conversion, to_half ? halves : result, operands[0],
                count);
  if (to_half)
    halves_unpack(result, halves, count);
}

// The source must fill its register.
static struct ir_value *round_in_runtime(const struct expansion *expansion, struct ir_value *value,
                                         enum scalar_type from, unsigned to,
                                         enum rounding rounding) {
  static const char *const names[ROUNDING_COUNT] = {"convert_rte", "convert_rtz", "convert_rtp",
                                                    "convert_rtn"};
  const struct conversion conversion = {from, float_type(to), rounding};
  const struct ir_map map = {names[rounding], run_conversion,
                             expansion_keep(expansion, &conversion, sizeof conversion)};
  return ir_map(expansion->function, expansion_keep(expansion, &map, sizeof map), ir_type_for(to),
                &value, 1);
}

struct ir_value *expand_float_conversion(const struct expansion *expansion, struct ir_value *value,
                                         unsigned from, unsigned to, enum rounding rounding) {
  if (from == to)
    return value;
  if (from > to && (rounding != ROUND_TO_EVEN || from > 2 * to))
    return round_in_runtime(expansion, value, float_type(from), to, rounding);
  value = lower_from_half(expansion->lowering, value, from);
  if (value->type != ir_type_for(to))
    value = ir_unary(expansion->function, IR_FCONVERT, ir_type_for(to), value);
  return lower_to_half(expansion->lowering, value, to);
}

static enum rounding float_rounding(const struct expansion *expansion) {
  return float_mode_of(expansion->lowering, expansion->result_bits).rounding;
}

static struct ir_value *float_to_float(const struct expansion *expansion,
                                       struct ir_value *const *x) {
  const unsigned from = expansion->bits, to = expansion->result_bits;
  struct ir_value *value = expand_flush(expansion, x[0], from);
  return expand_flush(
      expansion, expand_float_conversion(expansion, value, from, to, float_rounding(expansion)),
      to);
}

// A half goes through float, which is exact until long after a half overflows.
static struct ir_value *integer_to_float(const struct expansion *expansion,
                                         struct ir_value *const *x) {
  static const enum scalar_type sources[][2] = {[IR_32] = {SCALAR_U32, SCALAR_I32},
                                                [IR_64] = {SCALAR_U64, SCALAR_I64}};
  const enum rounding rounding = float_rounding(expansion);
  const unsigned to = expansion->result_bits, exact_bits = to == 64 ? 53 : 24;
  if (rounding != ROUND_TO_EVEN && to != 16 && expansion->bits > exact_bits)
    return round_in_runtime(expansion, x[0], sources[x[0]->type][expansion->is_signed], to,
                            rounding);
  // The signed instruction is the quicker one, and serves where the top bit is clear.
  const bool as_signed = expansion->is_signed || expansion->bits < ir_bits(x[0]->type);
  struct ir_value *value =
      ir_unary(expansion->function, as_signed ? IR_SIGNED_TO_FLOAT : IR_UNSIGNED_TO_FLOAT,
               ir_type_for(to), x[0]);
  return expand_float_conversion(expansion, value, ir_bits(value->type), to, rounding);
}

// What a rule's option says of the result.
enum { TO_UNSIGNED = 0, TO_SIGNED = 1, SATURATING = 2 };

// Limits a value of `from` bits, extended in its register, to the range of the result.
static struct ir_value *saturate(const struct expansion *expansion, struct ir_value *value,
                                 unsigned from, bool is_signed) {
  const bool to_signed = expansion->rule->option & TO_SIGNED;
  const unsigned to = expansion->result_bits;
  if (is_signed && (!to_signed || to < from))
    value = BINARY(SMAX, value, INTEGER_LIKE(value, to_signed ? -sign_bit(to) : 0));
  if (to - to_signed >= from - is_signed)
    return value;
  const uint64_t largest = ir_ones(to) >> to_signed;
  return is_signed ? WITH(SMIN, value, largest) : WITH(UMIN, value, largest);
}

static struct ir_value *float_to_integer(const struct expansion *expansion,
                                         struct ir_value *const *x) {
  static const enum ir_op steps[ROUNDING_COUNT] = {IR_RINT, IR_FTRUNC, IR_CEIL, IR_FLOOR};
  const enum rounding rounding = rounding_of_instruction(expansion->lowering, ROUND_TO_ZERO);
  const enum ir_type type = ir_type_for(expansion->result_bits);
  const bool as_signed =
      expansion->rule->option & TO_SIGNED || expansion->result_bits < ir_bits(type);
  struct ir_value *value =
      rounding == ROUND_TO_ZERO ? x[0] : expand_unary(expansion->function, steps[rounding], x[0]);
  value = ir_unary(expansion->function, as_signed ? IR_FLOAT_TO_SIGNED : IR_FLOAT_TO_UNSIGNED, type,
                   value);
  return saturate(expansion, value, ir_bits(type), as_signed);
}

static struct ir_value *integer_to_integer(const struct expansion *expansion,
                                           struct ir_value *const *x) {
  const struct lowering *lowering = expansion->lowering;
  struct ir_value *value = x[0];
  if (expansion->rule->option & SATURATING ||
      spirv_decoration(lowering->module, lowering->instruction.result,
                       SpvDecorationSaturatedConversion))
    value = saturate(expansion, value, expansion->bits, expansion->is_signed);
  return ir_resize(expansion->function, value, ir_bits(value->type),
                   ir_bits(ir_type_for(expansion->result_bits)), expansion->is_signed);
}

// Through half and back, with what is subnormal there flushed to zero.
static struct ir_value *quantize(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *half =
      expand_float_conversion(expansion, x[0], expansion->bits, 16, ROUND_TO_EVEN);
  half = expand_without_subnormals(expansion, half, 16);
  return expand_float_conversion(expansion, half, 16, expansion->result_bits, ROUND_TO_EVEN);
}

const struct rule conversion_rules[] = {
    {SpvOpSConvert, "s", integer_to_integer, TO_SIGNED},
    {SpvOpUConvert, "u", integer_to_integer, TO_UNSIGNED},
    {SpvOpSatConvertSToU, "s", integer_to_integer, TO_UNSIGNED | SATURATING},
    {SpvOpSatConvertUToS, "u", integer_to_integer, TO_SIGNED | SATURATING},
    {SpvOpConvertFToS, "f", float_to_integer, TO_SIGNED},
    {SpvOpConvertFToU, "f", float_to_integer, TO_UNSIGNED},
    {SpvOpConvertSToF, "s", integer_to_float},
    {SpvOpConvertUToF, "u", integer_to_float},
    {SpvOpFConvert, "b", float_to_float},
    {SpvOpQuantizeToF16, "b", quantize},
    {0},
};
