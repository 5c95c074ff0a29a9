// What Lockstep's front end knew when it compiled a module. The module carries it as a string, so
// it is kept wherever the module is: in the build cache, in a program binary or in a file.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

enum spirv_origin {
  SPIRV_ORIGIN_FOREIGN, // compiled elsewhere, or linked from parts that differ
  SPIRV_ORIGIN_UNOPTIMIZED,
  SPIRV_ORIGIN_OPTIMIZED,
  SPIRV_ORIGIN_COUNT,
};

const char *spirv_origin_mark(enum spirv_origin origin); // the string that stands for it

enum spirv_origin spirv_origin_of(const struct spirv_module *module);

// Appends a binary module in host order to `marked`, with an OpString for the origin.
void spirv_origin_record(const void *binary, size_t size, enum spirv_origin origin,
                         struct text *marked);
