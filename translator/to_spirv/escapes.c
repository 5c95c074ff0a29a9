#include "translator/to_spirv/escapes.h"

#include "base/map.h"
#include "base/vector.h"

// Values that are each visited once, in the order in which they are added.
struct worklist {
  struct arena *arena;
  VECTOR(LLVMValueRef) values;
  struct map is_added;
};

static void add(struct worklist *list, LLVMValueRef value) {
  if (map_get(&list->is_added, (uintptr_t)value))
    return;
  *map_slot(list->arena, &list->is_added, (uintptr_t)value) = true;
  VECTOR_PUSH(list->arena, &list->values, value);
}

// A builtin or an intrinsic keeps no pointer, but may give one back.
static bool follow_call(struct worklist *list, LLVMValueRef call, LLVMValueRef pointer) {
  LLVMValueRef callee = ir_called_function(call);
  if (!callee)
    return false;
  if (LLVMIsDeclaration(callee) && ir_is_pointer(call))
    add(list, call);
  for (unsigned i = 0; !LLVMIsDeclaration(callee) && i < LLVMGetNumArgOperands(call); i++) {
    if (LLVMGetOperand(call, i) != pointer)
      continue;
    if (i >= LLVMCountParams(callee))
      return false;
    add(list, LLVMGetParam(callee, i));
  }
  return true;
}

// Adds the pointers that `user` derives. False if the pointer escapes there.
static bool follow(struct worklist *list, LLVMValueRef user, LLVMValueRef pointer) {
  switch (ir_opcode(user)) {
  case LLVMLoad: return true;
  case LLVMStore: return LLVMGetOperand(user, 0) != pointer;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    return LLVMGetOperand(user, (unsigned)LLVMGetNumOperands(user) - 1) != pointer;
  case LLVMGetElementPtr:
  case LLVMBitCast:
  case LLVMAddrSpaceCast: add(list, user); return true;
  case LLVMCall: return follow_call(list, user, pointer);
  default: return false;
  }
}

bool pointer_escapes(struct arena *arena, LLVMValueRef pointer) {
  const bool may_merge = LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer);
  struct worklist list = {arena};
  add(&list, pointer);
  for (size_t next = 0; next < list.values.count; next++) {
    LLVMValueRef derived = list.values.items[next];
    IR_USES (use, derived) {
      LLVMValueRef user = LLVMGetUser(use);
      if (may_merge && (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)))
        add(&list, user);
      else if (!follow(&list, user, derived))
        return true;
    }
  }
  return false;
}

bool variable_has_one_kernel(struct arena *arena, LLVMValueRef variable) {
  struct worklist list = {arena};
  LLVMValueRef only = NULL;
  add(&list, variable);
  for (size_t next = 0; next < list.values.count; next++) {
    IR_USES (use, list.values.items[next]) {
      LLVMValueRef user = LLVMGetUser(use);
      if (LLVMIsAConstantExpr(user)) {
        add(&list, user);
        continue;
      }
      if (!LLVMIsAInstruction(user))
        return false;
      LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
      if (only && only != function)
        return false;
      only = function;
    }
  }
  return only && ir_is_kernel(only) && !ir_is_called(only);
}

bool instruction_may_repeat(struct arena *arena, LLVMValueRef instruction) {
  LLVMBasicBlockRef start = LLVMGetInstructionParent(instruction);
  if (!LLVMGetFirstUse(LLVMBasicBlockAsValue(start)))
    return false;
  struct worklist list = {arena};
  add(&list, LLVMBasicBlockAsValue(start));
  for (size_t next = 0; next < list.values.count; next++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(list.values.items[next]));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
      if (LLVMGetSuccessor(end, i) == start)
        return true;
      add(&list, LLVMBasicBlockAsValue(LLVMGetSuccessor(end, i)));
    }
  }
  return false;
}
