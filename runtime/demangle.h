// C++ names as their authors wrote them. SYCL names a kernel by the symbol of a type's name, which
// is shown as that type.
#pragma once

#include "base/text.h"

// Appends the string with each mangled name in it demangled. Accepts NULL.
void demangle_append(struct text *text, const char *string);

// Whether the user's `name` is the symbol, as it stands or demangled.
bool demangle_is_name_of(const char *name, const char *symbol);
