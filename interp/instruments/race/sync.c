// Feeds a kernel's barriers, fences and atomics to the happens-before order, and through it to the
// race detector and to weak memory.
#include "interp/instruments/explore.h"
#include "interp/instruments/race/races.h"
#include "interp/machine/members.h"

// Fails the launch if the order has run out of room.
static void report_failure(struct worker *worker) {
  const struct order *order = worker->checks->run->order;
  if (order->failure || order->clocks.failed)
    worker_fail(worker, "checking kernel '%s': %s", worker->run->signature->name,
                order->failure ? order->failure : "out of memory");
}

static struct sync_event decode(const struct batch *batch, uint32_t lane, enum sync_kind kind,
                                struct operand scope, struct operand semantics,
                                const struct place *place) {
  struct sync_event event =
      sync_decode(batch->worker->run, kind, (uint32_t)operand_get(batch, scope, lane),
                  (uint32_t)operand_get(batch, semantics, lane));
  event.place = place;
  if (event.memory_scope > SCOPE_DEVICE)
    event.memory_scope = SCOPE_DEVICE;
  return event;
}

// Its work-items all give the same arguments, or the task has stopped.
static void pass_barrier(const struct meeting *meeting) {
  const struct ir_collective *barrier = meeting->data;
  struct group_order *group = &meeting->worker->checks->group;
  race_end_poll(meeting->worker->checks->race);
  struct sync_event event = decode(meeting->runs->batch, meeting->runs->lane, SYNC_BARRIER,
                                   meeting->operands[BARRIER_SCOPE],
                                   meeting->operands[BARRIER_SEMANTICS], meeting->place);
  event.execution_scope = barrier->scope;
  if (barrier->half == BARRIER_UNSPLIT)
    order_barrier(group, meeting->first_item, meeting->item_count, &event);
  else
    MEETING_FOR_EACH_RUN (run, meeting)
      RUN_FOR_EACH_LANE (lane, run)
        (barrier->half == BARRIER_ARRIVE ? order_arrive : order_wait)(
            group, run->batch->first_item + lane, &event);
  order_settle(group);
  report_failure(meeting->worker);
}

static void pass_fence(const struct call *call) {
  struct batch *batch = call->batch;
  struct worker_checks *checks = batch->worker->checks;
  race_end_poll(checks->race);
  LANES_FOR_EACH (lane, &batch->active) {
    const struct sync_event event = decode(batch, lane, SYNC_FENCE, call->operands[BARRIER_SCOPE],
                                           call->operands[BARRIER_SEMANTICS], call->place);
    order_fence(&checks->group, batch->first_item + lane, &event);
    if (checks->run->weak)
      weak_fence(checks->run->weak, &event);
  }
  order_settle(&checks->group);
  report_failure(batch->worker);
}

static uint64_t atomic_operand(const struct call *call, uint32_t lane, size_t index) {
  const struct ir_access *access = call->data;
  return operand_get(call->batch, call->operands[index], lane) & ir_ones(access->size * 8U);
}

static enum sync_kind atomic_kind(const struct call *call, uint32_t lane) {
  switch (((const struct ir_access *)call->data)->atomic) {
  case IR_ATOMIC_LOAD: return SYNC_ATOMIC_LOAD;
  case IR_ATOMIC_STORE: return SYNC_ATOMIC_STORE;
  case IR_ATOMIC_COMPARE_EXCHANGE:
    return atomic_operand(call, lane, ATOMIC_OLD_VALUE) ==
                   atomic_operand(call, lane, IR_ATOMIC_COMPARATOR)
               ? SYNC_ATOMIC_UPDATE
               : SYNC_ATOMIC_LOAD;
  default: return SYNC_ATOMIC_UPDATE;
  }
}

// Polling with an exchange or with an addition of 0 passes nothing on.
static bool changes_value(const struct call *call, uint32_t lane, enum sync_kind kind) {
  const enum ir_atomic atomic = ((const struct ir_access *)call->data)->atomic;
  const uint64_t operand = atomic_operand(call, lane, IR_ATOMIC_OPERAND);
  if (kind != SYNC_ATOMIC_UPDATE)
    return kind == SYNC_ATOMIC_STORE;
  if (atomic == IR_ATOMIC_ADD || atomic == IR_ATOMIC_OR)
    return operand != 0;
  return operand != atomic_operand(call, lane, ATOMIC_OLD_VALUE) ||
         (atomic != IR_ATOMIC_EXCHANGE && atomic != IR_ATOMIC_COMPARE_EXCHANGE);
}

