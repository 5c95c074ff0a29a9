// What loading works out about a module, and the steps that do it. Private to this folder.
// Each step runs under the guard of the module's arena.
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "base/vector.h"
#include "spirv/module.h"

struct spirv_id_record {
  uint32_t definition; // an offset, or 0
  uint32_t name;       // the offset of its OpName's string, or 0
  // For a type or a constant, its place in `facts`; for a function, in `functions`; plus one.
  // For an import, its enum spirv_set.
  uint32_t detail : 31;
  uint32_t is_decorated : 1;
};

// About a type or a constant.
struct spirv_facts {
  struct spirv_layout layout;
  const uint64_t *member_offsets;
  uint64_t value;
  uint32_t member_count;
  uint16_t depth;
  bool has_value;
};

// Sorted by target, then in the module's order.
typedef VECTOR(struct spirv_decoration) spirv_annotations;

struct spirv_index {
  struct arena *arena;
  struct text storage; // the words, then SPIRV_SAFE_OPERANDS zeros and more
  struct spirv_id_record *ids;
  VECTOR(struct spirv_facts) facts;
  spirv_annotations decorations, execution_modes;
  struct map capabilities;                         // true for each that is declared
  const struct spirv_entry_point **entry_point_of; // for each function
};

// In the order that they run.
void spirv_index_functions(struct spirv_module *module);
void spirv_check_operands(const struct spirv_module *module);
void spirv_index_preamble(struct spirv_module *module);
void spirv_index_types(struct spirv_module *module);

// Works out a scalar integer constant from those before it.
bool spirv_fold_constant(const struct spirv_module *module, struct spirv_instruction constant,
                         uint64_t *value);

// The annotations of one target.
struct spirv_decorations spirv_annotations_of(const spirv_annotations *annotations,
                                              spirv_id target);

// Zeros for an id that is out of range.
static inline struct spirv_id_record spirv_record(const struct spirv_module *module, spirv_id id) {
  return module->index->ids[id < module->bound ? id : 0];
}

#define SPIRV_REFUSE(module, instruction, ...)                                                     \
  spirv_fail((module)->index->arena, module, instruction, __VA_ARGS__)
