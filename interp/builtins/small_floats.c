// Conversions to and from bfloat16, the 8-bit floats and TF32, and the few other instructions that
// spirv/legalize.h cannot restate in float.
#include "interp/builtins/small_floats.h"

#include "interp/builtins/builtins.h"
#include "runtime/bits.h"
#include "runtime/library/small_float.h"
#include "spirv/legalize.h"

static enum small_float format_of(const struct expansion *expansion, spirv_id type) {
  const struct spirv_module *module = expansion->lowering->module;
  const struct spirv_instruction scalar = spirv_definition(module, spirv_scalar_type(module, type));
  return small_float_of_encoding(scalar.operands[1]);
}

static void run_widen(const void *data, const struct worker *worker, void *result,
                      const void *const *operands, size_t count) {
  (void)worker;
  for (size_t i = 0; i < count; i++)
    ((float *)result)[i] =
        small_float_widen(*(const enum small_float *)data, ((const uint32_t *)operands[0])[i]);
}

static struct ir_value *widen(const struct expansion *expansion, struct ir_value *value,
                              enum small_float format) {
  static const enum small_float E4M3 = SMALL_E4M3, E5M2 = SMALL_E5M2;
  static const struct ir_map FROM_E4M3 = {"from_e4m3", run_widen, &E4M3},
                             FROM_E5M2 = {"from_e5m2", run_widen, &E5M2};
  if (format == SMALL_BFLOAT16)
    return WITH(SHL, value, 16);
  return ir_map(expansion->function, format == SMALL_E4M3 ? &FROM_E4M3 : &FROM_E5M2, IR_32, &value,
                1);
}

struct narrowing {
  enum scalar_type from; // of 32 or 64 bits
  enum small_float to;
  enum rounding rounding;
  bool saturates;
};

// SPV_KHR_bfloat16 has every source go through float. A double holds whatever fits 8 bits.
static void run_narrow(const void *data, const struct worker *worker, void *result,
                       const void *const *operands, size_t count) {
  const struct narrowing *narrowing = data;
  const struct conversion first = {narrowing->from,
                                   narrowing->to == SMALL_BFLOAT16 ? SCALAR_F32 : SCALAR_F64,
                                   narrowing->rounding};
  (void)worker;
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = convert_scalar(first, bits_load(operands[0], i, scalar_size(first.from)));
    ((uint32_t *)result)[i] = small_float_round(narrowing->to, scalar_to_double(first.to, &bits),
                                                narrowing->rounding, narrowing->saturates);
  }
}

static struct ir_value *narrow(const struct expansion *expansion, struct ir_value *value,
                               struct narrowing narrowing) {
  static const char *const NAMES[SMALL_FLOAT_COUNT] = {"to_bfloat16", "to_e4m3", "to_e5m2",
                                                       "to_tf32"};
  const struct ir_map map = {NAMES[narrowing.to], run_narrow,
                             expansion_keep(expansion, &narrowing, sizeof narrowing)};
  return ir_map(expansion->function, expansion_keep(expansion, &map, sizeof map), IR_32, &value, 1);
}

static struct ir_value *narrow_to_result(const struct expansion *expansion, struct ir_value *value,
                                         enum scalar_type from) {
  const struct lowering *lowering = expansion->lowering;
  const struct spirv_instruction instruction = lowering->instruction;
  return narrow(expansion, value,
                (struct narrowing){
                    from, format_of(expansion, instruction.type),
                    rounding_of_instruction(lowering, ROUND_TO_EVEN),
                    spirv_decoration(lowering->module, instruction.result,
                                     SpvDecorationSaturatedToLargestFloat8NormalConversionEXT)});
}

struct ir_value *expand_to_native_float(const struct expansion *expansion, struct ir_value *value,
                                        spirv_id type) {
  const struct spirv_module *module = expansion->lowering->module;
  return spirv_has_small_floats(module, type)
             ? widen(expansion, value, format_of(expansion, type))
             : lower_from_half(expansion->lowering, value, spirv_scalar_bits(module, type));
}

