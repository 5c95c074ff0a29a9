// Between two barriers a work-group often only reads a local array. Such a read races with nothing
// before it, and the next barrier orders it before all that follows. So it is only listed, and gets
// its stamps if a write comes before that barrier.
#include "interp/instruments/race/races.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8, READ_LIMIT = 512 };

struct deferred_read {
  struct race_access access;
  struct race_lanes lanes;
  uint64_t pointers[MAX_LANES];
};

static void drop_reads(struct race_worker *worker) {
  for (size_t i = 0; i < worker->deferred.count; i++)
    worker->deferred.reads[i].access.object->region->has_deferred_reads = false;
  worker->deferred.count = 0;
}

static void drop_ordered_reads(struct race_worker *worker) {
  const uint64_t barrier_time = worker->group->whole.barrier_time[DOMAIN_LOCAL];
  if (worker->deferred.barrier_time != barrier_time)
    drop_reads(worker);
  worker->deferred.barrier_time = barrier_time;
}

void race_enter_deferred_reads(struct race_worker *worker) {
  drop_ordered_reads(worker);
  const size_t count = worker->deferred.count;
  drop_reads(worker);
  for (struct deferred_read *read = worker->deferred.reads; read < worker->deferred.reads + count;
       read++) {
    read->lanes.pointers = read->pointers;
    race_check_lanes(read->access, &read->lanes);
  }
}

static bool make_room(struct race_worker *worker) {
  if (worker->deferred.count < worker->deferred.capacity)
    return true;
  const size_t capacity =
      worker->deferred.capacity ? 2 * worker->deferred.capacity : FIRST_CAPACITY;
  struct deferred_read *reads =
      capacity <= READ_LIMIT ? realloc(worker->deferred.reads, capacity * sizeof *reads) : NULL;
  if (!reads)
    return false;
  worker->deferred.reads = reads;
  worker->deferred.capacity = capacity;
  return true;
}

bool race_defer_read(const struct race_access *access, const struct race_lanes *lanes) {
  struct race_worker *worker = access->worker;
  const struct group_order *group = worker->group;
  struct shadow_region *region = access->object->region;
  if (region->written_at >= group->whole.barrier_time[DOMAIN_LOCAL] || group->copies.count)
    return false;
  drop_ordered_reads(worker);
  if (!make_room(worker))
    return false;
  struct deferred_read *read = &worker->deferred.reads[worker->deferred.count++];
  read->access = *access;
  read->lanes = *lanes;
  const size_t first = lanes->first_lane * lanes->step, last = lanes->last_lane * lanes->step;
  memcpy(read->pointers + first, lanes->pointers + first, (last - first + 1) * sizeof(uint64_t));
  region->has_deferred_reads = true;
  return true;
}
