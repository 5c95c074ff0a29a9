// Arithmetic on i1, and on integers that SPIR-V lacks, is done in the next larger width.
#include "translator/to_spirv/regularize/regularize.h"

enum { BOOL_WORKING_BITS = 32 };

static bool is_odd(struct regularizer *regularizer, LLVMTypeRef type) {
  const unsigned bits = ir_integer_bits(type);
  regularize_limit_bits(regularizer, bits);
  return bits && !target_has_integer(regularizer->target, bits);
}

static bool is_odd_or_bool(struct regularizer *regularizer, LLVMTypeRef type) {
  return is_odd(regularizer, type) || ir_integer_bits(type) == 1;
}

static unsigned working_bits(LLVMTypeRef type) {
  const unsigned bits = ir_integer_bits(type);
  return bits == 1 ? BOOL_WORKING_BITS : target_container_bits(bits);
}

static LLVMValueRef promote(struct regularizer *regularizer, LLVMValueRef value, bool is_signed) {
  const unsigned bits = ir_integer_bits(LLVMTypeOf(value)),
                 working = working_bits(LLVMTypeOf(value));
  if (bits == 1) {
    LLVMTypeRef type = build_integer_type(regularizer, LLVMTypeOf(value), working);
    return build_select(regularizer, value, build_number(regularizer, type, is_signed ? -1 : 1),
                        LLVMConstNull(type));
  }
  value = build_resize(regularizer, value, working, false);
  if (!is_signed)
    return value;
  return build_with(regularizer, LLVMAShr, build_with(regularizer, LLVMShl, value, working - bits),
                    working - bits);
}

static LLVMValueRef narrow(struct regularizer *regularizer, LLVMValueRef value,
                           LLVMValueRef instruction) {
  return build_resize(regularizer, value, ir_integer_bits(LLVMTypeOf(instruction)), false);
}

static LLVMValueRef binary(struct regularizer *regularizer, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMTypeRef type = LLVMTypeOf(instruction);
  const bool is_logical = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
  if (is_logical ? !is_odd(regularizer, type) : !is_odd_or_bool(regularizer, type))
    return NULL;
  const bool divides_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  LLVMValueRef left =
      promote(regularizer, LLVMGetOperand(instruction, 0), divides_signed || opcode == LLVMAShr);
  LLVMValueRef right = promote(regularizer, LLVMGetOperand(instruction, 1), divides_signed);
  return narrow(regularizer,
                working_bits(type) > 64 ? wide_binary(regularizer, opcode, left, right)
                                        : build_binary(regularizer, opcode, left, right),
                instruction);
}

static LLVMValueRef comparison(struct regularizer *regularizer, LLVMValueRef instruction) {
  const LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
  LLVMTypeRef type = ir_operand_type(instruction, 0);
  if (predicate <= LLVMIntNE ? !is_odd(regularizer, type) : !is_odd_or_bool(regularizer, type))
    return NULL;
  LLVMValueRef left = promote(regularizer, LLVMGetOperand(instruction, 0), predicate >= LLVMIntSGT);
  LLVMValueRef right =
      promote(regularizer, LLVMGetOperand(instruction, 1), predicate >= LLVMIntSGT);
  return working_bits(type) > 64 ? wide_compare(regularizer, predicate, left, right)
                                 : build_compare(regularizer, predicate, left, right);
}

static LLVMValueRef sign_extension(struct regularizer *regularizer, LLVMValueRef cast) {
  if (!is_odd(regularizer, LLVMTypeOf(cast)) && !is_odd(regularizer, ir_operand_type(cast, 0)))
    return NULL;
  LLVMValueRef value = promote(regularizer, LLVMGetOperand(cast, 0), true);
  const unsigned working = working_bits(LLVMTypeOf(cast));
  return narrow(regularizer,
                working > 64 ? wide_extend_sign(regularizer, value, working)
                             : build_resize(regularizer, value, working, true),
                cast);
}

