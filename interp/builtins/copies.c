// Async copies and their events. A copy is made as soon as the whole group has asked for it.
#include "interp/builtins/rules.h"
#include "interp/machine/copy_events.h"
#include "interp/machine/view.h"

#include <stdlib.h>

enum { MAX_ELEMENT_SIZE = 128 }; // of long16

enum { DESTINATION, SOURCE, ELEMENTS, STRIDE, EVENT, COPY_OPERAND_COUNT }; // the stride is in bytes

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

// The first member after those that are in one batch with this one, in the lanes that follow it.
static uint32_t end_of_run(const struct meeting *meeting, uint32_t member) {
  const struct member first = meeting->members[member];
  const uint32_t end = member + first.batch->last_lane - first.lane + 1;
  return end <= meeting->member_count && meeting->members[end - 1].batch == first.batch &&
                 lanes_count(&first.batch->active) ==
                     first.batch->last_lane - first.batch->first_lane + 1
             ? end
             : member + 1;
}

// Whether all members plainly have the same value.
static bool is_uniform(const struct meeting *meeting, size_t operand) {
  for (uint32_t member = 0; member < meeting->member_count; member = end_of_run(meeting, member))
    if (!meeting->operands[operand].is_uniform ||
        operand_of(meeting, member, operand) != operand_of(meeting, 0, operand))
      return false;
  return true;
}

static void require_uniform(const struct meeting *meeting, size_t operand, const char *what) {
  if (is_uniform(meeting, operand))
    return;
  for (uint32_t member = 1; member < meeting->member_count; member++)
    if (operand_of(meeting, member, operand) != operand_of(meeting, 0, operand)) {
      report_difference(meeting, member, what);
      return;
    }
}

// The event, or NULL for the null one and, after a finding, for one that no copy made.
static struct copy_event *find_event(const struct meeting *meeting, uint64_t id) {
  struct copy_events *events = meeting->worker->copies;
  if (events && id - 1 < events->count)
    return &events->items[id - 1];
  if (id)
    batch_report(meeting->members[0].batch, meeting->members[0].lane, meeting->place,
                 FINDING_INVALID_ACCESS, NULL,
                 "the event does not come from an async copy of this work-group");
  return NULL;
}

