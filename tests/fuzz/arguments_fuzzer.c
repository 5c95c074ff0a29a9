// A kernel's name and its ARGs, separated by white space.
#include "tests/fuzz/support/fuzzer.h"

#include <string.h>

static void read_input(struct job *job, char *input, size_t size) {
  (void)size;
  const char *kernel = strtok_r(input, " \n", &input);
  job_push_launch(job, (struct job_launch){.kernel = kernel, .range = {1, {8, 1, 1}}});
  for (const char *word; (word = strtok_r(NULL, " \n", &input));) {
    struct error error;
    if (!strchr(word, '/')) // no file outside the empty folder that the fuzzer runs in
      job_parse_argument(job, word, &error);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_job(data, size, read_input);
  return 0;
}
