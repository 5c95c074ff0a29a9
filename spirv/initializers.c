#include "spirv/initializers.h"

#include "base/map.h"
#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

struct listed {
  uint64_t priority;
  size_t position;
  spirv_id function;
};

struct initializer_search {
  struct arena *arena;
  const struct spirv_module *module;
  VECTOR(struct listed) listed;
};

static bool is_composite(struct spirv_instruction constant) {
  return constant.opcode == SpvOpConstantComposite || constant.opcode == SpvOpSpecConstantComposite;
}

static bool is_pointer_cast(struct spirv_instruction constant) {
  return constant.opcode == SpvOpSpecConstantOp &&
         (constant.operands[0] == SpvOpBitcast || constant.operands[0] == SpvOpPtrCastToGeneric);
}

// An element is {priority, function, data}. One with no function stands for nothing.
static void read_element(struct initializer_search *search, struct spirv_instruction element) {
  const struct spirv_module *module = search->module;
  if (element.opcode == SpvOpConstantNull)
    return;
  uint64_t priority = 0;
  if (!is_composite(element) || element.operand_count < 2 ||
      !spirv_integer_constant(module, element.operands[0], &priority))
    spirv_fail(search->arena, module, element, "this is not a priority and a function");
  struct spirv_instruction pointer = spirv_definition(module, element.operands[1]);
  while (is_pointer_cast(pointer))
    pointer = spirv_definition(module, pointer.operands[1]);
  if (pointer.opcode == SpvOpConstantNull)
    return;
  if (pointer.opcode != SpvOpConstantFunctionPointerINTEL)
    spirv_fail(search->arena, module, pointer, "this constructor or destructor is not a function");
  const struct listed listed = {priority, search->listed.count, pointer.operands[0]};
  VECTOR_PUSH(search->arena, &search->listed, listed);
}

static void read_list(struct initializer_search *search, struct spirv_instruction variable) {
  const struct spirv_instruction list = spirv_definition(search->module, variable.operands[1]);
  if (list.opcode == SpvOpConstantNull)
    return;
  if (!is_composite(list))
    spirv_fail(search->arena, search->module, list, "this is not a list of functions");
  for (size_t i = 0; i < list.operand_count; i++)
    read_element(search, spirv_definition(search->module, list.operands[i]));
}

static bool is_list_named(const struct spirv_module *module, struct spirv_instruction variable,
                          const char *wanted) {
  if (variable.opcode != SpvOpVariable || variable.operand_count < 2)
    return false;
  const char *name = spirv_linkage(module, variable.result, NULL);
  name = name ? name : spirv_name(module, variable.result);
  return name && strcmp(name, wanted) == 0;
}

bool spirv_is_function_list(const struct spirv_module *module, struct spirv_instruction variable) {
  return is_list_named(module, variable, "llvm.global_ctors") ||
         is_list_named(module, variable, "llvm.global_dtors");
}

static int compare_listed(const void *left, const void *right) {
  const struct listed *a = left, *b = right;
  if (a->priority != b->priority)
    return a->priority < b->priority ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static bool has_entry_point_with(const struct spirv_module *module, SpvExecutionMode mode) {
  for (size_t i = 0; i < module->entry_point_count; i++)
    if (spirv_execution_mode(module, module->entry_points[i].function, mode))
      return true;
  return false;
}

struct spirv_functions spirv_functions_run_as(struct arena *arena,
                                              const struct spirv_module *module,
                                              SpvExecutionMode mode) {
  const bool is_final = mode == SpvExecutionModeFinalizer;
  struct initializer_search search = {arena, module};
  VECTOR(spirv_id) with_mode = {0}, functions = {0};
  SPIRV_FOR_EACH (instruction, module, module->declarations)
    if (is_list_named(module, instruction, is_final ? "llvm.global_dtors" : "llvm.global_ctors"))
      read_list(&search, instruction);
  if (has_entry_point_with(module, mode))
    SPIRV_FOR_EACH (instruction, module, module->globals)
      if (instruction.opcode == SpvOpExecutionMode && instruction.operands[1] == (uint32_t)mode)
        VECTOR_PUSH(arena, &with_mode, instruction.operands[0]);

  // Constructors run from the lowest priority up, and destructors the other way.
  const size_t count = search.listed.count;
  if (count)
    qsort(search.listed.items, count, sizeof(struct listed), compare_listed);
  struct map is_taken = {0};
  for (size_t i = 0; i < count; i++) {
    const spirv_id function = search.listed.items[is_final ? count - 1 - i : i].function;
    VECTOR_PUSH(arena, &functions, function);
    *map_slot(arena, &is_taken, function) = true;
  }
  VECTOR_FOR_EACH (function, &with_mode) {
    if (!map_get(&is_taken, *function))
      VECTOR_PUSH(arena, &functions, *function);
    *map_slot(arena, &is_taken, *function) = true;
  }
  return (struct spirv_functions){functions.items, functions.count};
}
