// Where in the source an instruction came from.
#pragma once

#include "spirv/module.h"

struct spirv_line {
  const char *file; // the module owns it
  uint32_t line, column;
};

// Whether this is an OpLine or a NonSemantic DebugLine that names a file and a line. If so, it
// fills `line`, which holds for the instructions that follow.
bool spirv_line_of(const struct spirv_module *module, struct spirv_instruction instruction,
                   struct spirv_line *line);
