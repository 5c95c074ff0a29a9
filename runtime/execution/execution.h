// One execution under the OpenCL memory model, built step by step as a graph of events.
//
// Work-items pause before each atomic and pipe operation and say what it is. The execution takes
// them in a fixed order, and asks `choose` the rest:
//
//   a read    sees one of the writes so far that the model allows, or is postponed until there
//             is a new write
//   a store   takes one of the places that the model allows in its location's modification order
//
// Each graph of reads-from and modification order has exactly one such list of decisions, so
// interleavings that differ in nothing else are never tried twice. To postpone a read is a lazy
// option, demanded only when a write turns up that does not depend on the read.
//
// Memory always holds a location's last value in modification order, except during one atomic.
// This header is for those who run an execution, and steps.h is for the engine.
#pragma once

#include "runtime/choice.h"
#include "runtime/engine.h"

enum {
  EXECUTION_MAX_STEPS = 8192,      // atomics and pipe operations
  EXECUTION_MAX_GROUPS = 1024,     // of kernels that have any, at once
  EXECUTION_MAX_WORK_ITEMS = 4096, // likewise
  EXECUTION_MAX_REPEATS = 1000,
};

struct execution_options {
  struct chooser *chooser;
  bool prunes; // stop as soon as other decisions are known to cover all that may follow

  // How often in a row a loop may read the same values, if it is no plain wait. 0 is the maximum.
  uint32_t max_repeats;

  bool stops_early; // after `last_step` steps
  size_t last_step;
};

enum execution_ending {
  EXECUTION_WHOLE,     // the launches ended, by themselves or at a finding
  EXECUTION_REDUNDANT, // it was pruned; what it found up to there is real
  EXECUTION_VOID,      // it counted on a store that never came, so what it found may be false
  EXECUTION_LIMITED,   // see execution_limit
  EXECUTION_STOPPED,   // by `stops_early`
};

struct execution *execution_create(struct execution_options options); // NULL if memory runs out
void execution_destroy(struct execution *execution);                  // accepts NULL

enum execution_ending execution_ending(const struct execution *execution);
size_t execution_step_count(const struct execution *execution);

// What it could not cover, as a place and a clause, or NULL.
const char *execution_limit(const struct execution *execution);

struct execution_launch {
  struct kernel *kernel;
  const struct launch *launch;
  struct engine_run *run;
};

// For the scheduler, before the engine begins this many launches that run together.
void execution_expect(struct execution *execution, size_t launch_count);

// For the scheduler. Runs launches that have begun, all at once. It gives TASK_PAUSED if the
// execution ends or is cancelled before they do, and else the status that ended them.
enum task_status execution_run(struct execution *execution, const struct execution_launch *launches,
                               size_t count, struct error *error);

// An atomic, a fence or a pipe operation, for a report.
struct story_step {
  const char *kernel;
  struct finding_site site; // with no message
  struct sync_event event;
  const char *object; // NULL for a fence
  uint64_t offset;
  size_t source; // the number, from 1, of the step whose value it read; 0 for none of them
  bool is_stale; // a later write in modification order is among the steps before it
  const char *pipe_operation; // or NULL. It failed if `event` is a load, unless it counts packets
  bool counts_packets;        // the count is event.before
};

struct story {
  const struct story_step *steps;
  size_t count;
};

// The steps that led to a finding: those of its work-items, and all that they depend on. They are
// in the execution's memory. Both give false if that runs out.
bool execution_story_length(struct execution *execution, const struct finding *finding,
                            size_t *length);
bool execution_story(struct execution *execution, const struct finding *finding,
                     struct story *story);
