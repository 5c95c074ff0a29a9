// The --fnvar- flags, which choose among the variants of SPV_INTEL_function_variants.
#pragma once

#include "spirv/module.h"

// As given on the command line, or NULL.
struct variant_flags {
  bool is_enabled;
  const char *category, *family, *architecture, *target, *features, *capabilities;
  const char *output;
};

// Gives the module for the device that the flags describe, or NULL. It is also written to the
// flags' output, if they name one.
struct spirv_module *variants_choose(const struct spirv_module *module,
                                     const struct variant_flags *flags, struct error *error);
