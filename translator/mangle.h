// Names of overloaded functions, mangled by the Itanium C++ ABI as clang does for OpenCL C.
//
// A parameter is given as its type would be mangled alone, such as "PU3AS1KDv4_f". The mangler adds
// the back-references between parameters. "U3AS0" is OpenCL's private address space, which clang
// counts when it numbers back-references but does not print.
#pragma once

#include "base/text.h"

// Appends the symbol to `out`.
void mangle_function(struct text *out, const char *name, const char *const *parameters,
                     size_t parameter_count);
