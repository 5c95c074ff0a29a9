// Reads a module from any of SPIR-V's three forms. The input is copied, and the caller destroys
// the module. `name` is for messages.
#pragma once

#include "base/text.h"
#include "spirv/module.h"

enum spirv_form {
  SPIRV_FORM_BINARY,   // .spv, in either byte order
  SPIRV_FORM_ASSEMBLY, // .spvasm, as spirv-as reads it
  SPIRV_FORM_TEXT,     // .spt, as llvm-spirv -to-text writes it
};

struct spirv_module *spirv_read(enum spirv_form form, const char *name, const void *bytes,
                                size_t size, struct error *error);

// Reads a binary without copying it: the module takes the text's storage and leaves it empty,
// whether or not it succeeds.
struct spirv_module *spirv_adopt(const char *name, struct text *binary, struct error *error);

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool spirv_is_binary(const void *bytes, size_t size);

// The form that the bytes are in, going by how they start.
enum spirv_form spirv_form_of(const void *bytes, size_t size);

// The value of a specialization constant, as the low bits of an integer or a float.
struct spirv_specialization {
  uint32_t spec_id;
  uint64_t bits;
};

// A copy of the module in which these are the defaults, so that array lengths and everything else
// follow them. A SpecId that the module lacks is an error.
struct spirv_module *spirv_specialize(const struct spirv_module *module,
                                      const struct spirv_specialization *values, size_t count,
                                      struct error *error);

// The scalar specialization constant with this SpecId, or 0.
spirv_id spirv_specialization_constant(const struct spirv_module *module, uint32_t spec_id);
