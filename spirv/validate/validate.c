#include "spirv/validate.h"

#include "base/map.h"
#include "spirv/spirv_tools.h"
#include "spirv/validate/long_functions.h"
#include "spirv/validate/view.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

enum { FIRST_EXTENDED_OPERAND = 2 }; // after the set and the number

struct validation {
  struct arena *arena;
  const struct spirv_module *module;
  struct text view;
};

// Two kernels of one name may be in different slices.
static void check_entry_point_names(const struct validation *validation) {
  const struct spirv_module *module = validation->module;
  struct bytes_map seen = {0};
  for (size_t index = 0; index < module->entry_point_count; index++) {
    const struct spirv_entry_point *entry = &module->entry_points[index];
    const char *key = arena_format(validation->arena, "%u %s", entry->model, entry->name);
    if ((*bytes_map_slot(validation->arena, &seen, key, strlen(key)))++)
      arena_fail(validation->arena, "%s: invalid SPIR-V: two entry points are named '%s'",
                 module->name, entry->name);
  }
}

// SPIRV-Tools crashes on an extended instruction whose operand has no type. It knows sets that the
// grammar here lacks, such as GLSL's, and all their operands are values.
static void check_extended_operand(void *context, struct spirv_instruction instruction,
                                   struct spirv_operand operand) {
  const struct validation *validation = context;
  const struct spirv_module *module = validation->module;
  const enum spirv_set set = spirv_set_of(module, instruction.operands[0]);
  const bool is_value =
      set == SPIRV_SET_UNKNOWN || (set == SPIRV_SET_OPENCL && operand.kind == SPIRV_KIND_ID_REF);
  const spirv_id id = instruction.operands[operand.index];
  if (operand.index >= FIRST_EXTENDED_OPERAND && is_value && !spirv_type_of(module, id))
    spirv_fail(validation->arena, module, instruction, "invalid SPIR-V: %%%u is not a value", id);
}

// It also crashes when it asks the width of a first operand that is not made of numbers.
static void check_extended(struct validation *validation, struct spirv_instruction instruction) {
  const struct spirv_module *module = validation->module;
  spirv_visit_operands(module, instruction, check_extended_operand, validation);
  const uint32_t number = instruction.operands[1];
  if (spirv_set_of(module, instruction.operands[0]) != SPIRV_SET_OPENCL ||
      number == OpenCLstd_Printf || number == OpenCLstd_Prefetch)
    return;
  const spirv_id first = instruction.operands[FIRST_EXTENDED_OPERAND];
  const SpvOp kind =
      spirv_opcode_of(module, spirv_scalar_type(module, spirv_type_of(module, first)));
  if (kind != SpvOpTypeInt && kind != SpvOpTypeFloat)
    spirv_fail(validation->arena, module, instruction,
               "invalid SPIR-V: %%%u is not a value made of numbers", first);
}

static void validate(void *context) {
  struct validation *validation = context;
  const struct spirv_module *module = validation->module;
  check_entry_point_names(validation);
  SPIRV_FOR_EACH (instruction, module, module->all)
    if (instruction.opcode == SpvOpExtInst)
      check_extended(validation, instruction);
  struct spirv_slice slice = {module};
  while (spirv_next_slice(validation->arena, &slice)) {
    struct error error;
    text_clear(&validation->view);
    spirv_copy_for_validator(&slice, &validation->view);
    if (!spirv_tools_validate(&validation->view, &error))
      arena_fail(validation->arena, "%s: %s", module->name, error.message);
  }
  spirv_check_long_functions(validation->arena, module);
}

bool spirv_validate(const struct spirv_module *module, struct error *error) {
  struct validation validation = {arena_create(), module};
  const bool is_valid = validation.arena
                            ? arena_guard(validation.arena, validate, &validation, error)
                            : error_out_of_memory(error);
  text_free(&validation.view);
  arena_destroy(validation.arena);
  return is_valid;
}
