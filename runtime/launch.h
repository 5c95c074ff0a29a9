// One run of one kernel: its range, arguments and settings. The caller owns a launch and all that
// it points to. In the settings, zero always means the default.
#pragma once

#include "runtime/buffer.h"
#include "runtime/findings.h"

#include <stdatomic.h>

struct chooser;
struct execution;
struct footprint;
struct image;
struct pipe;
struct pipe_registry;
struct print_buffer;
struct probes;
struct profile;
struct sources;

enum {
  LAUNCH_MAX_GROUP_SIZE = 1024,
  LAUNCH_MAX_SUB_GROUP_SIZE = 64,
  LAUNCH_DEFAULT_SUB_GROUP_SIZE = 32,
  LAUNCH_MAX_LOCAL_BYTES = 1 << 20,
};

struct argument {
  enum parameter_kind kind;
  const void *value;     // PARAMETER_VALUE
  size_t size;           // of the value, or of local memory
  struct buffer *buffer; // NULL for a null pointer
  size_t offset;         // where in the buffer the pointer points; with none, its address
  struct pipe *pipe;
  struct image *image;
  uint32_t sampler; // the CLK_ bits of OpenCL C
  const char *name; // for findings, if not the parameter's own
};

// Unused dimensions have size 1. Where `local` does not divide `global` the last group is smaller.
struct range {
  unsigned dimensions;
  size_t global[3], local[3], offset[3];
};

enum check {
  CHECK_RACES = 1,
  CHECK_UNINITIALIZED = 2,
  CHECK_UNIFORM_WRITES = 4,
  CHECK_ARITHMETIC = 8,
  CHECK_NAN = 16,
  CHECK_USAGE = 32,
  CHECKS_OF_LIFETIMES = CHECK_UNINITIALIZED | CHECK_USAGE, // they need the front end's marks
};

enum sync_kind {
  SYNC_BARRIER,
  SYNC_FENCE,
  SYNC_ATOMIC_LOAD,
  SYNC_ATOMIC_STORE,
  SYNC_ATOMIC_UPDATE
};

// Narrowest first, so that a wider scope compares greater.
enum sync_scope { SCOPE_WORK_ITEM, SCOPE_SUB_GROUP, SCOPE_WORK_GROUP, SCOPE_DEVICE, SCOPE_ALL };

// Sets of bits, so that a stronger order contains a weaker one.
enum sync_order {
  ORDER_RELAXED = 0,
  ORDER_ACQUIRE = 1,
  ORDER_RELEASE = 2,
  ORDER_ACQUIRE_RELEASE = 3,
  ORDER_SEQUENTIAL = 7,
};

enum sync_memory { SYNC_LOCAL = 1, SYNC_GLOBAL = 2, SYNC_IMAGE = 4 }; // CLK_*_MEM_FENCE

// A barrier, fence or atomic that one work-item executed. A failed compare-exchange is a load.
struct sync_event {
  enum sync_kind kind;
  enum sync_scope execution_scope; // of a barrier
  enum sync_scope memory_scope;
  enum sync_order order;
  unsigned memory; // enum sync_memory; for an atomic, the memory that it is in
  unsigned size;   // of an atomic, in bytes
  uint64_t before, after;
  const struct place *place; // or NULL
};

// A plain load or store of global or local memory by one work-item.
struct memory_event {
  const char *object; // the name of the argument or variable
  enum memory_space space;
  uint64_t offset, size;
  bool writes;
};

struct settings {
  unsigned threads;
  unsigned checks;         // enum check
  unsigned assumptions;    // enum assumption
  unsigned sub_group_size; // a kernel's required size wins
  unsigned batch_width;    // lanes; it never changes a race-free result
  uint64_t seed;           // other than 0, picks another legal order; one thread by default
  bool weak;               // relaxed loads may see stale values
  const char *schedule;    // or NULL; the runner makes this execution of `lockstep explore`
  bool quick;              // run only the first and last work-groups
  bool interpret;          // never run compiled code
  bool compile;            // unless `interpret`, compile before the launch and not once it is hot
  uint64_t step_limit;     // loop iterations in one work-group

