// SPIRV-Tools walks up the dominator tree for each use of a value, which is quadratic in a function
// of many blocks. It is shown such a function without its edges and phis, and the rules about those
// are checked here. Private to this folder.
#pragma once

#include "spirv/module.h"

static inline bool spirv_is_long_function(const struct spirv_function *function) {
  enum { LONGEST_SHOWN_WHOLE = 256 }; // in blocks
  return function->block_count > LONGEST_SHOWN_WHOLE;
}

// Checks each function of which SPIRV-Tools has not seen every edge and operand. With `repairs`
// that is all of them, and what repairs.h lists is allowed. Fails through the arena's guard.
void spirv_check_flow(struct arena *arena, const struct spirv_module *module, bool repairs);

// The indexes of the blocks, with each after those that dominate it.
const uint32_t *spirv_block_order(struct arena *arena, const struct spirv_module *module,
                                  const struct spirv_function *function);
