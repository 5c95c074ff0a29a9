// Whether a module can carry a pointer from one launch to another. Only such a module pays for
// giving buffers addresses that outlast a launch.
#pragma once

#include "spirv/module.h"

// True if it may store a pointer in a buffer, a variable or a pipe, load one from there, or use
// one as a number. It is also true if memory runs out.
bool addresses_may_be_kept(const struct spirv_module *module);
