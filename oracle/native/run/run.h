// A launch on the native engine. Work-items are coroutines, and always run in the canonical order.
#pragma once

#include "oracle/native/program.h"
#include "oracle/native/run/fiber.h"
#include "runtime/library/print.h"

enum { REMEMBERED_POLLS = 4 };

struct kept_pointer {
  uint8_t *place;
  uint64_t given, moved;
};

struct native_run {
  struct arena *arena;
  struct native_kernel *kernel;
  struct native_program *program;
  const struct launch *launch;
  unsigned sub_group_width;
  uint64_t step_limit;

  struct pages pages; // for the block of arguments, and local memory
  uint8_t *block;
  VECTOR(struct region) regions; // all but private memory, by address
  VECTOR(struct region) locals;  // those that each work-group has for itself
  size_t local_bytes;
  VECTOR(struct low_copy *) low_copies;
  VECTOR(struct kept_pointer) kept_pointers;
  uint64_t watched; // an address, or 0

  VECTOR(struct print_argument) print_arguments; // of the call in progress
};

enum item_state {
  ITEM_READY,
  ITEM_WAITS_FOR_GROUP,
  ITEM_WAITS_FOR_SUB_GROUP,
  ITEM_WAITS_FOR_ACTIVE,   // for those of its sub-group that come to the same site
  ITEM_WAITS_FOR_ARRIVALS, // at a split barrier
  ITEM_DONE,
};

// Why a work-item that is ready has let the others run.
enum pause {
  PAUSE_NONE,
  PAUSE_SLICE,
  PAUSE_POLLS,
  PAUSE_SPINS, // it polls, and will do the same until another changes memory
  PAUSE_BLOCKED,
};

struct item {
  struct native_worker *worker;
  struct fiber *fiber; // NULL before it starts and after it ends
  size_t index, local_id[3];
  enum item_state state;
  enum pause pause;
  uint32_t site;        // where it waits
  bool has_arrived;     // at a split barrier, and not yet waited
  uint64_t split_phase; // the group's, when it arrived
  unsigned float_modes; // see calls.h

  uint64_t offered;      // to the collective that it waits in
  uint64_t published[2]; // to the last one of its work-group, and of its sub-group
  uint64_t members;      // of the last one of the active work-items

  uint64_t polls[REMEMBERED_POLLS]; // hashes of what it saw last
  unsigned poll_count, repeated_polls;
  bool is_writing;  // its last access writes shared memory, and may have changed it
  bool has_written; // so did an earlier one in this turn
};

struct native_worker {
  struct native_run *run;
  uint64_t next_group, end_group;
  bool has_group;
  struct group group;
  struct item *items;
  size_t item_count, cursor, done_count;
  size_t group_arrivals, active_waiters;
  size_t split_arrivals; // in this phase
  uint64_t split_phase;
  size_t *sub_group_arrivals;
  bool advanced, polled; // in this sweep
  bool changed;          // since the task was resumed
  uint64_t steps;
  uint8_t *saved_locals; // while another worker is resident

  bool is_halted;
  enum task_status halt;
  struct error error;
};

// worker.c: for the work-item that is running on this thread.
struct item *item_current(void);
uint64_t item_global_id(const struct item *item);
const struct place *item_place(const struct item *item,
                               uint64_t site); // 0 for the library's caller
void item_suspend(struct item *item);
void item_pause(struct item *item, enum pause pause);
// Fills in the finding's kernel and its one site.
void item_add_finding(const struct item *item, struct finding finding, uint64_t site,
                      const char *message);
void item_report(const struct item *item, enum finding_kind kind, uint64_t site, const char *object,
                 const char *format, ...) PRINTF_LIKE(5);
_Noreturn void item_halt(struct item *item, enum task_status status);

// memory.c
void memory_begin(struct native_run *run); // under the guard of the run's arena
void memory_end(struct native_run *run);
void kept_pointers_move(struct native_run *run); // these two, in kept.c, are parts of the two above
void kept_pointers_restore(const struct native_run *run);
void memory_make_resident(struct native_worker *worker);
void memory_clear_locals(const struct native_run *run);
const struct region *memory_find(const struct item *item, uint64_t address); // or NULL

// For an access that the engine makes on a work-item's behalf. It does not return from a bad one.
void memory_check(uint64_t address, uint64_t size, enum access access);

// sync.c
struct native_span {
  size_t first, count;
};

struct native_span sync_group_of(const struct item *item, enum native_scope scope);

// True for the last to arrive, which has then made the others ready. The caller suspends.
bool sync_arrive(struct item *item, enum native_scope scope);
void sync_release_active(struct native_worker *worker, const struct item *stopped);
void sync_poll(struct item *item, uint64_t what); // it changed nothing, and saw `what`

#define NATIVE_OPERANDS_1 uint64_t
#define NATIVE_OPERANDS_2 NATIVE_OPERANDS_1, uint64_t
#define NATIVE_OPERANDS_3 NATIVE_OPERANDS_2, uint64_t
#define NATIVE_OPERANDS_4 NATIVE_OPERANDS_3, uint64_t
#define NATIVE_OPERANDS_5 NATIVE_OPERANDS_4, uint64_t
#define DECLARE_CALL(name, count) uint64_t call_##name(NATIVE_OPERANDS_##count);
NATIVE_CALLS(DECLARE_CALL)

uint64_t call_math(uint64_t type, uint64_t x, uint64_t y, uint64_t z, uint64_t unused,
                   uint64_t function);
uint32_t call_handle(uint32_t handle);
void call_missing(void);
