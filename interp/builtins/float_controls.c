// Arithmetic in a rounding mode other than the usual one, or without subnormals.
#include "interp/builtins/builtins.h"
#include "interp/builtins/rules.h"
#include "runtime/bits.h"

#include <fenv.h>

static _Noreturn void refuse_alternate(struct lowering *lowering) {
  lower_refuse(lowering, "the interpreter does not support the ALT floating-point mode");
}

// The first operand of each of these modes and decorations is the width that it is for.
static void take_execution_mode(struct lowering *lowering, struct float_mode *mode, uint32_t kind) {
  switch (kind) {
  case SpvExecutionModeRoundingModeRTZ: mode->rounding = ROUND_TO_ZERO; break;
  case SpvExecutionModeRoundingModeRTPINTEL: mode->rounding = ROUND_UP; break;
  case SpvExecutionModeRoundingModeRTNINTEL: mode->rounding = ROUND_DOWN; break;
  case SpvExecutionModeDenormFlushToZero: mode->flushes = true; break;
  case SpvExecutionModeFloatingPointModeALTINTEL: refuse_alternate(lowering);
  }
}

static void take_decoration(struct lowering *lowering, struct float_mode *mode, uint32_t kind,
                            uint32_t value) {
  if (kind == SpvDecorationFunctionRoundingModeINTEL && value < ROUNDING_COUNT)
    mode->rounding = value;
  else if (kind == SpvDecorationFunctionDenormModeINTEL)
    mode->flushes = value == SpvFPDenormModeFlushToZero;
  else if (kind == SpvDecorationFunctionFloatingPointModeINTEL && value == SpvFPOperationModeALT)
    refuse_alternate(lowering);
}

// A function has its caller's mode, except for what it says itself.
static struct float_mode mode_from(struct lowering *lowering, unsigned bits, unsigned outward) {
  const spirv_id function = lower_enclosing_function(lowering, outward);
  if (!function)
    return (struct float_mode){ROUND_TO_EVEN};
  struct float_mode mode = mode_from(lowering, bits, outward + 1);
  const struct spirv_decorations modes = spirv_execution_modes(lowering->module, function);
  const struct spirv_decorations decorations = spirv_decorations(lowering->module, function);
  for (size_t i = 0; i < modes.count; i++)
    if (modes.items[i].operand_count == 1 && modes.items[i].operands[0] == bits)
      take_execution_mode(lowering, &mode, modes.items[i].kind);
  for (size_t i = 0; i < decorations.count; i++)
    if (decorations.items[i].operand_count == 2 && decorations.items[i].operands[0] == bits)
      take_decoration(lowering, &mode, decorations.items[i].kind, decorations.items[i].operands[1]);
  return mode;
}

enum rounding rounding_of_instruction(const struct lowering *lowering, enum rounding otherwise) {
  const struct spirv_decoration *mode =
      spirv_decoration(lowering->module, lowering->instruction.result, SpvDecorationFPRoundingMode);
  return mode && mode->operands[0] < ROUNDING_COUNT ? mode->operands[0] : otherwise;
}

struct float_mode float_mode_of(struct lowering *lowering, unsigned bits) {
  struct float_mode mode = mode_from(lowering, bits, 0);
  mode.rounding = rounding_of_instruction(lowering, mode.rounding);
  return mode;
}

struct ir_value *expand_flush(const struct expansion *expansion, struct ir_value *value,
                              unsigned bits) {
  return float_mode_of(expansion->lowering, bits).flushes
             ? expand_without_subnormals(expansion, value, bits)
             : value;
}

struct rounded_operation {
  enum ir_op op;
  enum ir_type type;
  size_t operand_count;
  enum rounding rounding;
};

