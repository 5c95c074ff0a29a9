// The clean-up that the other passes rely on.
#include "base/random.h"
#include "interp/passes/passes.h"

enum { ROUND_LIMIT = 16, CANDIDATES_TRIED = 8 };

struct seen {
  struct ir_value *value;
  uint32_t memory; // for a load, which state of memory it read
  struct seen *same_hash;
};

static bool is_plain_load(const struct ir_value *value) {
  return value->op == IR_LOAD && !value->access->is_volatile;
}

static bool is_same_access(const struct ir_access *a, const struct ir_access *b) {
  return a->size == b->size && a->count == b->count && a->is_pointer == b->is_pointer &&
         a->alignment == b->alignment && a->space == b->space && a->is_copy == b->is_copy;
}

static bool is_same(const struct ir_value *a, const struct ir_value *b) {
  if (a->op != b->op || a->type != b->type || a->constant != b->constant ||
      a->operand_count != b->operand_count ||
      !(a->op == IR_LOAD ? is_same_access(a->access, b->access) : a->detail == b->detail))
    return false;
  if (ir_has_flag(a->op, IR_COMMUTATIVE) && a->operands[0] == b->operands[1] &&
      a->operands[1] == b->operands[0])
    return true;
  for (size_t index = 0; index < a->operand_count; index++)
    if (a->operands[index] != b->operands[index])
      return false;
  return true;
}

// An equal value that is always computed before this one. Failing that, this one is remembered.
static struct ir_value *earlier_equal(struct ir_function *function, struct map *table,
                                      struct ir_value *value, uint32_t memory) {
  uint64_t hash = random_mix(random_mix(value->constant) + value->op + ((uint64_t)memory << 32));
  if (value->op == IR_MAP)
    hash += (uintptr_t)value->map;
  for (size_t index = 0; index < value->operand_count; index++)
    hash += random_mix(value->operands[index]->id);
  uint64_t *slot = map_slot(function->scratch, table, hash);
  struct seen *newest = (struct seen *)(uintptr_t)*slot, *seen = newest;
  for (int tried = 0; seen && tried < CANDIDATES_TRIED; seen = seen->same_hash, tried++)
    if (seen->memory == memory && is_same(seen->value, value) &&
        cfg_dominates(seen->value->block, value->block))
      return seen->value;
  seen = ARENA_NEW(function->scratch, struct seen);
  *seen = (struct seen){value, memory, newest};
  *slot = (uintptr_t)seen;
  return NULL;
}

static struct ir_value *only_incoming(const struct ir_value *phi) {
  struct ir_value *only = NULL;
  for (size_t index = 0; index < phi->operand_count; index++) {
    struct ir_value *incoming = phi->operands[index];
    if (incoming == phi || incoming == only)
      continue;
    if (only)
      return NULL;
    only = incoming;
  }
  return only;
}

static struct ir_value *simpler_value(struct ir_function *function, struct ir_value *value) {
  if (value->op == IR_PHI)
    return only_incoming(value);
  if (value->op == IR_POISON)
    return ir_is_constant(value->operands[1], 0) ? value->operands[0] : NULL;
  if (!ir_is_arithmetic(value->op))
    return NULL;
  struct ir_value *operands[3] = {0};
  for (size_t index = 0; index < value->operand_count; index++)
    operands[index] = value->operands[index];
  ir_insert_before(function, value);
  return ir_simplify(function, value->op, value->type, operands);
}

static bool may_change_memory(const struct ir_value *value) {
  return ir_has_flag(value->op, IR_EFFECT) && value->next;
}

