// Whether the code is as its source had it. An optimiser may run one index over several rows, load
// what the source would not, or store back components that the source leaves alone, so optimised
// code cannot be held to all that the source can.
//
// The front end records which it made. Of a foreign module the user may say. Otherwise it is
// guessed, and a run says so wherever the guess could change its verdict.
#pragma once

#include "interp/lower/lower.h"

struct run;

struct optimization_plan {
  bool is_optimized, is_guessed;
  bool is_foreign;
  uint32_t first_new_id; // of the values that the current instruction has made

  // The first of each whose verdict depends on `is_optimized`, or NULL.
  const struct place *unused_load, *component_store;

  bool marks_lifetimes;
  const struct place *unmarked_loop; // the first whose variables have no such marks, or NULL
};

// Whether the function being lowered is unoptimised.
bool optimization_is_absent(const struct lowering *lowering);

// For the race check. In unoptimised code it marks each load that the source makes, so that the
// load is still there when nothing uses it.
void optimization_note_instruction(struct lowering *lowering);

// For the check of uninitialised values, which needs to know where a variable starts afresh.
void optimization_note_lifetimes(struct lowering *lowering);

// The value that `value` marks, or NULL if it is no mark.
struct ir_value *optimization_marked_load(const struct ir_value *value);

// Adds a notice that `what`, at `place`, is or is not checked because of how the code was compiled.
void optimization_add_notice(const struct run *run, bool is_checked, const char *what,
                             const struct place *place);
