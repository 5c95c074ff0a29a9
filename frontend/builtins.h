// Supplies the builtins of OpenCL C that a module leaves as imported functions.
#pragma once

#include "frontend/frontend.h"

// Takes the module, and gives it or another that is for running only. NULL gives NULL. An import
// that is no builtin stays as it is, and whatever calls it is refused by name. The casts that the
// same compilers leave out are supplied too (spirv/byte_offsets.h).
struct spirv_module *frontend_supply_builtins(struct spirv_module *module, struct error *error);
