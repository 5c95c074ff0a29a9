#include "interp/check/sync.h"

#include "interp/check/race/races.h"
#include "interp/program.h"

// The call after an atomic has its operands, and then the value that it read.
enum { ATOMIC_OLD_VALUE = IR_ATOMIC_OPERAND_COUNT, ATOMIC_CALL_OPERANDS };

enum { GENERATOR_LLVM_SPIRV = 6, GENERATOR_LLVM_BACK_END = 43 }; // from the SPIR-V registry

void sync_report_failure(struct worker *worker) {
  const struct order *order = checks_of(worker)->run->order;
  if (order->failure || order->clocks.failed)
    worker_fail(worker, "checking kernel '%s': %s", worker->run->signature->name,
                order->failure ? order->failure : "out of memory");
}

// These generators give atomic_add and its kin work-group scope, though OpenCL C makes them atomic
// for the whole device.
static bool may_be_legacy_atomic(const struct run *run, const struct sync_event *event) {
  const uint32_t generator = run->program->module->generator >> 16;
  return event->kind >= SYNC_ATOMIC_LOAD && event->order == ORDER_RELAXED &&
         event->memory_scope == SCOPE_WORK_GROUP &&
         (generator == GENERATOR_LLVM_SPIRV || generator == GENERATOR_LLVM_BACK_END);
}

static struct sync_event decode(const struct batch *batch, uint32_t lane, enum sync_kind kind,
                                struct operand scope, struct operand semantics,
                                const struct place *place) {
  struct sync_event event =
      sync_decode(batch->worker->run, kind, (uint32_t)operand_get(batch, scope, lane),
                  (uint32_t)operand_get(batch, semantics, lane));
  event.place = place;
  if (event.memory_scope > SCOPE_DEVICE || may_be_legacy_atomic(batch->worker->run, &event))
    event.memory_scope = SCOPE_DEVICE;
  return event;
}

static void pass_barrier(const struct meeting *meeting) {
  const struct ir_collective *barrier = meeting->data;
  if (barrier->run) {
    struct meeting original = *meeting;
    original.data = barrier->data;
    barrier->run(&original);
  }
  struct worker_checks *checks = checks_of(meeting->worker);
  struct sync_event event = decode(meeting->members->batch, meeting->members->lane, SYNC_BARRIER,
                                   meeting->operands[0], meeting->operands[1], meeting->place);
  event.execution_scope = barrier->scope;
  order_barrier(&checks->group, meeting->first_item, meeting->item_count, &event);
  order_settle(&checks->group);
  sync_report_failure(meeting->worker);
}