struct ir_value *expand_to_result_float(const struct expansion *expansion, struct ir_value *value) {
  struct lowering *lowering = expansion->lowering;
  if (spirv_has_small_floats(lowering->module, lowering->instruction.type))
    return narrow_to_result(expansion, value, value->type == IR_64 ? SCALAR_F64 : SCALAR_F32);
  return expand_float_conversion(expansion, value, ir_bits(value->type), expansion->result_bits,
                                 float_mode_of(lowering, expansion->result_bits).rounding);
}

static struct ir_value *from_float(const struct expansion *expansion, struct ir_value *const *x) {
  return expand_to_result_float(
      expansion, expand_to_native_float(expansion, x[0], operand_type(expansion, 0)));
}

static struct ir_value *from_integer(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *wide =
      ir_resize(expansion->function, x[0], ir_bits(x[0]->type), 64, expansion->is_signed);
  return narrow_to_result(expansion, wide, expansion->is_signed ? SCALAR_I64 : SCALAR_U64);
}

static void require_bfloat16(const struct expansion *expansion) {
  const struct lowering *lowering = expansion->lowering;
  if (!spirv_has_small_floats(lowering->module, lowering->instruction.type) ||
      format_of(expansion, lowering->instruction.type) != SMALL_BFLOAT16 || expansion->bits != 16)
    lower_refuse(expansion->lowering, "the interpreter has this for no small float but bfloat16");
}

static void run_fma(const void *data, const struct worker *worker, void *result,
                    const void *const *operands, size_t count) {
  const uint32_t *a = operands[0], *b = operands[1], *c = operands[2];
  (void)data, (void)worker;
  for (size_t i = 0; i < count; i++)
    ((uint32_t *)result)[i] = bfloat16_fma(a[i], b[i], c[i]);
}

static struct ir_value *fused(const struct expansion *expansion, struct ir_value *const *x) {
  static const struct ir_map FMA = {"fma_bfloat16", run_fma};
  require_bfloat16(expansion);
  return ir_map(expansion->function, &FMA, IR_32, x, 3);
}

static struct ir_value *make_nan(const struct expansion *expansion, struct ir_value *const *x) {
  enum { QUIET_NAN = 0x7fc0, PAYLOAD = 0x3f };
  require_bfloat16(expansion);
  return WITH(OR, WITH(AND, x[0], PAYLOAD), QUIET_NAN);
}

static const struct rule typed_rules[] = {
    {SpvOpFConvert, "b", from_float},
    {SpvOpConvertSToF, "s", from_integer},
    {SpvOpConvertUToF, "u", from_integer},
    {SpvOpFmaKHR, "bbb", fused},
    {STD(Fma), "bbb", fused},
    {STD(Mad), "bbb", fused},
    {STD(Nan), "u", make_nan},
    {0},
};

bool lower_small_floats(struct lowering *lowering) {
  if (!spirv_computes_on_small_floats(lowering->module, lowering->instruction))
    return false;
  const struct rule *rule = rule_find(lowering, typed_rules);
  if (!rule)
    lower_refuse(lowering, "the interpreter does not have this for bfloat16 or 8-bit floats");
  rule_apply(lowering, rule);
  return true;
}

// Intel's extensions have no types of their own: an integer holds a bfloat16, and a float a TF32.

static void require_widths(const struct expansion *expansion, unsigned from, unsigned to) {
  if (expansion->bits != from || expansion->result_bits != to)
    lower_refuse(expansion->lowering, "it converts from %u bits to %u", from, to);
}

static struct ir_value *round_float(const struct expansion *expansion, struct ir_value *const *x) {
  const enum small_float format = expansion->rule->option;
  require_widths(expansion, 32, format == SMALL_TF32 ? 32 : 16);
  return narrow(expansion, x[0], (struct narrowing){SCALAR_F32, format, ROUND_TO_EVEN});
}

static struct ir_value *widen_bits(const struct expansion *expansion, struct ir_value *const *x) {
  require_widths(expansion, 16, 32);
  return widen(expansion, x[0], SMALL_BFLOAT16);
}

const struct rule small_float_rules[] = {
    {SpvOpConvertFToBF16INTEL, "b", round_float, SMALL_BFLOAT16},
    {SpvOpRoundFToTF32INTEL, "b", round_float, SMALL_TF32},
    {SpvOpConvertBF16ToFINTEL, "u", widen_bits},
    {0},
};
