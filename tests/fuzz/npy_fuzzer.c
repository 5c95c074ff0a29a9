// NumPy's .npy files.
#include "runner/job/npy.h"
#include "tests/fuzz/support/fuzzer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void read_input(struct job *job, char *input, size_t size) {
  static int file = -1;
  if (file < 0)
    file = memfd_create("input.npy", 0);
  if (ftruncate(file, 0) || pwrite(file, input, size, 0) != (ssize_t)size)
    abort();
  job_push_object(job, npy_read(job, arena_format(job->arena, "/proc/self/fd/%d", file)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_job(data, size, read_input);
  return 0;
}
