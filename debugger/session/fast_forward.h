// An engine that runs only some work-groups with probes, and the rest as fast as any launch does.
// It can also keep memory as it was before one group, so that a replay need not run those before.
//
// The two kinds of code may take work-items in different orders, which shows if there is a data
// race. So that each run repeats the others, a task that has had probes always has them, and memory
// is hashed wherever tasks without probes end. A run that gives more tasks probes must arrive at
// the same hashes, or it fails. Its user owns a fast_forward, and frees what it has kept.
#pragma once

#include "base/map.h"
#include "runtime/engine.h"

// The launch's buffers and images, before the task that starts with `group`.
struct checkpoint {
  struct arena *arena; // NULL if there is none
  uint64_t launch, group;
  uint8_t **contents; // for each argument
};

// What the runs so far have done. The keys stand for a launch and a group.
struct fast_history {
  struct arena *arena; // NULL until there is any
  struct map probed;   // by a task's first group
  struct map hashes;   // of the buffers and images before that group
};

struct fast_forward {
  void *context;
  bool (*wants_probes)(void *context, const struct launch *launch, const struct group *group);
  void (*begin_plain)(void *context, const struct launch *launch); // before each other task

  // Nothing before this group matters in the current run. A launch of 0 means that all of it does.
  uint64_t first_launch, first_group;
  struct checkpoint checkpoint;
  struct fast_history history;
  bool has_diverged; // a run has not repeated the others
};

struct fast_kernel {
  struct kernel kernel; // first, so that the engine can get back here
  struct kernel *inner;
  struct fast_forward *owner;
};

struct fast_kernel fast_forward_wrap(struct fast_forward *owner, struct kernel *inner);
void fast_forward_forget(struct fast_forward *owner); // the next run need not repeat the others
