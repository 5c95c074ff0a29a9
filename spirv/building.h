// The builder's state, shared by the files that build, survey and finish. Private to this folder.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "spirv/builder.h"

typedef VECTOR(uint32_t) spirv_words;

#define SPIRV_FOR_EACH_BUILT(offset, section)                                                      \
  for (uint32_t offset = 1; offset < (section)->count;                                             \
       offset += (section)->items[offset] >> SpvWordCountShift)

// Where an instruction stands. One inside a function has only its section.
struct spirv_location {
  uint32_t offset : 28; // 0 for none: each section starts with an unused word
  uint32_t section : 4;
};

struct spirv_built_id {
  spirv_id type;
  struct spirv_location definition;
};

struct spirv_builder {
  struct arena *arena;
  struct spirv_target target;
  spirv_words sections[SPIRV_SECTION_COUNT], stack;
  VECTOR(struct spirv_built_id) ids;
  struct map interned;  // from a hash to a location
  struct map continued; // from an id to all its operands, if one instruction could not hold them
  size_t entry_block;   // where the open function's variables go, or 0 before its first label
  uint32_t version;
  spirv_words capabilities;
  VECTOR(const char *) extensions;
};

// Checks every instruction, and adds what they require to the builder's lists.
void spirv_derive_requirements(struct spirv_builder *builder);
