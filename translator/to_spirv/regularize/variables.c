// Variables that SPIR-V treats differently. A builtin variable can only be loaded whole, and a
// work-item has no variables of its own outside functions.
#include "translator/to_spirv/regularize/regularize.h"

#include "base/vector.h"
#include "spirv/module.h"
#include "translator/address_space.h"

typedef VECTOR(LLVMValueRef) values;

// A copy, since rewriting a user changes the list.
static values users_of(struct regularizer *regularizer, LLVMValueRef value) {
  values users = {0};
  IR_USES (use, value) {
    VECTOR_PUSH(regularizer->arena, &users, LLVMGetUser(use));
  }
  return users;
}

// How many bytes `pointer` lies past the variable that it comes from.
static LLVMValueRef distance(struct regularizer *regularizer, LLVMValueRef pointer) {
  LLVMValueRef total = LLVMConstNull(build_integer_type(regularizer, NULL, 64));
  for (; !LLVMIsAGlobalVariable(pointer); pointer = LLVMGetOperand(pointer, 0)) {
    if (ir_opcode(pointer) != LLVMGetElementPtr)
      continue;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
      type = i > 1 ? ir_member_type(type, 0) : type;
      LLVMValueRef index = build_resize(regularizer, LLVMGetOperand(pointer, i), 64, true);
      const uint64_t size = LLVMABISizeOfType(regularizer->target->layout, type);
      total = build_binary(regularizer, LLVMAdd, total,
                           build_with(regularizer, LLVMMul, index, (int64_t)size));
    }
  }
  return total;
}

static void load_whole(struct regularizer *regularizer, LLVMValueRef variable, LLVMValueRef load) {
  LLVMTypeRef held = LLVMGlobalGetValueType(variable), type = LLVMTypeOf(load);
  if (LLVMGetOperand(load, 0) == variable && held == type)
    return;
  regularize_move_to(regularizer, load);
  const unsigned bits = ir_integer_bits(held), size = bits / 8;
  if (!size || !(ir_integer_bits(type) || ir_float_bits(type)))
    regularize_refuse(regularizer, "%s cannot be loaded as that type", ir_name(variable));
  LLVMValueRef value = LLVMBuildLoad2(regularizer->builder, held, variable, "");
  LLVMValueRef offset = distance(regularizer, LLVMGetOperand(load, 0));
  if (LLVMSizeOfTypeInBits(regularizer->target->layout, type) <= bits) {
    if (ir_components(held))
      value = LLVMBuildExtractElement(regularizer->builder, value,
                                      build_with(regularizer, LLVMUDiv, offset, size), "");
    if (LLVMTypeOf(value) != type) {
      offset = build_with(regularizer, LLVMMul, build_with(regularizer, LLVMURem, offset, size), 8);
      value = build_binary(regularizer, LLVMLShr, value,
                           build_resize(regularizer, offset, bits, false));
    }
  } else if (!LLVMIsNull(offset)) {
    regularize_refuse(regularizer, "%s cannot be loaded across its components", ir_name(variable));
  }
  regularize_replace(load,
                     LLVMTypeOf(value) == type ? value : build_repack(regularizer, value, type));
}

static void rewrite_users(struct regularizer *regularizer, LLVMValueRef variable,
                          LLVMValueRef pointer, unsigned depth) {
  const values users = users_of(regularizer, pointer);
  VECTOR_FOR_EACH (user, &users) {
    const LLVMOpcode opcode = ir_opcode(*user);
    if (opcode == LLVMLoad)
      load_whole(regularizer, variable, *user);
    if ((opcode != LLVMGetElementPtr && opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast) ||
        depth > SPIRV_NESTING_LIMIT)
      continue;
    rewrite_users(regularizer, variable, *user, depth + 1);
    if (LLVMIsAInstruction(*user) && !LLVMGetFirstUse(*user))
      LLVMInstructionEraseFromParent(*user);
  }
}

void regularize_builtin_variables(struct regularizer *regularizer) {
  IR_GLOBALS (variable, regularizer->module) {
    if (ir_starts_with(ir_name(variable), IR_BUILTIN_PREFIX))
      rewrite_users(regularizer, variable, variable, 0);
  }
}

static LLVMValueRef copy_for_kernel(struct regularizer *regularizer, LLVMValueRef variable,
                                    LLVMValueRef function) {
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
  if (!ir_is_kernel(function) || ir_is_called(function) || !LLVMGetInitializer(variable) ||
      (space != SPACE_PRIVATE && space != SPACE_GENERIC))
    regularize_refuse(regularizer,
                      "the thread-local variable @%s must be defined here, lie in private memory, "
                      "and be used only by kernels that nothing calls",
                      ir_name(variable));
  regularize_move_to(regularizer, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
  LLVMValueRef copy = build_variable(regularizer, LLVMGlobalGetValueType(variable));
  if (LLVMGetAlignment(variable) > LLVMGetAlignment(copy))
    LLVMSetAlignment(copy, LLVMGetAlignment(variable));
  LLVMBuildStore(regularizer->builder, LLVMGetInitializer(variable), copy);
  return LLVMBuildPointerCast(regularizer->builder, copy, LLVMTypeOf(variable), "");
}

static void give_kernels_copies(struct regularizer *regularizer, LLVMValueRef variable) {
  struct map copies = {0};
  const values users = users_of(regularizer, variable);
  VECTOR_FOR_EACH (user, &users) {
    if (!LLVMIsACallInst(*user) ||
        !ir_starts_with(ir_name(LLVMGetCalledValue(*user)), "llvm.threadlocal.address"))
      continue;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(*user));
    uint64_t *copy = map_slot(regularizer->arena, &copies, (uintptr_t)function);
    regularize_move_to(regularizer, *user);
    if (!*copy)
      *copy = (uintptr_t)copy_for_kernel(regularizer, variable, function);
    regularize_replace(*user, (LLVMValueRef)(uintptr_t)*copy);
  }
}

// A work-item is a thread, and lives as long as its kernel runs. A constant can be shared.
void regularize_thread_locals(struct regularizer *regularizer) {
  IR_GLOBALS (variable, regularizer->module) {
    if (LLVMIsThreadLocal(variable) && !LLVMIsGlobalConstant(variable))
      give_kernels_copies(regularizer, variable);
  }
}
