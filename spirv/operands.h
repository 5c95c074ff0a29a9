// Splits an instruction's words into operands, as the grammar lays them out. Private to this
// folder: loading, writing and building all see operands through it.
#pragma once

#include "spirv/module.h"
#include "spirv/tables.h"

// What an instruction's layout depends on beyond its own words.
struct spirv_walk {
  enum spirv_set set;     // of an OpExtInst
  uint32_t selector_bits; // of an OpSwitch
  spirv_operand_visitor *visit;
  void *context;
};

// Returns NULL, or what is wrong with the operands.
const char *spirv_walk_operands(struct spirv_instruction instruction,
                                const struct spirv_walk *walk);

// The same, for an instruction of a module whose definitions are indexed.
const char *spirv_walk_in_module(const struct spirv_module *module,
                                 struct spirv_instruction instruction, spirv_operand_visitor *visit,
                                 void *context);

// The opcode is in the grammar, and the instruction is long enough for its type and result.
static inline struct spirv_instruction spirv_decode(const uint32_t *words, uint32_t offset) {
  const uint32_t *next = words + offset;
  const uint32_t opcode = *next & SpvOpCodeMask, end = offset + (*next >> SpvWordCountShift);
  const struct spirv_entry *entry = &spirv_instruction_table.entries[spirv_opcode_rows[opcode] - 1];
  const spirv_id type = entry->has_type ? *++next : 0;
  const spirv_id result = entry->has_result ? *++next : 0;
  next++;
  // Any debug instruction may refer forwards here, so the two forms need not be told apart.
  const SpvOp plain = opcode == SpvOpExtInstWithForwardRefsKHR ? SpvOpExtInst : opcode;
  return (struct spirv_instruction){next, words + end - next, plain, type, result, offset, end};
}

struct spirv_instruction spirv_absent_instruction(void);

static inline uint32_t spirv_words_for_bits(uint32_t bits) {
  return bits > 32 ? (bits - 1) / 32 + 1 : 1;
}

static inline uint64_t spirv_truncated(uint64_t value, uint32_t bits) {
  return bits < 64 ? value & (((uint64_t)1 << bits) - 1) : value;
}
