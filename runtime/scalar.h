// The number types of arguments and buffers.
#pragma once

#include "base/text.h"

#include <stdint.h>

enum scalar_type {
  SCALAR_NONE, // a struct, or not known
  SCALAR_I8,
  SCALAR_I16,
  SCALAR_I32,
  SCALAR_I64,
  SCALAR_U8,
  SCALAR_U16,
  SCALAR_U32,
  SCALAR_U64,
  SCALAR_F16,
  SCALAR_F32,
  SCALAR_F64,
};

// A scalar or a vector. A vector of three takes the room of four.
struct element_type {
  enum scalar_type scalar;
  uint32_t count;
};

size_t scalar_size(enum scalar_type type);      // 1 for SCALAR_NONE
const char *scalar_name(enum scalar_type type); // "u32"
bool scalar_is_float(enum scalar_type type);
bool scalar_is_signed(enum scalar_type type);
size_t element_size(struct element_type type);

// Appends the value in decimal; a float with the fewest digits that read back as the same bits.
void scalar_format(struct text *text, enum scalar_type type, const void *value);
