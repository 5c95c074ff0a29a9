// The inside of an execution. Its arena owns all of it.
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "runtime/execution/execution.h"
#include "runtime/execution/steps.h"

// The first two are happens-before in local and in global memory, and 1 << relation is their enum
// sync_memory. The third follows every read to its write and every collective, whatever the order.
enum relation { LOCAL_HAPPENS_BEFORE, GLOBAL_HAPPENS_BEFORE, CAUSES, RELATION_COUNT };

// For each other actor, the latest of its times that comes before some point.
struct graph_view {
  struct clock *of[RELATION_COUNT];
};

#define NO_DECISION SIZE_MAX

// The first write at an end of a pipe that takes it this far. With no location there is none.
struct pipe_bound {
  const struct graph_location *location;
  struct pipe_progress progress;
};

// An atomic, a fence, one end's share of a pipe operation, or a location's first value.
struct graph_event {
  uint64_t id;         // from 1, in the order made
  struct actor *actor; // NULL for a first value
  size_t index;        // among the actor's events
  uint32_t time;       // the actor's
  struct sync_event sync;
  struct graph_view view;             // with what it acquired
  struct graph_event *previous_fence; // of its actor

  struct graph_location *location; // NULL for a fence
  struct graph_event *source;      // of a read
  size_t rank;                     // of a write, in modification order
  bool changes;                    // a write, other than an update that leaves the value as it was
  bool read_the_last;              // there was no later value to see at the time
  size_t decision;                 // that could have postponed it, or NO_DECISION
  unsigned commutes_as;            // see struct atomic_request
  struct write_notes notes;

  // A write continues the release sequences of its actor's write before it, unless a store of
  // another comes between them. If that matters, a store decides beforehand whether one will.
  struct graph_event *continues;
  struct graph_event *parted_from;
  size_t parting_decision; // NO_DECISION, unless no store may come just before this one

  struct pipe_progress progress; // of its end, after it
  struct pipe_bound bounds[2];   // of an operation that fails or counts; see pipes.c
  const char *pipe_operation;    // on the one event that stands for the operation in a story
  bool counts_packets;
};

typedef VECTOR(struct graph_event *) event_list;

// An atomic object, or one end of a pipe.
struct graph_location {
  uint8_t *address; // NULL for a pipe
  unsigned size;
  enum sync_memory memory;
  enum relation coherence; // an access sees nothing older than those that precede it in this
  const char *object;
  uint64_t offset;
  event_list writes;   // in modification order
  event_list accesses; // in the order made
  uint64_t newest_write;
  bool has_commuting_updates;
  bool order_is_observed; // that of those updates
};

enum actor_state {
  ACTOR_RUNNING, // or ended, or at a barrier
  ACTOR_AT_ATOMIC,
  ACTOR_AT_PIPE,
  ACTOR_IDLE,     // it spins if the others that it met in the iteration do
  ACTOR_SPINNING, // its last iterations changed nothing
  ACTOR_CUT_OFF,  // it passed `max_repeats`
};

// Where an actor stood at the start of an iteration.
struct loop_visit {
  struct loop_iteration iteration;
  size_t event_count;
  uint64_t effect_count;
  uint64_t arrival_counts[MEETING_KIND_COUNT];
  uint64_t values_read;              // a hash of those of the iteration before
  uint32_t idle_count, repeat_count; // of the iterations just before
};

// An actor's visits to one loop since it last had an effect. No two have the same state.
struct loop_history {
  const void *loop;
  VECTOR(struct loop_visit) visits;
};

struct actor {
  struct execution *execution;
  struct group_task *task;
  uint32_t item, sub_group;
  uint64_t key; // in clocks, and the order in which actors are taken
  struct finding_site site;

  uint32_t time; // goes up at each event and arrival
  struct graph_view view;
  event_list events;
  struct graph_event *last_fence;
  uint64_t arrival_counts[MEETING_KIND_COUNT];

  enum actor_state state;
  struct atomic_request atomic;
  struct pipe_request pipe;
  uint64_t postponed_at; // it takes only writes with this id or a higher one

  VECTOR(struct loop_history) loops;
  struct loop_visit spin; // the first of the iterations that it stopped after
  uint64_t spun_at;       // the execution's effect count then
  uint64_t effect_count;
};

// What a work-group's or a sub-group's arrivals have left. Some may arrive again before all have
// departed, so there is one for odd counts and one for even.
struct arrivals {
  uint64_t count;
  struct graph_view view;
};

// A work-group.
struct group_task {
  const struct execution_launch *launch;
  struct engine_worker *worker;
  struct group group;
  uint32_t item_count, sub_group_size;
  uint64_t first_key;
  enum task_status status;
  struct actor **actors; // by local linear id; NULL until the engine asks for one
  struct arrivals (*arrivals)[MEETING_KIND_COUNT][2]; // its own, then each sub-group's
};

// One way for an operation to go.
struct option {
  struct graph_event *write;     // that it reads, or that a store follows
  struct graph_event *other_end; // what a pipe operation sees of that
  bool succeeds;                 // a pipe operation
  struct pipe_bound bounds[2];
};

struct execution {
  struct arena *arena;
  struct execution_options options;
  enum execution_ending ending;
  const char *limit;
  size_t step_count;
  uint64_t event_count, effect_count;
  bool is_settling; // see schedule.c

