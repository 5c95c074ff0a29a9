// A private variable whose accesses are all sound and at fixed offsets is cut wherever one starts
// or ends, and each piece becomes a slot. Any other stays in memory, where accesses are checked.
#include "interp/passes/passes.h"

#include <stdlib.h>

enum { NO_SLOT = UINT32_MAX };

struct cut {
  uint64_t offset;
  uint32_t slot; // of the piece that starts here
  bool holds_pointer, holds_number;
};

struct promotion_candidate {
  struct ir_variable *variable;
  VECTOR(struct cut) cuts;
  bool must_stay;
};

struct promotion {
  struct ir_function *function;
  const struct variant *variant;
  struct map by_variable;
  VECTOR(struct promotion_candidate *) candidates;
};

static struct promotion_candidate *candidate_of(struct promotion *promotion,
                                                struct ir_variable *variable) {
  if (!variable || variable->space != SPACE_PRIVATE)
    return NULL;
  struct arena *scratch = promotion->function->scratch;
  uint64_t *slot = map_slot(scratch, &promotion->by_variable, (uintptr_t)variable);
  if (!*slot) {
    struct promotion_candidate *candidate = ARENA_NEW(scratch, struct promotion_candidate);
    candidate->variable = variable;
    VECTOR_PUSH(scratch, &promotion->candidates, candidate);
    *slot = (uintptr_t)candidate;
  }
  return (struct promotion_candidate *)(uintptr_t)*slot;
}

static bool is_fixed(const struct ir_value *pointer) {
  return pointer->op == IR_OBJECT ||
         (pointer->op == IR_OFFSET && ir_operand(pointer, 0)->op == IR_OBJECT &&
          ir_operand(pointer, 1)->op == IR_CONSTANT);
}

static uint64_t fixed_offset(const struct ir_value *pointer) {
  return pointer->op == IR_OFFSET ? ir_operand(pointer, 1)->constant : 0;
}

static bool is_access(const struct ir_value *value) {
  return value->op == IR_LOAD || value->op == IR_STORE;
}

static void note_access(struct promotion *promotion, struct promotion_candidate *candidate,
                        const struct ir_value *value) {
  const struct ir_access *access = value->access;
  const uint64_t offset = fixed_offset(ir_operand(value, 0)), size = candidate->variable->size;
  if (offset > size || size - offset < (uint64_t)access->size * access->count ||
      (access->alignment && offset % access->alignment)) {
    candidate->must_stay = true;
    return;
  }
  const uint64_t first = value->op == IR_LOAD ? value->constant : 0;
  const uint64_t end = value->op == IR_LOAD ? first + 1 : access->count;
  for (uint64_t component = first; component <= end; component++)
    VECTOR_PUSH(promotion->function->scratch, &candidate->cuts,
                (struct cut){offset + component * access->size, NO_SLOT,
                             component < end && access->is_pointer,
                             component < end && !access->is_pointer});
}

static void note_uses(struct promotion *promotion, const struct ir_value *value) {
  if (value->op == IR_CALL && value->call->is_mark)
    return;
  for (size_t index = 0; index < value->operand_count; index++) {
    struct ir_value *operand = ir_operand(value, index);
    if (operand->op != IR_OBJECT && operand->op != IR_OFFSET)
      continue;
    struct promotion_candidate *candidate = candidate_of(promotion, ir_pointer_variable(operand));
    if (!candidate || (index == 0 && value->op == IR_OFFSET))
      continue;
    if (index == 0 && is_access(value) && is_fixed(operand))
      note_access(promotion, candidate, value);
    else
      candidate->must_stay = true;
  }
}

static int compare_cuts(const void *a, const void *b) {
  const uint64_t left = ((const struct cut *)a)->offset, right = ((const struct cut *)b)->offset;
  return (left > right) - (left < right);
}

static void merge_cuts(struct promotion_candidate *candidate) {
  struct cut *cuts = candidate->cuts.items;
  size_t count = 0;
  if (cuts)
    qsort(cuts, candidate->cuts.count, sizeof *cuts, compare_cuts);
  VECTOR_FOR_EACH (cut, &candidate->cuts) {
    if (!count || cuts[count - 1].offset != cut->offset)
      cuts[count++] = *cut;
    cuts[count - 1].holds_pointer |= cut->holds_pointer;
    cuts[count - 1].holds_number |= cut->holds_number;
  }
  candidate->cuts.count = count;
}

static struct cut *cut_at(const struct promotion_candidate *candidate, uint64_t offset) {
  const struct cut key = {.offset = offset};
  return bsearch(&key, candidate->cuts.items, candidate->cuts.count, sizeof key, compare_cuts);
}

static unsigned piece_bits(const struct cut *cut) {
  return (unsigned)(cut[1].offset - cut->offset) * 8;
}

static struct promotion_candidate *accessed_candidate(struct promotion *promotion,
                                                      const struct ir_value *value) {
  struct promotion_candidate *candidate = NULL;
  if (value->op == IR_FORGET)
    candidate = candidate_of(promotion, value->variable);
  else if (is_access(value))
    candidate = candidate_of(promotion, ir_pointer_variable(value->operands[0]));
  return candidate && !candidate->must_stay ? candidate : NULL;
}

