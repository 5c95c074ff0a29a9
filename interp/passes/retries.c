// Kernels add floats atomically with a loop that retries a compare-exchange:
//
//   do old = *p;                                        =>     old = atomic_fadd(p, x);
//   while (atomic_cmpxchg(p, old, old + x) != old);
//
// Of the lanes that share an address only one succeeds in each round, so a batch takes quadratic
// time. A round that fails has no effect, so the one atomic is a legal run of the loop.
#include "interp/passes/passes.h"

static const enum ir_atomic ATOMICS[IR_OP_COUNT] = {
    [IR_FADD] = IR_ATOMIC_FADD, [IR_FMIN] = IR_ATOMIC_FMIN, [IR_FMAX] = IR_ATOMIC_FMAX,
    [IR_ADD] = IR_ATOMIC_ADD,   [IR_SUB] = IR_ATOMIC_SUB,   [IR_AND] = IR_ATOMIC_AND,
    [IR_OR] = IR_ATOMIC_OR,     [IR_XOR] = IR_ATOMIC_XOR,   [IR_SMIN] = IR_ATOMIC_SMIN,
    [IR_SMAX] = IR_ATOMIC_SMAX, [IR_UMIN] = IR_ATOMIC_UMIN, [IR_UMAX] = IR_ATOMIC_UMAX,
};

static bool only_reads(const struct ir_value *value) {
  return value->op == IR_LOAD ||
         (value->op == IR_ATOMIC && value->access->atomic == IR_ATOMIC_LOAD);
}

// The loop's one effect, if that is a compare-exchange in its header, which has its only branch.
static struct ir_value *find_exchange(const struct ir_function *function,
                                      const struct ir_loop *loop) {
  struct ir_value *exchange = NULL;
  for (uint32_t order = loop->header->order; order <= loop->last->order; order++) {
    const struct ir_block *block = function->blocks.items[order];
    if (block->last->op != (block == loop->header ? IR_BRANCH : IR_JUMP))
      return NULL;
    for (struct ir_value *value = block->first; value != block->last; value = value->next) {
      if (!ir_has_flag(value->op, IR_EFFECT) || only_reads(value))
        continue;
      if (exchange || block != loop->header || value->op != IR_ATOMIC ||
          value->access->atomic != IR_ATOMIC_COMPARE_EXCHANGE)
        return NULL;
      exchange = value;
    }
  }
  return exchange && exchange->access->size * 8U == ir_bits(exchange->type) ? exchange : NULL;
}

static bool leaves_on_success(const struct ir_loop *loop, const struct ir_value *exchange) {
  const struct ir_value *test = ir_operand(loop->header->last, 0);
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  if (test->op != IR_EQ && test->op != IR_NE)
    return false;
  const struct ir_value *left = ir_operand(test, 0), *right = ir_operand(test, 1);
  return ((left == exchange && right == expected) || (left == expected && right == exchange)) &&
         !loop_contains(loop, loop->header->successors[test->op == IR_NE]);
}

// Whether the loop reads the value anew from where the exchange is made.
static bool is_fresh(const struct ir_loop *loop, const struct ir_value *value,
                     const struct ir_value *exchange) {
  return value == exchange ||
         (only_reads(value) && loop_contains(loop, value->block) && value->access->count == 1 &&
          !value->access->is_pointer && value->access->size == exchange->access->size &&
          ir_operand(value, 0) == ir_operand(exchange, IR_ATOMIC_POINTER));
}

// Otherwise the loop waits for a certain value.
static bool expects_what_is_there(const struct ir_loop *loop, const struct ir_value *exchange) {
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  if (expected->block != loop->header)
    return false;
  if (expected->op != IR_PHI)
    return is_fresh(loop, expected, exchange);
  for (size_t index = 0; index < expected->operand_count; index++)
    if (loop_contains(loop, loop->header->predecessors.items[index]) &&
        !is_fresh(loop, ir_operand(expected, index), exchange))
      return false;
  return true;
}

// Whether the source allows for another work-item changing what this reads between two rounds.
static bool reads_shared_state(const struct ir_value *value, const struct ir_value *exchange) {
  return only_reads(value) && value->access->space != SPACE_PRIVATE &&
         (value->op == IR_ATOMIC || value->access->is_volatile ||
          ir_operand(value, 0) == ir_operand(exchange, IR_ATOMIC_POINTER));
}

// Whether one round differs from the next in nothing but the expected and the desired value.
static bool rounds_are_alike(const struct ir_value *exchange) {
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  const struct ir_value *desired = ir_operand(exchange, IR_ATOMIC_OPERAND);
  size_t uses = 0;
  for (const struct ir_value *value = exchange->block->first; value != exchange->next;
       value = value->next) {
    if (value != expected && (value->op == IR_PHI || reads_shared_state(value, exchange)))
      return false;
    for (size_t index = 0; index < value->operand_count; index++)
      uses += ir_operand(value, index) == expected || ir_operand(value, index) == desired;
  }
  return uses == 3; // one in the desired value, and two in the exchange
}

// The x of `expected op x`, or NULL.
static struct ir_value *find_operand(const struct ir_value *exchange) {
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  const struct ir_value *desired = ir_operand(exchange, IR_ATOMIC_OPERAND);
  if (!ATOMICS[desired->op])
    return NULL;
  if (ir_operand(desired, 0) == expected)
    return ir_operand(desired, 1);
  const bool commutes = desired->op == IR_FADD || ir_has_flag(desired->op, IR_COMMUTATIVE);
  return commutes && ir_operand(desired, 1) == expected ? ir_operand(desired, 0) : NULL;
}

static void rewrite(struct ir_function *function, struct ir_value *exchange,
                    struct ir_value *operand) {
  struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  struct ir_value *desired = ir_operand(exchange, IR_ATOMIC_OPERAND);
  struct ir_access access = *exchange->access;
  access.atomic = ATOMICS[desired->op];
  exchange->access = arena_copy(function->arena, &access, sizeof access);
  exchange->operands[IR_ATOMIC_OPERAND] = operand;
  exchange->operands[IR_ATOMIC_COMPARATOR] = ir_constant(function, exchange->type, 0);
  ir_insert_after(function, exchange);
  ir_move(function, desired);
  if (expected->op != IR_PHI) { // the read stays, since it may be out of bounds
    ir_insert_before(function, expected);
    ir_add(function, expected->op, expected->type, expected->operands, expected->operand_count)
        ->access = expected->access;
  }
  ir_replace(expected, exchange);
}

bool retries_remove(struct ir_function *function) {
  bool changed = false;
  VECTOR_FOR_EACH (loop, &function->loops) {
    struct ir_value *exchange = find_exchange(function, *loop);
    struct ir_value *operand = exchange ? find_operand(exchange) : NULL;
    if (operand && leaves_on_success(*loop, exchange) && expects_what_is_there(*loop, exchange) &&
        rounds_are_alike(exchange)) {
      rewrite(function, exchange, operand);
      changed = true;
    }
  }
  return changed;
}
