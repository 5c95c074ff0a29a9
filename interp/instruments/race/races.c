#include "interp/instruments/race/races.h"

#include "interp/instruments/explore.h"
#include "runtime/library/image.h"

#include <stdlib.h>

// Host memory that buffers lie in. Those that overlap are in one range, and share its region.
struct host_range {
  uintptr_t start, end;
};

typedef VECTOR(struct host_range) host_ranges; // in rising order

static int compare_starts(const void *left_range, const void *right_range) {
  const struct host_range *left = left_range, *right = right_range;
  return (left->start > right->start) - (left->start < right->start);
}

static bool add_range(struct arena *arena, host_ranges *ranges, const struct buffer *buffer) {
  const uintptr_t start = buffer ? (uintptr_t)buffer->data : 0;
  return !buffer || buffer->size == 0 ||
         VECTOR_TRY_PUSH(arena, ranges, (struct host_range){start, start + buffer->size});
}

// Sub-buffers overlap, and so may any buffers that are made over the host's memory.
static bool find_ranges(const struct race_run *races, host_ranges *ranges) {
  const struct run *run = races->run;
  for (uint32_t i = 0; i < run->object_count; i++)
    if (!add_range(races->arena, ranges, run->objects[i].buffer))
      return false;
  for (size_t i = 0; i < run->launch->argument_count; i++)
    if (run->launch->arguments[i].kind == PARAMETER_IMAGE &&
        !add_range(races->arena, ranges, run->launch->arguments[i].image->buffer))
      return false;
  if (ranges->count == 0)
    return true;
  struct host_range *last = ranges->items;
  qsort(last, ranges->count, sizeof *last, compare_starts);
  VECTOR_FOR_EACH (range, ranges) {
    if (range->start >= last->end)
      *++last = *range;
    else if (range->end > last->end)
      last->end = range->end;
  }
  ranges->count = (size_t)(last - ranges->items) + 1;
  return true;
}

static int compare_with_range(const void *address, const void *element) {
  const struct host_range *range = element;
  return ((uintptr_t)address >= range->end) - ((uintptr_t)address < range->start);
}

// The buffer is not empty.
static struct host_range range_of(const host_ranges *ranges, const struct buffer *buffer) {
  return *(const struct host_range *)bsearch(buffer->data, ranges->items, ranges->count,
                                             sizeof(struct host_range), compare_with_range);
}

static struct watched watch_buffer(const host_ranges *ranges, const struct buffer *buffer,
                                   const char *name, enum domain domain) {
  if (buffer->size == 0)
    return (struct watched){.name = name, .domain = domain};
  return (struct watched){.start = (uintptr_t)buffer->data - range_of(ranges, buffer).start,
                          .size = buffer->size,
                          .data = buffer->data,
                          .name = name,
                          .domain = domain};
}

static uint64_t region_key(const struct watched *watched) {
  return (uintptr_t)watched->data - watched->start;
}

// `buffer` is NULL for a variable.
static bool add_region(struct race_run *races, const host_ranges *ranges,
                       const struct watched *watched, const struct buffer *buffer) {
  if (!watched->data || watched->domain == DOMAIN_LOCAL)
    return true;
  const uint64_t size = buffer ? range_of(ranges, buffer).end - region_key(watched) : watched->size;
  uint64_t *slot = map_try_slot(races->arena, &races->regions, region_key(watched));
  if (!slot)
    return false;
  if (!*slot)
    *slot = (uintptr_t)region_create(size);
  return *slot != 0;
}

static void find_region(const struct race_run *races, struct watched *watched) {
  struct shadow_region *region =
      (struct shadow_region *)(uintptr_t)map_get(&races->regions, region_key(watched));
  if (watched->data && region && watched->domain != DOMAIN_LOCAL &&
      watched->start + watched->size <= region->size)
    watched->region = region;
}

uint64_t race_root_pointer(const struct run *run, struct pointer_root root) {
  return root.variable ? pointer_to_object(root.variable->object) : run->inputs[root.input];
}

static bool set_holds(const struct root_set *set, const struct run *run, uint32_t object) {
  VECTOR_FOR_EACH (root, &set->roots)
    if (pointer_object(race_root_pointer(run, *root)) == object)
      return true;
  return set->has_all;
}

