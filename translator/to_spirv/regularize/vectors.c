// Vectors that SPIR-V lacks are worked on one element at a time.
#include "translator/to_spirv/regularize/regularize.h"

#include <string.h>

// Where there are vectors of pointers, no instruction computes with them.
static bool is_odd_vector(struct regularizer *regularizer, LLVMTypeRef type) {
  const bool is_odd = !target_has_type(regularizer->target, type) ||
                      ir_type_is(ir_scalar_type(type), LLVMPointerTypeKind);
  return is_odd && regularize_limit_length(regularizer, type);
}

static LLVMValueRef shuffled_element(struct regularizer *regularizer, LLVMValueRef shuffle,
                                     unsigned index) {
  const int source = LLVMGetMaskValue(shuffle, index);
  const unsigned count = ir_components(ir_operand_type(shuffle, 0));
  if (source == LLVMGetUndefMaskElem())
    return LLVMGetUndef(ir_scalar_type(LLVMTypeOf(shuffle)));
  return build_element(regularizer, LLVMGetOperand(shuffle, (unsigned)source / count),
                       (unsigned)source % count);
}

static LLVMValueRef is_position(struct regularizer *regularizer, LLVMValueRef position,
                                unsigned index) {
  return build_test(regularizer, LLVMIntEQ, build_resize(regularizer, position, 32, false), index);
}

static LLVMValueRef scalar_call(struct regularizer *regularizer, LLVMValueRef call,
                                LLVMValueRef *arguments, unsigned count) {
  const char *name = ir_name(LLVMGetCalledValue(call)) + strlen("__spirv_ocl_");
  return build_opencl(regularizer, arena_copy(regularizer->arena, name, strcspn(name, ".")),
                      ir_scalar_type(LLVMTypeOf(call)), arguments, count);
}

static LLVMValueRef one_element(struct regularizer *regularizer, LLVMValueRef instruction,
                                unsigned index, LLVMValueRef *operands) {
  LLVMBuilderRef builder = regularizer->builder;
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  const unsigned count = (unsigned)LLVMGetNumOperands(instruction);
  if (opcode == LLVMShuffleVector)
    return shuffled_element(regularizer, instruction, index);
  for (unsigned i = 0; i < count; i++)
    operands[i] = build_element(regularizer, LLVMGetOperand(instruction, i), index);
  switch (opcode) {
  case LLVMICmp:
    return build_compare(regularizer, LLVMGetICmpPredicate(instruction), operands[0], operands[1]);
  case LLVMFCmp:
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
  case LLVMFNeg: return LLVMBuildFNeg(builder, operands[0], "");
  case LLVMSelect: return build_select(regularizer, operands[0], operands[1], operands[2]);
  case LLVMInsertElement:
    return build_select(regularizer, is_position(regularizer, operands[2], index), operands[1],
                        operands[0]);
  case LLVMGetElementPtr:
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                         operands + 1, count - 1, "");
  case LLVMCall: return scalar_call(regularizer, instruction, operands, count - 1);
  default:
    if (count == 2)
      return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    return LLVMBuildCast(builder, opcode, operands[0], ir_scalar_type(LLVMTypeOf(instruction)), "");
  }
}

static LLVMValueRef extract_dynamic(struct regularizer *regularizer, LLVMValueRef extraction) {
  LLVMValueRef vector = LLVMGetOperand(extraction, 0);
  LLVMValueRef result = build_element(regularizer, vector, 0);
  for (unsigned i = 1; i < ir_components(LLVMTypeOf(vector)); i++) {
    LLVMValueRef matches = is_position(regularizer, LLVMGetOperand(extraction, 1), i);
    result = build_select(regularizer, matches, build_element(regularizer, vector, i), result);
  }
  return result;
}

static bool works_by_element(LLVMValueRef instruction) {
  uint64_t index;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMExtractElement: return !ir_integer(LLVMGetOperand(instruction, 1), &index);
  case LLVMInsertElement: return !ir_integer(LLVMGetOperand(instruction, 2), &index);
  case LLVMSelect: return ir_components(ir_operand_type(instruction, 0));
  case LLVMCall: return ir_starts_with(ir_name(LLVMGetCalledValue(instruction)), "__spirv_ocl_");
  case LLVMICmp:
  case LLVMFCmp:
  case LLVMFNeg:
  case LLVMShuffleVector:
  case LLVMGetElementPtr: return true;
  default: return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
  }
}

LLVMValueRef regularize_vector(struct regularizer *regularizer, LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  const bool extracts = LLVMGetInstructionOpcode(instruction) == LLVMExtractElement;
  if ((!ir_components(type) && !extracts) || !works_by_element(instruction) ||
      (!is_odd_vector(regularizer, type) &&
       !is_odd_vector(regularizer, ir_operand_type(instruction, 0))))
    return NULL;
  if (extracts)
    return extract_dynamic(regularizer, instruction);
  LLVMValueRef *operands =
      ARENA_ARRAY(regularizer->arena, LLVMValueRef, (size_t)LLVMGetNumOperands(instruction));
  LLVMValueRef result = LLVMGetUndef(type);
  for (unsigned i = 0; i < ir_components(type); i++)
    result =
        build_insert(regularizer, result, one_element(regularizer, instruction, i, operands), i);
  return result;
}
