// Connects a kernel to the execution of `lockstep explore` or of --schedule. It pauses each
// work-item before an atomic or a pipe operation, and tells of fences, collectives and loops.
//
// Between those points a work-item runs alone, and the worker's epoch shows whether it changed any
// memory. So each point has a call before it that looks at the epoch, and one after that notes it.
#include "interp/instruments/explore.h"

#include "interp/instruments/optimization.h"
#include "interp/instruments/undefined/shadow.h"
#include "interp/ir/cfg.h"
#include "interp/ir/needed.h"
#include "interp/machine/pause.h"
#include "interp/pipes/pipes.h"

struct explore_plan {
  bool communicates;
};

struct explore_worker {
  uint64_t epochs[LAUNCH_MAX_GROUP_SIZE]; // at which each work-item last went on
};

static uint32_t item_of(const struct batch *batch) {
  return batch->first_item + batch->first_lane;
}

static uint64_t operand(const struct call *call, size_t index) {
  return operand_get(call->batch, call->operands[index], call->batch->first_lane);
}

static struct actor *actor_of(const struct batch *batch) {
  return execution_actor(batch->worker->run->launch->execution, item_of(batch));
}

const struct execution_step *explore_step(const struct batch *batch, uint32_t lane) {
  struct execution *execution = batch->worker->run->launch->execution;
  return execution ? actor_step(execution_actor(execution, batch->first_item + lane)) : NULL;
}

static void go_on(const struct call *call) {
  struct worker *worker = call->batch->worker;
  worker->checks->explore->epochs[item_of(call->batch)] = worker->epoch;
  worker->is_watching = true;
}

static struct actor *reach_point(const struct call *call) {
  const struct worker *worker = call->batch->worker;
  struct actor *actor = actor_of(call->batch);
  if (worker->checks->explore->epochs[item_of(call->batch)] != worker->epoch)
    actor_note_effect(actor);
  return actor;
}

static void begin_work_item(const struct call *call) {
  if (call->batch->worker->run->lanes > 1)
    worker_fail(call->batch->worker,
                "%s: executions cannot be explored in a kernel that has non-uniform sub-group "
                "operations as well as atomics or pipes, except with --sub-group-size 1",
                call->place->file);
  actor_of(call->batch);
  go_on(call);
}

static void end_work_item(const struct call *call) {
  reach_point(call);
}

static struct sync_event decode(const struct call *call, enum sync_kind kind, size_t scope,
                                size_t semantics) {
  struct sync_event event =
      sync_decode(call->batch->worker->run, kind, (uint32_t)operand(call, scope),
                  (uint32_t)operand(call, semantics));
  event.place = call->place;
  return event;
}

// Atomics.

struct atomic_site {
  const struct ir_access *access;
  bool is_result_used;
};

static unsigned commutes_as(const struct atomic_site *site, enum sync_order order) {
  const enum ir_atomic kind = site->access->atomic;
  if (site->is_result_used || (order & ORDER_ACQUIRE) || kind < IR_ATOMIC_ADD ||
      kind > IR_ATOMIC_UMAX)
    return 0;
  return kind == IR_ATOMIC_SUB ? IR_ATOMIC_ADD : kind;
}

static struct sync_event decode_atomic(const struct call *call, enum sync_kind kind,
                                       size_t semantics, enum sync_memory own_memory) {
  const struct ir_access *access = ((const struct atomic_site *)call->data)->access;
  struct sync_event event = decode(call, kind, IR_ATOMIC_SCOPE, semantics);
  event.size = access->size;
  if (atomic_is_generic_with_both_memories(access, operand(call, IR_ATOMIC_SEMANTICS)) &&
      !call->batch->worker->checks->run->plan->optimization->is_foreign)
    event.memory = 0;
  event.memory |= own_memory;
  return event;
}

static void request_atomic(const struct call *call) {
  const struct atomic_site *site = call->data;
  const struct ir_access *access = site->access;
  struct actor *actor = reach_point(call);
  uint64_t offset;
  const struct object *object =
      worker_locate(call->batch->worker, operand(call, IR_ATOMIC_POINTER), access->size, &offset);
  if (!object || !object->data) { // out of bounds, or in private memory
    actor_note_effect(actor);
    return;
  }
  const enum sync_kind kind = access->atomic == IR_ATOMIC_LOAD    ? SYNC_ATOMIC_LOAD
                              : access->atomic == IR_ATOMIC_STORE ? SYNC_ATOMIC_STORE
                                                                  : SYNC_ATOMIC_UPDATE;
  const enum sync_memory memory = object->space == SPACE_LOCAL ? SYNC_LOCAL : SYNC_GLOBAL;
  struct atomic_request request = {
      .address = object->data + offset,
      .memory = memory,
      .object = object->name,
      .offset = offset,
      .operation = decode_atomic(call, kind, IR_ATOMIC_SEMANTICS, memory),
      .compares = access->atomic == IR_ATOMIC_COMPARE_EXCHANGE,
      .comparator = operand(call, IR_ATOMIC_COMPARATOR) & ir_ones(access->size * 8U),
      .on_failure = decode_atomic(call, SYNC_ATOMIC_LOAD, IR_ATOMIC_FAILURE_SEMANTICS, memory),
  };
  request.commutes_as = commutes_as(site, request.operation.order);
  actor_request_atomic(actor, &request);
  pause_here(call);
}

