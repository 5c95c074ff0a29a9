// Runs a job from one event to the next, and from its start again as often as wanted. Each run
// repeats the first exactly, so a moment of one is a moment of all, and going back is running
// again.
//
// The job runs on a thread of its own, but never at the same time as its caller. An event, and what
// it points to, last until the job goes on.
#pragma once

#include "debugger/session/debuggee.h"
#include "interp/instruments/probes/probes.h"

enum event_kind { EVENT_SITE, EVENT_WRITE, EVENT_GROUP_END, EVENT_FINDING, EVENT_END };

// Only groups with probes count time, and which those are differs from run to run. So two moments
// can be equal, but have no order.
struct moment {
  enum event_kind kind;
  uint64_t launch; // its number, from 1; 0 at the end, and in the program's initializers
  uint64_t group;
  uint64_t time; // in the group. For a finding, a hash of what it has in common with its repeats
};

bool moment_equals(const struct moment *left, const struct moment *right);

struct replay_event {
  struct moment moment;
  struct probed_group *group; // NULL at the end, and for a finding in a group without probes
  const struct probe_site *site;
  const struct probe_write *write;
  const struct finding *finding;
};

// Its functions are called on the job's thread.
struct observer {
  void *context;
  bool (*wants_probes)(void *context, const struct launch *launch, const struct group *group);
  bool (*stops_at)(void *context, const struct replay_event *event);
  unsigned watched_spaces; // see struct probes
};

struct replay;

struct replay *replay_create(const struct debuggee *debuggee, struct error *error);
void replay_destroy(struct replay *replay); // accepts NULL

// Up to the next event at which the observer stops, or the end. NULL if the job cannot run.
// Meanwhile `poll`, unless it is NULL, is called a few times a second on the caller's thread.
const struct replay_event *replay_resume(struct replay *replay, const struct observer *observer,
                                         void (*poll)(void *context), void *context,
                                         struct error *error);

// Back to the start. Unless `first` is NULL, the next run may leave out the groups before its own.
void replay_rewind(struct replay *replay, const struct moment *first);

// Large launches run some groups without probes. A data race can then make a run that needs more
// probes differ from the earlier ones. That run fails, and all later ones have probes throughout.
bool replay_has_skipped_probes(const struct replay *replay);
bool replay_has_diverged(const struct replay *replay); // in the latest run
void replay_forget(struct replay *replay);             // the next run need not repeat the others

// A group in progress that holds the work-item, or NULL. A launch of 0 stands for any.
struct probed_group *replay_find_group(const struct replay *replay, uint64_t launch,
                                       const size_t global_id[3]);

// The local linear id of a work-item, or PROBE_NO_ITEM if it is in another group; and the reverse.
uint32_t group_find_item(const struct group *group, const size_t global_id[3]);
void group_global_id(const struct group *group, uint32_t item, size_t global_id[3]);

void replay_take_prints(struct replay *replay, struct text *text);
bool replay_has_finished(const struct replay *replay);  // at the end: no finding ended it early
bool replay_has_found_any(const struct replay *replay); // in any run
struct findings *replay_findings(const struct replay *replay); // of this run, for its notices
