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

static void add_variable(struct compiler *compiler, LLVMValueRef global) {
  struct native_program *program = compiler->program;
  LLVMTypeRef type = LLVMGlobalGetValueType(global);
  const char *name = source_name(global), *dot = strrchr(name, '.');
  const size_t alignment = LLVMGetAlignment(global);
  struct region region = {
      .size = LLVMTypeIsSized(type) ? LLVMABISizeOfType(compiler->layout, type) : 0,
      .space = space_of(global),
      .access = LLVMIsGlobalConstant(global) ? ACCESS_READ : ACCESS_READ_WRITE,
  };
  // Clang puts the kernel's name before that of a local variable.
  region.name = arena_string(compiler->arena, region.space == SPACE_LOCAL && dot ? dot + 1 : name);
  region.start = (uintptr_t)shared_storage(
      compiler, storage_name(compiler, program->variables.count), region.size,
      alignment > BUFFER_ALIGNMENT ? alignment : BUFFER_ALIGNMENT);
  // C and C++ put their variables in the private address space, though all share them.
  const bool is_shared = region.space == SPACE_GLOBAL || region.space == SPACE_PRIVATE;
  const bool is_export = is_shared && region.access & ACCESS_WRITE &&
                         bytes_map_get(&compiler->exported, name, strlen(name)) &&
                         !type_holds(type, is_pointer);
  VECTOR_PUSH(compiler->arena, &program->variables, (struct variable){region, NULL, is_export});
  const size_t number = program->variables.count;
  *map_slot(compiler->arena, &compiler->variable_numbers, (uintptr_t)global) = number;
  if (is_export)
    *bytes_map_slot(compiler->arena, &program->export_numbers, name, strlen(name)) = number;
}

void compile_list_variables(struct compiler *compiler) {
  FOR_EACH_VARIABLE (global, compiler->module)
    add_variable(compiler, global);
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