// The execution puts the value that an atomic sees in memory for the while. Which of its bits are
// uninitialised has to go with it: this saves that in one write's notes, and takes another's.
static void exchange_shadow(const struct call *call, struct write_notes *saved,
                            const struct write_notes *taken) {
  const struct undefined_worker *undefined = call->batch->worker->checks->undefined;
  const unsigned size = ((const struct atomic_site *)call->data)->access->size;
  if (!undefined)
    return;
  const struct shadow_span span =
      span_locate(undefined, item_of(call->batch), operand(call, IR_ATOMIC_POINTER), size);
  const uint64_t bits = span_bits(span, size);
  if (saved) {
    saved->undefined_bits = bits;
    if (bits && span.shadow->origins)
      saved->undefined_origin = span.shadow->origins[span.start / BYTES_PER_ORIGIN];
  }
  if (taken && taken->undefined_bits != bits)
    span_store(span, size, taken->undefined_bits, taken->undefined_origin);
}

static void begin_atomic(const struct call *call) {
  const struct execution_step *step = actor_step(actor_of(call->batch));
  if (step)
    exchange_shadow(call, step->last_before, step->source);
}

static void end_atomic(const struct call *call) {
  struct actor *actor = actor_of(call->batch);
  const struct execution_step *step = actor_step(actor);
  if (step) {
    exchange_shadow(call, step->written, step->last_after);
    actor_end_step(actor);
  }
  go_on(call);
}

static void pass_fence(const struct call *call) {
  const struct sync_event fence = decode(call, SYNC_FENCE, BARRIER_SCOPE, BARRIER_SEMANTICS);
  actor_fence(actor_of(call->batch), &fence);
}

// Pipes. interp/pipes/ ends the step.

static void request_pipe(const struct call *call) {
  if (pipe_request_step(reach_point(call), call))
    pause_here(call);
}

// The first work-item of a group asks for all.
static void request_pipe_for_work_group(const struct call *call) {
  if (item_of(call->batch) == 0)
    request_pipe(call);
}

static void request_pipe_for_sub_group(const struct call *call) {
  if (item_of(call->batch) % call->batch->worker->run->sub_group_size == 0)
    request_pipe(call);
}

// Barriers and collectives.

struct meeting_facts {
  const struct ir_collective *collective;
  unsigned memory; // that it orders, if it is no barrier
};

static bool has_barrier_operands(const struct ir_collective *collective) {
  return collective->is_barrier || collective->half == BARRIER_ARRIVE;
}

// `*fence` gets the barrier as a fence, which is relaxed unless it reaches other work-items.
static struct meeting_order describe_meeting(const struct call *call, struct sync_event *fence) {
  const struct meeting_facts *facts = call->data;
  const struct ir_collective *collective = facts->collective;
  struct meeting_order meeting = {collective->scope == SCOPE_SUB_GROUP ? MEETING_SUB_GROUP
                                                                       : MEETING_WORK_GROUP,
                                  facts->memory, facts->memory};
  *fence = (struct sync_event){SYNC_FENCE};
  if (!has_barrier_operands(collective))
    return meeting;
  struct sync_event barrier = decode(call, SYNC_BARRIER, BARRIER_SCOPE, BARRIER_SEMANTICS);
  barrier.execution_scope = collective->scope;
  if (collective->half == BARRIER_UNSPLIT) {
    meeting.in_work_group = barrier_memory_within(&barrier, SCOPE_WORK_GROUP);
    meeting.in_sub_group = barrier_memory_within(&barrier, SCOPE_SUB_GROUP);
  } else {
    meeting.kind = MEETING_SPLIT;
    meeting.in_work_group = barrier.memory_scope >= SCOPE_WORK_GROUP ? barrier.memory : 0;
    meeting.in_sub_group = barrier.memory_scope >= SCOPE_SUB_GROUP ? barrier.memory : 0;
  }
  // An arrival has a fence of its own before it.
  if (collective->half == BARRIER_WAIT ||
      (collective->half == BARRIER_UNSPLIT && barrier.memory_scope > barrier.execution_scope)) {
    *fence = barrier;
    fence->kind = SYNC_FENCE;
  }
  return meeting;
}

