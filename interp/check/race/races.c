#include "interp/check/race/races.h"

#include "runtime/image.h"

#include <stdlib.h>

static const struct buffer *root_of(const struct buffer *buffer) {
  while (buffer->parent)
    buffer = buffer->parent;
  return buffer;
}

static struct watched watch_buffer(const struct buffer *buffer, const char *name,
                                   enum domain domain) {
  return (struct watched){.start = (uint64_t)(buffer->data - root_of(buffer)->data),
                          .size = buffer->size,
                          .data = buffer->data,
                          .name = name,
                          .domain = domain};
}

static uint64_t region_key(const struct watched *watched) {
  return (uintptr_t)watched->data - watched->start;
}

// `buffer` is NULL for a variable.
static bool add_region(struct race_run *races, const struct watched *watched,
                       const struct buffer *buffer) {
  if (!watched->data || watched->domain == DOMAIN_LOCAL)
    return true;
  const uint64_t size = buffer ? root_of(buffer)->size : watched->size;
  uint64_t *slot = map_slot(races->arena, &races->regions, region_key(watched));
  if (!slot)
    return false;
  struct region *region = (struct region *)(uintptr_t)*slot;
  if (!region || region->size < size) { // two buffers can be made over the same host memory
    region_destroy(region);
    *slot = (uintptr_t)region_create(size);
  }
  return *slot != 0;
}

static void find_region(const struct race_run *races, struct watched *watched) {
  struct region *region = (struct region *)(uintptr_t)map_get(&races->regions, region_key(watched));
  if (watched->data && region && watched->domain != DOMAIN_LOCAL &&
      watched->start + watched->size <= region->size)
    watched->region = region;
}

static bool set_holds(const struct root_set *set, const struct run *run, uint32_t object) {
  VECTOR_FOR_EACH (root, &set->roots)
    if ((root->variable ? root->variable->object : pointer_object(run->inputs[root->input])) ==
        object)
      return true;
  return set->has_all;
}

// Another command may write what this one only reads.
static bool needs_shadow(const struct run *run, const struct race_plan *plan, uint32_t object) {
  return run->objects[object].space == SPACE_GLOBAL &&
         (run->launch->footprint || set_holds(&plan->written, run, object));
}

static bool watch_objects(struct race_run *races, const struct race_plan *plan) {
  const struct run *run = races->run;
  for (uint32_t i = 0; i < run->object_count; i++) {
    const struct object *object = &run->objects[i];
    struct watched *watched = &races->objects[i];
    *watched = object->buffer
                   ? watch_buffer(object->buffer, object->name, DOMAIN_GLOBAL)
                   : (struct watched){.size = object->size,
                                      .data = object->data,
                                      .name = object->name,
                                      .domain = object->space == SPACE_LOCAL ? DOMAIN_LOCAL
                                                                             : DOMAIN_GLOBAL};
    if (needs_shadow(run, plan, i) && !add_region(races, watched, object->buffer))
      return false;
  }
  return true;
}

static bool watch_images(struct race_run *races) {
  const struct launch *launch = races->run->launch;
  const struct signature *signature = races->run->signature;
  for (size_t i = 0; i < launch->argument_count; i++) {
    if (launch->arguments[i].kind != PARAMETER_IMAGE)
      continue;
    const struct buffer *buffer = launch->arguments[i].image->buffer;
    races->images[i] =
        watch_buffer(buffer, launch_argument_name(launch, signature, i), DOMAIN_IMAGE);
    if (((signature->parameters[i].access & ACCESS_WRITE) || launch->footprint) &&
        !add_region(races, &races->images[i], buffer))
      return false;
  }
  return true;
}

struct race_run *race_begin_run(const struct run *run, struct run_checks *checks) {
  static const struct place unknown = {.file = "(one of too many places)"};
  struct arena *arena = checks->arena;
  struct race_run *races = ARENA_NEW(arena, struct race_run);
  if (!races)
    return NULL;
  *races = (struct race_run){
      .run = run,
      .arena = arena,
      .reports_uniform_writes = run->launch->settings.checks & CHECK_UNIFORM_WRITES,
      .objects = ARENA_ARRAY(arena, struct watched, run->object_count),
      .images = ARENA_ARRAY(arena, struct watched, run->launch->argument_count + 1),
  };
  if (!races->objects || !races->images || !VECTOR_PUSH(arena, &races->sites, &unknown) ||
      !watch_objects(races, checks->plan->races) || !watch_images(races)) {
    race_end_run(races);
    return NULL;
  }
  for (uint32_t i = 0; i < run->object_count; i++)
    find_region(races, &races->objects[i]);
  for (size_t i = 0; i < run->launch->argument_count; i++)
    find_region(races, &races->images[i]);
  return races;
}

void race_end_run(struct race_run *races) {
  VECTOR_FOR_EACH (race, &races->races)
    findings_add(races->run->launch->findings, *race);
  for (size_t i = 0; i < races->regions.capacity; i++)
    if (races->regions.entries[i].key)
      region_destroy((struct region *)(uintptr_t)races->regions.entries[i].value);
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

struct race_worker *race_begin_worker(const struct worker *worker) {
  struct worker_checks *checks = checks_of(worker);
  struct race_run *run = checks->run->races;
  const uint32_t count = run->run->object_count;
  struct race_worker *races = malloc(sizeof *races + count * sizeof(struct watched));
  if (!races)
    return NULL;
  *races = (struct race_worker){run, &checks->group};
  memcpy(races->objects, run->objects, count * sizeof(struct watched));
  for (uint32_t i = 0; i < count; i++) {
    struct watched *watched = &races->objects[i];
    if (worker->objects[i].space != SPACE_LOCAL)
      continue;
    watched->data = worker->objects[i].data;
    watched->region = region_create(watched->size);
    if (!watched->region) {
      race_end_worker(races);
      return NULL;
    }
  }
  return races;
}

void race_end_worker(struct race_worker *races) {
  for (uint32_t i = 0; i < races->run->run->object_count; i++)
    if (races->objects[i].domain == DOMAIN_LOCAL)
      region_destroy(races->objects[i].region);
  free(races);
}

// The instructions of one line and column are one site.
static uint32_t number_site(struct race_run *races, const struct place *place) {
  const uint64_t key[] = {(uintptr_t)place->file, place->line,
                          place->line ? place->column : place->instruction};
  uint64_t *slot = bytes_map_slot(races->arena, &races->sites_by_position, key, sizeof key);
  if (slot && *slot == 0 && races->sites.count < STAMP_SITE_LIMIT &&
      VECTOR_PUSH(races->arena, &races->sites, place))
    *slot = races->sites.count - 1;
  return slot ? (uint32_t)*slot : 0;
}

uint32_t race_site(struct race_run *races, const struct place *place) {
  uint64_t *slot = map_slot(races->arena, &races->sites_by_address, (uintptr_t)place);
  if (slot && *slot == 0)
    *slot = number_site(races, place);
  return slot ? (uint32_t)*slot : 0;
}
