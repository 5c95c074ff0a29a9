#include "host/executable.h"

#include <string.h>

bool executable_load(struct executable *executable, const struct source *source,
                     const struct frontend_options *options,
                     const struct spirv_specialization *specializations, size_t count,
                     struct error *error) {
  struct spirv_module *module = frontend_load(source, options, error);
  if (module && count) {
    struct spirv_module *specialized = spirv_specialize(module, specializations, count, error);
    spirv_module_destroy(module);
    module = specialized;
  }
  if (!module)
    return false;
  struct interp_program *program = interp_program_create(module, module->name, error);
  if (!program) {
    spirv_module_destroy(module);
    return false;
  }
  *executable = (struct executable){module, program};
  return true;
}

void executable_free(struct executable *executable) {
  if (executable->program)
    interp_program_destroy(executable->program);
  spirv_module_destroy(executable->module);
  *executable = (struct executable){0};
}

bool executable_find_kernel(const struct executable *executable, const char *name, size_t *index,
                            struct error *error) {
  const size_t count = interp_kernel_count(executable->program);
  for (*index = 0; *index < count; ++*index)
    if (strcmp(interp_signature(executable->program, *index)->name, name) == 0)
      return true;
  struct text names = {0};
  for (size_t i = 0; i < count; i++)
    text_format(&names, "%s%s", i ? ", " : "", interp_signature(executable->program, i)->name);
  error_set(error, "there is no kernel '%s'; the program has %s", name,
            count ? text_string(&names) : "none");
  text_free(&names);
  return false;
}
