// The race detector: two accesses to one byte, at least one of them a write, that happens-before
// does not order and that are not both atomics of inclusive scope.
//
// The run's arena owns its race_run, and that owns its parts. A race_run or a race_worker owns the
// shadow regions that it made.
#pragma once

#include "interp/instruments/optimization.h"
#include "interp/instruments/race/partition.h"
#include "interp/instruments/race/shadow.h"
#include "interp/instruments/roots.h"
#include "interp/instruments/state.h"

struct root_set {
  bool has_all;
  VECTOR(struct pointer_root) roots;
};

// Global memory that the kernel never writes cannot have a race, and gets no shadow. Nor can memory
// that only atomics of device scope touch, whatever their order.
struct race_plan {
  struct root_set written, needs_order;
  struct partition_plan partition;
  struct root_set unpredictable; // reached by an access that `partition` lacks
  bool has_calls;                // that may reach memory
  bool polls, has_global_atomics;
  struct map in_retry_loop; // see retries.c
};

// An object or an image, as part of a region. Buffers that overlap share one.
struct watched {
  struct shadow_region *region; // NULL if it is not watched
  uint64_t start, size;
  const uint8_t *data;
  const char *name;
  enum domain domain;
};

// The last atomic, if nothing has happened since; see polls.c.
struct poll {
  struct poll_key {
    const void *access, *place;
    uint64_t group_time, first_item, operands[4];
  } key;                 // compared as bytes
  union lane_mask lanes; // those that saw the value which it left
  bool exists;
};

struct race_run {
  const struct run *run;
  struct arena *arena;
  bool reports_uniform_writes;
  bool has_noted_scopes, has_noted_generic_atomic;
  struct equal_writes {
    const char *object; // NULL if there were none
    uint64_t group;
  } equal_writes;          // the first that were excused
  struct map regions;      // by the host address of their first byte
  struct watched *objects; // with no regions for local memory
  struct watched *images;  // by argument
  struct map sites_by_address;
  struct bytes_map sites_by_position;
  VECTOR(const struct place *) sites;
  struct map first_sites;   // for a site, the first with its position, if that is another
  struct bytes_map touches; // for the footprint; see summary.c
  struct map races_by_key;
  VECTOR(struct finding *) races;
  struct poll poll;

  // Each worker then has a detector of its own, with its own arena; see threads.c.
  bool is_divided;
  _Atomic(struct race_run *) parts;
  struct race_run *next_part;
};

struct race_worker {
  struct race_run *run;
  struct group_order *group;
  uint64_t copy_time; // of the async copy that began last
  struct {
    struct deferred_read *reads;
    size_t count, capacity;
    uint64_t barrier_time; // that they follow
  } deferred;
  struct watched objects[];
};

// An atomic that acquires is checked in two stages, with the acquire between them.
enum race_stage { RACE_JUDGE_AND_ENTER, RACE_JUDGE, RACE_ENTER };

// One work-item's access, or an async copy's.
struct race_access {
  struct race_worker *worker;
  const struct watched *object;
  uint64_t offset, size; // in the object
  uint32_t item;         // or WHOLE_GROUP
  stamp stamp;
  enum race_stage stage;

  // What a plain write writes: these bytes, or else this lane of a store. Memory is not yet
  // changed.
  const uint8_t *written;
  const struct call *store;
  uint32_t lane;
};

// instrument.c
void race_add_checks(struct ir_function *function, const struct variant *variant);

// demand.c: calls `check` with the cursor at each place where the load's value comes to matter, and
// a bool that says in which lanes (NULL for all). If it always matters, it only returns true.
struct demand;
struct demand *demand_analyze(struct ir_function *function);
bool demand_follow(struct demand *demand, struct ir_value *load,
                   void (*check)(struct ir_function *function, struct ir_value *load,
                                 struct ir_value *is_used));

// The call after an atomic has its operands, and then the value that it read.
enum { ATOMIC_OLD_VALUE = IR_ATOMIC_OPERAND_COUNT, ATOMIC_CALL_OPERANDS };

// polls.c: whether that call can be left out.
bool race_repeats_poll(const struct call *call);

static inline void race_end_poll(const struct race_worker *worker) { // accepts NULL
  if (worker)
    worker->run->poll.exists = false;
}

