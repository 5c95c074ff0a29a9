// Oclgrind's .sim files.
#include "tests/fuzz/support/fuzzer.h"

static void read_input(struct job *job, char *input, size_t size) {
  (void)size;
  job->file = "input.sim";
  job_read_sim(job, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_job(data, size, read_input);
  return 0;
}
