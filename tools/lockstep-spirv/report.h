// --spirv-print-report: what a module needs, in llvm-spirv's words.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

void report_module(const struct spirv_module *module, struct text *output);
