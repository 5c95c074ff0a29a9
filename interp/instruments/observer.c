// A call beside each barrier, fence and atomic tells launch.observe_sync of it, and one beside each
// plain access tells launch.observe_memory.
#include "interp/instruments/state.h"
#include "interp/machine/atomic.h"

static uint32_t operand_word(const struct call *call, size_t index, uint32_t lane) {
  return (uint32_t)operand_get(call->batch, call->operands[index], lane);
}

static void report(const struct call *call, uint32_t lane, struct sync_event *event) {
  const struct launch *launch = call->batch->worker->run->launch;
  event->place = call->place;
  launch->observe_sync(launch->observer, batch_work_item(call->batch, lane), event);
}

// `data` is the barrier, or NULL for a fence.
static void observe_ordering(const struct call *call) {
  const struct ir_collective *barrier = call->data;
  LANES_FOR_EACH (lane, &call->batch->active) {
    struct sync_event event =
        sync_decode(call->batch->worker->run, barrier ? SYNC_BARRIER : SYNC_FENCE,
                    operand_word(call, 0, lane), operand_word(call, 1, lane));
    if (barrier)
      event.execution_scope = barrier->scope;
    report(call, lane, &event);
  }
}

// The operands are the atomic's own, and then its result.
static void observe_atomic(const struct call *call) {
  const struct ir_access *access = call->data;
  const struct batch *batch = call->batch;
  LANES_FOR_EACH (lane, &batch->active) {
    uint64_t operands[IR_ATOMIC_OPERAND_COUNT + 1];
    for (size_t index = 0; index < COUNT_OF(operands); index++)
      operands[index] = operand_get(batch, call->operands[index], lane);
    const uint64_t old = operands[IR_ATOMIC_OPERAND_COUNT];
    const bool failed =
        access->atomic == IR_ATOMIC_COMPARE_EXCHANGE && old != operands[IR_ATOMIC_COMPARATOR];
    const enum sync_kind kind = failed || access->atomic == IR_ATOMIC_LOAD ? SYNC_ATOMIC_LOAD
                                : access->atomic == IR_ATOMIC_STORE        ? SYNC_ATOMIC_STORE
                                                                           : SYNC_ATOMIC_UPDATE;
    struct sync_event event =
        sync_decode(batch->worker->run, kind, (uint32_t)operands[IR_ATOMIC_SCOPE],
                    (uint32_t)operands[failed ? IR_ATOMIC_FAILURE_SEMANTICS : IR_ATOMIC_SEMANTICS]);
    const enum memory_space space =
        worker_object(batch->worker, operands[IR_ATOMIC_POINTER])->space;
    event.memory = space == SPACE_LOCAL ? SYNC_LOCAL : space == SPACE_PRIVATE ? 0 : SYNC_GLOBAL;
    event.size = access->size;
    event.before = old;
    event.after = atomic_combine(access->atomic, access->size, old, operands[IR_ATOMIC_OPERAND],
                                 operands[IR_ATOMIC_COMPARATOR]);
    report(call, lane, &event);
  }
}

// The bytes that a LOAD or a STORE reaches from its pointer.
struct accessed_bytes {
  uint32_t offset, size;
  bool writes;
};

static void observe_access(const struct call *call) {
  const struct accessed_bytes *reach = call->data;
  const struct batch *batch = call->batch;
  const struct launch *launch = batch->worker->run->launch;
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = operand_get(batch, call->operands[0], lane);
    const struct object *object = worker_object(batch->worker, pointer);
    const struct memory_event event = {object->name, object->space,
                                       (uint64_t)pointer_offset(pointer) + reach->offset,
                                       reach->size, reach->writes};
    if (object->name && (object->space == SPACE_GLOBAL || object->space == SPACE_LOCAL))
      launch->observe_memory(launch->observer, batch_work_item(batch, lane), &event);
  }
}

static void add_access_observer(struct ir_function *function, struct ir_value *value) {
  const struct ir_access *access = value->access;
  if (access->is_check || access->space == SPACE_PRIVATE || access->space == SPACE_CONSTANT)
    return;
  const struct accessed_bytes reach =
      value->op == IR_LOAD ? (struct accessed_bytes){value->constant * access->size, access->size}
                           : (struct accessed_bytes){0, access->count * access->size, true};
  struct ir_value *pointer = ir_operand(value, 0), *first = value;
  while (first->op == IR_LOAD && first->previous && first->previous->op == IR_LOAD &&
         first->previous->access == access && ir_operand(first->previous, 0) == pointer)
    first = first->previous; // the components of a load stay together
  ir_insert_before(function, first);
  instrument_add_call(function, "observe", observe_access, &reach, sizeof reach, IR_VOID, &pointer,
                      1);
}

static bool is_ordering(const struct ir_value *value) {
  return value->op == IR_FENCE || (value->op == IR_MEET && value->collective->is_barrier);
}

static bool synchronizes(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (is_ordering(value) || value->op == IR_ATOMIC)
        return true;
  return false;
}

static void instrument(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  if (!synchronizes(function))
    return;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_LOAD || value->op == IR_STORE) {
        add_access_observer(function, value);
      } else if (is_ordering(value)) {
        ir_insert_before(function, value);
        instrument_add_call(function, "observe", observe_ordering, value->detail, 0, IR_VOID,
                            value->operands, 2);
      } else if (value->op == IR_ATOMIC) {
        struct ir_value *operands[IR_ATOMIC_OPERAND_COUNT + 1] = {[IR_ATOMIC_OPERAND_COUNT] =
                                                                      value};
        for (size_t index = 0; index < IR_ATOMIC_OPERAND_COUNT; index++)
          operands[index] = ir_operand(value, index);
        ir_insert_after(function, value);
        instrument_add_call(function, "observe", observe_atomic, value->access, 0, IR_VOID,
                            operands, COUNT_OF(operands));
      }
    }
}

static bool is_wanted(const struct launch *launch) {
  return launch->observe_sync != NULL;
}

const struct instrument observer_instrument = {
    .is_wanted = is_wanted,
    .is_stateless = true,
    .instrument = instrument,
};
