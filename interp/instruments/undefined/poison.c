#include "interp/instruments/undefined/poison.h"

bool poison_suits(const struct lowering *lowering, spirv_id type) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction scalar = spirv_definition(module, spirv_scalar_type(module, type));
  const bool is_ieee = scalar.opcode == SpvOpTypeFloat && scalar.operand_count == 1;
  const bool is_matrix = spirv_decoration(module, type, SpvDecorationMatrixStride) != NULL;
  return (scalar.opcode == SpvOpTypeInt || is_ieee) && !is_matrix &&
         spirv_scalar_bits(module, type) <= 64;
}

struct ir_value *poison_wrap(struct ir_function *function, const struct poison *poison,
                             struct ir_value *value, unsigned bits, struct ir_value *condition) {
  if (ir_is_constant(condition, 0) || (!poison->value && value->op == IR_CONSTANT))
    return value;
  struct ir_value *wrapped =
      ir_add(function, IR_POISON, value->type, (struct ir_value *[]){value, condition}, 2);
  wrapped->poison = poison;
  wrapped->constant = bits > 1 ? bits : ir_bits(value->type); // a bool fills its register
  return wrapped;
}

void poison_result(struct lowering *lowering, const struct poison *poison,
                   struct scalars conditions) {
  const unsigned bits = spirv_scalar_bits(lowering->module, lowering->instruction.type);
  const struct scalars plain = lower_value(lowering, lowering->instruction.result);
  const struct scalars result = lower_scalars(lowering, plain.count);
  for (uint32_t i = 0; i < plain.count; i++)
    result.items[i] = poison_wrap(lowering->function, poison, plain.items[i], bits,
                                  conditions.items[conditions.count == 1 ? 0 : i]);
  lower_define(lowering, result);
}

void poison_whole_result(struct lowering *lowering, const struct poison *poison,
                         struct ir_value *condition) {
  poison_result(lowering, poison, (struct scalars){&condition, 1});
}
