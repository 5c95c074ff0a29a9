// What an engine tells an execution, and learns from it. These calls come from inside
// execution_run, and leave it by arena_fail if they fail.
#pragma once

#include "runtime/library/pipe.h"

// An actor is a work-item as the execution knows it. This gives one of the running work-group, by
// its local linear id.
struct actor *execution_actor(struct execution *execution, uint32_t item);

struct atomic_request {
  uint8_t *address;
  enum sync_memory memory; // that it is in
  const char *object;
  uint64_t offset;
  struct sync_event operation;
  bool compares; // then it is `on_failure` unless it reads `comparator`
  uint64_t comparator;
  struct sync_event on_failure;

  // Not 0 for an update that acquires nothing and whose result is unused. Those with the same
  // number leave the same value in any order.
  unsigned commutes_as;
};

struct pipe_request {
  struct pipe *pipe;
  enum pipe_end end;
  uint32_t needs; // packets, or room for them
  bool is_query;  // of the number of packets
  const char *name, *object;
  const struct place *place;
};

// The work-item pauses after either. Once released it does the operation, and calls
// actor_end_step.
void actor_request_atomic(struct actor *actor, const struct atomic_request *request);
void actor_request_pipe(struct actor *actor, const struct pipe_request *request);

// What the engine's checkers keep about one write. It starts as zeros.
struct write_notes {
  uint64_t undefined_bits;
  uint32_t undefined_origin;
  struct released *released;
};

// What was decided for the operation in progress.
struct execution_step {
  struct write_notes *written, *source;         // either may be NULL
  struct write_notes *last_before, *last_after; // in modification order
  struct write_notes *const *heads; // this launch's writes whose release sequences hold the source
  size_t head_count;
  bool reads_newest; // no write to the location was made after the source

  bool has_answer; // a pipe operation leaves the pipe alone, and fails or gives this count
  uint32_t answer;
};

const struct execution_step *actor_step(const struct actor *actor); // NULL unless it is taking one
void actor_end_step(struct actor *actor);

void actor_fence(struct actor *actor, const struct sync_event *sync);

// A barrier or a collective is an arrival, and a departure once all have arrived.
enum meeting_kind { MEETING_SUB_GROUP, MEETING_WORK_GROUP, MEETING_SPLIT, MEETING_KIND_COUNT };

struct meeting_order {
  enum meeting_kind kind;
  unsigned in_work_group, in_sub_group; // the enum sync_memory that it orders there
};

void actor_arrive(struct actor *actor, struct meeting_order meeting);
void actor_depart(struct actor *actor, struct meeting_order meeting);

// The start of an iteration of a loop with an atomic or a pipe operation in it.
struct loop_iteration {
  const struct place *place;
  const void *loop; // tells loops apart
  bool is_first;
  bool has_plain_accesses; // to memory that others can reach
  uint64_t state;          // a hash of the work-item's variables
};

// True if the work-item has to pause, since the iteration before got it nowhere.
bool actor_iterate(struct actor *actor, const struct loop_iteration *iteration);

// It has changed memory, other than by an atomic or a pipe operation.
void actor_note_effect(struct actor *actor);

// An access to global memory or an image, for finding races between launches that run together.
struct shared_access {
  uint32_t item; // in the running work-group
  const uint8_t *address;
  uint64_t size;
  const char *object;
  uint64_t offset;
  const struct place *place;
  bool writes, is_atomic, has_device_scope;
};

bool execution_has_several_launches(const struct execution *execution);
void execution_check_access(struct execution *execution, const struct shared_access *access);
