// Machine code from an ELF object file that refers to nothing outside itself. Loading it here needs
// no linker and no file, and takes none of the dynamic loader's locks, which a fork could inherit.
#pragma once

#include "base/text.h"
#include "interp/compiler/frame.h"

struct machine_code {
  void *pages;
  size_t size;
};

// Sets functions[N] to `region_N`, for each N below `count`. On success, unload it afterwards.
bool machine_code_load(struct machine_code *code, const struct text *object,
                       region_function **functions, size_t count, struct error *error);
void machine_code_unload(struct machine_code *code); // accepts all zeros
