// Compares the interpreter with the code that is compiled from its lane code.
#pragma once

#include "oracle/diff/executor.h"

// Runs the job on both, in each of the executor's compiled forms. They must leave the same bits and
// make the same findings. Returns true if it has given a verdict.
bool tiers_differ(struct executor *executor, struct leg *leg, const struct job *job,
                  struct diff_result *result);
