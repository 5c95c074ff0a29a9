#include "interp/machine/access.h"

#include "interp/machine/atomic.h"
#include "interp/machine/view.h"

#include <inttypes.h>
#include <stdio.h>

// From FAULT_NULL on, the access does not happen.
enum access_fault {
  FAULT_NONE,
  FAULT_MISALIGNED,
  FAULT_READ_ONLY, // by the buffer's flags, which real devices let a kernel overstep
  FAULT_WRITE_ONLY,
  FAULT_MAPPED,
  FAULT_NULL,
  FAULT_WILD,
  FAULT_OUT_OF_BOUNDS,
  FAULT_WRONG_SPACE,
  FAULT_CONSTANT,
  FAULT_COUNT,
};

struct access_request {
  struct batch *batch;
  const struct place *place;
  enum access access;
  enum memory_space space;
  uint64_t size;
  uint32_t alignment_mask;

  // The lanes of one op make one finding for each fault and object.
  struct {
    uint32_t count, lane;
    uint64_t pointer;
  } faults[FAULT_COUNT];
};

static bool is_mapped(const struct buffer *buffer, uint64_t offset,
                      const struct access_request *request) {
  for (size_t index = 0; buffer && index < buffer->mapped_count; index++) {
    const struct mapped_range *range = &buffer->mapped[index];
    if (offset < range->offset + range->size && range->offset < offset + request->size &&
        ((range->access | request->access) & ACCESS_WRITE))
      return true;
  }
  return false;
}

// A buffer serves as global or as constant memory, whichever the kernel asks for.
static enum memory_space storage_of(enum memory_space space) {
  return space == SPACE_CONSTANT ? SPACE_GLOBAL : space;
}

static enum access_fault find_fault(const struct access_request *request,
                                    const struct object *object, uint64_t pointer) {
  const uint64_t offset = (uint64_t)pointer_offset(pointer);
  if (!object->name)
    return pointer_object(pointer) == 0 && offset < UINT16_MAX ? FAULT_NULL : FAULT_WILD;
  if (offset > object->size || request->size > object->size - offset)
    return FAULT_OUT_OF_BOUNDS;
  const bool is_plain_read =
      request->access == ACCESS_READ && object->readable & 1U << request->space;
  if (!is_plain_read && request->space != SPACE_GENERIC &&
      storage_of(request->space) != storage_of(object->space))
    return FAULT_WRONG_SPACE;
  if (request->access & ACCESS_WRITE &&
      (object->space == SPACE_CONSTANT || request->space == SPACE_CONSTANT))
    return FAULT_CONSTANT;
  const enum access allowed = object->buffer ? object->buffer->access : ACCESS_READ_WRITE;
  if (request->access & ACCESS_WRITE && !(allowed & ACCESS_WRITE))
    return FAULT_READ_ONLY;
  if (request->access & ACCESS_READ && !(allowed & ACCESS_READ))
    return FAULT_WRITE_ONLY;
  if (is_mapped(object->buffer, offset, request))
    return FAULT_MAPPED;
  return offset & request->alignment_mask ? FAULT_MISALIGNED : FAULT_NONE;
}

// Whether a later lane has the lower global id, as it may if work-groups come one after another.
static bool precedes(const struct batch *batch, uint32_t lane, uint32_t earlier_lane) {
  return batch->worker->run->variant.packing == PACKING_IN_TURN &&
         batch_work_item(batch, lane) < batch_work_item(batch, earlier_lane);
}

static void report_faults(const struct access_request *request);

// The object to access, or NULL if the access must not happen.
static const struct object *admit(struct access_request *request, uint32_t lane, uint64_t pointer) {
  const struct object *object = worker_object(request->batch->worker, pointer);
  const enum access_fault fault = find_fault(request, object, pointer);
  if (fault == FAULT_NONE)
    return object;
  if (request->faults[fault].count &&
      object != worker_object(request->batch->worker, request->faults[fault].pointer)) {
    report_faults(request);
    memset(request->faults, 0, sizeof request->faults);
  }
  if (!request->faults[fault].count++ ||
      precedes(request->batch, lane, request->faults[fault].lane)) {
    request->faults[fault].lane = lane;
    request->faults[fault].pointer = pointer;
  }
  return fault < FAULT_NULL ? object : NULL;
}

// Such an offset has been clamped, so its value says nothing.
static bool is_far(int64_t offset) {
  return (uint64_t)offset + POINTER_FAR_OFFSET / 2 > POINTER_FAR_OFFSET;
}