static LLVMValueRef from_integer(struct regularizer *regularizer, LLVMValueRef cast) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(cast);
  LLVMValueRef value = LLVMGetOperand(cast, 0);
  if (!is_odd_or_bool(regularizer, LLVMTypeOf(value)))
    return NULL;
  value = opcode == LLVMIntToPtr
              ? build_resize(regularizer, value, regularizer->target->address_bits, false)
              : promote(regularizer, value, opcode == LLVMSIToFP);
  if (ir_integer_bits(LLVMTypeOf(value)) > 64)
    return wide_to_float(regularizer, value, LLVMTypeOf(cast), opcode == LLVMSIToFP);
  return LLVMBuildCast(regularizer->builder, opcode, value, LLVMTypeOf(cast), "");
}

static LLVMValueRef to_integer(struct regularizer *regularizer, LLVMValueRef cast) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(cast);
  LLVMTypeRef type = LLVMTypeOf(cast);
  if (!is_odd_or_bool(regularizer, type))
    return NULL;
  const unsigned bits =
      opcode == LLVMPtrToInt ? regularizer->target->address_bits : working_bits(type);
  LLVMValueRef value = LLVMGetOperand(cast, 0);
  return narrow(regularizer,
                bits > 64 ? wide_from_float(regularizer, value, bits)
                          : LLVMBuildCast(regularizer->builder, opcode, value,
                                          build_integer_type(regularizer, type, bits), ""),
                cast);
}

// The new switch is on the number of the case that matches.
static LLVMValueRef choice(struct regularizer *regularizer, LLVMValueRef instruction) {
  LLVMValueRef value = LLVMGetOperand(instruction, 0);
  const unsigned bits = ir_integer_bits(LLVMTypeOf(value)),
                 count = LLVMGetNumSuccessors(instruction);
  if (bits != 1 && !(is_odd(regularizer, LLVMTypeOf(value)) && bits > 64))
    return NULL;
  LLVMTypeRef type = build_integer_type(regularizer, NULL, 32);
  LLVMValueRef number = LLVMConstNull(type);
  for (unsigned i = 1; i < count; i++)
    number = build_select(
        regularizer, build_compare(regularizer, LLVMIntEQ, value, llvm_switch_case(instruction, i)),
        build_number(regularizer, type, i), number);
  LLVMValueRef replacement =
      LLVMBuildSwitch(regularizer->builder, number, LLVMGetSuccessor(instruction, 0), count - 1);
  for (unsigned i = 1; i < count; i++)
    LLVMAddCase(replacement, build_number(regularizer, type, i), LLVMGetSuccessor(instruction, i));
  return replacement;
}

static LLVMValueRef indexes(struct regularizer *regularizer, LLVMValueRef instruction, int first,
                            bool is_signed) {
  bool changed = false;
  for (int i = first; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef index = LLVMGetOperand(instruction, i);
    if (!is_odd_or_bool(regularizer, LLVMTypeOf(index)))
      continue;
    LLVMSetOperand(instruction, i,
                   build_resize(regularizer, index, regularizer->target->address_bits, is_signed));
    changed = true;
  }
  return changed ? instruction : NULL;
}

LLVMValueRef regularize_integer(struct regularizer *regularizer, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMICmp: return comparison(regularizer, instruction);
  case LLVMSExt: return sign_extension(regularizer, instruction);
  case LLVMUIToFP:
  case LLVMSIToFP:
  case LLVMIntToPtr: return from_integer(regularizer, instruction);
  case LLVMFPToUI:
  case LLVMFPToSI:
  case LLVMPtrToInt: return to_integer(regularizer, instruction);
  case LLVMSwitch: return choice(regularizer, instruction);
  case LLVMGetElementPtr: return indexes(regularizer, instruction, 1, true);
  case LLVMExtractElement: return indexes(regularizer, instruction, 1, false);
  case LLVMInsertElement: return indexes(regularizer, instruction, 2, false);
  default: return LLVMIsABinaryOperator(instruction) ? binary(regularizer, instruction) : NULL;
  }
}