static bool number_values(struct ir_function *function, bool simplifies) {
  struct map table = {0};
  uint32_t *memory_after = IR_BLOCK_TABLE(function, uint32_t), states = 0;
  bool changed = false;
  IR_FOR_EACH_BLOCK (block, function) {
    uint32_t memory = block->predecessors.count == 1
                          ? memory_after[block->predecessors.items[0]->order]
                          : ++states;
    for (struct ir_value *value = block->first, *next; value; value = next) {
      for (size_t index = 0; index < value->operand_count; index++)
        ir_operand(value, index);
      struct ir_value *before = value->previous;
      struct ir_value *better = simplifies ? simpler_value(function, value) : NULL;
      if (!better && (ir_has_flag(value->op, IR_PURE) || is_plain_load(value)))
        better = earlier_equal(function, &table, value, value->op == IR_LOAD ? memory : 0);
      if (may_change_memory(value))
        memory = ++states;
      next = value->next;
      if (!better)
        continue;
      ir_replace(value, better);
      changed = true;
      next = before ? before->next : block->first; // simplifying may have added values
    }
    memory_after[block->order] = memory;
  }
  return changed;
}

struct liveness {
  bool *is_live;
  struct ir_value **work;
};

static void mark_live(const struct liveness *liveness, struct ir_value *root) {
  size_t count = 0;
  if (!liveness->is_live[root->id])
    liveness->work[count++] = root;
  liveness->is_live[root->id] = true;
  while (count) {
    const struct ir_value *value = liveness->work[--count];
    for (size_t index = 0; index < value->operand_count; index++) {
      struct ir_value *operand = ir_operand(value, index);
      if (!liveness->is_live[operand->id])
        liveness->work[count++] = operand;
      liveness->is_live[operand->id] = true;
    }
  }
}

// An access is checked even if nothing uses what it reads.
static void keep_one_component(const struct liveness *liveness, struct ir_value *first) {
  for (const struct ir_value *load = first; load->op == first->op && load->access == first->access;
       load = load->next)
    if (liveness->is_live[load->id])
      return;
  mark_live(liveness, first);
}

void optimize_dead_code(struct ir_function *function) {
  const struct liveness liveness = {IR_VALUE_TABLE(function, bool),
                                    IR_VALUE_TABLE(function, struct ir_value *)};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (ir_has_flag(value->op, IR_EFFECT))
        mark_live(&liveness, value);
  IR_FOR_EACH_BLOCK (block, function) {
    const struct ir_access *last = NULL;
    IR_FOR_EACH_VALUE (value, block)
      if ((value->op == IR_LOAD || value->op == IR_READ) && value->access != last &&
          !value->access->is_check) {
        last = value->access;
        keep_one_component(&liveness, value);
      }
  }
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (!liveness.is_live[value->id])
        ir_remove(value);
}

static bool fold_branch(struct ir_block *block) {
  if (block->successor_count != 2)
    return false;
  const struct ir_value *condition = ir_operand(block->last, 0);
  if (condition->op == IR_XOR && ir_is_constant(ir_operand(condition, 1), UINT32_MAX)) {
    struct ir_block *first = block->successors[0];
    block->successors[0] = block->successors[1];
    block->successors[1] = first;
    block->last->operands[0] = ir_operand(condition, 0);
  }
  if (condition->op != IR_CONSTANT)
    return false;
  cfg_keep_successor(block, !condition->constant);
  return true;
}

static bool simplify_graph(struct ir_function *function) {
  bool changed = false;
  IR_FOR_EACH_BLOCK (block, function) {
    block->stays_in_loop = false;
    changed |= fold_branch(block);
  }
  if (changed)
    cfg_find_dominators(function);
  IR_FOR_EACH_BLOCK (block, function)
    while (cfg_absorb_successor(function, block))
      changed = true;
  return changed;
}

void optimize(struct ir_function *function) {
  simplify_graph(function);
  cfg_analyze(function);
  for (int round = 0; round < ROUND_LIMIT && number_values(function, true); round++)
    if (simplify_graph(function))
      cfg_analyze(function);
  optimize_dead_code(function);
}

void optimize_repeats(struct ir_function *function) {
  number_values(function, false);
  optimize_dead_code(function);
}

void optimize_undefined(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_UNDEFINED)
        ir_replace(value, ir_constant(function, value->type, 0));
      else if (value->op == IR_FORGET)
        ir_remove(value);
    }
}
