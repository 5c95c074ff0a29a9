// Checks each call through a pointer: it must reach a function of the module whose type fits.
#include "oracle/native/compile/compile.h"

struct guards {
  struct compiler *compiler;
  VECTOR(LLVMValueRef) targets; // the functions whose addresses are taken
  struct map by_type;
};

static bool is_address_taken(LLVMValueRef function) {
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsACallInst(user) || use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1))
      return true;
  }
  return false;
}

// A function that takes an address, and returns only if a call of this type may go there.
static LLVMValueRef build_guard(struct guards *guards, LLVMTypeRef type) {
  struct compiler *compiler = guards->compiler;
  LLVMBuilderRef builder = compiler->builder;
  LLVMValueRef guard = LLVMAddFunction(
      compiler->module, "guard.call",
      LLVMFunctionType(LLVMVoidTypeInContext(compiler->context), &compiler->i64, 1, false));
  LLVMSetLinkage(guard, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(compiler->context, guard, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef address = LLVMGetParam(guard, 0);
  LLVMValueRef fits = LLVMConstNull(LLVMInt1TypeInContext(compiler->context));
  VECTOR_FOR_EACH (target, &guards->targets) {
    if (!call_can_be_adapted(compiler, type, *target))
      continue;
    LLVMValueRef known = build_cast(compiler, *target, compiler->i64);
    fits = LLVMBuildOr(builder, fits, LLVMBuildICmp(builder, LLVMIntEQ, address, known, ""), "");
  }
  BUILD_ENGINE_CALL(compiler, callee, address, fits);
  LLVMBuildRetVoid(builder);
  return guard;
}

static void guard_call(struct guards *guards, LLVMValueRef call) {
  struct compiler *compiler = guards->compiler;
  LLVMTypeRef type = LLVMGetCalledFunctionType(call);
  uint64_t *slot = map_slot(compiler->arena, &guards->by_type, (uintptr_t)type);
  if (!*slot)
    *slot = (uintptr_t)build_guard(guards, type);
  LLVMValueRef guard = (LLVMValueRef)(uintptr_t)*slot;
  build_before(compiler, call);
  LLVMValueRef address = build_cast(compiler, LLVMGetCalledValue(call), compiler->i64);
  LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(guard), guard, &address, 1, "");
}

void compile_guard_indirect_calls(struct compiler *compiler) {
  struct guards guards = {compiler};
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (!LLVMIsDeclaration(function) && is_address_taken(function))
      VECTOR_PUSH(compiler->arena, &guards.targets, function);
  }
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (!is_own(function))
      continue;
    FOR_EACH_INSTRUCTION (call, function) {
      if (LLVMIsACallInst(call) && !called_function(call) &&
          !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        guard_call(&guards, call);
    }
  }
}
