// Lanes that wait for a lock make the same atomic over and over. If none changes the value and
// nothing else happens, each lane could as well have made all its rounds at once, with the same
// results. In that execution the later rounds change no clock, so they are left out.
#include "interp/instruments/race/races.h"

// The active lanes that come after the last one that may change the value. A compare-exchange must
// fail, so that it is only a load.
static union lane_mask lanes_that_look(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct ir_access *access = call->data;
  const uint64_t all = ir_ones(access->size * 8U);
  const bool compares = access->atomic == IR_ATOMIC_COMPARE_EXCHANGE;
  const bool adds = access->atomic == IR_ATOMIC_ADD || access->atomic == IR_ATOMIC_OR;
  union lane_mask looking = {0};
  if (!compares && !adds && access->atomic != IR_ATOMIC_EXCHANGE)
    return access->atomic == IR_ATOMIC_LOAD ? batch->active : looking;
  const struct operand given = call->operands[compares ? IR_ATOMIC_COMPARATOR : IR_ATOMIC_OPERAND];
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t old = adds ? 0 : operand_get(batch, call->operands[ATOMIC_OLD_VALUE], lane);
    const bool is_equal = ((operand_get(batch, given, lane) ^ old) & all) == 0;
    if (is_equal == compares)
      looking = (union lane_mask){0};
    else
      looking.words[lane / 64] |= UINT64_C(1) << lane % 64;
  }
  return looking;
}

static bool is_within(const union lane_mask *lanes, const union lane_mask *others) {
  uint64_t extra = 0;
  for (size_t word = 0; word < COUNT_OF(lanes->words); word++)
    extra |= lanes->words[word] & ~others->words[word];
  return !extra;
}

// False unless all lanes make it alike, on memory that needs no stamps.
static bool describe(const struct call *call, struct poll_key *key) {
  static const size_t OPERANDS[COUNT_OF(key->operands)] = {
      IR_ATOMIC_POINTER, IR_ATOMIC_SCOPE, IR_ATOMIC_SEMANTICS, IR_ATOMIC_FAILURE_SEMANTICS};
  const struct batch *batch = call->batch;
  const struct worker *worker = batch->worker;
  const struct group_order *group = &worker->checks->group;
  *key = (struct poll_key){call->data, call->place, group->first_time, batch->first_item};
  for (size_t i = 0; i < COUNT_OF(OPERANDS); i++) {
    if (!call->operands[OPERANDS[i]].is_uniform)
      return false;
    key->operands[i] = operand_get(batch, call->operands[OPERANDS[i]], 0);
  }
  const struct object *object = worker_object(worker, key->operands[0]);
  return group->order->publishes_accesses_only && !group->has_copied &&
         !worker->run->launch->pauses &&
         !worker->checks->race->objects[object - worker->objects].region;
}

bool race_repeats_poll(const struct call *call) {
  struct poll *last = &call->batch->worker->checks->run->race->poll;
  const union lane_mask *lanes = &call->batch->active;
  struct poll_key key;
  if (!describe(call, &key)) {
    last->exists = false;
    return false;
  }
  const union lane_mask looking = lanes_that_look(call);
  if (last->exists && memcmp(&key, &last->key, sizeof key) == 0 && is_within(lanes, &last->lanes) &&
      is_within(lanes, &looking))
    return true;
  *last = (struct poll){key, looking, true};
  return false;
}
