// What libFuzzer calls, and what the targets share.
#pragma once

#include "runner/job/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

// Gives `read` a new job with little memory and the input with a zero byte after it, under the
// job's guard. If that succeeds, it binds, copies and prints the job.
void fuzz_job(const uint8_t *data, size_t size,
              void (*read)(struct job *job, char *input, size_t size));
