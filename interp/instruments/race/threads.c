// Decides how closely each region of global memory must be watched, and so whether the launch can
// use every core.
//
// It can if no two work-groups may meet in a race. Each worker then checks its groups with a
// detector of its own, and of each race the one in the earliest group is reported. That is the one
// that a single thread would have met first.
#include "base/random.h"
#include "interp/instruments/explore.h"
#include "interp/instruments/race/races.h"
#include "interp/instruments/table.h"
#include "interp/machine/code.h"

#include <stdlib.h>

enum { FEW_GROUPS = 4 }; // checking so few costs less than the proof

static const struct watched *object_of(const struct race_run *races, struct pointer_root root) {
  const uint64_t object = pointer_object(race_root_pointer(races->run, root));
  return &races->objects[object < races->run->object_count ? object : 0];
}

// The accesses whose roots are in the region. NULL if memory runs out.
static struct placed_access *place_accesses(const struct race_run *races,
                                            const struct partition_plan *plan,
                                            const struct shadow_region *region, size_t *count) {
  const struct run *run = races->run;
  struct placed_access *placed = calloc(plan->accesses.count + 1, sizeof *placed);
  *count = 0;
  for (size_t i = 0; placed && i < plan->accesses.count; i++) {
    const struct predicted_access *access = &plan->accesses.items[i];
    const struct watched *object = object_of(races, access->root);
    if (object->region != region)
      continue;
    const int64_t start =
        (int64_t)object->start + pointer_offset(race_root_pointer(run, access->root));
    const struct placed_access *last = *count ? &placed[*count - 1] : NULL;
    if (!last || last->start != start || last->access->offset != access->offset ||
        last->access->size != access->size)
      placed[(*count)++] = (struct placed_access){access, start};
  }
  return placed;
}

static bool region_holds(const struct race_run *races, const struct shadow_region *region,
                         const struct root_set *set) {
  VECTOR_FOR_EACH (root, &set->roots)
    if (object_of(races, *root)->region == region)
      return true;
  return set->has_all;
}

static enum partition find_partition(const struct race_run *races, const struct race_plan *plan,
                                     const struct shadow_region *region) {
  const struct run *run = races->run;
  for (size_t i = 0; i < run->launch->argument_count; i++)
    if (races->images[i].region == region)
      return PARTITION_NONE;
  if (!region_holds(races, region, &plan->written) ||
      !region_holds(races, region, &plan->needs_order))
    return PARTITION_BY_ITEM;
  const uint64_t groups = range_group_count(&run->launch->range);
  if (groups == 1 && run->group_size == 1 && !plan->has_calls)
    return PARTITION_BY_ITEM;
  if (groups < FEW_GROUPS || region_holds(races, region, &plan->unpredictable))
    return PARTITION_NONE;
  size_t count;
  struct placed_access *placed = place_accesses(races, &plan->partition, region, &count);
  const enum partition partition =
      placed ? partition_judge(run, &plan->partition, placed, count) : PARTITION_NONE;
  free(placed);
  return partition;
}

// Whether what one work-group does may depend on when another runs, other than through a race.
static bool groups_communicate(const struct run *run, const struct race_plan *plan) {
  return run->checks->order->has_clocks || plan->polls ||
         (plan->has_global_atomics && run->checks->order->usage.uses_atomic_results);
}

// An atomic on bytes that nothing has written is blamed on whichever work-item comes first.
static bool may_update_unwritten_bytes(const struct race_run *races, const struct race_plan *plan) {
  const struct run *run = races->run;
  if (!(run->variant.instruments & INSTRUMENT_UNDEFINED))
    return false;
  for (uint32_t i = 0; i < run->object_count; i++) {
    const struct buffer *buffer = run->objects[i].buffer;
    const struct shadow_region *region = races->objects[i].region;
    if (buffer && buffer->undefined && region && !region_holds(races, region, &plan->needs_order) &&
        (buffer->undefined[0] ||
         memcmp(buffer->undefined, buffer->undefined + 1, buffer->size - 1) != 0))
      return true;
  }
  return false;
}

void race_plan_threads(struct race_run *races, const struct race_plan *plan) {
  const struct run *run = races->run;
  const struct launch *launch = run->launch;
  if (launch->pauses || explore_has_peer_launches(launch) ||
      (launch->footprint && run->code->communicates))
    return;
  bool are_apart = !may_update_unwritten_bytes(races, plan);
  for (size_t i = 0; i < races->regions.capacity; i++) {
    struct shadow_region *region = (void *)(uintptr_t)races->regions.entries[i].value;
    if (!races->regions.entries[i].key || !region)
      continue;
    const enum partition partition = find_partition(races, plan, region);
    are_apart &= partition != PARTITION_NONE;
    region->only_records = partition == PARTITION_BY_ITEM;
  }
  for (uint32_t i = 0; i < run->object_count && !launch->footprint; i++)
    if (races->objects[i].region && races->objects[i].region->only_records)
      races->objects[i].region = NULL;
  races->is_divided = are_apart && !launch->footprint && !run->checks->weak &&
                      !launch->settings.seed && !groups_communicate(run, plan);
}

static bool is_earlier(const struct finding_site *site, const struct finding_site *other) {
  for (size_t dimension = 3; dimension-- > 0;)
    if (site->group_id[dimension] != other->group_id[dimension])
      return site->group_id[dimension] < other->group_id[dimension];
  return false;
}

static uint64_t hash_position(const struct place *place) {
  const uint64_t position = (uint64_t)place->line << 32 | place_position_in_line(place);
  return random_mix(random_mix((uintptr_t)place->file) + position);
}

// As in race_report, a pair of places is one finding, whichever of the two came first.
static void merge_race(struct race_run *races, struct finding *race) {
  const uint64_t key = hash_position(&race->sites[0].place) + hash_position(&race->sites[1].place);
  uint64_t *slot = map_try_slot(races->arena, &races->races_by_key, key ^ (uintptr_t)race->object);
  struct finding *known = slot ? (struct finding *)(uintptr_t)*slot : NULL;
  if (known) {
    race->count = known->count += race->count;
    if (is_earlier(race->sites, known->sites))
      *known = *race;
  } else if (slot && VECTOR_TRY_PUSH(races->arena, &races->races, race)) {
    *slot = (uintptr_t)race;
  } else {
    findings_add(races->run->launch->findings, race);
  }
}

void race_merge_parts(struct race_run *races) {
  for (const struct race_run *part = races->parts; part; part = part->next_part) {
    VECTOR_FOR_EACH (race, &part->races)
      merge_race(races, *race);
    if (part->equal_writes.object &&
        (!races->equal_writes.object || part->equal_writes.group < races->equal_writes.group))
      races->equal_writes = part->equal_writes;
  }
}
