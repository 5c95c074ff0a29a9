// Joins a module's constructors into one kernel, and its destructors into another.
#include "oracle/native/compile/compile.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

struct member {
  uint64_t priority;
  size_t position;
  LLVMValueRef function;
};

typedef VECTOR(struct member) members;

static int compare_members(const void *left, const void *right) {
  const struct member *a = left, *b = right;
  if (a->priority != b->priority)
    return a->priority < b->priority ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

// Each element of the list is {priority, function, data}.
static members members_by_priority(struct compiler *compiler, const char *name) {
  members found = {0};
  LLVMValueRef variable = LLVMGetNamedGlobal(compiler->module, name);
  LLVMValueRef list = variable ? LLVMGetInitializer(variable) : NULL;
  for (int i = 0; list && i < LLVMGetNumOperands(list); i++) {
    LLVMValueRef element = LLVMGetOperand(list, i);
    LLVMValueRef priority = LLVMGetAggregateElement(element, 0);
    LLVMValueRef function = LLVMGetAggregateElement(element, 1);
    while (LLVMIsAConstantExpr(function))
      function = LLVMGetOperand(function, 0);
    if (LLVMIsNull(function))
      continue;
    if (!LLVMIsAConstantInt(priority) || !LLVMIsAFunction(function))
      arena_fail(compiler->arena, "%s: element %d of %s is not a priority and a function",
                 compiler->program->file, i, name);
    const struct member member = {LLVMConstIntGetZExtValue(priority), found.count, function};
    VECTOR_PUSH(compiler->arena, &found, member);
  }
  if (found.count)
    qsort(found.items, found.count, sizeof *found.items, compare_members);
  return found;
}

struct joined {
  struct compiler *compiler;
  const char *name;
  LLVMValueRef kernel; // made with the first call
  struct map is_called;
};

static void add_call(struct joined *joined, LLVMValueRef function) {
  struct compiler *compiler = joined->compiler;
  if (LLVMCountParams(function))
    arena_fail(compiler->arena, "%s: %s is one of the %s, and has parameters",
               compiler->program->file, value_name(function), joined->name);
  if (!joined->kernel) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(compiler->context), NULL, 0, false);
    joined->kernel = LLVMAddFunction(compiler->module, joined->name, type);
    LLVMSetFunctionCallConv(joined->kernel, LLVMSPIRKERNELCallConv);
    LLVMPositionBuilderAtEnd(compiler->builder,
                             LLVMAppendBasicBlockInContext(compiler->context, joined->kernel, ""));
  }
  LLVMValueRef call =
      LLVMBuildCall2(compiler->builder, LLVMGlobalGetValueType(function), function, NULL, 0, "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
  *map_slot(compiler->arena, &joined->is_called, (uintptr_t)function) = true;
}

// Each node of the metadata is {kernel, mode, operands...}.
static void add_calls_by_mode(struct joined *joined, SpvExecutionMode mode) {
  static const char list[] = "spirv.ExecutionMode";
  const struct compiler *compiler = joined->compiler;
  const unsigned node_count = LLVMGetNamedMetadataNumOperands(compiler->module, list);
  LLVMValueRef *nodes = ARENA_ARRAY(compiler->arena, LLVMValueRef, node_count + 1);
  LLVMGetNamedMetadataOperands(compiler->module, list, nodes);
  for (unsigned i = 0; i < node_count; i++) {
    unsigned count;
    LLVMValueRef *operands = metadata_operands(compiler->arena, nodes[i], &count);
    if (count >= 2 && LLVMIsAFunction(operands[0]) && LLVMIsAConstantInt(operands[1]) &&
        LLVMConstIntGetZExtValue(operands[1]) == mode &&
        !map_get(&joined->is_called, (uintptr_t)operands[0]))
      add_call(joined, operands[0]);
  }
}

static void join(struct compiler *compiler, const char *name, const char *list,
                 SpvExecutionMode mode) {
  struct joined joined = {compiler, name};
  const members listed = members_by_priority(compiler, list);
  const bool descends = mode == SpvExecutionModeFinalizer;
  for (size_t i = 0; i < listed.count; i++)
    add_call(&joined, listed.items[descends ? listed.count - 1 - i : i].function);
  add_calls_by_mode(&joined, mode);
  if (!joined.kernel)
    return;
  LLVMBuildRetVoid(compiler->builder);
  compiler->program->joined_kernel_count++;
}

void compile_join_initializers(struct compiler *compiler) {
  join(compiler, LIFETIME_INITIALIZERS, "llvm.global_ctors", SpvExecutionModeInitializer);
  join(compiler, LIFETIME_FINALIZERS, "llvm.global_dtors", SpvExecutionModeFinalizer);
}
