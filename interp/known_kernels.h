// Remembers, in the build cache, that a kernel of a large module can be lowered and how much memory
// its variables take. A host program that creates it again then pays only if it launches it.
#pragma once

#include "interp/program.h"

// Fills in the sizes of the visible kernel, or gives false. The caller holds the lowering lock.
bool known_kernels_find(struct interp_kernel *kernel);
void known_kernels_add(struct interp_kernel *kernel);
