// Kernels add floats atomically with a loop that retries a compare-exchange:
//
//   do old = *p;                                        =>     old = atomic_fadd(p, x);
//   while (atomic_cmpxchg(p, old, old + x) != old);
//
// Of the lanes that share an address only one succeeds in each round, so a batch takes quadratic
// time. A round that fails has no effect, so the one atomic is a legal run of the loop. Where no
// atomic does the job, the new one gets the loop's arithmetic as a formula.
#include "interp/ir/formula.h"
#include "interp/passes/passes.h"

// The atomic that computes `old op x`, or `x op old` if it is swapped. Failing that, a formula.
static enum ir_atomic atomic_for(enum ir_op op, bool is_swapped) {
  if (is_swapped && !ir_has_flag(op, IR_COMMUTATIVE))
    return op == IR_FADD ? IR_ATOMIC_FADD_SWAPPED : IR_ATOMIC_FORMULA;
  enum ir_atomic kind = IR_ATOMIC_ADD;
  while (kind < IR_ATOMIC_FORMULA && ir_atomic_operation(kind) != op)
    kind++;
  return kind;
}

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

// The values of a round that follow from the expected one, in order.
struct dependents {
  struct ir_value *values[FORMULA_MAX_STEPS];
  size_t count;
};

// Of the expected value or a dependent, in a formula. -1 for any other value.
static int slot_of(const struct dependents *dependents, const struct ir_value *exchange,
                   const struct ir_value *value) {
  for (size_t index = 0; index < dependents->count; index++)
    if (dependents->values[index] == value)
      return 1 + FORMULA_MAX_INPUTS + (int)index;
  return value == ir_operand(exchange, IR_ATOMIC_COMPARATOR) ? 0 : -1;
}

static size_t count_dependent_operands(const struct dependents *dependents,
                                       const struct ir_value *exchange,
                                       const struct ir_value *value) {
  size_t count = 0;
  for (size_t index = 0; index < value->operand_count; index++)
    count += slot_of(dependents, exchange, ir_operand(value, index)) >= 0;
  return count;
}

// Whether one round differs from the next in nothing but the expected value, and in arithmetic on
// it that ends in the desired one.
static bool rounds_are_alike(const struct ir_value *exchange, struct dependents *dependents) {
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  for (struct ir_value *value = exchange->block->first; value != exchange; value = value->next) {
    if (value == expected)
      continue;
    if (value->op == IR_PHI || reads_shared_state(value, exchange))
      return false;
    if (!count_dependent_operands(dependents, exchange, value))
      continue;
    if (!ir_is_arithmetic(value->op) || dependents->count == FORMULA_MAX_STEPS)
      return false;
    dependents->values[dependents->count++] = value;
  }
  return slot_of(dependents, exchange, ir_operand(exchange, IR_ATOMIC_OPERAND)) > 0 &&
         count_dependent_operands(dependents, exchange, exchange) == 2;
}

// Unless it gives IR_ATOMIC_FORMULA, it also finds that atomic's operand.
static enum ir_atomic choose_atomic(const struct ir_value *exchange,
                                    const struct dependents *dependents,
                                    struct ir_value **operand) {
  const struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  const struct ir_value *desired = ir_operand(exchange, IR_ATOMIC_OPERAND);
  if (desired->operand_count != 2 || count_dependent_operands(dependents, exchange, desired) != 1)
    return IR_ATOMIC_FORMULA;
  const bool is_swapped = ir_operand(desired, 1) == expected;
  if (!is_swapped && ir_operand(desired, 0) != expected)
    return IR_ATOMIC_FORMULA;
  *operand = ir_operand(desired, is_swapped ? 0 : 1);
  return atomic_for(desired->op, is_swapped);
}

// False if it has too many inputs.
static bool find_formula(const struct ir_value *exchange, const struct dependents *dependents,
                         struct ir_formula *formula, struct ir_value **inputs) {
  const struct ir_value *desired = ir_operand(exchange, IR_ATOMIC_OPERAND), *value;
  do {
    value = dependents->values[formula->step_count];
    struct formula_step *step = &formula->steps[formula->step_count++];
    *step = (struct formula_step){value->op, value->type, ir_operand(value, 0)->type};
    step->evaluate = ir_evaluator_of(step->op, step->type, step->operand_type);
    for (size_t index = 0; index < value->operand_count; index++) {
      int slot = slot_of(dependents, exchange, ir_operand(value, index));
      if (slot < 0 && formula->input_count == FORMULA_MAX_INPUTS)
        return false;
      if (slot < 0) {
        inputs[formula->input_count++] = ir_operand(value, index);
        slot = (int)formula->input_count;
      }
      step->slots[index] = (uint8_t)slot;
    }
    if (!step->evaluate)
      return false;
  } while (value != desired);
  return true;
}

// Changes nothing if it returns false.
static bool change_operation(struct ir_function *function, struct ir_value *exchange,
                             const struct dependents *dependents) {
  struct ir_value *operands[IR_ATOMIC_OPERAND_COUNT + FORMULA_MAX_INPUTS] = {0};
  struct ir_value *operand = NULL;
  struct ir_access access = *exchange->access;
  access.atomic = choose_atomic(exchange, dependents, &operand);
  struct ir_formula formula = {0};
  if (access.atomic == IR_ATOMIC_FORMULA) {
    if (!find_formula(exchange, dependents, &formula, operands + IR_ATOMIC_OPERAND_COUNT))
      return false;
    access.formula = arena_copy(function->arena, &formula, sizeof formula);
  }
  exchange->access = arena_copy(function->arena, &access, sizeof access);

  for (size_t index = 0; index < IR_ATOMIC_OPERAND_COUNT; index++)
    operands[index] = ir_operand(exchange, index);
  operands[IR_ATOMIC_COMPARATOR] = ir_constant(function, exchange->type, 0);
  operands[IR_ATOMIC_OPERAND] = access.formula ? operands[IR_ATOMIC_COMPARATOR] : operand;
  exchange->operands = arena_copy(function->values, operands, sizeof operands);
  exchange->operand_count = IR_ATOMIC_OPERAND_COUNT + formula.input_count;
  return true;
}

static bool rewrite(struct ir_function *function, struct ir_value *exchange,
                    const struct dependents *dependents) {
  struct ir_value *expected = ir_operand(exchange, IR_ATOMIC_COMPARATOR);
  if (!change_operation(function, exchange, dependents))
    return false;
  ir_insert_after(function, exchange);
  for (size_t index = 0; index < dependents->count; index++)
    ir_move(function, dependents->values[index]);
  if (expected->op != IR_PHI) { // the read stays, since it may be out of bounds
    ir_insert_before(function, expected);
    ir_add(function, expected->op, expected->type, expected->operands, expected->operand_count)
        ->access = expected->access;
  }
  ir_replace(expected, exchange);
  return true;
}

bool retries_remove(struct ir_function *function) {
  bool changed = false;
  VECTOR_FOR_EACH (loop, &function->loops) {
    struct ir_value *exchange = find_exchange(function, *loop);
    struct dependents dependents = {0};
    changed |= exchange && leaves_on_success(*loop, exchange) &&
               expects_what_is_there(*loop, exchange) && rounds_are_alike(exchange, &dependents) &&
               rewrite(function, exchange, &dependents);
  }
  return changed;
}
