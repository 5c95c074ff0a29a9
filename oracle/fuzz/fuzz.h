// Tests a translator on generated kernels. Failures are grouped by cause, and the first of each
// cause is reduced to a file that stands alone. Call from a process that has no other threads.
#pragma once

#include "oracle/diff.h"

#include <jansson.h>

enum fuzz_language { FUZZ_BOTH, FUZZ_OPENCL, FUZZ_LLVM };

// Each program takes a random few, so that a common fault does not hide the others.
enum fuzz_feature {
  FEATURE_BRANCHES = 1 << 0,
  FEATURE_LOOPS = 1 << 1,
  FEATURE_GOTOS = 1 << 2, // irreducible loops, and blocks out of order
  FEATURE_CALLS = 1 << 3,
  FEATURE_VECTORS = 1 << 4,
  FEATURE_ODD_TYPES = 1 << 5, // widths and lengths that OpenCL lacks
  FEATURE_FLOATS = 1 << 6,
  FEATURE_STRUCTS = 1 << 7, // and private arrays
  FEATURE_INTRINSICS = 1 << 8,
  FEATURE_BARRIERS = 1 << 9,
  FEATURE_ATOMICS = 1 << 10,
  FEATURE_PIPES = 1 << 11,
  FEATURE_HALF_STORES = 1 << 12,
};

extern const char *const fuzz_feature_names[]; // by bit; ends with NULL

struct fuzz_cause {
  char key[DIFF_NAME_SIZE]; // a message without its numbers, or the reproducer's operations
  enum diff_verdict verdict;
  enum diff_blame blame;
  char message[DIFF_TEXT_SIZE]; // about the reproducer
  char file[DIFF_NAME_SIZE];    // the reproducer, in the output folder
  uint64_t first_program, count;
};

struct fuzz_report {
  uint64_t programs, total; // done, and in the shard
  uint64_t resumed;         // of those done, how many an earlier run did
  uint64_t verdicts[DIFF_VERDICT_COUNT];
  double cpu_seconds;
  struct fuzz_cause *causes;
  size_t cause_count;
};

struct fuzz_request {
  uint64_t seed, first, count; // the programs are numbered from `first`
  uint64_t shard, shard_count; // the first is 0
  enum fuzz_language language;
  unsigned without;                 // enum fuzz_feature
  struct frontend_options frontend; // with the translator
  double timeout_seconds;           // as for diff
  double reduce_seconds;            // at most this long for one cause
  bool strict;                      // a program with no verdict is a failure too
  const char *folder; // takes reproducers, and the state that a later run resumes from

  // Optional. `reducing` is the number of a program that is being reduced, or -1.
  void (*progress)(void *context, const struct fuzz_report *report, int64_t reducing);
  void *context;
};

// Goes on from where the last run of the same request stopped, until fuzz_forget removes its state.
// Either way, free the report.
bool fuzz_run(const struct fuzz_request *request, struct fuzz_report *report, struct error *error);
void fuzz_forget(const struct fuzz_request *request);
void fuzz_report_free(struct fuzz_report *report);

uint64_t fuzz_report_count(const struct fuzz_report *report, bool faults); // else with no verdict
json_t *fuzz_report_json(const struct fuzz_report *report, const char *folder);

// Appends the source of program `first`, under the command that checks it.
bool fuzz_show(const struct fuzz_request *request, struct text *source, struct error *error);