static struct copy_event *add_event(struct worker *worker) {
  struct copy_events *events = worker->copies;
  const size_t count = events ? events->count : 0;
  if (!events || count == events->capacity) {
    const size_t capacity = 2 * count + 8;
    events = realloc(worker->copies, sizeof *events + capacity * sizeof *events->items);
    if (!events)
      return NULL;
    if (count == 0)
      events->wait_count = 0;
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
  if (stride == size && count <= UINT64_MAX / size &&
      copy_plainly(meeting->worker, to, from, count * size))
    return;
  for (uint64_t i = 0; i < count; i++) {
    uint8_t element[MAX_ELEMENT_SIZE];
    if (!copy_plainly(meeting->worker, to, from, size) &&
        !(batch_read(first.batch, first.lane, meeting->place, from, element, size) &&
          batch_write(first.batch, first.lane, meeting->place, to, element, size)))
      return;
    from = pointer_add(from, copy->source_is_strided ? stride : size);
    to = pointer_add(to, copy->source_is_strided ? size : stride);
  }
}

// False if the bytes are out of bounds.
static bool announce_bytes(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size) {
  const struct worker *worker = by->batch->worker;
  uint64_t offset;
  if (!worker_locate(worker, from, size, &offset) || !worker_locate(worker, to, size, &offset))
    return false;
  INSTRUMENTS_CALL(worker->run->instruments, copy_bytes, by, to, from, size);
  return true;
}

// Tells the instruments of a copy: in one run of bytes if it can, or else element by element.
static void announce_copy(const struct meeting *meeting, uint64_t event) {
  const struct copy *copy = meeting->data;
  const struct accessor by = {meeting->members->batch, meeting->members->lane, meeting->place};
  const uint64_t size = copy->element_size, count = operand_of(meeting, 0, ELEMENTS),
                 stride = operand_of(meeting, 0, STRIDE);
  const uint64_t to = operand_of(meeting, 0, DESTINATION), from = operand_of(meeting, 0, SOURCE);
  INSTRUMENTS_CALL(meeting->worker->run->instruments, begin_copy, meeting->worker, event);
  if (stride == size && count <= UINT64_MAX / size && announce_bytes(&by, to, from, count * size))
    return;
  const uint64_t to_step = copy->source_is_strided ? size : stride;
  const uint64_t from_step = copy->source_is_strided ? stride : size;
  for (uint64_t i = 0; i < count; i++)
    if (!announce_bytes(&by, pointer_add(to, i * to_step), pointer_add(from, i * from_step), size))
      return;
}

static void run_copy(const struct meeting *meeting) {
  static const char *const names[COPY_OPERAND_COUNT] = {
      "the destination of an async copy", "the source of an async copy",
      "the length of an async copy", "the stride of an async copy", "the event of an async copy"};
  struct worker *worker = meeting->worker;
  for (size_t operand = 0; operand < COPY_OPERAND_COUNT; operand++)
    require_uniform(meeting, operand, names[operand]);
  struct copy_event *event = find_event(meeting, operand_of(meeting, 0, EVENT));
  event = event ? event : add_event(worker);
  if (!event) {
    worker_fail(worker, "out of memory for the events of async copies");
    return;
  }
  *event = (struct copy_event){
      meeting->place, batch_work_item(meeting->members[0].batch, meeting->members[0].lane)};
  const uint64_t id = (uint64_t)(event - worker->copies->items) + 1;
  if (worker->checks)
    announce_copy(meeting, id);
  worker->is_copying = true;
  copy_elements(meeting);
  worker->is_copying = false;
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

// Whether each member's list has this event, where no instrument has to see them read it. The
// first member's read was sound.
static bool plainly_agree(const struct meeting *meeting, uint64_t index, uint64_t id) {
  const size_t size = meeting->worker->run->signature->address_bits / 8;
  uint64_t offset;
  const struct object *list =
      worker_locate(meeting->worker, pointer_add(operand_of(meeting, 0, EVENT_LIST), index * size),
                    size, &offset);
  if (meeting->worker->checks || !is_uniform(meeting, EVENT_LIST) || !list ||
      layout_of(list) != LAYOUT_PRIVATE || offset % sizeof(uint32_t))
    return false;
  uint32_t difference = 0;
  for (uint32_t member = 0, end; member < meeting->member_count; member = end) {
    const struct member first = meeting->members[member];
    const struct object_view view = view_of(first.batch, list, LAYOUT_PRIVATE);
    end = end_of_run(meeting, member);
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
      const uint32_t *words = (const uint32_t *)view_address(view, offset + done, first.lane, 4);
      for (uint32_t lane = 0; lane < end - member; lane++)
        difference |= words[lane] ^ (uint32_t)(id >> done * 8);
    }
  }
  return !difference;
}

static void run_wait(const struct meeting *meeting) {
  require_uniform(meeting, EVENT_COUNT, "the number of events waited for");
  const int32_t count = (int32_t)operand_of(meeting, 0, EVENT_COUNT);
  struct copy_events *events = meeting->worker->copies;
  const uint64_t wait = events ? ++events->wait_count : 0;
  uint64_t id, other;
  for (int32_t index = 0; index < count && read_event(meeting, 0, index, &id); index++) {
    struct copy_event *event = find_event(meeting, id);
    if (!id || (event && !event->place && event->wait != wait))
      batch_report(meeting->members[0].batch, meeting->members[0].lane, meeting->place,
                   FINDING_INVALID_ACCESS, NULL, "this waits for an event that %s",
                   id ? "an earlier wait has released" : "no async copy gave");
    if (event)
      *event = (struct copy_event){.wait = wait};
    INSTRUMENTS_CALL(meeting->worker->run->instruments, wait_for_copy, meeting->worker, id);
    if (plainly_agree(meeting, (uint64_t)index, id))
      continue;
    for (uint32_t member = 1;
         member < meeting->member_count && read_event(meeting, member, index, &other); member++)
      if (other != id) {
        report_difference(meeting, member, "an event waited for");
        break;
      }
  }
}

static void async_copy(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  // The untyped form gives the size of an element after its pointers, and strides in bytes.
  const bool is_untyped = expansion->rule->code == SpvOpUntypedGroupAsyncCopyKHR;
  const size_t skipped = is_untyped ? 2 : 1;
  const spirv_id pointer_type = operand_type(expansion, 1 + DESTINATION);
  const struct copy copy = {
      is_untyped ? lower_constant_operand(lowering, 1 + ELEMENTS)
                 : spirv_layout_of(lowering->module, lower_pointee(lowering, pointer_type)).size,
      lower_space(lowering, pointer_type) == SPACE_LOCAL};
  if (copy.element_size == 0 || copy.element_size > MAX_ELEMENT_SIZE)
    lower_refuse(lowering, "the elements must be scalars or vectors of at most %d bytes",
                 MAX_ELEMENT_SIZE);
  struct ir_value *stride = lower_integer(lowering, skipped + STRIDE, 64, false);
  struct ir_value *operands[COPY_OPERAND_COUNT] = {
      operand_pointer(expansion, 1 + DESTINATION), operand_pointer(expansion, 1 + SOURCE),
      lower_integer(lowering, skipped + ELEMENTS, 64, false),
      WITH(MUL, stride, is_untyped ? 1 : copy.element_size),
      lower_scalar(lowering, skipped + EVENT)};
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
    {SpvOpUntypedGroupAsyncCopyKHR, .whole = async_copy},
    {SpvOpGroupWaitEvents, .whole = wait_events},
    {0},
};
