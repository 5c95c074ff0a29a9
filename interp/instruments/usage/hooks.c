// The check of usage as an instrument, and those of its checks that take a few lines.
#include "interp/instruments/usage/usage.h"

#include "interp/instruments/roots.h"

#include <inttypes.h>

enum { IS_WRONG, NUMBER, OPERAND_COUNT };

struct message {
  const char *before, *after;
};

static void judge(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct message *message = call->data;
  if (row_is_clear(batch, call->operands[IS_WRONG]))
    return;
  LANES_FOR_EACH (lane, &batch->active) {
    if (!operand_get(batch, call->operands[IS_WRONG], lane))
      continue;
    if (message->after)
      batch_report(batch, lane, call->place, FINDING_INVALID_ARGUMENT, NULL, "%s%" PRIu64 "%s",
                   message->before, operand_get(batch, call->operands[NUMBER], lane),
                   message->after);
    else
      batch_report(batch, lane, call->place, FINDING_INVALID_ARGUMENT, NULL, "%s", message->before);
  }
}

void usage_forbid(struct ir_function *function, struct ir_value *condition, const char *before,
                  struct ir_value *number, const char *after) {
  const struct message message = {before, after};
  struct ir_value *operands[OPERAND_COUNT] = {condition, after ? number : condition};
  if (!ir_is_constant(condition, 0))
    instrument_add_call(function, "usage", judge, &message, sizeof message, IR_VOID, operands,
                        OPERAND_COUNT);
}

static void check_instruction(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  if (lowering->instruction.opcode == SpvOpAssumeTrueKHR)
    usage_forbid(function, ir_not(function, lower_scalar(lowering, 0)),
                 "the condition that is assumed here is false", NULL, NULL);
  usage_check_collective(lowering);
  usage_check_object(lowering);
  usage_note_end_of_scope(lowering);
}

static void judge_atomic(const struct call *call) {
  const struct batch *batch = call->batch;
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = operand_get(batch, call->operands[0], lane);
    const struct object *object = worker_object(batch->worker, pointer);
    if (object->size && object->space == SPACE_PRIVATE)
      batch_report(batch, lane, call->place, FINDING_INVALID_ACCESS, object->name,
                   "atomic operation on '%s', which is in private memory", object->name);
  }
}

static bool may_be_private(const struct ir_value *atomic) {
  struct pointer_roots roots;
  if (atomic->access->space != SPACE_PRIVATE && atomic->access->space != SPACE_GENERIC)
    return false;
  if (!pointer_find_roots(ir_operand(atomic, IR_ATOMIC_POINTER), &roots))
    return true;
  for (size_t i = 0; i < roots.count; i++)
    if (roots.items[i].variable && roots.items[i].variable->space == SPACE_PRIVATE)
      return true;
  return false;
}

static void check_atomics(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_ATOMIC && may_be_private(value)) {
        struct ir_value *pointer = ir_operand(value, IR_ATOMIC_POINTER);
        ir_insert_before(function, value);
        instrument_add_call(function, "usage.atomic", judge_atomic, NULL, 0, IR_VOID, &pointer, 1);
      }
}

static void drop_settled(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_CALL && value->call->run == judge &&
          ir_is_constant(ir_operand(value, IS_WRONG), 0))
        ir_remove(value);
  usage_check_scopes(function);
}

static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & CHECK_USAGE;
}

const struct instrument usage_instrument = {
    .is_wanted = is_wanted,
    .needs_lifetimes = true,
    .instruction_lowered = check_instruction,
    .instrument_source = usage_mark_scopes,
    .drop_settled = drop_settled,
    .instrument = check_atomics,
    .image_access = usage_check_sampler,
};