static void describe(const struct access_request *request, enum access_fault fault,
                     const struct object *object, int64_t offset, char *text, size_t size) {
  const char *name = object->name;
  switch (fault) {
  case FAULT_NULL: snprintf(text, size, "through a null pointer"); break;
  case FAULT_WILD: snprintf(text, size, "through a pointer to no buffer or variable"); break;
  case FAULT_OUT_OF_BOUNDS:
    if (is_far(offset))
      snprintf(text, size, "far outside '%s' (%" PRIu64 " bytes)", name, object->size);
    else
      snprintf(text, size, "at offset %" PRId64 ", %s of '%s' (%" PRIu64 " bytes)", offset,
               offset < 0 ? "before the start" : "past the end", name, object->size);
    break;
  case FAULT_MISALIGNED:
    snprintf(text, size, "at offset %" PRId64 " of '%s', which is not a multiple of %u", offset,
             name, request->alignment_mask + 1);
    break;
  case FAULT_WRONG_SPACE:
    snprintf(text, size, "in %s '%s' through a pointer to %s memory", ir_space_name(object->space),
             name, ir_space_name(request->space));
    break;
  default:
    snprintf(text, size, "at offset %" PRId64 " of '%s', which is %s", offset, name,
             fault == FAULT_MAPPED       ? "mapped by the host"
             : fault == FAULT_WRITE_ONLY ? "write-only"
                                         : "read-only");
  }
}

static void report_faults(const struct access_request *request) {
  static const char *const VERBS[] = {
      [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_READ_WRITE] = "atomic update"};
  const struct run *run = request->batch->worker->run;
  for (enum access_fault fault = FAULT_MISALIGNED; fault < FAULT_COUNT; fault++) {
    if (!request->faults[fault].count)
      continue;
    const uint64_t pointer = request->faults[fault].pointer;
    const struct object *object = worker_object(request->batch->worker, pointer);
    char message[ERROR_MESSAGE_CAPACITY];
    const size_t length =
        (size_t)snprintf(message, sizeof message, "%s of %" PRIu64 " byte%s ",
                         VERBS[request->access], request->size, request->size == 1 ? "" : "s");
    const int64_t offset = pointer_offset(pointer);
    const struct shared_memory *shared = run->launch->shared;
    if (fault == FAULT_WILD && shared && pointer_object(pointer) == 0)
      shared->explain(shared, pointer, message + length, sizeof message - length);
    else
      describe(request, fault, object, offset, message + length, sizeof message - length);
    const struct finding finding = {
        .kind = fault == FAULT_OUT_OF_BOUNDS ? FINDING_OUT_OF_BOUNDS
                : fault == FAULT_MISALIGNED  ? FINDING_MISALIGNED
                                             : FINDING_INVALID_ACCESS,
        .kernel = run->signature->name,
        .object = object->name,
        .sites = {batch_site(request->batch, request->faults[fault].lane, request->place, message)},
        .site_count = 1,
        .count = request->faults[fault].count,
        .offset = fault == FAULT_OUT_OF_BOUNDS && !is_far(offset) ? offset : 0,
    };
    findings_add(run->launch->findings, &finding);
  }
}

static uint8_t *own_byte(const struct batch *batch, uint32_t lane, const struct object *object,
                         uint64_t offset) {
  return view_address(view_of(batch, object, layout_of(object)), offset, lane, 1);
}

// The bytes that lie side by side from this offset on, of `size` at most.
static size_t piece_at(const struct object *object, uint64_t offset, size_t size) {
  const size_t in_word = sizeof(uint32_t) - offset % sizeof(uint32_t);
  return layout_of(object) == LAYOUT_PRIVATE && in_word < size ? in_word : size;
}

// The commonest size needs no call.
INLINE void copy_piece(void *to, const void *from, size_t size) {
  if (size == sizeof(uint32_t))
    memcpy(to, from, sizeof(uint32_t));
  else
    memcpy(to, from, size);
}

INLINE bool differs(const void *a, const void *b, size_t size) {
  if (size != sizeof(uint32_t))
    return memcmp(a, b, size) != 0;
  uint32_t words[2];
  memcpy(&words[0], a, sizeof *words);
  memcpy(&words[1], b, sizeof *words);
  return words[0] != words[1];
}

INLINE void copy_out(const struct batch *batch, uint32_t lane, const struct object *object,
                     uint64_t offset, void *bytes, size_t size) {
  if (!object)
    memset(bytes, 0, size);
  for (size_t done = 0, piece; object && done < size; done += piece) {
    piece = piece_at(object, offset + done, size - done);
    copy_piece((uint8_t *)bytes + done, own_byte(batch, lane, object, offset + done), piece);
  }
}

INLINE void copy_in(const struct batch *batch, uint32_t lane, const struct object *object,
                    uint64_t offset, const void *bytes, size_t size) {
  for (size_t done = 0, piece; done < size; done += piece) {
    piece = piece_at(object, offset + done, size - done);
    uint8_t *to = own_byte(batch, lane, object, offset + done);
    const uint8_t *from = (const uint8_t *)bytes + done;
    if ((batch->worker->is_watching || !object->data) && differs(to, from, piece))
      worker_note_change(batch->worker);
    copy_piece(to, from, piece);
  }
}

static uint64_t lane_pointer(const struct memory_op *memory, const struct batch *batch,
                             uint32_t lane) {
  const uint64_t root = operand_get(batch, (struct operand){memory->root, 8, true}, 0);
  const uint64_t offset = operand_get(batch, (struct operand){memory->offset, 8, true}, 0);
  if (!memory->index.size)
    return pointer_add(root, offset);
  uint64_t index = operand_get(batch, memory->index, lane);
  if (memory->kind == IR_INDEX_POINTER)
    return pointer_add(index, offset);
  if (memory->kind != IR_INDEX_64)
    index = (uint32_t)(index + operand_get(batch, (struct operand){memory->bias, 4, true}, 0));
  if (memory->kind == IR_INDEX_SIGNED_32)
    index = (uint64_t)(int32_t)index;
  return pointer_add(root, offset + index * memory->scale);
}

