// Tests a translator, an optimiser or a driver on generated kernels. Failures are grouped by cause,
// and the first of each cause is reduced to a file that stands alone. Call from a process that has
// no other threads.
#pragma once

#include "oracle/fuzz/known.h"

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
  FEATURE_VARIABLES = 1 << 13, // at program scope
  FEATURE_FUNCTION_POINTERS = 1 << 14,
  FEATURE_POISON = 1 << 15, // that a freeze or a select stops
  FEATURE_LOOP_HINTS = 1 << 16,
  FEATURE_OPTIMIZER = 1 << 17, // opt -O2 after the round trip

  // Every program that has floats takes these two.
  FEATURE_HALF = 1 << 18,
  FEATURE_DOUBLE = 1 << 19,
};

extern const char *const fuzz_feature_names[]; // by bit; ends with NULL

struct fuzz_cause {
  char key[DIFF_NAME_SIZE]; // a message without its numbers, or the reproducer's operations
  enum diff_verdict verdict;
  enum diff_blame blame;
  char known_line[DIFF_TEXT_SIZE]; // what skips it in a file of known causes, or empty
  char message[DIFF_TEXT_SIZE];    // about the reproducer
  char file[DIFF_NAME_SIZE];       // the reproducer, in the output folder
  uint64_t first_program, count;
};

struct fuzz_report {
  uint64_t programs, total;              // done, and in the shard
  uint64_t resumed;                      // of those done, how many an earlier run did
  uint64_t known;                        // how many failed for a known cause
  uint64_t verdicts[DIFF_VERDICT_COUNT]; // of the others
  double cpu_seconds;
  struct fuzz_cause *causes;
  size_t cause_count;
  bool tests_compiled_code; // so that an engine's failure is a fault
};

struct fuzz_request {
  uint64_t seed, first, count; // the programs are numbered from `first`
  uint64_t shard, shard_count; // the first is 0
  enum fuzz_language language;
  unsigned without;                 // enum fuzz_feature
  struct frontend_options frontend; // with the translator
  struct subject subject;
  struct known_causes known;
  unsigned jobs;          // modules at a time; 0 for one on each core
  double timeout_seconds; // as for diff
  double reduce_seconds;  // at most this long for one cause
  bool compile;           // as in struct settings: also compare the interpreter with compiled code
  bool strict;            // a refusal, or a program with no verdict, is a failure too
  const char *folder;     // takes reproducers, and the state that a later run resumes from

  // Optional. `reducing` is the number of a program that is being reduced, or -1.
  void (*progress)(void *context, const struct fuzz_report *report, int64_t reducing);
  void *context;
};

// Leaves out of the request's programs what its driver or optimiser need not take.
bool fuzz_fit_subject(struct fuzz_request *request, struct error *error);

// Goes on from where the last run of the same request stopped, until fuzz_forget removes its state.
// Either way, free the report.
bool fuzz_run(const struct fuzz_request *request, struct fuzz_report *report, struct error *error);
void fuzz_forget(const struct fuzz_request *request);
void fuzz_report_free(struct fuzz_report *report);

// A refusal is no bug: the tool has said that it cannot do something.
enum fuzz_outcome { FUZZ_FAILED, FUZZ_REFUSED, FUZZ_NO_VERDICT };
enum fuzz_outcome fuzz_outcome_of(const struct fuzz_report *report, enum diff_verdict verdict);
uint64_t fuzz_report_count(const struct fuzz_report *report, enum fuzz_outcome outcome);

json_t *fuzz_report_json(const struct fuzz_report *report, const char *folder);

// Appends the source of program `first`, under the command that checks it.
bool fuzz_show(const struct fuzz_request *request, struct text *source, struct error *error);
