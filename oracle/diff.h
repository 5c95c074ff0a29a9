// Proves by execution that translations of a module mean the same.
//
//     LLVM IR or OpenCL C:  original (native) -> SPIR-V (interpreter) -> round trip (native)
//     SPIR-V:               original (interpreter) -> LLVM IR (native) -> round trip (interpreter)
//
// An optimiser's output, or what a driver makes of the module, takes the place of the round trip.
// A module is compiled, translated and loaded once, and each of its kernels gets a verdict. The
// kernels run in a child process, so call from a process that has no other threads.
#pragma once

#include "frontend/frontend.h"
#include "oracle/subject.h"
#include "runner/job/job.h"

// The worst comes last.
enum diff_verdict {
  DIFF_AGREE,
  // It cannot tell.
  DIFF_NOTHING_OBSERVABLE,
  DIFF_STEP_LIMIT,
  DIFF_RACE,
  DIFF_UNDEFINED,
  DIFF_UNSUPPORTED,   // an engine refuses the kernel
  DIFF_ENGINE_FAILED, // an engine crashed or hung
  // A translator, an optimiser or a driver is at fault.
  DIFF_REFUSED, // it ended with an error
  DIFF_TRANSLATOR_HANG,
  DIFF_TRANSLATOR_CRASH,
  DIFF_HANG, // these two of an optimiser or a driver
  DIFF_CRASH,
  DIFF_INVALID_MODULE,
  DIFF_DIFFER,
  DIFF_VERDICT_COUNT,
};

enum diff_blame { BLAME_NONE, BLAME_FORWARD, BLAME_REVERSE, BLAME_OPTIMIZER, BLAME_DRIVER };

enum { DIFF_NUMBER_SIZE = 48, DIFF_NAME_SIZE = 256, DIFF_TEXT_SIZE = 2048 };

#define DIFF_DRIVER_SOURCE_LEG "driver-source"

// Plain data. A string that does not apply is empty.
struct diff_result {
  char kernel[DIFF_NAME_SIZE]; // empty for a verdict on the whole module
  enum diff_verdict verdict;
  enum diff_blame blame;
  char leg[DIFF_NAME_SIZE];      // the first that differs
  char aspect[DIFF_NAME_SIZE];   // "memory", "pipe", "printf", "barrier", "out-of-bounds", ...
  char argument[DIFF_NAME_SIZE]; // the name of the first that differs,
  int64_t position, element;     // its position, and its first element that does; or -1
  char expected[DIFF_NUMBER_SIZE], found[DIFF_NUMBER_SIZE]; // the two values of that element
  char message[DIFF_TEXT_SIZE];                             // what happened, in one sentence
  char place[DIFF_TEXT_SIZE];     // "file:line:column", or "file: in function"
  char clue[DIFF_TEXT_SIZE];      // the operations that the round trip has lost and gained
  char launch[DIFF_TEXT_SIZE];    // what follows the file in a command that replays the verdict
  char unchecked[DIFF_TEXT_SIZE]; // what the verdict does not cover, one line for each thing
  char assumed[DIFF_TEXT_SIZE];   // what it rests on that the module does not say, likewise
  enum finding_kind finding_kind; // of the finding behind the verdict, or FINDING_KIND_COUNT
  int64_t finding_offset;         // as in struct finding
  bool depends_on_open_value;     // why it is DIFF_UNDEFINED; the aspect is then "open-value"
  unsigned blocks_covered, block_count; // of the kernel and the functions that it calls
  unsigned launches, launches_compared; // tried, and well defined
};

struct diff_progress {
  size_t kernels_done, kernel_count;
  const char *leg; // the one in hand: "the round trip"
  bool is_loading;
  uint64_t groups_done; // in its present run
};

// A kernel is compiled once for whole batches, and again for one work-item at a time.
enum diff_compiled_forms { DIFF_BOTH_FORMS, DIFF_ONLY_BATCHES, DIFF_ONLY_LONE };

struct diff_request {
  const struct source *source;
  const struct source *other;       // compared with `source` in place of its translations, or NULL
  struct frontend_options frontend; // with the translator
  struct subject subject;
  struct settings settings; // only the sub-group size, the step limit and `compile` count
  enum diff_compiled_forms compiled_forms; // that `compile` compares

  // Which launches to compare. With no job, inputs are derived from the signatures.
  const struct job *job; // not changed; it need not be bound
  bool job_for_each;     // run the job's one launch on every kernel, whatever kernel it names
  const char *kernel;    // with derived inputs, the only kernel to check, or NULL for all
  unsigned trials;       // well-defined derived launches wanted for each kernel; 0 for the default
  uint64_t seed;

  double timeout_seconds; // for one translation, or one run of one leg; 0 for the default

  bool stops_at_failure;    // no kernel runs once the module as a whole has a verdict
  const char *host_program; // a file to take a C program that shows the fault, or NULL

  bool skips_harness;
  const char *harness_file; // a file to take the module with its harness, if it gets one, or NULL

  void (*progress)(void *context, const struct diff_progress *progress); // optional
  void *context;
};

// A failed translation is a result with no kernel, and comes first.
struct diff_report {
  enum diff_verdict verdict; // the worst of the results
  struct diff_result *results;
  size_t count;
};

// False only for bad input: the source does not compile, or the job does not fit it.
bool diff_run(const struct diff_request *request, struct diff_report *report, struct error *error);
void diff_report_free(struct diff_report *report);

const char *diff_verdict_name(enum diff_verdict verdict); // "agree", "translator-crash"
const char *diff_blame_name(enum diff_blame blame);       // "forward", "driver" or "none"

static inline bool diff_verdict_is_fault(enum diff_verdict verdict) {
  return verdict >= DIFF_REFUSED;
}
