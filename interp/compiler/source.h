// A kernel's regions as one C file that includes nothing. Region N is the function `region_N`.
// No text of the kernel's gets into it, only numbers.
#pragma once

#include "interp/compiler/regions.h"

bool source_write(const struct region_target *target, const region_list *regions,
                  struct text *source, struct error *error);