static void arrive(const struct call *call) {
  struct actor *actor = reach_point(call);
  if (((const struct meeting_facts *)call->data)->collective->half == BARRIER_WAIT)
    return;
  struct sync_event fence;
  const struct meeting_order meeting = describe_meeting(call, &fence);
  fence.order &= ORDER_RELEASE;
  actor_fence(actor, &fence);
  actor_arrive(actor, meeting);
}

static void depart(const struct call *call) {
  struct actor *actor = actor_of(call->batch);
  go_on(call);
  if (((const struct meeting_facts *)call->data)->collective->half == BARRIER_ARRIVE)
    return;
  struct sync_event fence;
  actor_depart(actor, describe_meeting(call, &fence));
  fence.order &= ORDER_ACQUIRE;
  actor_fence(actor, &fence);
}

// Loops. The call's operands say whether this is the first iteration, and then are the variables
// that make a difference.

struct loop_facts {
  bool has_plain_accesses;
};

static void iterate(const struct call *call) {
  const struct loop_facts *facts = call->data;
  struct loop_iteration iteration = {call->place, facts, operand(call, 0) != 0,
                                     facts->has_plain_accesses};
  for (size_t i = 1; i < call->operand_count; i++)
    iteration.state = random_mix(iteration.state + operand(call, i));
  if (actor_iterate(reach_point(call), &iteration))
    pause_here(call);
}

// Adding the calls.

static void add_go_on(struct ir_function *function) {
  instrument_add_call(function, "explore.go_on", go_on, NULL, 0, IR_VOID, NULL, 0);
}

static struct ir_value **operands_of(struct ir_value *value) {
  for (uint32_t i = 0; i < value->operand_count; i++)
    ir_operand(value, i);
  return value->operands;
}

static void instrument_atomic(struct ir_function *function, struct ir_value *atomic, bool is_used) {
  const struct atomic_site facts = {atomic->access, is_used};
  const struct atomic_site *site = arena_copy(function->arena, &facts, sizeof facts);
  struct ir_value **operands = operands_of(atomic);
  ir_insert_before(function, atomic);
  pause_emit(function, request_atomic, site, operands, IR_ATOMIC_OPERAND_COUNT);
  instrument_add_call(function, "explore.begin", begin_atomic, site, 0, IR_VOID, operands, 1);
  ir_insert_after(function, atomic);
  instrument_add_call(function, "explore.end", end_atomic, site, 0, IR_VOID, operands, 1);
}

static void instrument_meeting(struct ir_function *function, struct ir_value *meet,
                               unsigned memory) {
  const struct meeting_facts facts = {meet->collective, memory};
  const size_t count = has_barrier_operands(meet->collective) ? BARRIER_OPERAND_COUNT : 0;
  ir_insert_before(function, meet);
  instrument_add_call(function, "explore.arrive", arrive, &facts, sizeof facts, IR_VOID,
                      operands_of(meet), count);
  ir_insert_after(function, meet);
  instrument_add_call(function, "explore.depart", depart, &facts, sizeof facts, IR_VOID,
                      operands_of(meet), count);
}

// The group gathers first, so that the operation is one step. What the operation passes on to
// another launch, or learns from it, goes for the whole group.
static void instrument_group_pipe(struct ir_function *function, struct ir_value *meet,
                                  const struct pipe_instruction *instruction) {
  struct ir_collective *gathering = ARENA_NEW(function->arena, struct ir_collective);
  *gathering = (struct ir_collective){meet->collective->name, .scope = meet->collective->scope};
  ir_insert_before(function, meet);
  instrument_meeting(function, ir_meet(function, gathering, IR_VOID, NULL, 0), SYNC_GLOBAL);
  ir_insert_before(function, meet);
  pause_emit(function,
             gathering->scope == SCOPE_SUB_GROUP ? request_pipe_for_sub_group
                                                 : request_pipe_for_work_group,
             instruction, operands_of(meet), meet->operand_count);
  add_go_on(function);
  instrument_meeting(function, meet, SYNC_GLOBAL);
}

static void instrument_pipe(struct ir_function *function, struct ir_value *call,
                            const struct pipe_instruction *instruction) {
  ir_insert_before(function, call);
  pause_emit(function, request_pipe, instruction, operands_of(call), call->operand_count);
  ir_insert_after(function, call);
  add_go_on(function);
}

static bool is_step(const struct ir_value *value) {
  return value->op == IR_ATOMIC || pipe_step_of(value);
}

