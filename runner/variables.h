// The objects of a request that stand for program-scope variables. A part of runner_run.
//
// A variable has another address in each process and engine. So words that point into it by the
// object's address are moved to its present one for the run, and moved back afterwards.
#pragma once

#include "runner/run.h"

struct bound_variables;

// NULL if the request has none. Use it under arena_guard.
struct bound_variables *variables_bind(struct arena *arena, const struct run_request *request);

void variables_load(const struct bound_variables *variables); // from the objects
void variables_save(const struct bound_variables *variables); // back to them
