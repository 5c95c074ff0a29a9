// Accesses that C code makes for a kernel, where no load or store in the IR shows them.
#include "interp/check/check.h"

#include "interp/check/count.h"
#include "interp/check/race/races.h"
#include "interp/check/undefined/undefined.h"

enum { LARGEST_PIXEL = 16 };

// Who makes an access, and when.
struct agent {
  const struct worker *worker;
  const struct place *place;
  uint32_t item;
  enum manner manner;
  uint64_t time;
};

static struct agent agent_for(const struct batch *batch, uint32_t lane, const struct place *place) {
  return (struct agent){batch->worker, place, batch->first_item + lane, MANNER_PLAIN,
                        checks_of(batch->worker)->group.now};
}

static struct race_access describe(const struct agent *agent, const void *written, uint64_t size,
                                   bool writes) {
  struct race_worker *races = checks_of(agent->worker)->races;
  const bool is_for_all = agent->manner == MANNER_ASYNC_COPY && agent->worker->item_count > 1;
  return (struct race_access){.worker = races,
                              .size = size,
                              .item = is_for_all ? WHOLE_GROUP : agent->item,
                              .stamp = stamp_make(agent->time, agent->item,
                                                  race_site(races->run, agent->place),
                                                  agent->manner, writes),
                              .written = written};
}

// A write's bytes may be NULL if they are not at hand.
static void observe(const struct agent *agent, uint64_t pointer, const void *written, uint64_t size,
                    bool writes) {
  const struct worker *worker = agent->worker;
  if (checks_of(worker)->races)
    race_check_pointer(worker, pointer, describe(agent, written, size, writes));
  if (checks_of(worker)->profile)
    count_access(worker, agent->place, worker_object(worker, pointer)->space, writes, size);
}

void check_call_access(struct batch *batch, uint32_t lane, const struct place *place,
                       uint64_t pointer, const void *written, size_t size) {
  const struct worker_checks *checks = checks_of(batch->worker);
  if (checks->is_copying)
    return;
  const struct agent agent = agent_for(batch, lane, place);
  observe(&agent, pointer, written, size, written != NULL);
  if (checks->undefined && written)
    undefined_define(batch->worker, agent.item, pointer, size);
  else if (checks->undefined)
    undefined_read(batch->worker, agent.item, place, pointer, size);
}

// False if it is out of bounds.
static bool observe_copy(const struct agent *agent, uint64_t to, uint64_t from, uint64_t size) {
  uint64_t source_offset, target_offset;
  const struct object *source = check_locate(agent->worker, from, size, &source_offset);
  if (!source || !check_locate(agent->worker, to, size, &target_offset))
    return false;
  observe(agent, from, NULL, size, false);
  observe(agent, to, source->data ? source->data + source_offset : NULL, size, true);
  if (checks_of(agent->worker)->undefined)
    undefined_copy(agent->worker, agent->item, agent->place, to, from, size);
  return true;
}

void check_async_copy(const struct meeting *meeting, const struct async_copy *copy,
                      void (*move)(const struct meeting *meeting)) {
  struct worker_checks *checks = checks_of(meeting->worker);
  struct agent agent = agent_for(meeting->members->batch, meeting->members->lane, meeting->place);
  agent.manner = MANNER_ASYNC_COPY;
  if (checks->races)
    agent.time = order_begin_copy(&checks->group, copy->event);
  const uint64_t size = copy->element_size;
  const bool is_one_run =
      copy->to_step == size && copy->from_step == size && copy->count <= UINT64_MAX / size;
  if (!is_one_run || !observe_copy(&agent, copy->to, copy->from, copy->count * size))
    for (uint64_t i = 0; i < copy->count; i++)
      if (!observe_copy(&agent, pointer_add(copy->to, i * copy->to_step),
                        pointer_add(copy->from, i * copy->from_step), size))
        break;
  checks->is_copying = true;
  move(meeting);
  checks->is_copying = false;
}

void check_async_wait(struct worker *worker, uint64_t event) {
  order_wait_for_copies(&checks_of(worker)->group, event);
}

void check_image_access(struct batch *batch, uint32_t lane, const struct place *place,
                        const struct argument *argument, const struct image_place *pixel,
                        const union texel *written) {
  const struct worker_checks *checks = checks_of(batch->worker);
  const struct image *image = argument->image;
  const size_t size = image_format_size(image->format);
  size_t offset;
  if (checks->profile)
    count_access(batch->worker, place, SPACE_GLOBAL, written != NULL, size);
  const struct watched *watched =
      checks->races ? &checks->run->races->images[argument - batch->worker->run->launch->arguments]
                    : NULL;
  if (!watched || !watched->region || !pixel || !image_locate(image, pixel, &offset))
    return;
  uint8_t bytes[LARGEST_PIXEL];
  if (written)
    image_pack(image->format, written, bytes);
  const struct agent agent = agent_for(batch, lane, place);
  struct race_access access = describe(&agent, written ? bytes : NULL, size, written != NULL);
  access.object = watched;
  access.offset = offset;
  race_check(&access);
}