  // The order that all engines share. One thread runs the groups by linear id. It sweeps over a
  // group's work-items by linear id, again and again, running each that is not waiting until it
  // ends, arrives at a barrier or collective (the last to arrive stops too), or spins.
  bool canonical;
};

// Follows one work-item. `write` gets whole lines, from one thread at a time.
struct trace {
  size_t global_id[3];
  struct sources *sources; // or NULL
  void (*write)(void *context, const char *text);
  void *context;
  uint32_t first_line, last_line; // zeros for all
};

static inline bool trace_shows_line(const struct trace *trace, uint32_t line) {
  return !trace->last_line || (line >= trace->first_line && line <= trace->last_line);
}

typedef void shared_visitor(void *visitor, struct buffer *buffer, const char *name);

// The SVM and USM that a kernel may reach through addresses that it finds in its data.
struct shared_memory {
  // These two are called before the kernel starts, and give false if memory runs out. What they
  // visit lasts as long as the launch.
  bool (*visit_near)(struct shared_memory *self, uint64_t address, shared_visitor *visit,
                     void *visitor);
  bool (*visit_all)(struct shared_memory *self, shared_visitor *visit, void *visitor);

  // Says why an access at any other address is wrong, to follow "read of 4 bytes ". Any thread.
  void (*explain)(const struct shared_memory *self, uint64_t address, char *text, size_t size);
};

struct launch {
  struct range range;
  const struct argument *arguments;
  size_t argument_count;
  struct shared_memory *shared;      // or NULL
  struct pipe_registry *named_pipes; // or NULL, if programs share no pipes
  struct settings settings;

  uint64_t number;    // among the program's launches, from 1; 0 if they are not counted
  const char *replay; // for reports: a command that runs it again, or NULL

  struct findings *findings;
  struct print_buffer *prints; // NULL drops what printf writes
  struct profile *profile;     // or NULL
  const struct trace *trace;   // or NULL
  const struct probes *probes; // or NULL; see interp/instruments/probes/probes.h
  struct footprint *footprint; // or NULL; filled only under CHECK_RACES

  // Optional. It makes the launch's free decisions, which keeps the launch to one thread.
  struct chooser *chooser;
  // Each work-item pauses before each atomic, fence and pipe operation; see engine.h.
  bool pauses;
  // Optional, and only with `pauses`. It decides who goes on and what atomics see.
  struct execution *execution;

  // Optional, and only with `canonical`. `work_item` is the global linear id.
  void (*observe_sync)(void *observer, uint64_t work_item, const struct sync_event *event);
  // Set along with observe_sync. An engine may leave it uncalled in a kernel with no such events.
  void (*observe_memory)(void *observer, uint64_t work_item, const struct memory_event *event);
  void *observer;

  // Optional. Asked when every launch on the device is stalled: may the host still do something
  // that wakes this one, such as start the other end of a pipe? If not, that is a deadlock.
  bool (*may_be_woken)(void *host);
  void *host;

  // Optional. If the launch is cancelled, it gets a finding for each place where work-items are.
  struct findings *positions;

  const atomic_bool *cancelled;      // optional: set from any thread to stop early
  atomic_uint_fast64_t *groups_done; // optional: for showing progress
};

// Fills in a local size of zeros, and checks the range and arguments against the signature.
bool launch_complete(struct launch *launch, const struct signature *signature, struct error *error);

// One work-group of a range.
struct group {
  uint64_t linear_id;
  size_t id[3], size[3];
  size_t first_item[3]; // its lowest global id, with the offset
};

size_t range_groups_in(const struct range *range, unsigned dimension);
bool range_holds(const struct range *range, const size_t global_id[3]);
uint64_t range_group_count(const struct range *range);
struct group range_group(const struct range *range, uint64_t linear_id);

// A work-item's global linear id, as get_global_linear_id gives it, and a finding's site there.
uint64_t range_work_item(const struct range *range, const struct group *group,
                         size_t local_linear_id);
struct finding_site range_site(const struct range *range, uint64_t work_item,
                               const struct place *place, const char *message);

// What findings call an argument, or NULL if it has no name.
const char *launch_argument_name(const struct launch *launch, const struct signature *signature,
                                 size_t index);
unsigned launch_sub_group_size(const struct launch *launch, const struct signature *signature);
uint64_t launch_step_limit(const struct launch *launch);
