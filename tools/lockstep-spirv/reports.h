// What lockstep-spirv says about a SPIR-V module, in llvm-spirv's words, and --spec-const.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

void report_module(const struct spirv_module *module, struct text *output);
void report_specializations(const struct spirv_module *module, struct text *output);

// A copy of the module with the values of "ID:TYPE:VALUE ...", which the caller destroys; or NULL.
struct spirv_module *apply_specializations(const struct spirv_module *module, const char *list,
                                           struct error *error);
