// Which bytes of a type are data and which are padding. The IR function's arena owns the layouts.
#pragma once

#include "interp/lower/lower.h"
#include "spirv/source_types.h"

// Strictest first. It decides whether an uninitialised byte may go to global memory unreported.
enum byte_role {
  BYTE_DATA = 1, // never
  BYTE_SPARE,    // in a copy of a whole struct: a union, a string, or storage for any type
  BYTE_PADDING,  // in any copy
};

// Of a type, or of one element if it is an array.
struct type_layout {
  uint64_t size;
  bool has_padding, is_struct;
  const struct source_type *source_type; // of a struct that debug information describes, or NULL
  uint8_t roles[];
};

struct layouts {
  struct map by_type;
  struct map used_members; // by struct type and index: those that some access chain selects
  bool knows_used_members;
  struct source_types source_types;
  struct bytes_map debug_structs, typedefs; // their ids, by name
};

// NULL if the type says nothing: it has no size, is too large, or is an array of bytes.
const struct type_layout *layout_of(struct lowering *lowering, struct layouts *layouts,
                                    spirv_id type);

// Accepts NULL.
static inline enum byte_role layout_role(const struct type_layout *layout, uint64_t offset) {
  return layout ? layout->roles[offset % layout->size] : BYTE_SPARE;
}

// Where a pointer lies in a value.
struct enclosure {
  const struct type_layout *layout;
  uint64_t offset;
};

// The outermost struct or vector with padding that a pointer's access chains show it to lie in, at
// a fixed offset. Its layout is NULL if there is none.
struct enclosure layout_enclosure(struct lowering *lowering, struct layouts *layouts,
                                  spirv_id pointer);