  // Of the launches that are running, or that ran last.
  size_t launch_count;
  struct clock_pool clocks;
  event_list events, sequential_events;
  event_list bounded_events, bounds_reached; // see pipes.c
  struct map locations; // by address; a pipe's ends by the pipe's address plus the end
  struct map words;     // see races.c
  VECTOR(struct group_task *) tasks;
  struct group_task *running;
  VECTOR(struct actor *) actors;
  VECTOR(struct actor *) paused; // by key

  struct graph_event *stepping; // of the step in progress: its event that writes, or else reads
  struct execution_step step;
  VECTOR(struct write_notes *) heads;
  VECTOR(struct option) options_now;
};

static inline bool event_writes(const struct graph_event *event) {
  return event->sync.kind == SYNC_ATOMIC_STORE || event->sync.kind == SYNC_ATOMIC_UPDATE;
}

static inline bool event_is_update(const struct graph_event *event) {
  return event->sync.kind == SYNC_ATOMIC_UPDATE;
}

// An access's place in modification order: a write's own, or that of the write that a load sees.
static inline size_t event_rank(const struct graph_event *access) {
  return event_writes(access) ? access->rank : access->source->rank;
}

static inline struct graph_event *location_last(const struct graph_location *location) {
  return location->writes.items[location->writes.count - 1];
}

static inline const char *task_kernel_name(const struct group_task *task) {
  return task->launch->kernel->signature->name;
}

// execution.c

void execution_set_limit(struct execution *execution, const struct place *place,
                         const char *clause);

// Asks the chooser, unless the execution is settling. `*decision` is for chooser_demand.
uint64_t execution_choose(struct execution *execution, struct choice choice, size_t *decision);

// graph.c

struct graph_location *location_create(struct execution *execution, struct graph_location location,
                                       uint64_t first_value);

// The actor's next event, not yet in the graph. A read has acquired what its source releases.
struct graph_event event_draft(struct actor *actor, const struct sync_event *sync,
                               struct graph_location *location, struct graph_event *source);
void event_discard(struct graph_event *draft);

// A write goes just after `predecessor` in modification order.
struct graph_event *event_add(struct graph_event *draft, struct graph_event *predecessor);

// Whether the model allows the draft, which keeps to coherence, to be added so.
bool event_is_allowed(struct graph_event *draft, struct graph_event *predecessor);

// happens_before.c

bool scopes_are_inclusive(const struct graph_event *left, const struct graph_event *right);

// Whether the event comes before the point of `owner` that has this view.
bool view_holds(const struct graph_view *view, const struct actor *owner, enum relation relation,
                const struct graph_event *event);
void view_copy(struct execution *execution, struct graph_view *to, const struct graph_view *from);
void view_clear(struct execution *execution, struct graph_view *view);

// The lowest rank that coherence lets the actor's next access see.
size_t coherence_floor(const struct actor *actor, const struct graph_location *location);

// Adds to the view of `acquire` what it takes through `read`: itself, or an atomic before a fence.
void acquire_through(struct graph_event *acquire, const struct graph_event *read);
void depend_on_source(struct graph_event *read);

// The heads of the release sequences that hold a write are the write itself, and then these.
struct head_cursor {
  struct graph_event *head;
  bool has_passed_store;
};

// It stops early at an update that has taken all from the rest that `reader` would.
void head_cursor_advance(struct head_cursor *cursor, const struct graph_event *reader);

// sequential.c: whether the seq_cst events still have a total order, with this one just added.
bool sequential_order_exists(const struct execution *execution, const struct graph_event *added);

// schedule.c

void actor_pause(struct actor *actor, enum actor_state state);

// Picks the next work-item to release, and begins its step. NULL if none can go on as things are.
struct actor *schedule_next(struct execution *execution);

// Call them then, in this order. Each says whether it let some go on. If neither does, those that
// are still paused are deadlocked.
bool schedule_release_idle(struct execution *execution);
bool schedule_settle(struct execution *execution);

// loops.c: whether another iteration could end differently for an actor that spins.
bool spin_is_outdated(const struct actor *actor);

// postponing.c

// Picks among `options_now` for a read, or gives NULL if it is postponed. `is_lazy` says that the
// first option stands in no other work-item's way.
const struct option *pick_or_postpone(struct actor *actor, bool is_lazy, size_t *decision);

// Between them, these demand the decision if another work-item may write what the read could see.
void watch_for_writes(struct graph_event *read, size_t decision);
void announce_write(const struct actor *actor, const struct graph_location *location);

// Before the actor's requested atomic is added; and when anything else can tell the order.
void note_observer(const struct actor *actor, struct graph_location *location);
void observe_order(const struct execution *execution, struct graph_location *location);

// atomics.c and pipes.c. Beginning gives false if the operation is postponed.

struct graph_location *atomic_location(const struct actor *actor);
bool atomic_begin_step(struct actor *actor);
void atomic_end_step(struct graph_event *event);
bool atomic_partings_are_kept(const struct execution *execution);

struct graph_location *pipe_location(const struct actor *actor, enum pipe_end end);
struct graph_event *
pipe_find_bound(struct pipe_bound bound); // NULL if there is no such write so far
bool pipe_begin_step(struct actor *actor);
void pipe_end_step(struct graph_event *event);
