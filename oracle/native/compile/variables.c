// Program-scope and local variables live in the engine's memory, so that it can reset them and
// knows their bounds. The module keeps only their first values.
#include "oracle/native/compile/compile.h"

#include <string.h>

enum { SPIR_PRIVATE, SPIR_GLOBAL, SPIR_CONSTANT, SPIR_LOCAL };

static enum memory_space space_of(LLVMValueRef variable) {
  switch (LLVMGetPointerAddressSpace(LLVMTypeOf(variable))) {
  case SPIR_PRIVATE: return SPACE_PRIVATE;
  case SPIR_CONSTANT: return SPACE_CONSTANT;
  case SPIR_LOCAL: return SPACE_LOCAL;
  default: return SPACE_GLOBAL;
  }
}

static const char *storage_name(struct compiler *compiler, size_t index) {
  return arena_format(compiler->arena, "variable.%zu", index);
}

void compile_list_variables(struct compiler *compiler) {
  struct native_program *program = compiler->program;
  FOR_EACH_VARIABLE (global, compiler->module) {
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const bool is_sized = LLVMTypeIsSized(type);
    const char *name = source_name(global), *dot = strrchr(name, '.');
    struct variable variable = {.space = space_of(global),
                                .is_constant = LLVMIsGlobalConstant(global),
                                .size = is_sized ? LLVMABISizeOfType(compiler->layout, type) : 0};
    // Clang puts the kernel's name before that of a local variable.
    variable.name =
        arena_string(compiler->arena, variable.space == SPACE_LOCAL && dot ? dot + 1 : name);
    const size_t asked = LLVMGetAlignment(global);
    variable.storage =
        shared_storage(compiler, storage_name(compiler, program->variables.count), variable.size,
                       asked > BUFFER_ALIGNMENT ? asked : BUFFER_ALIGNMENT);
    VECTOR_PUSH(compiler->arena, &program->variables, variable);
    *map_slot(compiler->arena, &compiler->variable_numbers, (uintptr_t)global) =
        program->variables.count;
  }
}

void compile_place_variables(struct compiler *compiler) {
  FOR_EACH_VARIABLE (global, compiler->module) {
    const uint64_t number = map_get(&compiler->variable_numbers, (uintptr_t)global);
    if (!number)
      continue;
    LLVMValueRef storage = LLVMAddGlobalInAddressSpace(
        compiler->module, compiler->i8, storage_name(compiler, number - 1),
        LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    LLVMReplaceAllUsesWith(global, storage);
    LLVMValueRef value = LLVMGetInitializer(global);
    if (!value || LLVMIsUndef(value))
      continue;
    value_rename(global, arena_format(compiler->arena, INITIAL_PREFIX "%zu", (size_t)number - 1));
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
    LLVMSetThreadLocal(global, false);
  }
}
