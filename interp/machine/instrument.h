// An instrument watches a kernel: a checker, the profile, the trace. It is a set of hooks, of which
// any may be NULL, and interp/instruments/table.h lists them all. Lowering and the machine call the
// hooks of those that a launch wants, in the table's order, so one that is off costs nothing.
//
// Loads, stores and arithmetic have no hook. An instrument sees them by adding calls to the IR.
#pragma once

#include "runtime/engine.h"

struct batch;
struct image_place;
struct ir_function;
struct lowering;
struct run;
struct variant;
struct worker;
union texel;

// The work-item for which C code makes an access, where no load or store in the IR shows it.
struct accessor {
  struct batch *batch;
  uint32_t lane;
  const struct place *place;
};

struct instrument {
  bool (*is_wanted)(const struct launch *launch); // never NULL
  bool is_stateless;                              // it only adds calls, and has no hooks for a run
  bool needs_lifetimes; // the variables of a function are forgotten when it returns

  // While the kernel is lowered. These may fill in the instrument's plan.

  void (*begin_kernel)(struct lowering *lowering);
  // Before each SPIR-V instruction in a function, other than a line.
  void (*lowering_instruction)(struct lowering *lowering);
  // After each SPIR-V instruction, or for a terminator or a call, just before.
  void (*instruction_lowered)(struct lowering *lowering);
  // With the cursor just before an operation on a pipe.
  void (*lowering_pipe)(struct lowering *lowering);
  // On the code as lowered, with every variable still in memory and slots in use.
  void (*instrument_source)(struct ir_function *function);
  // Removes its own calls that simplifying has settled, before others take them for uses of a
  // value.
  void (*drop_settled)(struct ir_function *function);
  // On simplified SSA form, after variables are promoted, dead code is gone and cfg_analyze has
  // run, and before any branch is flattened. Every LOAD that the source makes has a component left,
  // used or not. UNDEFINED and FORGET are removed afterwards.
  void (*instrument)(struct ir_function *function, const struct variant *variant);

  // While it runs. A `begin` gives false if memory runs out, and the `end` is called all the same.

  bool (*begin_run)(const struct run *run, struct run_plan *plan);
  void (*end_run)(const struct run *run);
  bool (*begin_worker)(const struct worker *worker);
  void (*end_worker)(const struct worker *worker);
  void (*begin_group)(struct worker *worker);
  void (*end_group)(struct worker *worker);

  // Before batch_read or batch_write makes an access that is in bounds. A read has nothing written.
  void (*call_access)(const struct accessor *by, uint64_t pointer, const void *written,
                      size_t size);
  // Before the access. A block of raw bytes has no pixel, and a read has nothing written.
  void (*image_access)(const struct accessor *by, const struct argument *argument,
                       const struct image_place *pixel, const union texel *written);

  // An async copy begins, and then copies each run of bytes that is in bounds. Memory changes last.
  void (*begin_copy)(struct worker *worker, uint64_t event);
  void (*copy_bytes)(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size);
  void (*wait_for_copy)(struct worker *worker, uint64_t event);

  // Around each operation on a pipe.
  void (*before_pipe)(const struct worker *worker, const struct pipe *pipe);
  void (*after_pipe)(const struct worker *worker, const struct pipe *pipe);
};

// Those that are on.
struct instruments {
  const struct instrument *const *items;
  size_t count;
};

#define INSTRUMENTS_CALL(instruments, hook, ...)                                                   \
  do {                                                                                             \
    for (size_t row_ = 0; row_ < (instruments).count; row_++)                                      \
      if ((instruments).items[row_]->hook)                                                         \
        (instruments).items[row_]->hook(__VA_ARGS__);                                              \
  } while (0)
