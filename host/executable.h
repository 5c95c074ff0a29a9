// A module that is ready to run: what a built program is to the driver and to the library alike.
// It owns the module and the interpreter's program. All zeros is empty.
#pragma once

#include "frontend/frontend.h"
#include "interp/interp.h"
#include "spirv/read.h"

struct executable {
  struct spirv_module *module;
  struct interp_program *program;
};

bool executable_load(struct executable *executable, const struct source *source,
                     const struct frontend_options *options,
                     const struct spirv_specialization *specializations, size_t count,
                     struct error *error);
void executable_free(struct executable *executable);

bool executable_find_kernel(const struct executable *executable, const char *name, size_t *index,
                            struct error *error);
