#include "interp/check/check.h"

// The hooks, so far without checkers behind them.
#pragma GCC diagnostic ignored "-Wunused-parameter"

void check_instruction_lowered(struct lowering *lowering) {}
void check_instrument_source(struct ir_function *function, const struct variant *variant) {}
void check_instrument(struct ir_function *function, const struct variant *variant) {}
bool check_begin_run(struct run *run, struct run_plan *plan, struct error *error) {
  return true;
}
void check_end_run(struct run *run) {}
bool check_begin_worker(struct worker *worker, struct error *error) {
  return true;
}
void check_end_worker(struct worker *worker) {}
void check_begin_group(struct worker *worker) {}
void check_end_group(struct worker *worker) {}
void check_call_access(struct batch *batch, uint32_t lane, const struct place *place,
                       uint64_t pointer, const void *written, size_t size) {}
