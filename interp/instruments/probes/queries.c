// What a listener may ask about a group.
#include "interp/instruments/probes/plan.h"
#include "interp/machine/task.h"
#include "interp/machine/view.h"

static const struct task *task_of_group(const struct probed_group *group) {
  return (const struct task *)group->worker;
}

const struct launch *probe_launch(const struct probed_group *group) {
  return group->worker->run->launch;
}

const struct signature *probe_signature(const struct probed_group *group) {
  return group->worker->run->signature;
}

const struct spirv_module *probe_module(const struct probed_group *group) {
  return group->worker->run->program->module;
}

const struct group *probe_group(const struct probed_group *group) {
  return &group->worker->group;
}

uint32_t probe_item_count(const struct probed_group *group) {
  return group->worker->item_count;
}

uint32_t probe_sub_group_size(const struct probed_group *group) {
  return group->worker->run->sub_group_size;
}

uint64_t probe_time(const struct probed_group *group) {
  return group->time;
}

void probe_abandon(struct probed_group *group) {
  worker_stop(group->worker);
}

static bool holds_item(const union lane_mask *mask, uint32_t first_item, uint32_t item) {
  const uint32_t lane = item - first_item;
  return lane < MAX_LANES && mask->words[lane / 64] >> lane % 64 & 1;
}

uint32_t probe_next_active(const struct probed_group *group, uint32_t from) {
  const uint32_t first = group->active.first_item;
  const uint32_t lane = lanes_next(&group->active.mask, from > first ? from - first : 0);
  return lane < MAX_LANES ? first + lane : PROBE_NO_ITEM;
}

const struct probe_site *probe_position(const struct probed_group *group, uint32_t item) {
  return holds_item(&group->active.mask, group->active.first_item, item) ? group->active.site
                                                                         : group->positions[item];
}

const struct probe_site *probe_previous(const struct probed_group *group, uint32_t item) {
  return group->active.previous ? group->active.previous : group->positions[item];
}

enum probe_state probe_state_of(const struct probed_group *group, uint32_t item) {
  const struct task *task = task_of_group(group);
  for (size_t index = 0; index < task->batch_count; index++) {
    const struct batch *batch = task->batches.items[index];
    if (batch->state == BATCH_DONE)
      continue;
    if (holds_item(&batch->active, batch->first_item, item)) {
      if (batch->state == BATCH_MEETING)
        return PROBE_AT_BARRIER;
      return probe_position(group, item) ? PROBE_RUNNING : PROBE_NOT_STARTED;
    }
    for (const struct pending_lanes *lanes = batch->nearest; lanes != batch->pending; lanes--)
      if (holds_item(&lanes->mask, batch->first_item, item))
        return PROBE_DIVERGED;
  }
  return PROBE_ENDED;
}

struct probe_location probe_locate(const struct probed_group *group, uint32_t item,
                                   const struct probe_variable *variable) {
  struct probe_location location = {0};
  if (variable->memory) {
    location.pointer = pointer_to_object(variable->memory->object);
    return location;
  }
  const size_t stride = group->worker->checks->run->plan->probes->record_bytes;
  const uint8_t *record = group->records + item * stride + variable->record;
  if (*record == RECORD_POINTER)
    memcpy(&location.pointer, record + 1, sizeof location.pointer);
  if (*record == RECORD_VALUE)
    location = (struct probe_location){0, record + 1, record + 1 + variable->size, variable->size};
  return location;
}

uint64_t probe_locate_global(const struct probed_group *group, spirv_id variable) {
  const struct worker *worker = group->worker;
  const struct program_state *program = worker->run->program;
  const struct ir_variable *known = (void *)(uintptr_t)map_get(&program->variables, variable);
  if (known)
    return pointer_to_object(known->object);
  const void *identity =
      &program->module->words[spirv_definition(program->module, variable).offset];
  for (uint32_t index = 0; index < worker->object_count; index++)
    if (worker->objects[index].variable && worker->objects[index].variable->identity == identity)
      return pointer_to_object(index);
  return 0;
}

uint64_t probe_pointer_at(const struct probed_group *group, uint64_t address) {
  const struct worker *worker = group->worker;
  return worker->run->variant.translates_pointers ? worker_pointer_at(worker, address) : address;
}

uint64_t probe_address_of(const struct probed_group *group, uint64_t pointer) {
  const struct worker *worker = group->worker;
  return worker->run->variant.translates_pointers ? worker_address_of(worker, pointer) : pointer;
}

struct probe_object probe_object_at(const struct probed_group *group, uint64_t pointer) {
  const struct object *object = worker_object(group->worker, pointer);
  return (struct probe_object){object->name, object->space, object->size, object->data,
                               object->buffer != NULL};
}

void probe_read(const struct probed_group *group, uint32_t item, uint64_t pointer, void *bytes,
                size_t size) {
  const struct object *object = worker_object(group->worker, pointer);
  const uint32_t lanes = group->worker->run->lanes;
  const struct batch *batch = task_of_group(group)->batches.items[item / lanes];
  const struct object_view view = view_of(batch, object, layout_of(object));
  for (size_t index = 0; index < size; index++)
    ((uint8_t *)bytes)[index] =
        *view_address(view, (uint64_t)pointer_offset(pointer) + index, item % lanes, 1);
}
