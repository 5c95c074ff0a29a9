// What a module's first instructions say about whether this build can know it. These read a binary
// that has not been loaded, in either byte order, so they can explain why loading failed.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Each is true if the answer is yes, and then gives the reason in `error`.
bool spirv_is_shader(const void *binary, size_t size, struct error *error);

// Whether it declares a version, a capability or an extension that the grammar lacks.
bool spirv_is_newer_than_grammar(const void *binary, size_t size, struct error *error);
