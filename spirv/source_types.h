// The types of the source program, as debug information describes them. Qualifiers are left out,
// and a typedef is its base under another name. Where there is no debug information, SPIR-V's own
// types stand in. Types are made when first asked for, in the table's arena and under its guard.
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "spirv/module.h"

enum source_kind {
  SOURCE_OPAQUE, // void, or what cannot be looked into
  SOURCE_BOOL,
  SOURCE_SIGNED,
  SOURCE_UNSIGNED,
  SOURCE_FLOAT,
  SOURCE_POINTER,
  SOURCE_ARRAY,
  SOURCE_VECTOR,
  SOURCE_RECORD, // a struct, a class or a union
  SOURCE_PIPE,
  SOURCE_IMAGE,
  SOURCE_SAMPLER,
};

struct source_member {
  const char *name; // "" for a base class, and for an anonymous struct or union
  const struct source_type *type;
  uint64_t bit_offset;
  uint32_t bit_width; // 0 unless it is a bit field
};

struct source_enumerator {
  const char *name;
  uint64_t value;
};

struct source_type {
  enum source_kind kind;
  const char *name; // or NULL, if source_type_format has to spell it out
  uint64_t size;    // in bytes; 0 if it is not known

  const struct source_type *element; // of an array, a vector or a pipe; see source_pointee
  uint64_t count;                    // of elements, members or enumerators
  const struct source_member *members;
  const struct source_enumerator *enumerators;

  spirv_id pointee;
  const char *space; // of a pointer: "global", or NULL
  bool is_reference;
};

// Set the first two members, and leave the rest zero.
struct source_types {
  struct arena *arena;
  const struct spirv_module *module;
  struct map by_id, exact; // the second from stand-ins; see docs/debug-information.md
  bool knows_stand_ins;
  unsigned depth;
};

// `id` is a debug type or a SPIR-V type. Any other gives void.
const struct source_type *source_type_of(struct source_types *types, spirv_id id);

// Looked up late, since a pointer may lead back to its own struct.
const struct source_type *source_pointee(struct source_types *types,
                                         const struct source_type *pointer);

// These are made once for each set of arguments. A number has OpenCL C's name.
const struct source_type *source_number(enum source_kind kind, uint64_t size); // or void
const struct source_type *source_pointer_to(struct source_types *types,
                                            const struct source_type *pointee);
const struct source_type *source_sequence(struct source_types *types, enum source_kind kind,
                                          const struct source_type *element, uint64_t count);

void source_type_format(struct text *text, struct source_types *types,
                        const struct source_type *type);

// Appends the way to the smallest part of a value that holds `size` bytes at `*offset`, such as
// ".points[2].x". Gives that part's type, and leaves in `offset` what remains within it. It makes
// no types, so it needs no guard.
const struct source_type *source_type_path(struct text *text, const struct source_type *type,
                                           uint64_t *offset, uint64_t size);
