// SPV_INTEL_function_variants: makes the module for one device out of one that serves several.
#pragma once

#include "spirv/module.h"

// The caller owns the numbers. An empty list matches whatever the module asks for.
struct spirv_numbers {
  const uint32_t *items;
  size_t count;
};

struct spirv_device {
  struct spirv_numbers category, family, architecture, target; // at most one each
  struct spirv_numbers features, capabilities;
};

// Gives a new module with nothing conditional in it, or NULL. Other specialization constants that
// conditions depend on take their defaults.
struct spirv_module *spirv_choose_variants(const struct spirv_module *module,
                                           const struct spirv_device *device, struct error *error);
