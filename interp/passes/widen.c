// A vector of bytes or shorts is read and written as whole words, and taken apart in registers,
// where that costs a fraction of picking each component out of memory.
#include "interp/passes/passes.h"

enum { WORD = 4 };

static bool can_widen(const struct ir_value *value) {
  const struct ir_access *access = value->access;
  // Private memory is in rows of words, so there the words must be aligned.
  const bool may_be_private = access->space == SPACE_PRIVATE || access->space == SPACE_GENERIC;
  return access->size < WORD && access->size * access->count % WORD == 0 &&
         (access->alignment >= WORD || !may_be_private);
}

static struct ir_access as_words(const struct ir_access *access) {
  struct ir_access words = *access;
  words.count = (uint8_t)(access->count * access->size / WORD);
  words.size = WORD;
  return words;
}

static void widen_store(struct ir_function *function, struct ir_value *store) {
  struct ir_value *words[UINT8_MAX];
  for (size_t component = 0; component < store->access->count; component++) {
    const size_t offset = component * store->access->size;
    struct ir_value *part =
        ir_with(function, IR_SHL, ir_operand(store, component + 1), offset % WORD * 8);
    words[offset / WORD] =
        offset % WORD ? ir_binary(function, IR_OR, words[offset / WORD], part) : part;
  }
  ir_store(function, as_words(store->access), ir_operand(store, 0), words);
  ir_remove(store);
}

void widen_small_vectors(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function) {
    const struct ir_access *widened = NULL;
    struct ir_value *words[UINT8_MAX];
    IR_FOR_EACH_VALUE (value, block) {
      if ((value->op != IR_LOAD && value->op != IR_STORE) || !can_widen(value))
        continue;
      ir_insert_before(function, value);
      if (value->op == IR_STORE) {
        widen_store(function, value);
        continue;
      }
      if (value->access != widened)
        ir_load(function, as_words(value->access), ir_operand(value, 0), words);
      widened = value->access;
      const uint64_t offset = value->constant * widened->size;
      struct ir_value *shifted =
          ir_with(function, IR_LSHR, words[offset / WORD], offset % WORD * 8);
      ir_replace(value, ir_with(function, IR_AND, shifted, ir_ones(widened->size * 8U)));
    }
  }
}
