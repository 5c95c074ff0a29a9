// A batch of work-items in progress, as calls and collectives see it.
//
// A task's work-items, in local linear order, are cut into batches of up to 256 lanes. A batch has
// its own registers and its own place in the code. When some of its lanes must wait while others
// go on, it splits into two with the same lane numbers, disjoint masks and a copy of the registers.
// The worker owns its batches and objects. A worker runs on one thread at a time.
#pragma once

#include "interp/ir/ir.h"
#include "interp/ir/operations.h"
#include "interp/ir/variant.h"
#include "interp/machine/instrument.h"
#include "interp/machine/program_state.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { MAX_LANES = 256, CHUNK_LANES = 32, MAX_CHUNKS = MAX_LANES / CHUNK_LANES };

// One bit for each lane. Handlers skip a chunk whose bits are all clear.
union lane_mask {
  uint32_t chunks[MAX_CHUNKS];
  uint64_t words[MAX_LANES / 64];
};

// What a pointer can point into. view.h says where each lane's bytes are.
struct object {
  uint8_t *data;   // NULL for private memory, and where there are copies
  uint8_t *copies; // of local memory, one for each work-group of a task
  uint64_t size;
  uint8_t readable, writable; // a bit for each enum memory_space that needs no closer look
  enum memory_space space;
  uint32_t private_offset;
  uint64_t address; // what the kernel sees when it turns a pointer into an integer
  const char *name;
  struct buffer *buffer;              // if it is a buffer argument or SVM
  const struct ir_variable *variable; // if the module declares it
};

static inline size_t object_copy_size(const struct object *object) {
  return (object->size + 7) / 8 * 8;
}

// One launch. Workers share it, and only `checks` changes.
struct run {
  const struct launch *launch;
  const struct signature *signature;
  struct program_state *program;
  const struct code *code;
  struct tier_compilation *compilation; // or NULL; see interp/compiler/compiler.h
  struct variant variant;
  uint32_t lanes; // in a full batch
  uint32_t sub_group_size;
  struct object *objects; // each worker has a copy that points at its own local memory
  uint32_t object_count;
  struct instruments instruments;
  struct run_checks *checks; // or NULL; see interp/instruments/state.h

  uint64_t *inputs;
  uint32_t *by_address; // the objects whose address is not their pointer, in rising order
  size_t by_address_count;
  uint64_t step_limit;
  uint32_t preemption_odds; // one in this many pause points preempts; 0 if there are no priorities
  uint32_t group_size, groups_per_task;
  uint8_t group_of_item[MAX_LANES + CHUNK_LANES]; // with PACKING_IN_TURN
  struct arena *arena;
};

struct worker {
  const struct run *run;
  struct object *objects;
  uint32_t object_count;
  struct group group; // the task's first; there are more only in a packed variant
  uint32_t item_count;
  struct worker_checks *checks; // or NULL
  struct copy_events *copies;   // or NULL
  bool is_copying; // an async copy, which the instruments have seen, is moving its bytes

  uint64_t *inputs;
  int64_t fuel;     // loop iterations left in this time slice
  uint64_t epoch;   // moves on whenever memory is seen to change
  bool is_watching; // stores compare before they write, to keep `epoch` exact
  bool is_stopped;
  struct shape *spare_shape;
  uint64_t extra_results[IR_CALL_MAX_EXTRA_RESULTS][MAX_LANES];
  struct error failure; // why it stopped, if not for a finding
};

enum batch_state { BATCH_READY, BATCH_MEETING, BATCH_PAUSED, BATCH_PREEMPTED, BATCH_DONE };

struct batch {
  union lane_mask active;
  uint32_t chunks; // a bit for each chunk with an active lane
  uint32_t first_lane, last_lane;
  uint8_t *registers;
  struct worker *worker;
  uint8_t *private_memory;
  uint32_t first_item; // the local linear id of lane 0

  // Lanes that wait further on in the code, the nearest last. Above them all is a sentinel.
  struct pending_lanes {
    const struct op *target;
    union lane_mask mask;
  } *pending, *nearest;

  union lane_mask taken; // while a branch splits the lanes
  const struct op *resume;
  enum batch_state state;
  const struct meet_op *meeting; // that it waits at
  const struct loop_op *loop;    // that it left off in
  uint64_t cyclic_epoch;         // when that loop was seen to repeat its state, or 0
  bool wants_others;             // it may be waiting for another work-item
  uint32_t priority;             // if the run has priorities; never 0
};

static inline uint32_t lanes_next(const union lane_mask *mask, uint32_t from) {
  for (uint32_t word = from / 64; word < MAX_LANES / 64; word++, from = 0) {
    const uint64_t bits = mask->words[word] & UINT64_MAX << from % 64;
    if (bits)
      return word * 64 + (uint32_t)__builtin_ctzll(bits);
  }
  return MAX_LANES;
}

#define LANES_FOR_EACH(lane, mask)                                                                 \
  for (uint32_t lane = lanes_next(mask, 0); lane < MAX_LANES; lane = lanes_next(mask, lane + 1))

static inline uint32_t lanes_count(const union lane_mask *mask) {
  uint32_t count = 0;
  for (size_t word = 0; word < MAX_LANES / 64; word++)
    count += (uint32_t)__builtin_popcountll(mask->words[word]);
  return count;
}