static bool is_plain_access(const struct ir_value *value) {
  if (value->op == IR_CALL)
    return !value->call->is_check && !value->call->polls;
  if (value->op != IR_LOAD && value->op != IR_STORE)
    return false;
  const struct ir_variable *variable = ir_pointer_variable(ir_operand(value, 0));
  const enum memory_space space = variable ? variable->space : value->access->space;
  return space != SPACE_PRIVATE && space != SPACE_CONSTANT;
}

static bool has_any(const struct ir_function *function, size_t first_block, size_t last_block,
                    bool (*matches)(const struct ir_value *value)) {
  for (size_t order = first_block; order <= last_block; order++)
    IR_FOR_EACH_VALUE (value, function->blocks.items[order])
      if (matches(value))
        return true;
  return false;
}

static void instrument_loop(struct ir_function *function, const struct ir_loop *loop,
                            const bool *is_needed) {
  struct ir_block *header = loop->header;
  if (!has_any(function, header->order, loop->last->order, is_step))
    return;
  struct loop_facts *facts = ARENA_NEW(function->arena, struct loop_facts);
  facts->has_plain_accesses = has_any(function, header->order, loop->last->order, is_plain_access);

  struct ir_value *is_first = ir_phi(function, header, IR_32), *value = header->first;
  const struct place *place = header->last->place;
  for (size_t i = 0; i < header->predecessors.count; i++) {
    const struct ir_block *from = header->predecessors.items[i];
    is_first->operands[i] = ir_constant(function, IR_32, !loop_contains(loop, from));
    if (loop_contains(loop, from))
      place = from->last->place;
  }
  VECTOR(struct ir_value *) operands = {0};
  VECTOR_PUSH(function->scratch, &operands, is_first);
  for (; value->op == IR_PHI; value = value->next)
    if (value != is_first && is_needed[value->id])
      VECTOR_PUSH(function->scratch, &operands, value);
  ir_insert_before(function, value);
  function->place = place;
  pause_emit(function, iterate, facts, operands.items, operands.count);
  add_go_on(function);
}

static bool *find_used_values(struct ir_function *function) {
  bool *is_used = IR_VALUE_TABLE(function, bool);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (uint32_t i = 0; i < value->operand_count; i++)
        is_used[ir_operand(value, i)->id] = true;
  return is_used;
}

static void instrument_value(struct ir_function *function, struct ir_value *value,
                             const bool *is_used) {
  const struct pipe_instruction *pipe = pipe_step_of(value);
  if (pipe && value->op == IR_MEET) {
    instrument_group_pipe(function, value, pipe);
  } else if (pipe) {
    instrument_pipe(function, value, pipe);
  } else if (value->op == IR_ATOMIC) {
    instrument_atomic(function, value, is_used[value->id]);
  } else if (value->op == IR_MEET && !value->collective->active_only) {
    instrument_meeting(function, value, 0);
  } else if (value->op == IR_FENCE) {
    ir_insert_before(function, value);
    instrument_add_call(function, "explore.fence", pass_fence, NULL, 0, IR_VOID, operands_of(value),
                        BARRIER_OPERAND_COUNT);
  } else if (value->op == IR_RETURN) {
    ir_insert_before(function, value);
    instrument_add_call(function, "explore.return", end_work_item, NULL, 0, IR_VOID, NULL, 0);
  }
}

// A kernel with no atomics and no pipes has one execution, and is left as it is.
static void instrument(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  struct explore_plan *plan = ARENA_NEW(function->arena, struct explore_plan);
  function->instrumentation->explore = plan;
  plan->communicates = has_any(function, 0, function->blocks.count - 1, is_step);
  if (!plan->communicates)
    return;
  const bool *is_used = find_used_values(function);
  const bool *is_needed = ir_find_needed_values(function);
  VECTOR_FOR_EACH (loop, &function->loops)
    instrument_loop(function, *loop, is_needed);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      instrument_value(function, value, is_used);
  ir_insert_before(function, function->blocks.items[0]->first);
  instrument_add_call(function, "explore.start", begin_work_item, NULL, 0, IR_VOID, NULL, 0);
}

static bool is_wanted(const struct launch *launch) {
  return launch->execution != NULL;
}

static bool begin_worker(const struct worker *worker) {
  worker->checks->explore = ARENA_TRY_NEW(worker->checks->arena, struct explore_worker);
  return worker->checks->explore != NULL;
}

// A copy changes memory while its work-items are at a collective, where no epoch shows it.
static void begin_copy(struct worker *worker, uint64_t event) {
  (void)event;
  if (worker->checks->run->plan->explore->communicates)
    actor_note_effect(execution_actor(worker->run->launch->execution, 0));
}

const struct instrument explore_instrument = {
    .is_wanted = is_wanted,
    .instrument = instrument,
    .begin_worker = begin_worker,
    .begin_copy = begin_copy,
};