// retries.c
void race_find_retry_loops(struct ir_function *function);
bool race_is_in_retry_loop(const struct race_run *races, const struct place *place);

// threads.c. The second takes over what the parts have found.
void race_plan_threads(struct race_run *races, const struct race_plan *plan);
void race_merge_parts(struct race_run *races);

// races.c
uint64_t race_root_pointer(const struct run *run, struct pointer_root root);
struct race_run *race_begin_run(const struct run *run, struct run_checks *checks);
void race_end_run(struct race_run *races);
bool race_needs_global_order(const struct race_run *races, const struct race_plan *plan);
struct race_worker *race_begin_worker(const struct worker *worker);
void race_end_worker(struct race_worker *races);
uint32_t race_site(struct race_run *races, const struct place *place);

// What a call checks, lane by lane. Its operands are the pointer, then for a load whether the value
// is used, and for a store the components.
enum { RACE_POINTER, RACE_IS_USED };

struct access_check {
  uint32_t skipped, size; // bytes from the pointer
  uint8_t component_size;
  bool has_one_object; // in all lanes
};

// The lanes of one load, store or atomic.
struct race_lanes {
  const uint64_t *pointers;
  size_t step;      // 0 if all lanes share one pointer, or else 1
  uint32_t skipped; // bytes from each pointer
  uint32_t first_item, first_lane, last_lane;
  union lane_mask mask;
};

// deferred.c. The first takes a read of one local object, or else gives false.
bool race_defer_read(const struct race_access *access, const struct race_lanes *lanes);
void race_enter_deferred_reads(struct race_worker *worker);

// Before any access to a region that is not deferred.
static inline void race_note_access(const struct race_access *access) {
  struct shadow_region *region = access->object->region;
  if (region->has_deferred_reads)
    race_enter_deferred_reads(access->worker);
  if (access->stamp & STAMP_WRITE)
    region->written_at = access->worker->group->now;
}

// Where a region `only_records`, a write stands for every access. A read gives way to a write, and
// to a later read by the same work-item.
static inline void race_record(stamp *cell, stamp access) {
  if (!*cell || (access & STAMP_WRITE) ||
      (!(*cell & STAMP_WRITE) && (*cell ^ access) >> STAMP_ITEM_SHIFT == 0))
    *cell = access;
}

// lanes.c. The stamp of the first's `access` has item 0.
void race_check_lanes(struct race_access access, const struct race_lanes *lanes);
void race_check_loads(const struct call *call);
void race_check_stores(const struct call *call);
void race_check_counters(const struct call *call, uint32_t size); // updates with device scope

// For one access through a pointer. `access` says all but the object, offset and time.
void race_check_pointer(const struct worker *worker, uint64_t pointer, struct race_access access);

// calls.c: the hooks for accesses that C code makes.
void race_check_call(const struct accessor *by, uint64_t pointer, const void *written, size_t size);
void race_check_image(const struct accessor *by, const struct argument *argument,
                      const struct image_place *pixel, const union texel *written);
void race_begin_copy(struct worker *worker, uint64_t event);
void race_check_copy(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size);

// detect.c. The second readies the page at an offset of the region for the access, or gives NULL.
void race_check(const struct race_access *access);
struct shadow_page *race_prepare_page(const struct race_access *access, uint64_t offset);

// notices.c. The first gives the enum access_kind of a relaxed atomic with work-group scope.
unsigned race_legacy_atomic_kind(const struct race_run *races);
void race_note_scopes(struct race_run *races, bool are_widened);
void race_note_equal_writes(const struct race_access *access);
void race_tell_equal_writes(const struct race_run *races); // at the end of the launch
void race_note_generic_atomic(struct race_worker *worker, enum domain own,
                              const struct place *place);

// summary.c. An access that follows an acquire from another command cannot stand for those that do
// not, so the second puts them in the footprint before it takes their place in a cell.
bool race_follows_channel(const struct race_worker *worker);
void race_save_cell(const struct race_access *access, uint64_t offset, bool overwrites);
void race_summarize(struct race_run *races);

// explain.c. `offset` is in the region.
void race_report(const struct race_access *access, stamp earlier, uint64_t offset);
