// The module as SPIRV-Tools 2023.1 is shown it. Private to this folder.
//
// That release rejects debug information as plain as a pointer to a struct, has the wrong operands
// for several of Intel's extensions, wants OpConstantPipeStorage in a block, lets nothing point
// to a function, and takes any module that reads a clock for a shader. Those parts are left out, or
// replaced by plainer ones, so that it still checks all the rest.
#pragma once

#include "base/text.h"
#include "spirv/validate/slice.h"

// Appends a binary to `copy`, which the caller owns.
void spirv_copy_for_validator(const struct spirv_slice *slice, struct text *copy);

bool spirv_is_hidden_from_validator(const struct spirv_module *module,
                                    struct spirv_instruction instruction);

static inline bool spirv_is_label_operand(const struct spirv_module *module,
                                          struct spirv_instruction instruction,
                                          struct spirv_operand operand) {
  return spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
         spirv_opcode_of(module, instruction.operands[operand.index]) == SpvOpLabel;
}
