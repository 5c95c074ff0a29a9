// Gives values to a module's specialization constants.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct spirv_module;

struct specialization {
  uint32_t id;
  const char *value; // text until the program says what type the constant has; or NULL
  uint64_t bits;     // the value, if there is no text
};

// Gives a copy of the module with these constants set, and destroys `module`. With none to set it
// gives `module` itself. NULL on failure, or if `module` is NULL.
struct spirv_module *specialize_module(struct spirv_module *module,
                                       const struct specialization *specializations, size_t count,
                                       struct error *error);
