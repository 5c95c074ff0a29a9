// Constants. Specialization has already put its values in place of the defaults.
#include "interp/lower/tables.h"

static void lower_filled(struct lowering *lowering, bool is_undefined) {
  struct ir_function *function = lowering->function;
  const struct leaves leaves = lower_leaves(lowering, lowering->instruction.type);
  const struct scalars result = lower_scalars(lowering, leaves.count);
  for (size_t index = 0; index < leaves.count; index++) {
    const enum ir_type type = lower_leaf_type(leaves.items[index]);
    result.items[index] = is_undefined ? ir_add(function, IR_UNDEFINED, type, NULL, 0)
                                       : ir_constant(function, type, 0);
    if (is_undefined && leaves.items[index].kind == LEAF_NUMBER)
      result.items[index]->constant = leaves.items[index].bits;
  }
  lower_define(lowering, result);
}

static void lower_number(struct lowering *lowering, uint64_t bits) {
  const struct leaves leaves = lower_leaves(lowering, lowering->instruction.type);
  if (leaves.count != 1)
    lower_refuse(lowering, "its type is not a scalar");
  const struct type_leaf leaf = leaves.items[0];
  lower_define_scalar(lowering,
                      ir_constant(lowering->function, lower_leaf_type(leaf),
                                  leaf.kind == LEAF_BOOL ? bits : bits & ir_ones(leaf.bits)));
}

bool lower_constants(struct lowering *lowering) {
  struct spirv_instruction *instruction = &lowering->instruction;
  switch (instruction->opcode) {
  case SpvOpConstantTrue:
  case SpvOpSpecConstantTrue: lower_number(lowering, UINT32_MAX); break;
  case SpvOpConstantFalse:
  case SpvOpSpecConstantFalse:
  case SpvOpConstantNull: lower_filled(lowering, false); break;
  case SpvOpPoisonKHR:
  case SpvOpUndef: lower_filled(lowering, true); break;
  case SpvOpConstant:
  case SpvOpSpecConstant:
    lower_number(lowering, instruction->operands[0] | (uint64_t)spirv_operand_or(*instruction, 1, 0)
                                                          << 32);
    break;
  case SpvOpConstantFunctionPointerINTEL:
    lower_number(lowering, lower_function_address(lowering, instruction->operands[0]));
    break;
  case SpvOpSizeOf:
    lower_number(lowering,
                 lower_size_of(lowering, lower_pointee(lowering, lower_operand_type(lowering, 0))));
    break;
  case SpvOpSpecConstantOp:
    *instruction = spirv_constant_operation(*instruction);
    if (spirv_is_constant(instruction->opcode) || instruction->opcode == SpvOpFunctionCall ||
        instruction->opcode == SpvOpFunctionPointerCallINTEL)
      lower_refuse(lowering, "this operation cannot make a constant");
    lower_instruction(lowering);
    break;
  default: return false;
  }
  return true;
}
