// Some compilers leave a builtin of OpenCL C as an imported function, for the driver to supply.
// The translator knows each builtin's instructions, so Lockstep has it translate a small module of
// stubs, one for each import, and then links the stubs in as the imports' bodies.
#pragma once

#include "spirv/read.h"

// Appends a module with an exported stub for each imported function that `module` calls. Appends
// nothing if there are none.
bool spirv_write_import_stubs(const struct spirv_module *module, struct text *binary,
                              struct error *error);

// A copy of `module` with the stubs of `translated` that no longer call an import. It keeps its
// ids, but may declare a type twice, so it is for running only. The caller destroys it.
struct spirv_module *spirv_link_import_stubs(const struct spirv_module *module,
                                             const struct spirv_module *translated,
                                             struct error *error);
