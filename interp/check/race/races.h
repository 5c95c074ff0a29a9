// The race detector: two accesses to one byte, at least one of them a write, that happens-before
// does not order and that are not both atomics of inclusive scope.
//
// The run's arena owns the run's part. Each part owns the shadow regions that it made.
#pragma once

#include "interp/check/race/shadow.h"
#include "interp/check/roots.h"
#include "interp/check/state.h"

struct root_set {
  bool has_all;
  VECTOR(struct pointer_root) roots;
};

// Global memory that the kernel never writes cannot have a race, and gets no shadow. Nor can memory
// that only atomics of device scope touch, whatever their order.
struct race_plan {
  struct root_set written, needs_order;
};

// An object or an image, as part of a region. Buffers that overlap share one.
struct watched {
  struct region *region; // NULL if it is not watched
  uint64_t start, size;
  const uint8_t *data;
  const char *name;
  enum domain domain;
};

struct race_run {
  const struct run *run;
  struct arena *arena;
  bool reports_uniform_writes;
  struct map regions;      // by the host address of their first byte
  struct watched *objects; // with no regions for local memory
  struct watched *images;  // by argument
  struct map sites_by_address;
  struct bytes_map sites_by_position;
  VECTOR(const struct place *) sites;
  struct map races_by_key;
  VECTOR(struct finding *) races;
};

struct race_worker {
  struct race_run *run;
  struct group_order *group;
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
void race_instrument(struct ir_function *function);

// demand.c: calls `check` with the cursor at each place where the load's value comes to matter, and
// a bool that says in which lanes (NULL for all). If it always matters, it only returns true.
struct demand;
struct demand *demand_analyze(struct ir_function *function);
bool demand_follow(struct demand *demand, struct ir_value *load,
                   void (*check)(struct ir_function *function, struct ir_value *load,
                                 struct ir_value *is_used));

// races.c
struct race_run *race_begin_run(const struct run *run, struct run_checks *checks);
void race_end_run(struct race_run *races);
bool race_needs_global_order(const struct race_run *races, const struct race_plan *plan);
struct race_worker *race_begin_worker(const struct worker *worker);
void race_end_worker(struct race_worker *races);
uint32_t race_site(struct race_run *races, const struct place *place);

// What a call checks, lane by lane. Its operands are the pointer, then for a load whether the value
// is used, and for a store the components.
struct access_check {
  uint32_t skipped, size; // bytes from the pointer
  uint8_t component_size;
  bool has_one_object; // in all lanes
};

// lanes.c
void race_check_loads(const struct call *call);
void race_check_stores(const struct call *call);
void race_check_counters(const struct call *call, uint32_t size); // updates with device scope

// For one access through a pointer. `access` says all but the object, offset and time.
void race_check_pointer(const struct worker *worker, uint64_t pointer, struct race_access access);

// detect.c. The second readies the shadow at an offset of the region for the access.
void race_check(const struct race_access *access);
bool race_prepare_page(const struct race_access *access, uint64_t offset);

// summary.c
void race_summarize(const struct race_run *races, struct sync_usage usage);

// explain.c. `offset` is in the region.
void race_report(const struct race_access *access, stamp earlier, uint64_t offset);