static void take_value(const struct call *call, uint32_t lane, const struct atomic_step *step) {
  struct worker *worker = call->batch->worker;
  struct weak_memory *weak = worker->checks->run->weak;
  const struct released *latest = order_released(step), *released = latest;
  if (weak) {
    uint64_t value = atomic_operand(call, lane, ATOMIC_OLD_VALUE);
    weak_read(weak, step, call->result.size ? &value : NULL, &released);
    operand_set(call->batch, call->result, lane, value);
    if (released != latest) // it was stale, so trying again may help
      worker_note_change(worker);
  }
  order_atomic_read(step, released);
}

// An execution has decided which release sequences hold the value.
static void take_decided_value(const struct atomic_step *step,
                               const struct execution_step *decided) {
  for (size_t i = 0; i < decided->head_count; i++)
    order_atomic_read(step, decided->heads[i]->released);
}

// The hand-off is for explaining a race, so it must not name a write that was not read.
static void note_handoff(const struct atomic_step *step, const struct execution_step *decided,
                         bool changes_value) {
  struct sync_event only_writes = *step->event;
  struct atomic_step noted = *step;
  only_writes.kind = SYNC_ATOMIC_STORE;
  if (decided && !decided->reads_newest)
    noted.event = &only_writes;
  order_note_handoff(&noted, changes_value);
}

// In local memory, work-group scope is as wide as any.
static unsigned kind_of(const struct race_run *races, const struct sync_event *event,
                        bool is_local) {
  if (event->memory_scope != SCOPE_WORK_GROUP)
    return KIND_ATOMIC + event->memory_scope;
  if (is_local)
    return KIND_ATOMIC + SCOPE_DEVICE;
  return event->order == ORDER_RELAXED ? race_legacy_atomic_kind(races)
                                       : KIND_ATOMIC + SCOPE_WORK_GROUP;
}

static void check_atomic(const struct call *call, uint32_t lane, const struct atomic_step *step,
                         uint32_t site, enum race_stage stage) {
  const struct worker *worker = call->batch->worker;
  const struct sync_event *event = step->event;
  race_check_pointer(worker, operand_get(call->batch, call->operands[IR_ATOMIC_POINTER], lane),
                     (struct race_access){
                         .worker = worker->checks->race,
                         .size = event->size,
                         .item = step->item,
                         .stamp = stamp_make(step->group->now, step->item, site,
                                             kind_of(worker->checks->run->race, event,
                                                     step->domain == DOMAIN_LOCAL),
                                             event->kind != SYNC_ATOMIC_LOAD),
                         .stage = stage,
                     });
}

// An atomic is judged before its own acquire: had it run sooner, it would have acquired nothing.
// It is entered afterwards, so that it replaces the accesses that it now follows.
static void order_lane(const struct call *call, uint32_t lane, const struct atomic_step *step,
                       uint32_t site, bool is_watched) {
  const struct worker_checks *checks = call->batch->worker->checks;
  const struct sync_event *event = step->event;
  const bool writes = event->kind != SYNC_ATOMIC_LOAD;
  const bool acquires = checks->run->order->has_clocks && (event->order & ORDER_ACQUIRE);
  const struct execution_step *decided = explore_step(call->batch, lane);
  if (is_watched && acquires)
    check_atomic(call, lane, step, site, RACE_JUDGE);
  if (decided)
    take_decided_value(step, decided);
  else if (event->kind != SYNC_ATOMIC_STORE &&
           (checks->run->weak || checks->run->order->has_clocks))
    take_value(call, lane, step);
  if (is_watched)
    check_atomic(call, lane, step, site, acquires ? RACE_ENTER : RACE_JUDGE_AND_ENTER);
  if (checks->run->order->usage.uses_atomic_results)
    note_handoff(step, decided, changes_value(call, lane, event->kind));
  if (writes && checks->run->weak)
    weak_write(checks->run->weak, step, atomic_operand(call, lane, ATOMIC_OLD_VALUE));
  if (writes && decided)
    decided->written->released = order_atomic_head(step);
  else if (writes)
    order_atomic_write(step);
}

// Updates that order nothing and whose results nobody uses are only accesses.
static bool only_counts(const struct call *call) {
  const struct run_checks *checks = call->batch->worker->checks->run;
  const struct operand *operands = call->operands;
  const struct ir_access *access = call->data;
  if (checks->weak || checks->order->has_clocks || checks->order->usage.uses_atomic_results ||
      access->atomic <= IR_ATOMIC_COMPARE_EXCHANGE || !operands[IR_ATOMIC_SCOPE].is_uniform ||
      !operands[IR_ATOMIC_SEMANTICS].is_uniform)
    return false;
  const struct sync_event event =
      decode(call->batch, call->batch->first_lane, SYNC_ATOMIC_UPDATE, operands[IR_ATOMIC_SCOPE],
             operands[IR_ATOMIC_SEMANTICS], call->place);
  return kind_of(checks->race, &event, access->space == SPACE_LOCAL) == KIND_ATOMIC + SCOPE_DEVICE;
}

