// Async copies and their events. A copy is made as soon as the whole group has asked for it.
#include "interp/builtins/rules.h"
#include "interp/machine/copy_events.h"
#include "interp/machine/members.h"
#include "interp/machine/view.h"

#include <stdlib.h>

enum { MAX_ELEMENT_SIZE = 128 }; // of long16

enum { DESTINATION, SOURCE, ELEMENTS, STRIDE, EVENT, COPY_OPERAND_COUNT }; // the stride is in bytes

struct copy {
  uint64_t element_size;
  bool source_is_strided; // else the destination is
};

struct copy_request {
  uint64_t to, from, to_step, from_step, size, count; // the size is that of an element
};

static void report_difference(const struct meeting *meeting, struct meeting_member member,
                              const char *what) {
  batch_report(member.batch, member.lane, meeting->place, FINDING_BARRIER_DIVERGENCE, NULL,
               "%s differs from that of the group's first work-item", what);
}

// Gives the first member's value.
INLINE uint64_t require_uniform(const struct meeting *meeting, size_t operand, const char *what) {
  if (!members_share_operand(meeting, operand)) {
    const struct meeting_member other = members_find_different(meeting, operand);
    if (other.batch)
      report_difference(meeting, other, what);
  }
  return members_first_operand(meeting, operand);
}

