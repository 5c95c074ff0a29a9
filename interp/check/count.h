// Fills a launch's profile. Each block of the code as lowered has one counter, and a list of what
// it holds. A worker owns its counters, and adds them to the profile when it ends.
#pragma once

#include "interp/check/state.h"

void count_instruction(struct lowering *lowering);
void count_instrument(struct ir_function *function);

struct profile_worker *count_begin_worker(const struct worker *worker);
void count_end_worker(const struct worker *worker, struct profile_worker *counts);

// One access whose memory is only known as it runs.
void count_access(const struct worker *worker, const struct place *place, enum memory_space space,
                  bool writes, uint64_t size);