static bool is_generic_with_both_memories(const struct call *call, uint32_t lane) {
  return atomic_is_generic_with_both_memories(
      call->data, operand_get(call->batch, call->operands[IR_ATOMIC_SEMANTICS], lane));
}

// Its caller adds the memory that the atomic is in.
static struct sync_event decode_atomic(const struct call *call, uint32_t lane) {
  const struct ir_access *access = call->data;
  const enum sync_kind kind = atomic_kind(call, lane);
  const bool has_failed = kind == SYNC_ATOMIC_LOAD && access->atomic != IR_ATOMIC_LOAD;
  struct sync_event event = decode(
      call->batch, lane, kind, call->operands[IR_ATOMIC_SCOPE],
      call->operands[has_failed ? IR_ATOMIC_FAILURE_SEMANTICS : IR_ATOMIC_SEMANTICS], call->place);
  event.size = access->size;
  if (is_generic_with_both_memories(call, lane) &&
      !call->batch->worker->checks->run->plan->optimization->is_foreign)
    event.memory = 0;
  return event;
}

// The interpreter has served the lanes in rising order. If that order matters, the launch has only
// one thread.
static void pass_atomic(const struct call *call) {
  struct batch *batch = call->batch;
  const struct ir_access *access = call->data;
  const struct operand *operands = call->operands;
  struct worker_checks *checks = batch->worker->checks;
  if (checks->race && race_repeats_poll(call))
    return;
  if (only_counts(call)) {
    race_check_counters(call, access->size);
    return;
  }
  const uint32_t site = checks->race ? race_site(checks->run->race, call->place) : 0;
  const bool may_vary = access->atomic == IR_ATOMIC_COMPARE_EXCHANGE ||
                        !operands[IR_ATOMIC_SCOPE].is_uniform ||
                        !operands[IR_ATOMIC_SEMANTICS].is_uniform;
  const struct sync_event common = decode_atomic(call, batch->first_lane);
  const struct object *object = NULL;
  uint64_t offset = 0;
  LANES_FOR_EACH (lane, &batch->active) {
    operand_set(batch, call->result, lane, atomic_operand(call, lane, ATOMIC_OLD_VALUE));
    if (!object || !operands[IR_ATOMIC_POINTER].is_uniform)
      object = worker_locate(batch->worker, operand_get(batch, operands[IR_ATOMIC_POINTER], lane),
                             access->size, &offset);
    if (!object || !object->data)
      continue;
    struct sync_event event = may_vary ? decode_atomic(call, lane) : common;
    const enum domain domain = object->space == SPACE_LOCAL ? DOMAIN_LOCAL : DOMAIN_GLOBAL;
    if (checks->race && checks->run->plan->optimization->is_foreign &&
        checks->run->order->has_clocks && event.order != ORDER_RELAXED &&
        event.order != ORDER_SEQUENTIAL && is_generic_with_both_memories(call, lane))
      race_note_generic_atomic(checks->race, domain, call->place);
    event.memory |= 1U << domain;
    const struct atomic_step step = {&checks->group, batch->first_item + lane, domain,
                                     (uintptr_t)(object->data + offset), &event};
    order_lane(call, lane, &step, site,
               checks->race && checks->race->objects[object - batch->worker->objects].region);
  }
  order_settle(&checks->group);
  report_failure(batch->worker);
}

// A bit for each enum sync_scope that the operand may name.
static unsigned possible_scopes(const struct ir_value *scope) {
  if (scope->op != IR_CONSTANT)
    return UINT8_MAX;
  switch (scope->constant) {
  case SpvScopeInvocation: return 1U << SCOPE_WORK_ITEM;
  case SpvScopeSubgroup: return 1U << SCOPE_SUB_GROUP;
  case SpvScopeWorkgroup: return 1U << SCOPE_WORK_GROUP;
  default: return 1U << SCOPE_DEVICE;
  }
}

static void note_atomic_order(struct sync_usage *usage, const struct ir_value *semantics) {
  const uint32_t both =
      SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
  const uint64_t bits = semantics->op == IR_CONSTANT ? semantics->constant : both;
  usage->acquires |= (bits & (both | SpvMemorySemanticsAcquireMask)) != 0;
  usage->acquires_weakly |=
      (bits & (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsAcquireMask)) != 0;
  usage->releases |= (bits & (both | SpvMemorySemanticsReleaseMask)) != 0;
}