// ir_evaluate is compiled apart, so its arithmetic cannot move past the change of mode.
static void run_operation(const void *data, const struct worker *worker, void *result,
                          const void *const *operands, size_t count) {
  static const int modes[ROUNDING_COUNT] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  const struct rounded_operation *operation = data;
  const size_t size = ir_bits(operation->type) / 8;
  (void)worker;
  fesetround(modes[operation->rounding]);
  for (size_t i = 0; i < count; i++) {
    uint64_t bits[IR_MAP_MAX_OPERANDS] = {0};
    for (size_t k = 0; k < operation->operand_count; k++)
      bits[k] = bits_load(operands[k], i, size);
    bits_store(result, i, size, ir_evaluate(operation->op, operation->type, operation->type, bits));
  }
  fesetround(FE_TONEAREST);
}

// A half is computed in double, from which a second rounding in the same mode does no harm.
static struct ir_value *controlled(const struct expansion *expansion, struct ir_value *const *x) {
  const unsigned bits = expansion->bits, working = bits == 16 ? 64 : bits;
  const struct rounded_operation operation = {expansion->rule->option, ir_type_for(working),
                                              strlen(expansion->rule->operands),
                                              float_mode_of(expansion->lowering, bits).rounding};
  struct ir_value *operands[IR_MAP_MAX_OPERANDS];
  for (size_t k = 0; k < operation.operand_count; k++)
    operands[k] = expand_float_conversion(expansion, expand_flush(expansion, x[k], bits), bits,
                                          working, ROUND_TO_EVEN);
  const struct ir_map map = {ir_op_name(operation.op), run_operation,
                             expansion_keep(expansion, &operation, sizeof operation)};
  struct ir_value *result = ir_map(expansion->function, expansion_keep(expansion, &map, sizeof map),
                                   operation.type, operands, operation.operand_count);
  return expand_flush(expansion,
                      expand_float_conversion(expansion, result, working, bits, operation.rounding),
                      bits);
}

static const struct rule controlled_rules[] = {
    {SpvOpFAdd, "bb", controlled, IR_FADD},
    {SpvOpFSub, "bb", controlled, IR_FSUB},
    {SpvOpFMul, "bb", controlled, IR_FMUL},
    {SpvOpFDiv, "bb", controlled, IR_FDIV},
    {SpvOpVectorTimesScalar, "bb", controlled, IR_FMUL},
    {SpvOpFmaKHR, "bbb", controlled, IR_FMA},
    {STD(Fma), "bbb", controlled, IR_FMA},
    {STD(Mad), "bbb", controlled, IR_FMA},
    {STD(Sqrt), "b", controlled, IR_SQRT},
    {0},
};

// Arithmetic that the modes govern too, but that is computed only in the usual mode.
static bool is_only_usual(SpvOp opcode) {
  switch (opcode) {
  case SpvOpFMod:
  case SpvOpDot:
  case SpvOpMatrixTimesScalar:
  case SpvOpVectorTimesMatrix:
  case SpvOpMatrixTimesVector:
  case SpvOpMatrixTimesMatrix:
  case SpvOpOuterProduct:
  case SpvOpGroupFAdd:
  case SpvOpGroupFMulKHR:
  case SpvOpGroupNonUniformFAdd:
  case SpvOpGroupNonUniformFMul:
  case SpvOpAtomicFAddEXT: return true;
  default: return false;
  }
}

static unsigned result_bits(const struct lowering *lowering) {
  const struct spirv_instruction type =
      spirv_definition(lowering->module, lowering->instruction.type);
  return spirv_scalar_bits(lowering->module,
                           type.opcode == SpvOpTypeMatrix ? type.operands[0] : type.result);
}

bool lower_float_controls(struct lowering *lowering) {
  const struct rule *rule = rule_find(lowering, controlled_rules);
  if (!rule && !is_only_usual(lowering->instruction.opcode))
    return false;
  const struct float_mode mode = float_mode_of(lowering, result_bits(lowering));
  if (mode.rounding == ROUND_TO_EVEN && !mode.flushes)
    return false;
  if (!rule)
    lower_refuse(lowering, "the interpreter cannot compute this instruction %s",
                 mode.flushes ? "without subnormals" : "with a directed rounding");
  rule_apply(lowering, rule);
  return true;
}
