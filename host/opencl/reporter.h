// All that the driver tells its user: findings, API errors and profiles. A finding is printed when
// it is first seen in a build of a program, or in a test of pytest. Its repeats in later launches
// are only counted. Any thread may report.
//
// The record, which `lockstep exec` and the pytest plugin read, has lines of JSON:
//   {"process", "launches", "failures", "api_errors", "suppressed", "findings": [...],
//    "notices", "final", "profile"}
// A line has the findings that are new, in case the process never gets to exit. As it exits it
// writes a final one, with all of them and their counts. Text for which the process has no
// standard error left goes into lines of the form {"unshown"}. Each report that is made during
// a test has a line {"test", "report", "cause"}.
#pragma once

#include "base/map.h"
#include "host/opencl/abort.h"
#include "host/opencl/output.h"
#include "report/profile.h"
#include "report/suppressions.h"
#include "runner/settings.h"
#include "runtime/scheduler/device.h"

#include <pthread.h>

struct reporter {
  pthread_mutex_t lock;
  const struct run_options *options;
  long long started; // with the process's id, which may be used again, it names it in the record
  struct output log, record;
  bool writes_log, has_lost_record;
  struct file_identity errors; // what standard error was at the start
  char *profile_page;          // an absolute path, or NULL

  struct arena *arena;
  struct suppressions *suppressions;      // or NULL
  struct findings *findings, *suppressed; // of every launch so far
  struct bytes_map shown;                 // by finding, build and test
  const char *test;                       // that last enqueued a command, or NULL
  struct sources *sources;
  struct profile *profile; // of every launch, or NULL
  uint64_t printed, repeats, api_errors, failures;

  atomic_uint_fast64_t builds, enqueued, launches, running;
  atomic_bool exiting; // launches stop, so that the profile can be read
  atomic_bool cancels_launches;
  struct abort_state abort;
};

// Where a launch comes from.
struct launch_origin {
  const struct text *files; // the program's sources: name, text, name..., each with its zero byte
  uint64_t build;           // the value of `builds` that its build was given
  const char *kernel;       // or NULL
  const char *test;         // from reporter_note_test
};

bool reporter_start(struct reporter *reporter, const struct run_options *options,
                    struct error *error);
void reporter_finish(struct reporter *reporter, bool all_have_run); // as the process exits

// On the host's thread, as it enqueues a command: the test that pytest is running, or NULL. The
// name lasts as long as the reporter.
const char *reporter_note_test(struct reporter *reporter);

// Gives a launch the places where it leaves findings, printed text and counts.
bool reporter_begin_launch(struct reporter *reporter, struct launch *launch, struct error *error);

// Takes the findings that the user has suppressed out of a launch that has run.
void reporter_suppress(struct reporter *reporter, const struct launch *launch,
                       enum launch_outcome outcome);

// Reports and frees them, even if the beginning failed. New findings are appended to `news`.
void reporter_end_launch(struct reporter *reporter, struct launch *launch,
                         const struct launch_origin *origin, enum launch_outcome outcome,
                         struct text *news);

// Findings of no single launch, but for those of ignored kernels. New ones are appended to `news`.
void reporter_add_findings(struct reporter *reporter, struct findings *findings, struct text *news);

// Something that Lockstep cannot do, where an error code alone would not say what.
void reporter_failure(struct reporter *reporter, const char *message);
void reporter_api_error(struct reporter *reporter, const char *function, const char *status,
                        const char *reason);
