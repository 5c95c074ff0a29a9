// Async copies and their events. A copy is made as soon as the whole group has asked for it.
#include "interp/builtins/builtins.h"
#include "interp/builtins/rules.h"
#include "interp/check/check.h"

#include <stdlib.h>

enum { MAX_ELEMENT_SIZE = 128 }; // of long16

// The events of a task. An event is its position here, plus one.
struct events {
  size_t count, capacity;
  struct event {
    const struct place *place; // of its latest copy; NULL once it has been waited for
    uint64_t work_item;
  } items[];
};

enum { DESTINATION, SOURCE, ELEMENTS, STRIDE, EVENT, COPY_OPERAND_COUNT };

struct copy {
  uint64_t element_size;
  bool source_is_strided; // else the destination is
};

static uint64_t operand_of(const struct meeting *meeting, uint32_t member, size_t operand) {
  return operand_get(meeting->members[member].batch, meeting->operands[operand],
                     meeting->members[member].lane);
}

static void report_difference(const struct meeting *meeting, uint32_t member, const char *what) {
  batch_report(meeting->members[member].batch, meeting->members[member].lane, meeting->place,
               FINDING_BARRIER_DIVERGENCE, NULL,
               "%s differs from that of the group's first work-item", what);
}

static void require_uniform(const struct meeting *meeting, size_t operand, const char *what) {
  for (uint32_t member = 1; member < meeting->member_count; member++)
    if (operand_of(meeting, member, operand) != operand_of(meeting, 0, operand)) {
      report_difference(meeting, member, what);
      return;
    }
}

// The event, or NULL for the null one and, after a finding, for one that no copy made.
static struct event *find_event(const struct meeting *meeting, uint64_t id) {
  struct events *events = meeting->worker->copies;
  if (events && id - 1 < events->count)
    return &events->items[id - 1];
  if (id)
    batch_report(meeting->members[0].batch, meeting->members[0].lane, meeting->place,
                 FINDING_INVALID_ACCESS, NULL,
                 "the event does not come from an async copy of this work-group");
  return NULL;
}

static struct event *add_event(struct worker *worker) {
  struct events *events = worker->copies;
  const size_t count = events ? events->count : 0;
  if (!events || count == events->capacity) {
    const size_t capacity = 2 * count + 8;
    events = realloc(worker->copies, sizeof *events + capacity * sizeof *events->items);
    if (!events)
      return NULL;
    events->capacity = capacity;
    worker->copies = events;
  }
  events->count = count + 1;
  return &events->items[count];
}

// The bytes, if they are plainly there to be read or written.
static uint8_t *plain_bytes(const struct worker *worker, uint64_t pointer, uint64_t size,
                            bool writes) {
  const struct object *object = worker_object(worker, pointer);
  const uint64_t offset = (uint64_t)pointer_offset(pointer);
  const bool allowed = (writes ? object->writable : object->readable) >> object->space & 1;
  return object->data && allowed && offset <= object->size && size <= object->size - offset
             ? object->data + offset
             : NULL;
}

static bool copy_plainly(const struct worker *worker, uint64_t to, uint64_t from, uint64_t size) {
  const uint8_t *source = plain_bytes(worker, from, size, false);
  uint8_t *destination = plain_bytes(worker, to, size, true);
  if (source && destination)
    memmove(destination, source, size);
  return source && destination;
}

// Stops at the first element that has a finding.
static void copy_elements(const struct meeting *meeting) {
  const struct copy *copy = meeting->data;
  const struct member first = meeting->members[0];
  const uint64_t size = copy->element_size, count = operand_of(meeting, 0, ELEMENTS),
                 stride = operand_of(meeting, 0, STRIDE);
  uint64_t to = operand_of(meeting, 0, DESTINATION), from = operand_of(meeting, 0, SOURCE);
  if (stride == 1 && count <= UINT64_MAX / size &&
      copy_plainly(meeting->worker, to, from, count * size))
    return;
  for (uint64_t i = 0; i < count; i++) {
    uint8_t element[MAX_ELEMENT_SIZE];
    if (!copy_plainly(meeting->worker, to, from, size) &&
        !(batch_read(first.batch, first.lane, meeting->place, from, element, size) &&
          batch_write(first.batch, first.lane, meeting->place, to, element, size)))
      return;
    from = pointer_add(from, copy->source_is_strided ? stride * size : size);
    to = pointer_add(to, copy->source_is_strided ? size : stride * size);
  }
}

static void copy_checked(const struct meeting *meeting, uint64_t event) {
  const struct copy *copy = meeting->data;
  const uint64_t size = copy->element_size, step = size * operand_of(meeting, 0, STRIDE);
  const struct async_copy checked = {.event = event,
                                     .to = operand_of(meeting, 0, DESTINATION),
                                     .from = operand_of(meeting, 0, SOURCE),
                                     .element_size = size,
                                     .count = operand_of(meeting, 0, ELEMENTS),
                                     .to_step = copy->source_is_strided ? size : step,
                                     .from_step = copy->source_is_strided ? step : size};
  check_async_copy(meeting, &checked, copy_elements);
}