// The mask must not be empty.
static inline void batch_activate(struct batch *batch, const union lane_mask *mask) {
  uint32_t chunks = 0;
  for (uint32_t chunk = 0; chunk < MAX_CHUNKS; chunk++)
    chunks |= (uint32_t)(mask->chunks[chunk] != 0) << chunk;
  const uint32_t first = (uint32_t)__builtin_ctz(chunks),
                 last = 31 - (uint32_t)__builtin_clz(chunks);
  batch->first_lane = first * CHUNK_LANES + (uint32_t)__builtin_ctz(mask->chunks[first]);
  batch->last_lane = last * CHUNK_LANES + 31 - (uint32_t)__builtin_clz(mask->chunks[last]);
  batch->chunks = chunks;
  batch->active = *mask;
}

// A register: a row with one value for each lane, or a single value that all lanes share.
struct operand {
  uint32_t offset; // in the batch's registers
  uint8_t size;    // 4 or 8; 0 for a result that there is not
  bool is_uniform;
};

static inline void *operand_lanes(const struct batch *batch, struct operand operand) {
  return batch->registers + operand.offset;
}

static inline uint64_t operand_get(const struct batch *batch, struct operand operand,
                                   uint32_t lane) {
  const uint32_t index = operand.is_uniform ? 0 : lane;
  return operand.size == 8 ? ((const uint64_t *)operand_lanes(batch, operand))[index]
                           : ((const uint32_t *)operand_lanes(batch, operand))[index];
}

static inline void operand_set(const struct batch *batch, struct operand operand, uint32_t lane,
                               uint64_t value) {
  const uint32_t index = operand.is_uniform ? 0 : lane;
  if (operand.size == 8)
    ((uint64_t *)operand_lanes(batch, operand))[index] = value;
  else if (operand.size == 4)
    ((uint32_t *)operand_lanes(batch, operand))[index] = (uint32_t)value;
}

// What an ir_call gets. It serves the lanes in batch->active. The result is always a row of its
// own, and extra results go in worker->extra_results.
struct call {
  struct batch *batch;
  const void *data;
  const struct place *place;
  const struct operand *operands;
  uint32_t operand_count;
  struct operand result;
};

// A work-item at a meeting, and `count` that are in neighbouring lanes of one batch.
struct meeting_member {
  struct batch *batch;
  uint32_t lane;
};

struct member_run {
  struct batch *batch;
  uint32_t lane, count;
};

// What an ir_collective gets: its members, by rising local linear id. See members.h.
struct meeting {
  struct worker *worker;
  const void *data;
  const struct place *place;
  const struct operand *operands;
  uint32_t operand_count;
  struct operand result;
  const struct member_run *runs;
  uint32_t run_count, member_count;
  uint32_t first_item, item_count; // of the whole work-group or sub-group
};

// A lane's global linear id, and a site there for a finding.
uint64_t batch_work_item(const struct batch *batch, uint32_t lane);
struct finding_site batch_site(const struct batch *batch, uint32_t lane, const struct place *place,
                               const char *message);

// Adds a finding with one site. `object` may be NULL.
void batch_report(const struct batch *batch, uint32_t lane, const struct place *place,
                  enum finding_kind kind, const char *object, const char *format, ...)
    PRINTF_LIKE(6);

// Ends the launch, after a finding, as soon as the current call returns.
static inline void worker_stop(struct worker *worker) {
  worker->is_stopped = true;
}

// Ends it with an error.
void worker_fail(struct worker *worker, const char *format, ...) PRINTF_LIKE(2);

// A call that changes what another work-item can see, other than through batch_write, says so.
// Otherwise a loop around it could be taken for one that never ends.
static inline void worker_note_change(struct worker *worker) {
  worker->epoch++;
  worker->is_watching = false;
}

// The object of a pointer. A null or wild one gives object 0, which has no bytes.
static inline const struct object *worker_object(const struct worker *worker, uint64_t pointer) {
  const uint64_t index = pointer_object(pointer);
  return &worker->objects[index < worker->object_count ? index : 0];
}

// The object that wholly holds an access, or NULL. It reports nothing.
static inline const struct object *worker_locate(const struct worker *worker, uint64_t pointer,
                                                 uint64_t size, uint64_t *offset) {
  const struct object *object = worker_object(worker, pointer);
  *offset = (uint64_t)pointer_offset(pointer);
  return *offset < object->size && size <= object->size - *offset ? object : NULL;
}

// Checked access to memory for one lane, which the checkers see too. After a finding they return
// false; a failed read gives zeros.
bool batch_read(struct batch *batch, uint32_t lane, const struct place *place, uint64_t pointer,
                void *bytes, size_t size);
bool batch_write(struct batch *batch, uint32_t lane, const struct place *place, uint64_t pointer,
                 const void *bytes, size_t size);

// A string of the kernel's, without a copy. NULL, after a finding, if it does not end in bounds.
const char *batch_string(struct batch *batch, uint32_t lane, const struct place *place,
                         uint64_t pointer);

// Between pointers and the addresses that the kernel sees.
uint64_t worker_address_of(const struct worker *worker, uint64_t pointer);
uint64_t worker_pointer_at(const struct worker *worker, uint64_t address);

// The argument that an image or pipe value names, or NULL if it names none of that kind.
const struct argument *worker_argument(const struct worker *worker, uint64_t handle,
                                       enum parameter_kind kind);

// SPIR-V's numbers for a scope and for semantics, in the runtime's terms. A fence with no ordering
// in a module from OpenCL C 1.2 or older is acquire-release, and so is any barrier.
struct sync_event sync_decode(const struct run *run, enum sync_kind kind, uint32_t scope,
                              uint32_t semantics);
