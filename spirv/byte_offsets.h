// LLVM's back end writes the constant address `(char *)&a + 8` as an access chain with the indexes
// 0 and 8 on `a` itself, without the cast. The result type, a pointer to bytes, is then not the
// type that the chain selects. SPIRV-Tools does not check that in an OpSpecConstantOp.
#pragma once

#include "spirv/module.h"

// Whether such a chain leads into a builtin variable.
bool spirv_offsets_builtin_by_bytes(const struct spirv_module *module);

// Takes the module, and gives it or one in which each such chain has its cast. NULL gives NULL.
struct spirv_module *spirv_mend_byte_offsets(struct spirv_module *module, struct error *error);