// Another command may write what this one only reads.
static bool meets_other_commands(const struct launch *launch) {
  return launch->footprint || explore_has_peer_launches(launch);
}

static bool needs_shadow(const struct run *run, const struct race_plan *plan, uint32_t object) {
  return run->objects[object].space == SPACE_GLOBAL &&
         (meets_other_commands(run->launch) || set_holds(&plan->written, run, object));
}

static bool watch_objects(struct race_run *races, const host_ranges *ranges,
                          const struct race_plan *plan) {
  const struct run *run = races->run;
  for (uint32_t i = 0; i < run->object_count; i++) {
    const struct object *object = &run->objects[i];
    struct watched *watched = &races->objects[i];
    *watched = object->buffer
                   ? watch_buffer(ranges, object->buffer, object->name, DOMAIN_GLOBAL)
                   : (struct watched){.size = object->size,
                                      .data = object->data,
                                      .name = object->name,
                                      .domain = object->space == SPACE_LOCAL ? DOMAIN_LOCAL
                                                                             : DOMAIN_GLOBAL};
    if (needs_shadow(run, plan, i) && !add_region(races, ranges, watched, object->buffer))
      return false;
  }
  return true;
}

static bool watch_images(struct race_run *races, const host_ranges *ranges) {
  const struct launch *launch = races->run->launch;
  const struct signature *signature = races->run->signature;
  for (size_t i = 0; i < launch->argument_count; i++) {
    if (launch->arguments[i].kind != PARAMETER_IMAGE)
      continue;
    const struct buffer *buffer = launch->arguments[i].image->buffer;
    races->images[i] =
        watch_buffer(ranges, buffer, launch_argument_name(launch, signature, i), DOMAIN_IMAGE);
    if (((signature->parameters[i].access & ACCESS_WRITE) || meets_other_commands(launch)) &&
        !add_region(races, ranges, &races->images[i], buffer))
      return false;
  }
  return true;
}

static const struct place UNKNOWN_PLACE = {.file = "(one of too many places)"};

struct race_run *race_begin_run(const struct run *run, struct run_checks *checks) {
  struct arena *arena = checks->arena;
  struct race_run *races = ARENA_TRY_NEW(arena, struct race_run);
  if (!races)
    return NULL;
  *races = (struct race_run){
      .run = run,
      .arena = arena,
      .reports_uniform_writes = run->launch->settings.checks & CHECK_UNIFORM_WRITES,
      .objects = ARENA_TRY_ARRAY(arena, struct watched, run->object_count),
      .images = ARENA_TRY_ARRAY(arena, struct watched, run->launch->argument_count + 1),
  };
  host_ranges ranges = {0};
  if (!races->objects || !races->images || !VECTOR_TRY_PUSH(arena, &races->sites, &UNKNOWN_PLACE) ||
      !find_ranges(races, &ranges) || !watch_objects(races, &ranges, checks->plan->race) ||
      !watch_images(races, &ranges)) {
    race_end_run(races);
    return NULL;
  }
  for (uint32_t i = 0; i < run->object_count; i++)
    find_region(races, &races->objects[i]);
  for (size_t i = 0; i < run->launch->argument_count; i++)
    find_region(races, &races->images[i]);
  race_plan_threads(races, checks->plan->race);
  return races;
}

void race_end_run(struct race_run *races) {
  race_merge_parts(races);
  race_tell_equal_writes(races);
  VECTOR_FOR_EACH (race, &races->races)
    findings_add(races->run->launch->findings, *race);
  for (struct race_run *part = races->parts, *next; part; part = next) {
    next = part->next_part;
    arena_destroy(part->arena);
  }
  for (size_t i = 0; i < races->regions.capacity; i++)
    if (races->regions.entries[i].key)
      region_destroy((struct shadow_region *)(uintptr_t)races->regions.entries[i].value);
}

bool race_needs_global_order(const struct race_run *races, const struct race_plan *plan) {
  const struct run *run = races->run;
  for (uint32_t i = 0; i < run->object_count; i++)
    if (races->objects[i].region && set_holds(&plan->needs_order, run, i))
      return true;
  for (size_t i = 0; i < run->launch->argument_count; i++)
    if (races->images[i].region)
      return true;
  return false;
}