// The event, or NULL for the null one and, after a finding, for one that no copy made.
static struct copy_event *find_event(const struct meeting *meeting, uint64_t id) {
  struct copy_events *events = meeting->worker->copies;
  if (events && id - 1 < events->count)
    return &events->items[id - 1];
  if (id)
    batch_report(meeting->runs->batch, meeting->runs->lane, meeting->place, FINDING_INVALID_ACCESS,
                 NULL, "the event does not come from an async copy of this work-group");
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
INLINE uint8_t *plain_bytes(const struct worker *worker, uint64_t pointer, uint64_t size,
                            bool writes) {
  const struct object *object = worker_object(worker, pointer);
  const uint64_t offset = (uint64_t)pointer_offset(pointer);
  const bool allowed = (writes ? object->writable : object->readable) >> object->space & 1;
  return object->data && allowed && offset <= object->size && size <= object->size - offset
             ? object->data + offset
             : NULL;
}

INLINE void copy_strided(uint8_t *to, const uint8_t *from, const struct copy_request *copy,
                         size_t size) {
  const uint64_t to_step = copy->to_step, from_step = copy->from_step, count = copy->count;
#pragma GCC unroll 4
  for (uint64_t i = 0; i < count; i++)
    memmove(to + i * to_step, from + i * from_step, size);
}

static bool is_contiguous(const struct copy_request *copy) {
  return copy->to_step == copy->size && copy->from_step == copy->size;
}

// From the first element's start to the last one's end, or more than any object has.
static uint64_t extent_of(const struct copy_request *copy, uint64_t step) {
  uint64_t extent;
  const bool overflows = __builtin_mul_overflow(copy->count - 1, step, &extent) ||
                         __builtin_add_overflow(extent, copy->size, &extent);
  return overflows ? UINT64_MAX : extent;
}

// All the elements, or none.
static bool copy_plainly(const struct worker *worker, const struct copy_request *copy) {
  const uint8_t *from = plain_bytes(worker, copy->from, extent_of(copy, copy->from_step), false);
  uint8_t *to = plain_bytes(worker, copy->to, extent_of(copy, copy->to_step), true);
  if (!from || !to)
    return false;
  if (is_contiguous(copy))
    memmove(to, from, copy->count * copy->size);
  else
    switch (copy->size) {
    case 1: copy_strided(to, from, copy, 1); break;
    case 2: copy_strided(to, from, copy, 2); break;
    case 4: copy_strided(to, from, copy, 4); break;
    case 8: copy_strided(to, from, copy, 8); break;
    case 16: copy_strided(to, from, copy, 16); break;
    default: copy_strided(to, from, copy, copy->size);
    }
  return true;
}

// Stops at the first element that has a finding.
static void copy_elements(const struct meeting *meeting, const struct copy_request *copy) {
  const struct member_run *first = meeting->runs;
  uint64_t to = copy->to, from = copy->from;
  for (uint64_t i = 0; i < copy->count; i++) {
    uint8_t element[MAX_ELEMENT_SIZE];
    if (!batch_read(first->batch, first->lane, meeting->place, from, element, copy->size) ||
        !batch_write(first->batch, first->lane, meeting->place, to, element, copy->size))
      return;
    from = pointer_add(from, copy->from_step);
    to = pointer_add(to, copy->to_step);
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
static void announce_copy(const struct meeting *meeting, const struct copy_request *copy,
                          uint64_t event) {
  const struct accessor by = {meeting->runs->batch, meeting->runs->lane, meeting->place};
  INSTRUMENTS_CALL(meeting->worker->run->instruments, begin_copy, meeting->worker, event);
  if (is_contiguous(copy) && copy->count <= UINT64_MAX / copy->size &&
      announce_bytes(&by, copy->to, copy->from, copy->count * copy->size))
    return;
  for (uint64_t i = 0; i < copy->count; i++)
    if (!announce_bytes(&by, pointer_add(copy->to, i * copy->to_step),
                        pointer_add(copy->from, i * copy->from_step), copy->size))
      return;
}

static struct copy_request request_of(const struct meeting *meeting) {
  const struct copy *copy = meeting->data;
  struct copy_request request = {.size = copy->element_size};
  request.to = require_uniform(meeting, DESTINATION, "the destination of an async copy");
  request.from = require_uniform(meeting, SOURCE, "the source of an async copy");
  request.count = require_uniform(meeting, ELEMENTS, "the length of an async copy");
  const uint64_t stride = require_uniform(meeting, STRIDE, "the stride of an async copy");
  request.to_step = copy->source_is_strided ? request.size : stride;
  request.from_step = copy->source_is_strided ? stride : request.size;
  return request;
}

static void run_copy(const struct meeting *meeting) {
  struct worker *worker = meeting->worker;
  const struct copy_request copy = request_of(meeting);
  struct copy_event *event =
      find_event(meeting, require_uniform(meeting, EVENT, "the event of an async copy"));
  event = event ? event : add_event(worker);
  if (!event) {
    worker_fail(worker, "out of memory for the events of async copies");
    return;
  }
  *event =
      (struct copy_event){meeting->place, meeting->runs->batch->first_item + meeting->runs->lane};
  const uint64_t id = (uint64_t)(event - worker->copies->items) + 1;
  if (worker->checks)
    announce_copy(meeting, &copy, id);
  worker->is_copying = true;
  if (!copy_plainly(worker, &copy))
    copy_elements(meeting, &copy);
  worker->is_copying = false;
  worker_note_change(worker);
  members_broadcast(meeting, id);
}

// Gives the wait's number.
static uint64_t begin_wait(const struct meeting *meeting) {
  struct copy_events *events = meeting->worker->copies;
  return events ? ++events->wait_count : 0;
}

static void release_event(const struct meeting *meeting, uint64_t id, uint64_t wait) {
  struct copy_event *event = find_event(meeting, id);
  if (!id || (event && !event->place && event->wait != wait))
    batch_report(meeting->runs->batch, meeting->runs->lane, meeting->place, FINDING_INVALID_ACCESS,
                 NULL, "this waits for an event that %s",
                 id ? "an earlier wait has released" : "no async copy gave");
  if (event)
    *event = (struct copy_event){.wait = wait};
  INSTRUMENTS_CALL(meeting->worker->run->instruments, wait_for_copy, meeting->worker, id);
}

// The operands are the events themselves.
static void wait_for_operands(const struct meeting *meeting) {
  const uint64_t wait = begin_wait(meeting);
  for (size_t index = 0; index < meeting->operand_count; index++) {
    release_event(meeting, members_first_operand(meeting, index), wait);
    require_uniform(meeting, index, "an event waited for");
  }
}

enum { EVENT_COUNT, EVENT_LIST, WAIT_OPERAND_COUNT };

static size_t event_size(const struct meeting *meeting) {
  return meeting->worker->run->signature->address_bits / 8;
}

static bool read_event(const struct meeting *meeting, struct meeting_member member, uint64_t index,
                       uint64_t *id) {
  const uint64_t list = operand_get(member.batch, meeting->operands[EVENT_LIST], member.lane);
  *id = 0;
  return batch_read(member.batch, member.lane, meeting->place,
                    pointer_add(list, index * event_size(meeting)), id, event_size(meeting));
}

// Whether each member's list has this event, where no instrument has to see them read it. The
// first member's read was sound.
static bool plainly_agree(const struct meeting *meeting, uint64_t index, uint64_t id) {
  const size_t size = event_size(meeting);
  const uint64_t pointer = pointer_add(members_first_operand(meeting, EVENT_LIST), index * size);
  uint64_t offset;
  const struct object *list = worker_locate(meeting->worker, pointer, size, &offset);
  if (meeting->worker->checks || members_find_different(meeting, EVENT_LIST).batch || !list ||
      layout_of(list) != LAYOUT_PRIVATE || offset % sizeof(uint32_t))
    return false;
  uint32_t difference = 0;
  MEETING_FOR_EACH_RUN (run, meeting) {
    const struct object_view view = view_of(run->batch, list, LAYOUT_PRIVATE);
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
      const uint32_t *words = (const uint32_t *)view_address(view, offset + done, run->lane, 4);
      for (size_t lane = 0; lane < run->count; lane++)
        difference |= words[lane] ^ (uint32_t)(id >> done * 8);
    }
  }
  return !difference;
}

// Of the members after the first, up to one that has a finding.
static void compare_events(const struct meeting *meeting, uint64_t index, uint64_t id) {
  MEETING_FOR_EACH_RUN (run, meeting)
    RUN_FOR_EACH_LANE (lane, run) {
      const struct meeting_member member = {run->batch, lane};
      const bool is_first = run == meeting->runs && lane == run->lane;
      uint64_t other = id;
      if (!is_first && !read_event(meeting, member, index, &other))
        return;
      if (other != id) {
        report_difference(meeting, member, "an event waited for");
        return;
      }
    }
}

static void wait_for_list(const struct meeting *meeting) {
  const int32_t count =
      (int32_t)require_uniform(meeting, EVENT_COUNT, "the number of events waited for");
  const struct meeting_member first = {meeting->runs->batch, meeting->runs->lane};
  const uint64_t wait = begin_wait(meeting);
  uint64_t id;
  for (int32_t index = 0; index < count && read_event(meeting, first, index, &id); index++) {
    release_event(meeting, id, wait);
    if (!plainly_agree(meeting, (uint64_t)index, id))
      compare_events(meeting, (uint64_t)index, id);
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
  const struct ir_collective collective = {
      "async_work_group_copy", run_copy, expansion_keep(expansion, &copy, sizeof copy),
      lower_execution_scope(lowering, 0), .has_one_result = true};
  lower_define_scalar(lowering, ir_meet(expansion->function,
                                        expansion_keep(expansion, &collective, sizeof collective),
                                        operands[EVENT]->type, operands, COPY_OPERAND_COUNT));
}

// Whether the list is surely that many events of a private variable.
static bool is_within_variable(struct ir_value *list, uint64_t count, uint64_t event_size) {
  uint64_t offset = 0;
  if (list->op == IR_OFFSET && ir_operand(list, 1)->op == IR_CONSTANT) {
    offset = ir_operand(list, 1)->constant;
    list = ir_operand(list, 0);
  }
  return list->op == IR_OBJECT && list->variable->space == SPACE_PRIVATE &&
         offset % event_size == 0 && offset <= list->variable->size &&
         count * event_size <= list->variable->size - offset;
}

// A wait that takes its events as values lets their variable live in a register. Instruments see
// the list being read as the source has it.
static void wait_events(const struct expansion *expansion) {
  enum { MOST_LOADED = 16 };
  struct lowering *lowering = expansion->lowering;
  struct ir_value *count = lower_integer(lowering, 1 + EVENT_COUNT, 32, true);
  struct ir_value *list = operand_pointer(expansion, 1 + EVENT_LIST);
  struct ir_value *operands[MOST_LOADED] = {count, list};
  const uint8_t size = (uint8_t)(lowering->module->address_bits / 8);
  const bool loads_events = !lowering->variant->instruments && count->op == IR_CONSTANT &&
                            count->constant <= MOST_LOADED &&
                            is_within_variable(list, count->constant, size);
  for (size_t index = 0; loads_events && index < count->constant; index++)
    ir_load(expansion->function, (struct ir_access){SPACE_PRIVATE, size, 1, size},
            WITH(OFFSET, list, index * size), &operands[index]);
  const struct ir_collective collective = {"wait_group_events",
                                           loads_events ? wait_for_operands : wait_for_list, NULL,
                                           lower_execution_scope(lowering, 0)};
  ir_meet(expansion->function, expansion_keep(expansion, &collective, sizeof collective), IR_VOID,
          operands, loads_events ? count->constant : WAIT_OPERAND_COUNT);
}

const struct rule copy_rules[] = {
    {SpvOpGroupAsyncCopy, .whole = async_copy},
    {SpvOpUntypedGroupAsyncCopyKHR, .whole = async_copy},
    {SpvOpGroupWaitEvents, .whole = wait_events},
    {0},
};
