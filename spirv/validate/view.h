// The module as SPIRV-Tools is shown it. Private to this folder.
//
// Debug instructions and vendors' hints are left out, since they do not change what runs. Release
// 2023.1 also has the wrong operands for several of Intel's extensions, wants OpConstantPipeStorage
// in a block, lets nothing point to a function, takes any module that reads a clock for a shader,
// and knows fewer source languages, struct indexes and printf formats. Those parts are replaced by
// plainer ones, so that it still checks all the rest.
#pragma once

#include "base/text.h"
#include "spirv/validate/slice.h"

struct spirv_view {
  struct arena *arena; // the caller holds its guard
  struct spirv_slice slice;
  bool repairs;       // it also mends the breaches that repairs.h lists
  struct text binary; // its holder frees it
};

// Replaces the view's binary by that of its slice.
void spirv_fill_view(struct spirv_view *view);

bool spirv_is_hidden_from_validator(const struct spirv_module *module,
                                    struct spirv_instruction instruction);

// Whether SPIRV-Tools does not see the operands of this instruction.
bool spirv_has_stand_in(const struct spirv_module *module, struct spirv_instruction instruction);

static inline bool spirv_is_label_operand(const struct spirv_module *module,
                                          struct spirv_instruction instruction,
                                          struct spirv_operand operand) {
  return spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
         spirv_opcode_of(module, instruction.operands[operand.index]) == SpvOpLabel;
}
