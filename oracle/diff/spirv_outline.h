// Reads the outline of a SPIR-V function, and of those that it calls.
#pragma once

#include "oracle/outline.h"
#include "spirv/module.h"

// The caller holds the arena's guard.
const struct outline *spirv_outline(struct arena *arena, const struct spirv_module *module,
                                    spirv_id function);
