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
enum scalar_type scalar_of_size(bool is_float, size_t size); // signed, or SCALAR_NONE
size_t element_size(struct element_type type);

// Appends the value in decimal; a float with the fewest digits that read back as the same bits.
void scalar_format(struct text *text, enum scalar_type type, const void *value);

// Reads decimal, 0x hexadecimal, or for a float anything that strtod does. A value that the type
// cannot hold is an error. "nan:7fa00001" gives a NaN's bits.
bool scalar_parse(enum scalar_type type, const char *text, void *value, struct error *error);

// "u32" or "f32x4". The first `length` bytes of `text` must be the whole name.
bool element_parse(const char *text, size_t length, struct element_type *type);
void element_format(struct text *text, struct element_type type);

// A type of OpenCL C, such as "uint4". SCALAR_NONE if it is no scalar or vector.
struct element_type element_from_opencl(const char *name, size_t length);
const char *scalar_opencl_name(enum scalar_type type); // "uint"

// An integer comes back extended by its sign, and a float as its bits.
uint64_t scalar_load(enum scalar_type type, const void *value);
double scalar_to_double(enum scalar_type type, const void *value);
void scalar_store(enum scalar_type type, uint64_t bits, void *value);
void scalar_store_float(enum scalar_type type, double number, void *value); // rounds to nearest
