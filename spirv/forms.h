// The two textual forms, to and from words. Private to this folder. Output is appended.
#pragma once

#include "spirv/write.h"

// Either form, from a file as an editor saved it.
bool spirv_encode(enum spirv_form form, const char *name, const char *bytes, size_t size,
                  struct text *binary, struct error *error);

bool spirv_parse_text(const char *name, const struct text *source, struct text *binary,
                      struct error *error);
void spirv_print_text(const struct spirv_module *module, struct text *output);

bool spirv_assemble(const char *name, const struct text *source, struct text *binary,
                    struct error *error);
bool spirv_disassemble(const struct spirv_module *module, struct text *output, struct error *error);
