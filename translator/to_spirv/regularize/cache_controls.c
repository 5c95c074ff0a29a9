// SPV_INTEL_cache_controls decorates a pointer, and LLVM IR may put the hints on the instruction
// that uses it: each is {decoration, level, control, operand}. The operand gets an address of its
// own to carry them, so that they reach no other use.
#include "translator/to_spirv/regularize/regularize.h"

#include <string.h>

enum { DECORATION_FIELDS = 3, OPERAND_FIELD = 3 };

static LLVMTypeRef accessed_type(struct regularizer *regularizer, LLVMValueRef instruction,
                                 LLVMValueRef pointer) {
  LLVMTypeRef pointee = llvm_pointee(LLVMTypeOf(pointer));
  if (!pointee && LLVMIsALoadInst(instruction))
    pointee = LLVMTypeOf(instruction);
  if (!pointee && LLVMIsAStoreInst(instruction))
    pointee = ir_operand_type(instruction, 0);
  return pointee ? pointee : LLVMInt8TypeInContext(regularizer->context);
}

static void decorate_operand(struct regularizer *regularizer, LLVMValueRef instruction,
                             unsigned operand, LLVMValueRef *decorations, unsigned count) {
  static const char kind[] = "spirv.Decorations";
  LLVMContextRef context = regularizer->context;
  LLVMValueRef pointer = LLVMGetOperand(instruction, operand);
  // LLVM's builder would fold away the address of a constant.
  LLVMValueRef stand_in = LLVMBuildFreeze(regularizer->builder, pointer, "");
  LLVMValueRef zero = LLVMConstNull(LLVMInt32TypeInContext(context));
  LLVMValueRef address =
      LLVMBuildGEP2(regularizer->builder, accessed_type(regularizer, instruction, pointer),
                    stand_in, &zero, 1, "");
  LLVMSetOperand(address, 0, pointer);
  LLVMInstructionEraseFromParent(stand_in);
  LLVMSetMetadata(address, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                  LLVMMDNodeInContext(context, decorations, count));
  LLVMSetOperand(instruction, operand, address);
}

static unsigned operand_of(struct regularizer *regularizer, LLVMValueRef instruction,
                           struct ir_list hint) {
  const uint64_t operand = ir_list_integer(hint, OPERAND_FIELD, UINT64_MAX);
  if (operand >= (unsigned)LLVMGetNumOperands(instruction) || LLVMIsAPHINode(instruction) ||
      !ir_is_pointer(LLVMGetOperand(instruction, (unsigned)operand)))
    regularize_refuse(regularizer, "spirv.DecorationCacheControlINTEL must give a decoration, a "
                                   "level, a control and an operand that is a pointer");
  return (unsigned)operand;
}

LLVMValueRef regularize_cache_controls(struct regularizer *regularizer, LLVMValueRef instruction) {
  struct arena *arena = regularizer->arena;
  const struct ir_list hints =
      ir_node(arena, LLVMGetMetadata(instruction, regularizer->cache_controls));
  if (!hints.count)
    return NULL;
  LLVMValueRef *decorations = ARENA_ARRAY(arena, LLVMValueRef, hints.count);
  for (int operand = 0; operand < LLVMGetNumOperands(instruction); operand++) {
    unsigned count = 0;
    for (size_t i = hints.count; i-- > 0;) { // in llvm-spirv's order
      const struct ir_list hint = ir_list_node(arena, hints, i);
      if (operand_of(regularizer, instruction, hint) == (unsigned)operand)
        decorations[count++] =
            LLVMMDNodeInContext(regularizer->context, hint.items, DECORATION_FIELDS);
    }
    if (count)
      decorate_operand(regularizer, instruction, (unsigned)operand, decorations, count);
  }
  LLVMSetMetadata(instruction, regularizer->cache_controls, NULL);
  return instruction;
}
