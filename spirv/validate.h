// Checks a module against the SPIR-V specification with SPIRV-Tools, as spirv-val does, but leaving
// out debug instructions and vendors' hints.
#pragma once

#include "spirv/module.h"

enum spirv_validity {
  SPIRV_VALID,
  SPIRV_TOLERABLE, // it breaks only rules that its meaning does not depend on
  SPIRV_INVALID,
  SPIRV_UNJUDGED, // a shader, or newer than this build, or SPIRV-Tools failed: it is no one's fault
};

// Unless the module is valid, the message names it, the rule that is broken and the instruction.
enum spirv_validity spirv_judge(const struct spirv_module *module, struct error *error);

bool spirv_validate(const struct spirv_module *module, struct error *error); // is SPIRV_VALID