static void run_copy(const struct meeting *meeting) {
  static const char *const names[COPY_OPERAND_COUNT] = {
      "the destination of an async copy", "the source of an async copy",
      "the length of an async copy", "the stride of an async copy", "the event of an async copy"};
  struct worker *worker = meeting->worker;
  for (size_t operand = 0; operand < COPY_OPERAND_COUNT; operand++)
    require_uniform(meeting, operand, names[operand]);
  struct event *event = find_event(meeting, operand_of(meeting, 0, EVENT));
  event = event ? event : add_event(worker);
  if (!event) {
    worker_fail(worker, "out of memory for the events of async copies");
    return;
  }
  *event = (struct event){meeting->place,
                          batch_work_item(meeting->members[0].batch, meeting->members[0].lane)};
  const uint64_t id = (uint64_t)(event - ((struct events *)worker->copies)->items) + 1;
  if (worker->checker)
    copy_checked(meeting, id);
  else
    copy_elements(meeting);
  worker_note_change(worker);
  for (uint32_t i = 0; i < meeting->member_count; i++)
    operand_set(meeting->members[i].batch, meeting->result, meeting->members[i].lane, id);
}

enum { EVENT_COUNT, EVENT_LIST, WAIT_OPERAND_COUNT };

static bool read_event(const struct meeting *meeting, uint32_t member, uint64_t index,
                       uint64_t *id) {
  const size_t size = meeting->worker->run->signature->address_bits / 8;
  *id = 0;
  return batch_read(meeting->members[member].batch, meeting->members[member].lane, meeting->place,
                    pointer_add(operand_of(meeting, member, EVENT_LIST), index * size), id, size);
}

static void run_wait(const struct meeting *meeting) {
  require_uniform(meeting, EVENT_COUNT, "the number of events waited for");
  const int32_t count = (int32_t)operand_of(meeting, 0, EVENT_COUNT);
  uint64_t id, other;
  for (int32_t index = 0; index < count && read_event(meeting, 0, index, &id); index++) {
    struct event *event = find_event(meeting, id);
    if (event)
      event->place = NULL;
    if (meeting->worker->checker)
      check_async_wait(meeting->worker, id);
    for (uint32_t member = 1;
         member < meeting->member_count && read_event(meeting, member, index, &other); member++)
      if (other != id) {
        report_difference(meeting, member, "an event waited for");
        break;
      }
  }
}

void copies_report_pending(const struct worker *worker) {
  const struct events *events = worker->copies;
  const struct launch *launch = worker->run->launch;
  for (size_t i = 0; events && i < events->count; i++) {
    const struct event event = events->items[i];
    if (event.place)
      findings_add(
          launch->findings,
          &(struct finding){
              .kind = FINDING_INVALID_ACCESS,
              .kernel = worker->run->signature->name,
              .advice = "pass its event to wait_group_events",
              .sites = {range_site(&launch->range, event.work_item, event.place,
                                   "the work-group ended without waiting for this async copy")},
              .site_count = 1});
  }
}

void copies_forget(struct worker *worker) {
  free(worker->copies);
  worker->copies = NULL;
}

static void async_copy(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  struct ir_value *operands[COPY_OPERAND_COUNT] = {
      operand_pointer(expansion, 1 + DESTINATION), operand_pointer(expansion, 1 + SOURCE),
      lower_integer(lowering, 1 + ELEMENTS, 64, false),
      lower_integer(lowering, 1 + STRIDE, 64, false), lower_scalar(lowering, 1 + EVENT)};
  const spirv_id pointer_type = operand_type(expansion, 1 + DESTINATION);
  const struct copy copy = {
      spirv_layout_of(lowering->module, lower_pointee(lowering, pointer_type)).size,
      lower_space(lowering, pointer_type) == SPACE_LOCAL};
  if (copy.element_size == 0 || copy.element_size > MAX_ELEMENT_SIZE)
    lower_refuse(lowering, "the elements must be scalars or vectors");
  const struct ir_collective collective = {"async_work_group_copy", run_copy,
                                           expansion_keep(expansion, &copy, sizeof copy),
                                           lower_execution_scope(lowering, 0)};
  lower_define_scalar(lowering, ir_meet(expansion->function,
                                        expansion_keep(expansion, &collective, sizeof collective),
                                        operands[EVENT]->type, operands, COPY_OPERAND_COUNT));
}

static void wait_events(const struct expansion *expansion) {
  struct ir_value *operands[WAIT_OPERAND_COUNT] = {
      lower_integer(expansion->lowering, 1 + EVENT_COUNT, 32, true),
      operand_pointer(expansion, 1 + EVENT_LIST)};
  const struct ir_collective collective = {"wait_group_events", run_wait, NULL,
                                           lower_execution_scope(expansion->lowering, 0)};
  ir_meet(expansion->function, expansion_keep(expansion, &collective, sizeof collective), IR_VOID,
          operands, WAIT_OPERAND_COUNT);
}

const struct rule copy_rules[] = {
    {SpvOpGroupAsyncCopy, .whole = async_copy},
    {SpvOpGroupWaitEvents, .whole = wait_events},
    {0},
};
