// Debug instructions, read alike in all four of their sets. Every function accepts any id, and what
// is absent or of the wrong kind reads as 0 or "". The module owns what is returned.
#pragma once

#include "spirv/lines.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>

// The sets agree on the numbers that they share.
#define SPIRV_DEBUG(name) OpenCLDebugInfo100##name

enum { SPIRV_DEBUG_CHAIN_LIMIT = 1024 }; // on walks along parents, which may form a cycle

struct spirv_debug {
  const struct spirv_module *module;
  spirv_id id; // 0 if this is no debug instruction; then `number` is DebugInfoNone
  uint32_t number;
  enum spirv_set set;
  const uint32_t *operands; // those after the number
  uint32_t operand_count;
};

struct spirv_debug spirv_debug_decode(const struct spirv_module *module,
                                      struct spirv_instruction instruction);
struct spirv_debug spirv_debug_find(const struct spirv_module *module, spirv_id id);

spirv_id spirv_debug_id(struct spirv_debug entity, unsigned index);
struct spirv_debug spirv_debug_operand(struct spirv_debug entity, unsigned index);
const char *spirv_debug_string(struct spirv_debug entity, unsigned index);
uint64_t spirv_debug_constant(struct spirv_debug entity, unsigned index);

// An operand that is a literal in OpenCL's set, and a constant in the non-semantic ones.
uint32_t spirv_debug_number(struct spirv_debug entity, unsigned index);

// The scope around a block, a function or a variable.
struct spirv_debug spirv_debug_parent(struct spirv_debug entity);
struct spirv_debug spirv_debug_function_around(struct spirv_debug scope);

// Where in the source the instructions of a block are. All zeros is the start of a block.
struct spirv_position {
  struct spirv_line line; // its file is NULL if there is none
  spirv_id scope, inlined_at;
  bool is_unplaced; // after a DebugNoScope, where the line is only left over
};

// The call that a DebugInlinedAt stands for.
struct spirv_position spirv_debug_call(struct spirv_debug inlined_at);

// Takes note of the next instruction of a block.
void spirv_position_advance(const struct spirv_module *module, struct spirv_position *position,
                            struct spirv_instruction instruction);

static inline bool spirv_position_has_line(const struct spirv_position *position) {
  return position->line.file && !position->is_unplaced;
}

// Whether an instruction in a function does something, and does not only declare or describe.
bool spirv_is_executed(const struct spirv_module *module, struct spirv_instruction instruction);

#define SPIRV_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

// A function's name in the module, without the prefix that clang gives a kernel's body, or NULL.
const char *spirv_function_name(const struct spirv_module *module, spirv_id function);
