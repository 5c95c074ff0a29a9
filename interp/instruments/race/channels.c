#include "interp/instruments/race/channels.h"

#include "runtime/history.h"

enum { CALL_POINTER, CALL_SCOPE, CALL_SEMANTICS, CALL_FAILURE_SEMANTICS, CALL_OPERAND_COUNT };

static struct channel_times *times_of(struct footprint *footprint, uint64_t group) {
  uint64_t *slot = map_try_slot(footprint->arena, &footprint->channel_times, group);
  if (slot && !*slot)
    *slot = (uintptr_t)ARENA_TRY_NEW(footprint->arena, struct channel_times);
  footprint->has_failed |= !slot || !*slot;
  return slot ? (struct channel_times *)(uintptr_t)*slot : NULL;
}

struct channel_times channels_times_at(const struct run *run, uint64_t time) {
  const struct run_checks *checks = run->checks;
  const struct map *by_group = &run->launch->footprint->channel_times;
  if (!by_group->count && !by_group->value_of_zero)
    return (struct channel_times){0};
  const uint64_t times = map_get(by_group, order_group_at(checks->order, time));
  return times ? *(const struct channel_times *)(uintptr_t)times : (struct channel_times){0};
}

// Starts a new time where what comes next must be told from what came before.
static void note_operation(const struct worker *worker, bool has_released, bool has_acquired) {
  struct group_order *group = &worker->checks->group;
  struct channel_times *times =
      has_released || has_acquired ? times_of(worker->run->launch->footprint, group->id) : NULL;
  if (!times)
    return;
  const bool is_first_acquire = has_acquired && !times->after_first_acquire;
  if (has_released)
    times->last_release = group->now;
  if (has_released || is_first_acquire)
    order_tick(group);
  if (is_first_acquire)
    times->after_first_acquire = group->now;
}

void channels_before_pipe(const struct worker *worker, const struct pipe *pipe) {
  const struct footprint *footprint = worker->run->launch->footprint;
  if (footprint)
    history_release(footprint, pipe);
}

// Both ends do both, since a reader also tells the writer that there is room.
void channels_after_pipe(const struct worker *worker, const struct pipe *pipe) {
  const struct footprint *footprint = worker->run->launch->footprint;
  if (!footprint)
    return;
  history_acquire(footprint, pipe);
  note_operation(worker, true, true);
}

// `half` is the mask of acquire or of release. With fences any atomic may serve.
static bool has_order(const struct call *call, uint32_t lane, uint32_t half) {
  const struct batch *batch = call->batch;
  const enum ir_atomic atomic = ((const struct ir_access *)call->data)->atomic;
  if (atomic == (half == SpvMemorySemanticsReleaseMask ? IR_ATOMIC_LOAD : IR_ATOMIC_STORE))
    return false;
  if (batch->worker->checks->run->plan->sync.fence_acquires)
    return true;
  const uint64_t scope = operand_get(batch, call->operands[CALL_SCOPE], lane);
  const uint64_t semantics = operand_get(batch, call->operands[CALL_SEMANTICS], lane) |
                             operand_get(batch, call->operands[CALL_FAILURE_SEMANTICS], lane);
  return (scope == SpvScopeDevice || scope == SpvScopeCrossDevice) &&
         semantics & (half | SpvMemorySemanticsAcquireReleaseMask |
                      SpvMemorySemanticsSequentiallyConsistentMask);
}

// Calls `tell`, if there is one, for the atomics in global memory that have this half of an order.
// False if there are none.
static bool visit_channels(const struct call *call, uint32_t half,
                           void (*tell)(const struct footprint *footprint, const void *channel)) {
  const struct batch *batch = call->batch;
  const struct footprint *footprint = batch->worker->run->launch->footprint;
  const uint8_t *previous = NULL;
  if (!footprint)
    return false;
  LANES_FOR_EACH (lane, &batch->active) {
    uint64_t offset;
    const struct object *object = worker_locate(
        batch->worker, operand_get(batch, call->operands[CALL_POINTER], lane), 1, &offset);
    if (!object || object->space != SPACE_GLOBAL || object->data + offset == previous ||
        !has_order(call, lane, half))
      continue;
    previous = object->data + offset;
    if (tell)
      tell(footprint, object->buffer && object->buffer->has_host_atomics ? NULL : previous);
  }
  return previous != NULL;
}

static void before_atomic(const struct call *call) {
  visit_channels(call, SpvMemorySemanticsReleaseMask, history_release);
}

static void after_atomic(const struct call *call) {
  const bool has_released = visit_channels(call, SpvMemorySemanticsReleaseMask, NULL);
  const bool has_acquired = visit_channels(call, SpvMemorySemanticsAcquireMask, history_acquire);
  note_operation(call->batch->worker, has_released, has_acquired);
}

void channels_instrument_atomic(struct ir_function *function, struct ir_value *atomic) {
  struct ir_value *operands[CALL_OPERAND_COUNT] = {
      ir_operand(atomic, 0), ir_operand(atomic, IR_ATOMIC_SCOPE),
      ir_operand(atomic, IR_ATOMIC_SEMANTICS), ir_operand(atomic, IR_ATOMIC_FAILURE_SEMANTICS)};
  ir_insert_before(function, atomic);
  instrument_add_call(function, "race.release", before_atomic, atomic->access, 0, IR_VOID, operands,
                      CALL_OPERAND_COUNT);
  ir_insert_after(function, atomic);
  instrument_add_call(function, "race.acquire", after_atomic, atomic->access, 0, IR_VOID, operands,
                      CALL_OPERAND_COUNT);
}