static void note_fence(struct sync_usage *usage) {
  usage->releases = usage->acquires = usage->acquires_weakly = usage->fence_acquires = true;
}

static void instrument_barrier(struct ir_function *function, struct ir_value *meet) {
  struct sync_usage *usage = &function->instrumentation->sync;
  const struct ir_collective *barrier = meet->collective;
  const unsigned scopes = possible_scopes(ir_operand(meet, BARRIER_SCOPE));
  usage->scopes |= scopes | 1U << barrier->scope;
  usage->has_split_barriers |= barrier->half != BARRIER_UNSPLIT;
  if (scopes >> (barrier->scope + 1) || barrier->half != BARRIER_UNSPLIT)
    note_fence(usage);
  struct ir_collective *watched = arena_copy(function->arena, barrier, sizeof *barrier);
  watched->run = pass_barrier;
  watched->data = barrier;
  meet->collective = watched;
}

static void instrument_fence(struct ir_function *function, struct ir_value *fence) {
  struct sync_usage *usage = &function->instrumentation->sync;
  struct ir_value *operands[] = {ir_operand(fence, BARRIER_SCOPE),
                                 ir_operand(fence, BARRIER_SEMANTICS)};
  usage->scopes |= possible_scopes(operands[BARRIER_SCOPE]);
  note_fence(usage);
  ir_insert_before(function, fence);
  instrument_add_call(function, "order.fence", pass_fence, NULL, 0, IR_VOID, operands, 2);
}

// Under weak memory a load's users take its result from the call, so the atomic is made anew.
static void instrument_atomic(struct ir_function *function, struct ir_value *atomic, bool is_weak) {
  struct sync_usage *usage = &function->instrumentation->sync;
  const struct ir_access *access = atomic->access;
  struct ir_value *operands[ATOMIC_CALL_OPERANDS];
  for (size_t i = 0; i < IR_ATOMIC_OPERAND_COUNT; i++)
    operands[i] = ir_operand(atomic, i);
  usage->has_atomics = true;
  usage->has_atomic_stores |= access->atomic == IR_ATOMIC_STORE;
  const unsigned scopes = possible_scopes(operands[IR_ATOMIC_SCOPE]);
  usage->scopes |= scopes;
  usage->has_sub_group_atomics |= scopes >> SCOPE_SUB_GROUP & 1;
  usage->has_global_work_group_atomics |=
      (scopes >> SCOPE_WORK_GROUP & 1) && access->space != SPACE_LOCAL;
  note_atomic_order(usage, operands[IR_ATOMIC_SEMANTICS]);
  note_atomic_order(usage, operands[IR_ATOMIC_FAILURE_SEMANTICS]);

  ir_insert_before(function, atomic);
  const enum ir_type type = atomic->type;
  struct ir_value *old = ir_add(function, IR_ATOMIC, type, operands, IR_ATOMIC_OPERAND_COUNT);
  old->access = access;
  operands[ATOMIC_OLD_VALUE] = old;
  const bool may_be_stale = is_weak && access->atomic == IR_ATOMIC_LOAD;
  struct ir_value *call =
      instrument_add_call(function, "order.atomic", pass_atomic, access, 0,
                          may_be_stale ? type : IR_VOID, operands, COUNT_OF(operands));
  ir_replace(atomic, may_be_stale ? call : old);
}

static void find_used_results(struct ir_function *function) {
  struct sync_usage *usage = &function->instrumentation->sync;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (uint32_t i = 0; i < value->operand_count; i++)
        usage->uses_atomic_results |= ir_operand(value, i)->op == IR_ATOMIC;
}

static void instrument(struct ir_function *function, const struct variant *variant) {
  const bool is_weak = variant->instruments & INSTRUMENT_WEAK_LOADS;
  find_used_results(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_MEET &&
          (value->collective->is_barrier || value->collective->half == BARRIER_ARRIVE))
        instrument_barrier(function, value);
      else if (value->op == IR_FENCE)
        instrument_fence(function, value);
      else if (value->op == IR_ATOMIC)
        instrument_atomic(function, value, is_weak);
    }
}

static bool is_wanted(const struct launch *launch) {
  return happens_before_instrument.is_wanted(launch);
}

const struct instrument synchronization_instrument = {
    .is_wanted = is_wanted,
    .instrument = instrument,
    .end_group = report_failure,
};
