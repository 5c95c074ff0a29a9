// Writes a module in any of SPIR-V's three forms. Binary is in the host's byte order.
#pragma once

#include "spirv/read.h"

// Appends to `output`, which the caller owns.
bool spirv_write(const struct spirv_module *module, enum spirv_form form, struct text *output,
                 struct error *error);
