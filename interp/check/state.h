// What the checkers keep, at the three places that the interpreter gives them. A part is NULL
// when its checker is off.
#pragma once

#include "interp/check/order/weak.h"
#include "interp/lower/lower.h"
#include "interp/run/batch.h"

// What lowering learns. It is in the IR function's arena, and lasts as long as the lane code.
struct instrumentation {
  struct sync_usage sync;
  bool checks_subscripts;
  struct race_plan *races;
  struct undefined_plan *undefined;
  struct profile_plan *profile;
};

struct run_checks {
  const struct instrumentation *plan;
  struct arena *arena; // the run's: only for checkers that keep a launch to one thread
  struct order *order;
  struct weak_memory *weak;
  struct race_run *races;
};

struct worker_checks {
  struct run_checks *run;
  struct group_order group;
  struct race_worker *races;
  struct undefined_worker *undefined;
  struct profile_worker *profile;
  bool is_copying; // an async copy, already checked, is moving its bytes

  uint32_t traced_item; // its local linear id, or UINT32_MAX if it is in another group
  const struct place *traced_place;
};

static inline struct instrumentation *instrumentation_of(const struct ir_function *function) {
  return function->checker;
}

static inline struct worker_checks *checks_of(const struct worker *worker) {
  return worker->checker;
}

// A call that changes nothing that the kernel can see. `data` is copied, if it has a size.
struct ir_value *check_emit_call(struct ir_function *function, const char *name,
                                 void (*run)(const struct call *call), const void *data,
                                 size_t data_size, enum ir_type type,
                                 struct ir_value *const *operands, size_t count);

// The current instruction's name, without "Op", or NULL if it declares and does not execute.
const char *check_instruction_name(const struct lowering *lowering);

// Whether it is a load, a store or an atomic, whose first operand is its pointer.
bool check_instruction_accesses_memory(const struct lowering *lowering);

// Whether an operand is zero in every lane, active or not.
bool check_row_is_clear(const struct batch *batch, struct operand operand);

// The object that wholly holds an access, or NULL. The interpreter reports those that none does.
static inline const struct object *check_locate(const struct worker *worker, uint64_t pointer,
                                                uint64_t size, uint64_t *offset) {
  const struct object *object = worker_object(worker, pointer);
  *offset = (uint64_t)pointer_offset(pointer);
  return *offset < object->size && size <= object->size - *offset ? object : NULL;
}
