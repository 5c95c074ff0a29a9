// What the instruments keep, for a kernel's code, for a run and for a worker, and the tools that
// they share. Each row of table.h has a pointer in all three, which is NULL until its hooks set it.
#pragma once

#include "interp/instruments/order/weak.h"
#include "interp/instruments/table.h"
#include "interp/lower/lower.h"
#include "interp/machine/batch.h"

#define INSTRUMENT_PLAN(NAME, name) struct name##_plan *name;
#define INSTRUMENT_RUN(NAME, name) struct name##_run *name;
#define INSTRUMENT_WORKER(NAME, name) struct name##_worker *name;

// What lowering learns. It is in the IR function's arena, and lasts as long as the lane code.
struct instrumentation {
  struct sync_usage sync;
  INSTRUMENT_TABLE(INSTRUMENT_PLAN)
};

struct run_checks {
  const struct instrumentation *plan;
  struct arena *arena; // the run's: for begin_run, and for those that keep a launch to one thread
  struct order *order; // happens-before, or NULL if nothing needs it
  bool has_order_per_worker; // each then has its own copy of this struct, with its own `order`
  struct weak_memory *weak;  // or NULL
  INSTRUMENT_TABLE(INSTRUMENT_RUN)
};

struct worker_checks {
  struct run_checks *run;
  struct arena *arena; // the worker's
  struct group_order group;
  INSTRUMENT_TABLE(INSTRUMENT_WORKER)
};

// A call that changes nothing that the kernel can see. `data` is copied, if it has a size.
struct ir_value *instrument_add_call(struct ir_function *function, const char *name,
                                     void (*run)(const struct call *call), const void *data,
                                     size_t data_size, enum ir_type type,
                                     struct ir_value *const *operands, size_t count);

// The current instruction's name, without "Op", or NULL if it declares and does not execute.
const char *instruction_name(const struct lowering *lowering);

// Whether it is a load, a store or an atomic, whose first operand is its pointer.
bool instruction_accesses_memory(const struct lowering *lowering);

// An atomic of OpenCL C orders only the memory that it is in. For a generic pointer, a translator
// cannot tell which that is, and names both.
static inline bool atomic_is_generic_with_both_memories(const struct ir_access *access,
                                                        uint64_t semantics) {
  const uint32_t both =
      SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask;
  return access->space == SPACE_GENERIC && (semantics & both) == both;
}

// Whether an operand is zero in every lane, active or not.
bool row_is_clear(const struct batch *batch, struct operand operand);
