// Where the checkers meet the interpreter. Each hook is called only if the variant has an
// instrument other than INSTRUMENT_SYNC, so a checker that is off costs nothing.
#pragma once

#include "interp/lower/lower.h"
#include "interp/run/batch.h"
#include "runtime/engine.h"
#include "runtime/image.h"

// After each SPIR-V instruction is lowered, or for a terminator or a call, just before.
void check_instruction_lowered(struct lowering *lowering);

// On the code as lowered, with every variable still in memory and slots in use.
void check_instrument_source(struct ir_function *function, const struct variant *variant);

// On simplified SSA form, after variables are promoted, dead code is gone and cfg_analyze has run,
// and before any branch is flattened. Every LOAD that the source makes has a component left, used
// or not. UNDEFINED and FORGET are removed afterwards.
void check_instrument(struct ir_function *function, const struct variant *variant);

// These may set run->checker and worker->checker. The `end` hooks run even if `begin` failed.
bool check_begin_run(struct run *run, struct run_plan *plan, struct error *error);
void check_end_run(struct run *run);
bool check_begin_worker(struct worker *worker, struct error *error);
void check_end_worker(struct worker *worker);
void check_begin_group(struct worker *worker);
void check_end_group(struct worker *worker);

// An access that batch_read or batch_write is about to make, already known to be in bounds.
void check_call_access(struct batch *batch, uint32_t lane, const struct place *place,
                       uint64_t pointer, const void *written, size_t size);

// The callers of the rest test worker->checker.

struct async_copy {
  uint64_t event, to, from;
  uint64_t element_size, count, to_step, from_step; // sizes and steps in bytes
};

// Checks the copy, and then calls `move` to make it.
void check_async_copy(const struct meeting *meeting, const struct async_copy *copy,
                      void (*move)(const struct meeting *meeting));
void check_async_wait(struct worker *worker, uint64_t event);

// Before the access. A block of raw bytes has no pixel, and a read has nothing written.
void check_image_access(struct batch *batch, uint32_t lane, const struct place *place,
                        const struct argument *argument, const struct image_place *pixel,
                        const union texel *written);
