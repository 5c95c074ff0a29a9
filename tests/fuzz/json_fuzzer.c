// JSON launch files.
#include "tests/fuzz/support/fuzzer.h"

static void read_input(struct job *job, char *input, size_t size) {
  job->file = "input.json";
  job_read_json(job, input, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_job(data, size, read_input);
  return 0;
}
