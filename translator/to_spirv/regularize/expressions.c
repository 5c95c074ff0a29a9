// A constant expression over types that SPIR-V lacks becomes instructions, which the rules reach.
#include "translator/to_spirv/regularize/regularize.h"

#include "spirv/module.h"

static bool is_odd(const struct regularizer *regularizer, LLVMValueRef value) {
  return !target_has_type(regularizer->target, LLVMTypeOf(value)) ||
         ir_integer_bits(LLVMTypeOf(value)) == 1;
}

static bool needs_instructions(struct regularizer *regularizer, LLVMValueRef value,
                               unsigned depth) {
  const LLVMValueKind kind = LLVMGetValueKind(value);
  const bool is_expression = kind == LLVMConstantExprValueKind;
  if (!is_expression && kind != LLVMConstantVectorValueKind &&
      kind != LLVMConstantStructValueKind && kind != LLVMConstantArrayValueKind)
    return false;
  if (depth > SPIRV_NESTING_LIMIT)
    regularize_refuse(regularizer, "a constant is nested more than %d deep", SPIRV_NESTING_LIMIT);
  for (int i = 0; i < LLVMGetNumOperands(value); i++) {
    LLVMValueRef operand = LLVMGetOperand(value, i);
    if ((is_expression && (is_odd(regularizer, value) || is_odd(regularizer, operand))) ||
        needs_instructions(regularizer, operand, depth + 1))
      return true;
  }
  return false;
}

// The builder would fold its result back into a constant, so the first operand starts frozen. The
// walk removes the freeze, and then finds the other operands.
static LLVMValueRef instruction_for(struct regularizer *regularizer, LLVMValueRef constant) {
  LLVMBuilderRef builder = regularizer->builder;
  const LLVMOpcode opcode = ir_opcode(constant);
  const unsigned count = (unsigned)LLVMGetNumOperands(constant);
  LLVMValueRef *operands = ARENA_ARRAY(regularizer->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++)
    operands[i] = LLVMGetOperand(constant, i);
  LLVMValueRef first =
      LLVMBuildFreeze(builder, opcode ? operands[0] : LLVMGetUndef(LLVMTypeOf(constant)), "");
  if (!opcode) {
    for (unsigned i = 0; i < count; i++)
      first = LLVMIsAConstantVector(constant)
                  ? build_insert(regularizer, first, operands[i], i)
                  : LLVMBuildInsertValue(builder, first, operands[i], i, "");
    return first;
  }
  switch (opcode) {
  case LLVMGetElementPtr:
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), first, operands + 1,
                         count - 1, "");
  case LLVMICmp:
    return build_compare(regularizer, LLVMGetICmpPredicate(constant), first, operands[1]);
  case LLVMFCmp:
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(constant), first, operands[1], "");
  case LLVMSelect: return LLVMBuildSelect(builder, first, operands[1], operands[2], "");
  case LLVMExtractElement: return LLVMBuildExtractElement(builder, first, operands[1], "");
  case LLVMInsertElement:
    return LLVMBuildInsertElement(builder, first, operands[1], operands[2], "");
  case LLVMFNeg: return LLVMBuildFNeg(builder, first, "");
  case LLVMShuffleVector:
    regularize_refuse(regularizer, "SPIR-V cannot compute `%s`",
                      ir_describe(regularizer->arena, constant));
  default:
    return count == 2 ? LLVMBuildBinOp(builder, opcode, first, operands[1], "")
                      : LLVMBuildCast(builder, opcode, first, LLVMTypeOf(constant), "");
  }
}

LLVMValueRef regularize_operands(struct regularizer *regularizer, LLVMValueRef instruction) {
  LLVMValueRef changed = NULL;
  for (int i = LLVMGetNumOperands(instruction) - 1; i >= 0; i--) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (needs_instructions(regularizer, operand, 0)) {
      LLVMSetOperand(instruction, i, instruction_for(regularizer, operand));
      changed = instruction;
    }
  }
  return changed;
}

// A block that a phi lists twice must give it the same value both times.
void regularize_phi(struct regularizer *regularizer, LLVMValueRef phi) {
  const unsigned count = LLVMCountIncoming(phi);
  for (unsigned i = 0; i < count; i++) {
    if (!needs_instructions(regularizer, LLVMGetOperand(phi, i), 0))
      continue;
    LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
    regularize_move_to(regularizer, LLVMGetBasicBlockTerminator(block));
    LLVMValueRef value = instruction_for(regularizer, LLVMGetOperand(phi, i));
    for (unsigned j = i; j < count; j++)
      if (LLVMGetIncomingBlock(phi, j) == block)
        LLVMSetOperand(phi, j, value);
  }
}
