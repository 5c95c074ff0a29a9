#include "spirv/validate.h"

#include "base/map.h"
#include "base/vector.h"
#include "spirv/spirv_tools.h"
#include "spirv/support.h"
#include "spirv/validate/long_functions.h"
#include "spirv/validate/view.h"

#include <string.h>

struct validation {
  struct arena *arena;
  const struct spirv_module *module;
  struct spirv_view view;
  bool has_tool_failed;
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

static void validate(void *context) {
  struct validation *validation = context;
  const struct spirv_module *module = validation->module;
  struct spirv_view *view = &validation->view;
  check_entry_point_names(validation);
  while (spirv_next_slice(validation->arena, &view->slice)) {
    struct error error;
    spirv_fill_view(view);
    const enum spirv_tools_answer answer = spirv_tools_validate(&view->binary, &error);
    validation->has_tool_failed = answer == SPIRV_TOOLS_FAILED;
    if (answer != SPIRV_TOOLS_ACCEPTED)
      arena_fail(validation->arena, "%s: %s%s", module->name,
                 validation->has_tool_failed ? "" : "invalid SPIR-V: ", error.message);
  }
  spirv_check_flow(validation->arena, module, view->repairs);
}

static enum spirv_validity judge_view(const struct spirv_module *module, bool repairs,
                                      struct error *error) {
  struct arena *arena = arena_create();
  if (!arena) {
    error_out_of_memory(error);
    return SPIRV_UNJUDGED;
  }
  struct validation validation = {arena, module, {arena, {module}, repairs}};
  const bool is_valid = arena_guard(arena, validate, &validation, error);
  text_free(&validation.view.binary);
  arena_destroy(arena);
  if (is_valid)
    return SPIRV_VALID;
  return validation.has_tool_failed ? SPIRV_UNJUDGED : SPIRV_INVALID;
}

// A stand-in must never be what makes a module invalid. A large one would take too long whole.
static bool is_valid_whole(const struct spirv_module *module) {
  bool is_large = module->entry_point_count > SPIRV_SLICE_ENTRY_POINTS;
  for (size_t index = 0; index < module->function_count; index++)
    is_large |= spirv_is_long_function(&module->functions[index]);
  const struct text whole = {(char *)module->words, module->word_count * sizeof *module->words};
  struct error ignored;
  return !is_large && spirv_tools_validate(&whole, &ignored) == SPIRV_TOOLS_ACCEPTED;
}

// SPIRV-Tools of before these extensions' present form rejects some of their valid uses.
static const char *extension_beyond_validator(const struct spirv_module *module) {
  if (spirv_enumerant(SPIRV_KIND_CAPABILITY, SpvCapabilityUntypedPointersKHR))
    return NULL; // the grammar is a current one, and so is SPIRV-Tools
  static const char *const stems[] = {"_arbitrary_precision_", "_vector_compute",
                                      "_function_pointers",    "_inline_assembly",
                                      "_usm_storage_classes",  "_variable_length_array"};
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    const char *name = spirv_string_at(instruction.operands);
    for (size_t index = 0; instruction.opcode == SpvOpExtension && index < COUNT_OF(stems); index++)
      if (strstr(name, stems[index]))
        return name;
  }
  return NULL;
}

// If the complaint may only show this build's age, replaces it by one that blames no one.
static bool is_excused(const struct spirv_module *module, struct error *error) {
  const char *extension = extension_beyond_validator(module);
  struct error reason;
  if (extension)
    error_set(&reason, "it uses %s, which this build's SPIRV-Tools cannot check", extension);
  else if (!spirv_is_newer_than_grammar(module->words, module->word_count * sizeof(uint32_t),
                                        &reason))
    return false;
  error_set(error, "%s: %s", module->name, reason.message);
  return true;
}

enum spirv_validity spirv_judge(const struct spirv_module *module, struct error *error) {
  if (spirv_is_shader(module->words, module->word_count * sizeof *module->words, error)) {
    error_prefix(error, "%s", module->name);
    return SPIRV_UNJUDGED;
  }
  const enum spirv_validity as_written = judge_view(module, false, error);
  if (as_written != SPIRV_INVALID)
    return as_written;
  if (is_valid_whole(module))
    return SPIRV_VALID;
  struct error graver;
  const enum spirv_validity repaired = judge_view(module, true, &graver);
  if (repaired == SPIRV_VALID)
    return SPIRV_TOLERABLE;
  if (repaired == SPIRV_INVALID)
    *error = graver;
  return is_excused(module, error) ? SPIRV_UNJUDGED : SPIRV_INVALID;
}

bool spirv_validate(const struct spirv_module *module, struct error *error) {
  return spirv_judge(module, error) == SPIRV_VALID;
}
