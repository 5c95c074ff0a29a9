// Puts a pause point before each atomic, fence and pipe operation.
#include "interp/instruments/table.h"
#include "interp/lower/lower.h"
#include "interp/machine/pause.h"

static bool is_wanted(const struct launch *launch) {
  if (launch->execution) // explore/steps.c has its own
    return false;
  return launch->pauses || pause_is_preemptive(&launch->settings);
}

static void pause_before_pipe(struct lowering *lowering) {
  pause_emit(lowering->function, pause_here, NULL, NULL, 0);
}

static void instrument(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_ATOMIC || value->op == IR_FENCE) {
        ir_insert_before(function, value);
        pause_emit(function, pause_here, NULL, NULL, 0);
      }
}

const struct instrument pauses_instrument = {
    .is_wanted = is_wanted,
    .is_stateless = true,
    .lowering_pipe = pause_before_pipe,
    .instrument = instrument,
};
