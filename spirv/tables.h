// The shapes of the generated tables. Private to this folder.
#pragma once

#include "spirv/grammar.h"

struct spirv_spelling {
  const char *name; // without "Op"
  uint16_t row;
};

struct spirv_table {
  const struct spirv_entry *entries;      // sorted by value
  const struct spirv_spelling *spellings; // sorted by name, with aliases
  uint16_t entry_count, spelling_count;
};

struct spirv_kind_table {
  const char *name;
  enum spirv_category category;
  uint8_t halves[2]; // the kinds in a pair
  struct spirv_table enumerants;
};

extern const struct spirv_table spirv_instruction_table;
extern const struct spirv_table spirv_set_tables[SPIRV_SET_COUNT];
extern const struct spirv_kind_table spirv_kind_tables[SPIRV_KIND_COUNT];
extern const uint16_t spirv_opcode_rows[SPIRV_OPCODE_LIMIT]; // the row plus one, or 0
extern const char *const spirv_extension_names[SPIRV_EXTENSION_COUNT];
