// SPIRV-Tools walks up the dominator tree for each use of a value, which is quadratic in a function
// of many blocks. It is shown such a function without its edges and phis, and the rules about those
// are checked here. Private to this folder.
#pragma once

#include "spirv/module.h"

static inline bool spirv_is_long_function(const struct spirv_function *function) {
  enum { LONGEST_SHOWN_WHOLE = 256 }; // in blocks
  return function->block_count > LONGEST_SHOWN_WHOLE;
}

// Fails through the arena's guard.
void spirv_check_long_functions(struct arena *arena, const struct spirv_module *module);
