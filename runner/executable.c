#include "runner/executable.h"

#include "frontend/builtins.h"
#include "interp/interp.h"

#include <string.h>

bool executable_load(struct executable *executable, const struct source *source,
                     const struct frontend_options *options,
                     const struct specialization *specializations, size_t count,
                     struct error *error) {
  struct spirv_module *module = frontend_load(source, options, error);
  module = specialize_module(module, specializations, count, error);
  return executable_adopt(executable, module, error);
}

static bool read_signatures(struct executable *executable, struct error *error) {
  executable->arena = arena_create();
  if (!executable->arena)
    return error_out_of_memory(error);
  return signatures_from_module(executable->arena, executable->module, &executable->signatures,
                                &executable->kernel_count, error);
}

bool executable_adopt(struct executable *executable, struct spirv_module *module,
                      struct error *error) {
  *executable = (struct executable){.module = frontend_supply_builtins(module, error)};
  if (executable->module && read_signatures(executable, error))
    return true;
  executable_free(executable);
  return false;
}

bool executable_start(struct executable *executable, struct error *error) {
  executable->program = interp_program_create(executable->module, executable->module->name, error);
  return executable->program != NULL;
}

void executable_use_cache(const struct executable *executable) {
  interp_use_cache(executable->program);
}

bool executable_restart(struct executable *executable, struct error *error) {
  interp_program_destroy(executable->program);
  return executable_start(executable, error);
}

void executable_free(struct executable *executable) {
  if (executable->program)
    interp_program_destroy(executable->program);
  spirv_module_destroy(executable->module);
  arena_destroy(executable->arena);
  *executable = (struct executable){0};
}

bool executable_find_kernel(const struct executable *executable, const char *name, size_t *index,
                            struct error *error) {
  const size_t count = executable->kernel_count;
  for (*index = 0; *index < count; ++*index)
    if (strcmp(executable->signatures[*index].name, name) == 0)
      return true;
  struct text names = {0};
  for (size_t i = 0; i < count; i++)
    text_format(&names, "%s%s", i ? ", " : "", executable->signatures[i].name);
  error_set(error, "there is no kernel '%s'; the program has %s", name,
            count ? text_string(&names) : "none");
  text_free(&names);
  return false;
}

size_t signatures_lone_kernel(const struct signature *signatures, size_t count) {
  size_t lone = 0, found = 0;
  for (size_t i = 0; i < count; i++)
    if (count == 1 || signatures[i].role == ROLE_KERNEL) {
      lone = i;
      found++;
    }
  return found == 1 ? lone : count;
}

struct kernel *executable_kernel(const struct executable *executable, size_t index,
                                 struct error *error) {
  return interp_kernel(executable->program, index, error);
}

bool executable_print_lowered(const struct executable *executable, size_t index, struct text *text,
                              struct error *error) {
  return interp_print_lowered(executable->program, index, text, error);
}

struct lifetime *executable_lifetime(const struct executable *executable) {
  return interp_lifetime(executable->program);
}

uint8_t *executable_variable(const struct executable *executable, uint32_t id, size_t *size) {
  return interp_variable(executable->program, id, size);
}

void executable_move_variable(const struct executable *executable, uint32_t id, uint8_t *data) {
  interp_move_variable(executable->program, id, data);
}

size_t executable_variable_bytes(const struct executable *executable) {
  return interp_global_variable_bytes(executable->program);
}
