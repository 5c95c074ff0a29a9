// -spec-const-info and --spec-const, in llvm-spirv's words.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

void specializations_list(const struct spirv_module *module, struct text *output);

// A copy of the module with the values of "ID:TYPE:VALUE ...", which the caller destroys; or NULL.
struct spirv_module *specializations_apply(const struct spirv_module *module, const char *list,
                                           struct error *error);