static void pass_fence(const struct call *call) {
  struct batch *batch = call->batch;
  struct worker_checks *checks = checks_of(batch->worker);
  LANES_FOR_EACH (lane, &batch->active) {
    const struct sync_event event =
        decode(batch, lane, SYNC_FENCE, call->operands[0], call->operands[1], call->place);
    order_fence(&checks->group, batch->first_item + lane, &event);
    if (checks->run->weak)
      weak_fence(checks->run->weak, &event);
  }
  order_settle(&checks->group);
  sync_report_failure(batch->worker);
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
  struct weak_memory *weak = checks_of(worker)->run->weak;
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

static void check_atomic(const struct call *call, uint32_t lane, const struct atomic_step *step,
                         uint32_t site, enum race_stage stage) {
  const struct worker *worker = call->batch->worker;
  const struct sync_event *event = step->event;
  if (checks_of(worker)->races)
    race_check_pointer(worker, operand_get(call->batch, call->operands[0], lane),
                       (struct race_access){
                           .worker = checks_of(worker)->races,
                           .size = event->size,
                           .item = step->item,
                           .stamp = stamp_make(step->group->now, step->item, site,
                                               MANNER_ATOMIC + event->memory_scope,
                                               event->kind != SYNC_ATOMIC_LOAD),
                           .stage = stage,
                       });
}

// An atomic is judged before its own acquire: had it run sooner, it would have acquired nothing.
// It is entered afterwards, so that it replaces the accesses that it now follows.
static void order_lane(const struct call *call, uint32_t lane, const struct atomic_step *step,
                       uint32_t site) {
  const struct worker_checks *checks = checks_of(call->batch->worker);
  const struct sync_event *event = step->event;
  const bool writes = event->kind != SYNC_ATOMIC_LOAD;
  const bool acquires = checks->run->order->has_clocks && (event->order & ORDER_ACQUIRE);
  if (acquires)
    check_atomic(call, lane, step, site, RACE_JUDGE);
  if (event->kind != SYNC_ATOMIC_STORE && (checks->run->weak || checks->run->order->has_clocks))
    take_value(call, lane, step);
  check_atomic(call, lane, step, site, acquires ? RACE_ENTER : RACE_JUDGE_AND_ENTER);
  if (checks->run->order->usage.takes_values)
    order_note_handoff(step, changes_value(call, lane, event->kind));
  if (writes && checks->run->weak)
    weak_write(checks->run->weak, step, atomic_operand(call, lane, ATOMIC_OLD_VALUE));
  if (writes)
    order_atomic_write(step);
}

// Updates that order nothing and whose results nobody uses are only accesses.
static bool only_counts(const struct call *call) {
  const struct run_checks *checks = checks_of(call->batch->worker)->run;
  const struct operand *operands = call->operands;
  const uint32_t lane = call->batch->first_lane;
  return !checks->weak && !checks->order->has_clocks && !checks->order->usage.takes_values &&
         ((const struct ir_access *)call->data)->atomic > IR_ATOMIC_COMPARE_EXCHANGE &&
         operands[IR_ATOMIC_SCOPE].is_uniform &&
         decode(call->batch, lane, SYNC_ATOMIC_UPDATE, operands[IR_ATOMIC_SCOPE],
                operands[IR_ATOMIC_SEMANTICS], call->place)
                 .memory_scope == SCOPE_DEVICE;
}

// An atomic that names no memory orders both, as LLVM's own atomics do.
static struct sync_event decode_atomic(const struct call *call, uint32_t lane) {
  const struct ir_access *access = call->data;
  const enum sync_kind kind = atomic_kind(call, lane);
  const bool has_failed = kind == SYNC_ATOMIC_LOAD && access->atomic != IR_ATOMIC_LOAD;
  struct sync_event event = decode(
      call->batch, lane, kind, call->operands[IR_ATOMIC_SCOPE],
      call->operands[has_failed ? IR_ATOMIC_FAILURE_SEMANTICS : IR_ATOMIC_SEMANTICS], call->place);
  event.size = access->size;
  if (!event.memory)
    event.memory = SYNC_LOCAL | SYNC_GLOBAL;
  return event;
}

// The interpreter has served the lanes in rising order, on the launch's only thread.
static void pass_atomic(const struct call *call) {
  struct batch *batch = call->batch;
  const struct ir_access *access = call->data;
  const struct operand *operands = call->operands;
  struct worker_checks *checks = checks_of(batch->worker);
  if (only_counts(call)) {
    race_check_counters(call, access->size);
    return;
  }
  const uint32_t site = checks->races ? race_site(checks->run->races, call->place) : 0;
  const bool may_vary = access->atomic == IR_ATOMIC_COMPARE_EXCHANGE ||
                        !operands[IR_ATOMIC_SCOPE].is_uniform ||
                        !operands[IR_ATOMIC_SEMANTICS].is_uniform;
  const struct sync_event common = decode_atomic(call, batch->first_lane);
  LANES_FOR_EACH (lane, &batch->active) {
    operand_set(batch, call->result, lane, atomic_operand(call, lane, ATOMIC_OLD_VALUE));
    uint64_t offset;
    const struct object *object =
        check_locate(batch->worker, operand_get(batch, operands[0], lane), access->size, &offset);
    if (!object || !object->data)
      continue;
    struct sync_event event = may_vary ? decode_atomic(call, lane) : common;
    const enum domain domain = object->space == SPACE_LOCAL ? DOMAIN_LOCAL : DOMAIN_GLOBAL;
    event.memory |= 1U << domain;
    const struct atomic_step step = {&checks->group, batch->first_item + lane, domain,
                                     (uintptr_t)(object->data + offset), &event};
    order_lane(call, lane, &step, site);
  }
  order_settle(&checks->group);
  sync_report_failure(batch->worker);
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
  usage->releases |= (bits & (both | SpvMemorySemanticsReleaseMask)) != 0;
}

static void note_fence(struct sync_usage *usage) {
  usage->releases = usage->acquires = usage->fence_acquires = true;
}

static void instrument_barrier(struct ir_function *function, struct ir_value *meet) {
  struct sync_usage *usage = &instrumentation_of(function)->sync;
  const struct ir_collective *barrier = meet->collective;
  const unsigned scopes = possible_scopes(ir_operand(meet, 0));
  usage->scopes |= scopes | 1U << barrier->scope;
  if (scopes >> (barrier->scope + 1))
    note_fence(usage);
  struct ir_collective *watched = arena_copy(function->arena, barrier, sizeof *barrier);
  watched->run = pass_barrier;
  watched->data = barrier;
  meet->collective = watched;
}

static void instrument_fence(struct ir_function *function, struct ir_value *fence) {
  struct sync_usage *usage = &instrumentation_of(function)->sync;
  struct ir_value *operands[] = {ir_operand(fence, 0), ir_operand(fence, 1)};
  usage->scopes |= possible_scopes(operands[0]);
  note_fence(usage);
  ir_insert_before(function, fence);
  check_emit_call(function, "order.fence", pass_fence, NULL, 0, IR_VOID, operands, 2);
}

// Under weak memory a load's users take its result from the call, so the atomic is made anew.
static void instrument_atomic(struct ir_function *function, struct ir_value *atomic, bool is_weak) {
  struct sync_usage *usage = &instrumentation_of(function)->sync;
  const struct ir_access *access = atomic->access;
  struct ir_value *operands[ATOMIC_CALL_OPERANDS];
  for (size_t i = 0; i < IR_ATOMIC_OPERAND_COUNT; i++)
    operands[i] = ir_operand(atomic, i);
  usage->has_atomics = true;
  usage->scopes |= possible_scopes(operands[IR_ATOMIC_SCOPE]);
  note_atomic_order(usage, operands[IR_ATOMIC_SEMANTICS]);
  note_atomic_order(usage, operands[IR_ATOMIC_FAILURE_SEMANTICS]);

  ir_insert_before(function, atomic);
  const enum ir_type type = atomic->type;
  struct ir_value *old = ir_add(function, IR_ATOMIC, type, operands, IR_ATOMIC_OPERAND_COUNT);
  old->access = access;
  operands[ATOMIC_OLD_VALUE] = old;
  const bool may_be_stale = is_weak && access->atomic == IR_ATOMIC_LOAD;
  struct ir_value *call =
      check_emit_call(function, "order.atomic", pass_atomic, access, 0,
                      may_be_stale ? type : IR_VOID, operands, COUNT_OF(operands));
  ir_replace(atomic, may_be_stale ? call : old);
}

static void find_takers(struct ir_function *function) {
  struct sync_usage *usage = &instrumentation_of(function)->sync;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (uint32_t i = 0; i < value->operand_count; i++)
        usage->takes_values |= ir_operand(value, i)->op == IR_ATOMIC;
}

void sync_instrument(struct ir_function *function, bool is_weak) {
  find_takers(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_MEET && value->collective->is_barrier)
        instrument_barrier(function, value);
      else if (value->op == IR_FENCE)
        instrument_fence(function, value);
      else if (value->op == IR_ATOMIC)
        instrument_atomic(function, value, is_weak);
    }
}