// A worker's own detector, which lasts to the end of the launch. NULL when memory runs out.
static struct race_run *add_part(struct race_run *whole) {
  struct race_run *part = ARENA_CREATE_OWNER(struct race_run);
  if (!part)
    return NULL;
  part->run = whole->run;
  part->reports_uniform_writes = whole->reports_uniform_writes;
  part->objects = whole->objects;
  part->images = whole->images;
  part->next_part = atomic_exchange(&whole->parts, part);
  return VECTOR_TRY_PUSH(part->arena, &part->sites, &UNKNOWN_PLACE) ? part : NULL;
}

// The first object that is in the same region as this one.
static uint32_t first_in_region(const struct race_run *races, uint32_t object) {
  uint32_t first = 0;
  while (races->objects[first].region != races->objects[object].region)
    first++;
  return races->objects[object].region ? first : object;
}

static bool make_own_regions(struct race_worker *races, const struct worker *worker,
                             bool is_divided) {
  const struct race_run *run = races->run;
  for (uint32_t i = 0; i < run->run->object_count; i++) {
    struct watched *watched = &races->objects[i];
    const struct shadow_region *shared = watched->region;
    if (watched->domain == DOMAIN_LOCAL)
      watched->data = worker->objects[i].data;
    else if (!is_divided || !shared)
      continue;
    const uint32_t first = first_in_region(run, i);
    watched->region = first < i ? races->objects[first].region
                                : region_create(shared ? shared->size : watched->size);
    if (!watched->region)
      return false;
    watched->region->is_per_group = true;
  }
  return true;
}

struct race_worker *race_begin_worker(const struct worker *worker) {
  struct worker_checks *checks = worker->checks;
  struct race_run *whole = checks->run->race;
  if (whole->is_divided)
    checks->run->race = add_part(whole); // happens_before.c has made `run` the worker's own
  const uint32_t count = whole->run->object_count;
  struct race_worker *races =
      checks->run->race ? malloc(sizeof *races + count * sizeof(struct watched)) : NULL;
  if (!races)
    return NULL;
  *races = (struct race_worker){.run = checks->run->race, .group = &checks->group};
  memcpy(races->objects, whole->objects, count * sizeof(struct watched));
  if (make_own_regions(races, worker, whole->is_divided))
    return races;
  race_end_worker(races);
  return NULL;
}

void race_end_worker(struct race_worker *races) {
  const struct race_run *run = races->run;
  for (uint32_t i = 0; i < run->run->object_count; i++)
    if (races->objects[i].region != run->objects[i].region && first_in_region(run, i) == i)
      region_destroy(races->objects[i].region);
  free(races->deferred.reads);
  free(races);
}

static uint32_t site_at(struct race_run *races, const struct place *place, const void *call) {
  const uint64_t key[] = {(uintptr_t)place->file, place->line, place_position_in_line(place),
                          (uintptr_t)call};
  uint64_t *slot = bytes_map_try_slot(races->arena, &races->sites_by_position, key, sizeof key);
  if (slot && *slot == 0 && races->sites.count < STAMP_SITE_LIMIT &&
      VECTOR_TRY_PUSH(races->arena, &races->sites, place))
    *slot = races->sites.count - 1;
  return slot ? (uint32_t)*slot : 0;
}

// The instructions of one line and column are one site in each inlined call. Once half the numbers
// are taken, further calls share the first one's site.
static uint32_t number_site(struct race_run *races, const struct place *place) {
  const uint32_t first = site_at(races, place, NULL);
  if (races->sites.items[first]->caller == place->caller ||
      races->sites.count >= STAMP_SITE_LIMIT / 2)
    return first;
  const uint32_t own = site_at(races, place, place->caller);
  uint64_t *slot = map_try_slot(races->arena, &races->first_sites, own);
  if (!slot || !own)
    return first;
  *slot = first;
  return own;
}

uint32_t race_site(struct race_run *races, const struct place *place) {
  uint64_t *slot = map_try_slot(races->arena, &races->sites_by_address, (uintptr_t)place);
  if (slot && *slot == 0)
    *slot = number_site(races, place);
  return slot ? (uint32_t)*slot : 0;
}
