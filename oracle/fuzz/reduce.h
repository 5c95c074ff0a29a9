// Makes a program smaller in place, for as long as it still shows what the caller looks for.
#pragma once

#include "oracle/fuzz/program.h"

enum trial_outcome { TRIAL_LOST, TRIAL_KEPT, TRIAL_STOP };

// `test` is called after each change, which is undone unless it was kept. False if it stopped
// the reduction.
bool program_reduce(struct program *program, enum trial_outcome (*test)(void *context),
                    void *context);

// Takes out the operations and statements that have one of the labels, which are separated by
// spaces. Returns false if the program lacks one of them.
bool program_remove_labelled(struct program *program, const char *labels);

// The labels in a program, sorted and separated by spaces.
const char *program_labels(const struct program *program);