static struct access_request request_for(const struct memory_op *memory, struct batch *batch,
                                         enum access access) {
  return (struct access_request){batch,        memory->place,         access, memory->access->space,
                                 memory->size, memory->alignment_mask};
}

void access_read(const struct memory_op *memory, struct batch *batch) {
  struct access_request request = request_for(memory, batch, ACCESS_READ);
  const size_t size = memory->access->size;
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = lane_pointer(memory, batch, lane);
    const struct object *object = admit(&request, lane, pointer);
    for (size_t component = 0; component < memory->count; component++) {
      uint64_t value = 0;
      copy_out(batch, lane, object, (uint64_t)pointer_offset(pointer) + component * size, &value,
               size);
      operand_set(batch, memory->values[component], lane, value);
    }
  }
  report_faults(&request);
}

void access_write(const struct memory_op *memory, struct batch *batch) {
  struct access_request request = request_for(memory, batch, ACCESS_WRITE);
  const size_t size = memory->access->size;
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = lane_pointer(memory, batch, lane);
    const struct object *object = admit(&request, lane, pointer);
    for (size_t component = 0; object && component < memory->access->count; component++) {
      const uint64_t value = operand_get(batch, memory->values[component], lane);
      copy_in(batch, lane, object, (uint64_t)pointer_offset(pointer) + component * size, &value,
              size);
    }
  }
  report_faults(&request);
}

void access_update(const struct memory_op *memory, struct batch *batch) {
  struct access_request request = request_for(memory, batch, atomic_access(memory->access->atomic));
  LANES_FOR_EACH (lane, &batch->active) {
    const uint64_t pointer = lane_pointer(memory, batch, lane);
    const uint64_t offset = (uint64_t)pointer_offset(pointer);
    const struct object *object = admit(&request, lane, pointer);
    if (object && object->data && (uintptr_t)(object->data + offset) % memory->size == 0) {
      atomic_update_lane(memory, batch, lane, object->data + offset);
      continue;
    }
    // Private memory, or an address at which the processor has no atomics.
    uint64_t copy = 0;
    copy_out(batch, lane, object, offset, &copy, memory->size);
    if (!object)
      operand_set(batch, memory->result, lane, 0);
    else if (atomic_update_lane(memory, batch, lane, (uint8_t *)&copy))
      copy_in(batch, lane, object, offset, &copy, memory->size);
  }
  report_faults(&request);
}

static __attribute__((noinline)) const struct object *
admit_closely(struct batch *batch, uint32_t lane, const struct place *place, uint64_t pointer,
              enum access access, size_t size) {
  struct access_request request = {batch, place, access, SPACE_GENERIC, size};
  const struct object *object = admit(&request, lane, pointer);
  report_faults(&request);
  return object;
}

INLINE const struct object *admit_call(struct batch *batch, uint32_t lane,
                                       const struct place *place, uint64_t pointer,
                                       const void *written, size_t size) {
  uint64_t offset;
  const struct object *object = worker_locate(batch->worker, pointer, size, &offset);
  if (!object || !((written ? object->writable : object->readable) & 1U << SPACE_GENERIC))
    object = admit_closely(batch, lane, place, pointer, written ? ACCESS_WRITE : ACCESS_READ, size);
  const struct accessor by = {batch, lane, place};
  if (object && !batch->worker->is_copying)
    INSTRUMENTS_CALL(batch->worker->run->instruments, call_access, &by, pointer, written, size);
  return object;
}

bool batch_read(struct batch *batch, uint32_t lane, const struct place *place, uint64_t pointer,
                void *bytes, size_t size) {
  const struct object *object = admit_call(batch, lane, place, pointer, NULL, size);
  copy_out(batch, lane, object, (uint64_t)pointer_offset(pointer), bytes, size);
  return object;
}

bool batch_write(struct batch *batch, uint32_t lane, const struct place *place, uint64_t pointer,
                 const void *bytes, size_t size) {
  const struct object *object = admit_call(batch, lane, place, pointer, bytes, size);
  if (object)
    copy_in(batch, lane, object, (uint64_t)pointer_offset(pointer), bytes, size);
  return object;
}

const char *batch_string(struct batch *batch, uint32_t lane, const struct place *place,
                         uint64_t pointer) {
  const struct object *object = admit_call(batch, lane, place, pointer, NULL, 1);
  if (!object)
    return NULL;
  const uint64_t offset = (uint64_t)pointer_offset(pointer);
  if (object->data && memchr(object->data + offset, 0, object->size - offset))
    return (const char *)object->data + offset;
  batch_report(batch, lane, place, object->data ? FINDING_OUT_OF_BOUNDS : FINDING_INVALID_ACCESS,
               object->name,
               object->data ? "the string in '%s' has no end"
                            : "the string '%s' is in private memory",
               object->name);
  return NULL;
}
