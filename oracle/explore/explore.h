// Runs a job once for each execution that the memory model allows (see runtime/execution/), and
// collects the distinct outcomes and findings. An exploration borrows its request, and owns the
// rest.
#pragma once

#include "base/map.h"
#include "oracle/campaign.h"
#include "oracle/explore/tree.h"
#include "report/suppressions.h"
#include "runner/executable.h"
#include "runner/job/job.h"
#include "runtime/execution/execution.h"

enum {
  EXPLORE_DEFAULT_SECONDS = 60,
  EXPLORE_DEFAULT_REPEATS = 8,
  EXPLORE_RUNS_AFTER_A_FINDING = 10000, // in search of others, and of shorter stories
};

struct exploration;

struct explore_request {
  const struct job *job;               // bound to the executable's kernels
  const struct executable *executable; // started
  struct settings settings;
  const bool *is_observed; // for each object; NULL for all of them, and what printf writes
  const struct suppressions *suppressions; // or NULL

  uint64_t max_executions, max_seconds; // 0 for no limit
  uint32_t max_repeats;
  struct shard shard; // a count of 0 or 1 is the whole

  void (*show_progress)(const struct exploration *exploration); // optional
};

struct explore_outcome {
  struct job job; // with the observed objects as they ended; the exploration owns its memory
  const char *printed;
  const char *key; // the same for equal outcomes, also in another exploration of the job
  uint64_t count;  // of executions
  const char *schedule;
};

// A finding, with the execution that shows it in the fewest steps.
struct explore_witness {
  const struct finding *finding;
  const char *schedule;
  struct story story;

  uint64_t identity;
  size_t cost, step_count;
  struct findings *findings;   // owns the finding
  struct execution *execution; // owns the story
};

enum explore_stop {
  EXPLORE_FINISHED,
  EXPLORE_OUT_OF_EXECUTIONS,
  EXPLORE_OUT_OF_TIME,
  EXPLORE_FOUND_ENOUGH,
};

struct exploration {
  struct arena *arena;
  struct explore_request request;

  VECTOR(struct explore_outcome) outcomes; // of the executions that finished, in the order found
  struct bytes_map outcome_numbers;        // by key, from 1
  bool *has_changed;                       // for each object: in some outcome
  VECTOR(struct explore_witness) witnesses;
  struct findings *notices, *suppressed;
  bool has_suppressed_race; // so there may be outcomes that it has not found

  uint64_t execution_count; // that ended by themselves or at a finding
  uint64_t cut_off_count;   // that passed a limit
  uint64_t run_count;       // with those that were pruned
  enum explore_stop stop;
  struct tree_remainder remainder; // if it stopped
  const char *limit; // the first reason why some executions were not followed, or NULL
};

struct exploration *explore(const struct explore_request *request, struct error *error);
void exploration_destroy(struct exploration *exploration); // accepts NULL

static inline bool exploration_is_complete(const struct exploration *exploration) {
  return exploration->stop == EXPLORE_FINISHED && !exploration->limit;
}

bool exploration_has_outcome(const struct exploration *exploration,
                             const struct explore_outcome *outcome);
