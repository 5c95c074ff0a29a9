// LLVM gives a cooperative matrix the size of a pointer, and optimised code reaches the matrices of
// an array by offsets in bytes. In SPIR-V a matrix has no known size, so those become indexes
// again.
#include "translator/to_spirv/regularize/regularize.h"

#include "translator/extensions/extensions.h"

enum { LINK_LIMIT = 256 };

struct contents {
  LLVMTypeRef matrix; // the first, or NULL
  bool is_mixed;      // with anything but matrices of that type
};

static void survey(struct contents *contents, LLVMTypeRef type, unsigned depth) {
  if (depth < SPIRV_NESTING_LIMIT && ir_type_is(type, LLVMArrayTypeKind)) {
    survey(contents, LLVMGetElementType(type), depth + 1);
  } else if (depth < SPIRV_NESTING_LIMIT && ir_type_is(type, LLVMStructTypeKind)) {
    for (unsigned i = 0; i < ir_member_count(type); i++)
      survey(contents, ir_member_type(type, i), depth + 1);
  } else if (!contents->matrix && extensions_is_matrix(type)) {
    contents->matrix = type;
  } else {
    contents->is_mixed |= type != contents->matrix;
  }
}

static struct contents contents_of(struct regularizer *regularizer, LLVMTypeRef type) {
  uint64_t *slot = map_slot(regularizer->arena, &regularizer->matrix_contents, (uintptr_t)type);
  if (!*slot) {
    struct contents *contents = ARENA_NEW(regularizer->arena, struct contents);
    survey(contents, type, 0);
    *slot = (uintptr_t)contents;
  }
  return *(struct contents *)(uintptr_t)*slot;
}

// What the variable holds that the address lies in. Through any other pointer, all that is known is
// whether a matrix is loaded or stored there.
static struct contents contents_around(struct regularizer *regularizer, LLVMValueRef address) {
  LLVMValueRef base = address;
  for (unsigned i = 0;
       i < LINK_LIMIT && (LLVMIsAGetElementPtrInst(base) || LLVMIsAAddrSpaceCastInst(base)); i++)
    base = LLVMGetOperand(base, 0);
  if (LLVMIsAAllocaInst(base))
    return contents_of(regularizer, LLVMGetAllocatedType(base));
  IR_USES (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if ((LLVMIsALoadInst(user) && extensions_is_matrix(LLVMTypeOf(user))) ||
        (LLVMIsAStoreInst(user) && extensions_is_matrix(ir_operand_type(user, 0))))
      return (struct contents){LLVMIsALoadInst(user) ? LLVMTypeOf(user) : ir_operand_type(user, 0)};
  }
  return (struct contents){0};
}

LLVMValueRef regularize_matrix_address(struct regularizer *regularizer, LLVMValueRef address) {
  LLVMTypeRef source = LLVMGetGEPSourceElementType(address);
  if (!ir_is_pointer(address) || LLVMGetNumOperands(address) != 2 ||
      LLVMIsNull(LLVMGetOperand(address, 1)) || contents_of(regularizer, source).matrix)
    return NULL;
  const struct contents contents = contents_around(regularizer, address);
  if (!contents.matrix)
    return NULL;
  if (contents.is_mixed)
    regularize_refuse(regularizer,
                      "an offset in bytes cannot be taken in a variable that holds both "
                      "cooperative matrices and other types");
  LLVMTargetDataRef layout = regularizer->target->layout;
  LLVMValueRef steps = build_resize(regularizer, LLVMGetOperand(address, 1),
                                    regularizer->target->address_bits, true);
  LLVMValueRef bytes = build_with(regularizer, LLVMMul, steps, LLVMABISizeOfType(layout, source));
  LLVMValueRef index =
      build_with(regularizer, LLVMSDiv, bytes, LLVMABISizeOfType(layout, contents.matrix));
  return LLVMBuildGEP2(regularizer->builder, contents.matrix, LLVMGetOperand(address, 0), &index, 1,
                       "");
}
