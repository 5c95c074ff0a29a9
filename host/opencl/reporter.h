// All that the driver tells its user: findings, API errors and profiles. A finding is printed when
// it is first seen, and its repeats in later launches are only counted. Any thread may report.
//
// The record, which `lockstep exec` reads, has lines of JSON:
//   {"process", "launches", "failures", "api_errors", "findings": [...], "final", "profile"}
// A line has the findings that are new, in case the process never gets to exit. As it exits it
// writes a final one, with all of them and their counts.
#pragma once

#include "host/options.h"
#include "runtime/profile.h"

#include <pthread.h>

struct reporter {
  pthread_mutex_t lock;
  const struct driver_options *options;
  long long started;  // with the process's id, which may be used again, it names it in the record
  int output, record; // descriptors; there is no record if it is negative

  struct findings *findings; // of every launch so far
  struct sources *sources;
  struct profile *profile; // of every launch, or NULL
  uint64_t printed, repeats, api_errors, failures;

  atomic_uint_fast64_t launches, running;
  atomic_bool exiting; // launches stop, so that the profile can be read
};

bool reporter_start(struct reporter *reporter, const struct driver_options *options,
                    struct error *error);
void reporter_finish(struct reporter *reporter); // as the process exits

// Gives a launch the places where it leaves findings, printed text and counts.
bool reporter_begin_launch(struct reporter *reporter, struct launch *launch, struct error *error);

// Reports and frees them, even if the beginning failed. `files` holds the program's sources as
// name, text, name, text..., each with its zero byte. New findings are appended to `news`.
void reporter_end_launch(struct reporter *reporter, struct launch *launch, const struct text *files,
                         struct text *news);

// Findings that belong to no one launch.
void reporter_add_findings(struct reporter *reporter, struct findings *findings);

// Something that Lockstep cannot do, where an error code alone would not say what.
void reporter_failure(struct reporter *reporter, const char *message);
void reporter_api_error(struct reporter *reporter, const char *function, const char *status,
                        const char *reason);