// Where memory holds addresses, a piece holds either a whole pointer or never any part of one.
static void require_whole_pointers(struct promotion *promotion, const struct ir_value *value) {
  struct promotion_candidate *candidate =
      is_access(value) ? accessed_candidate(promotion, value) : NULL;
  if (!candidate)
    return;
  const struct ir_access *access = value->access;
  const uint64_t start = fixed_offset(ir_operand(value, 0));
  const uint64_t end = start + (uint64_t)access->size * access->count;
  const struct cut *cut = cut_at(candidate, start + value->constant * access->size);
  const struct cut *last = &candidate->cuts.items[candidate->cuts.count - 1];
  for (; cut < last && cut->offset < end; cut++)
    if (access->is_pointer ? cut->holds_number || piece_bits(cut) != access->size * 8U
                           : cut->holds_pointer)
      candidate->must_stay = true;
}

static void give_slots(struct promotion *promotion, struct promotion_candidate *candidate) {
  for (size_t index = 0; index + 1 < candidate->cuts.count; index++) {
    struct cut *cut = &candidate->cuts.items[index];
    const bool is_pointer = cut->holds_pointer && promotion->variant->translates_pointers;
    if (cut[1].offset - cut->offset <= sizeof(uint64_t))
      cut->slot = ir_slot(promotion->function, is_pointer ? IR_64 : ir_type_for(piece_bits(cut)),
                          candidate->variable);
  }
}

static struct ir_value *read_pieces(struct ir_function *function, const struct cut *first,
                                    unsigned size) {
  struct ir_value *whole = ir_get(function, first->slot);
  if (piece_bits(first) == size * 8)
    return whole;
  whole = ir_resize(function, whole, piece_bits(first), size * 8, false);
  for (const struct cut *cut = first + 1; cut->offset < first->offset + size; cut++) {
    struct ir_value *piece =
        ir_resize(function, ir_get(function, cut->slot), piece_bits(cut), size * 8, false);
    piece = ir_with(function, IR_SHL, piece, (cut->offset - first->offset) * 8);
    whole = ir_binary(function, IR_OR, whole, piece);
  }
  return whole;
}

static void write_pieces(struct ir_function *function, const struct cut *first, unsigned size,
                         struct ir_value *whole) {
  for (const struct cut *cut = first; cut->offset < first->offset + size; cut++) {
    struct ir_value *piece = ir_with(function, IR_LSHR, whole, (cut->offset - first->offset) * 8);
    ir_set(function, cut->slot, ir_resize(function, piece, size * 8, piece_bits(cut), false));
  }
}

static void forget_pieces(struct ir_function *function,
                          const struct promotion_candidate *candidate) {
  VECTOR_FOR_EACH (cut, &candidate->cuts) {
    if (cut->slot == NO_SLOT)
      continue;
    struct ir_value *undefined =
        ir_add(function, IR_UNDEFINED, function->slots.items[cut->slot].type, NULL, 0);
    undefined->variable = candidate->variable;
    undefined->constant = cut->offset * IR_UNDEFINED_OFFSET_UNIT + piece_bits(cut);
    ir_set(function, cut->slot, undefined);
  }
}

static void rewrite(struct ir_function *function, const struct promotion_candidate *candidate,
                    struct ir_value *value) {
  ir_insert_before(function, value);
  if (value->op == IR_FORGET) {
    forget_pieces(function, candidate);
    ir_remove(value);
    return;
  }
  const unsigned size = value->access->size;
  const uint64_t offset = fixed_offset(ir_operand(value, 0));
  if (value->op == IR_LOAD) {
    ir_replace(value,
               read_pieces(function, cut_at(candidate, offset + value->constant * size), size));
    return;
  }
  if (candidate->variable->fill && !value->access->fills)
    candidate->variable->fill->may_change = true;
  for (size_t component = 0; component < value->access->count; component++)
    write_pieces(function, cut_at(candidate, offset + component * size), size,
                 ir_operand(value, component + 1));
  ir_remove(value);
}

bool promote_variables(struct ir_function *function, const struct variant *variant) {
  struct promotion promotion = {function, variant};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      note_uses(&promotion, value);
  VECTOR_FOR_EACH (candidate, &promotion.candidates)
    merge_cuts(*candidate);
  if (variant->translates_pointers)
    IR_FOR_EACH_BLOCK (block, function)
      IR_FOR_EACH_VALUE (value, block)
        require_whole_pointers(&promotion, value);
  VECTOR_FOR_EACH (candidate, &promotion.candidates)
    if (!(*candidate)->must_stay)
      give_slots(&promotion, *candidate);

  bool changed = false;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct promotion_candidate *candidate = accessed_candidate(&promotion, value);
      if (candidate)
        rewrite(function, candidate, value);
      changed |= candidate != NULL;
    }
  ssa_build(function);
  return changed;
}
