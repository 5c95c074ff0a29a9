// Unrolling turns indexes into constants, so that small arrays become registers and addresses
// become invariant. Every iteration is peeled off in front of the loop, which optimize then drops.
#include "interp/passes/passes.h"

enum { TRIP_LIMIT = 32, GROWTH_LIMIT = 2048, FUNCTION_LIMIT = 1 << 20 };

struct peeling {
  struct ir_function *function;
  const struct ir_loop *loop;
  struct ir_value **copies;       // by id: what stands for a value in the current iteration
  struct ir_block **block_copies; // by order
  size_t entry, back;             // the header's predecessors
  size_t inward;                  // its successor in the loop
};

// The size of a loop that has no loop inside and is left only from its header, or else 0.
static size_t simple_loop_size(const struct ir_function *function, const struct ir_loop *loop) {
  size_t size = 0, exits = 0;
  for (size_t order = loop->header->order; order <= loop->last->order; order++) {
    const struct ir_block *block = function->blocks.items[order];
    if (block->loop != loop || block->is_merged_latch)
      return 0;
    for (size_t index = 0; index < block->successor_count; index++)
      if (!loop_contains(loop, block->successors[index]))
        exits += block == loop->header ? 1 : 2;
    IR_FOR_EACH_VALUE (value, block)
      size++;
  }
  return exits == 1 && loop->header->predecessors.count == 2 ? size : 0;
}

// Evaluates an expression whose only unknown is one phi of the header, found on the first call.
static bool evaluate(const struct peeling *peeling, struct ir_value *value, struct ir_value **phi,
                     uint64_t *phi_bits, uint64_t *bits, int depth) {
  while (value->op == IR_POISON)
    value = ir_operand(value, 0);
  if (!*phi && value->op == IR_PHI && value->block == peeling->loop->header &&
      ir_operand(value, peeling->entry)->op == IR_CONSTANT) {
    *phi = value;
    *phi_bits = ir_operand(value, peeling->entry)->constant;
  }
  *bits = value == *phi ? *phi_bits : value->constant;
  if (value == *phi || value->op == IR_CONSTANT)
    return true;
  if (!depth || !ir_is_arithmetic(value->op))
    return false;
  uint64_t operands[3] = {0};
  for (size_t index = 0; index < value->operand_count; index++)
    if (!evaluate(peeling, ir_operand(value, index), phi, phi_bits, &operands[index], depth - 1))
      return false;
  *bits = ir_evaluate(value->op, value->type, value->operands[0]->type, operands);
  return true;
}

// More than TRIP_LIMIT if it is not known.
static size_t count_trips(const struct peeling *peeling) {
  enum { DEPTH = 5 };
  struct ir_value *condition = ir_operand(peeling->loop->header->last, 0), *phi = NULL;
  uint64_t counter = 0, taken, next;
  size_t trips = 0;
  for (; trips <= TRIP_LIMIT; trips++, counter = next) {
    if (!evaluate(peeling, condition, &phi, &counter, &taken, DEPTH) || !phi)
      return TRIP_LIMIT + 1;
    if (!taken == (peeling->inward == 0))
      break;
    if (!evaluate(peeling, ir_operand(phi, peeling->back), &phi, &counter, &next, DEPTH))
      return TRIP_LIMIT + 1;
  }
  return trips;
}

static struct ir_value *copy_of(const struct peeling *peeling, struct ir_value *value) {
  return loop_contains(peeling->loop, value->block) ? peeling->copies[value->id] : value;
}

static void copy_value(const struct peeling *peeling, const struct ir_value *value) {
  struct ir_function *function = peeling->function;
  function->place = value->place;
  struct ir_value *copy = ir_add(function, value->op, value->type, NULL, value->operand_count);
  for (size_t index = 0; index < value->operand_count; index++)
    copy->operands[index] = copy_of(peeling, ir_operand(value, index));
  copy->constant = value->constant;
  copy->detail = value->detail;
  // The components of one load are known by the description that they share.
  if (value->op == IR_LOAD) {
    const struct ir_value *before = value->previous;
    copy->access = before && before->op == IR_LOAD && before->access == value->access
                       ? copy->previous->access
                       : arena_copy(function->arena, value->access, sizeof *value->access);
  }
  peeling->copies[value->id] = copy;
}

static void copy_block(const struct peeling *peeling, const struct ir_block *block) {
  struct ir_function *function = peeling->function;
  struct ir_block *header = peeling->loop->header, *copy = peeling->block_copies[block->order];
  ir_insert_at_end(function, copy);
  IR_FOR_EACH_VALUE (value, block) {
    if (block == header && value->op == IR_PHI)
      peeling->copies[value->id] = ir_operand(value, peeling->entry);
    else
      copy_value(peeling, value);
  }
  for (size_t index = 0; index < block->successor_count; index++) {
    const struct ir_block *next = block->successors[index];
    if (loop_contains(peeling->loop, next))
      copy->successors[copy->successor_count++] =
          next == header ? header : peeling->block_copies[next->order];
  }
  if (block == header) {
    copy->last->op = IR_JUMP;
    copy->last->operand_count = 0;
    return;
  }
  VECTOR_FOR_EACH (from, &block->predecessors)
    VECTOR_PUSH(function->values, &copy->predecessors, peeling->block_copies[(*from)->order]);
}

static void peel_iteration(const struct peeling *peeling) {
  struct ir_function *function = peeling->function;
  struct ir_block *header = peeling->loop->header;
  for (size_t order = header->order; order <= peeling->loop->last->order; order++)
    peeling->block_copies[order] = ir_block(function);
  for (size_t order = header->order; order <= peeling->loop->last->order; order++)
    copy_block(peeling, function->blocks.items[order]);

  struct ir_block **from = header->predecessors.items, *before = from[peeling->entry];
  struct ir_block *first = peeling->block_copies[header->order];
  before->successors[before->successors[0] != header] = first;
  VECTOR_PUSH(function->values, &first->predecessors, before);
  from[peeling->entry] = peeling->block_copies[from[peeling->back]->order];
  for (struct ir_value *phi = header->first; phi->op == IR_PHI; phi = phi->next)
    phi->operands[peeling->entry] = copy_of(peeling, ir_operand(phi, peeling->back));
}

bool unroll_loops(struct ir_function *function) {
  struct peeling peeling = {function, NULL, IR_VALUE_TABLE(function, struct ir_value *),
                            IR_BLOCK_TABLE(function, struct ir_block *)};
  bool changed = false;
  VECTOR_FOR_EACH (loop, &function->loops) {
    const size_t size = simple_loop_size(function, *loop);
    if (!size || function->value_count > FUNCTION_LIMIT)
      continue;
    struct ir_block *header = (*loop)->header;
    peeling.loop = *loop;
    peeling.back = loop_contains(*loop, header->predecessors.items[1]);
    peeling.entry = 1 - peeling.back;
    peeling.inward = loop_contains(*loop, header->successors[1]);
    const size_t trips = count_trips(&peeling);
    if (trips > TRIP_LIMIT || trips * size > GROWTH_LIMIT)
      continue;
    for (size_t trip = 0; trip < trips; trip++)
      peel_iteration(&peeling);
    cfg_keep_successor(header, 1 - peeling.inward);
    changed = true;
  }
  return changed;
}
