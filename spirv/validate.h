// Checks a module against the SPIR-V specification with SPIRV-Tools, as spirv-val does,
// but leaving out debug instructions and the extensions that its 2023 release gets wrong.
#pragma once

#include "spirv/module.h"

// The message names the module, the rule that is broken and the instruction.
bool spirv_validate(const struct spirv_module *module, struct error *error);
