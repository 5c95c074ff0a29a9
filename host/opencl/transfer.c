#include "host/opencl/transfer.h"

#include "host/opencl/mapping.h"
#include "host/opencl/pending.h"

#include <string.h>

enum { MAX_PATTERN_SIZE = 128 };

struct copy_work {
  struct work work;
  const char *call;
  struct box to, from;
  struct extent extent;
  struct pending *pending; // until it runs, or NULL
};

struct fill_work {
  struct work work;
  const char *call;
  struct box to;
  struct extent extent;
  size_t pattern_size;
  uint8_t pattern[MAX_PATTERN_SIZE];
};

bool box_at(struct api_call *call, cl_context context, const void *pointer, size_t size,
            struct box *box) {
  const struct allocation allocation = allocation_near(context, pointer);
  *box = (struct box){allocation.memory, (uint8_t *)pointer};
  if (!allocation.data)
    return REQUIRE(call, pointer, CL_INVALID_VALUE, "a pointer is NULL");
  if (allocation.memory && allocation_holds(&allocation, pointer, size))
    return true;
  struct error cause;
  error_set(&cause, "%zu bytes at offset %td %s %s (%zu bytes)%s", size,
            box->data - allocation.data, allocation.memory ? "do not fit in" : "are in",
            allocation_kind_name(allocation.kind), allocation.size,
            allocation.memory ? "" : " that has been freed");
  context_report(context, call->name,
                 allocation.memory ? FINDING_OUT_OF_BOUNDS : FINDING_INVALID_ACCESS, "%s",
                 cause.message);
  REFUSE(call, CL_INVALID_VALUE, "%s", cause.message);
  return false;
}

static bool is_shared(struct box box) {
  return box.memory && box.memory->buffer.is_shared;
}

enum memory_use transfer_use_of(const struct work *work, cl_mem allocation) {
  cl_mem first = work->held[0], second = work->held[1];
  const bool is_held =
      (first && first->root == allocation) || (second && second->root == allocation);
  return is_held ? USE_DIRECT : USE_NONE;
}

void transfer_note_access(struct footprint *footprint, const char *call, struct box box,
                          struct extent extent, bool writes) {
  if (!unordered_select(footprint, extent_size(extent)))
    return;
  const struct touch *touch = footprint_keep(
      footprint, &(struct touch){.place.file = call,
                                 .object_start = box.memory ? box.memory->buffer.data : box.data,
                                 .is_on_host = !box.memory,
                                 .writes = writes});
  for (size_t row = 0; row < extent.rows * extent.slices; row++)
    footprint_add(footprint, touch, box_row(box, extent, row), extent.bytes);
}

// All that a command does about a box before it reads or writes it.
static void begin_access(struct work *work, const char *call, struct box box, struct extent extent,
                         enum access access) {
  transfer_note_access(work->footprint, call, box, extent, access == ACCESS_WRITE);
  mapping_check_command(call, box, extent, access);
  if (pending_overlaps(box.data, box_span(box, extent)))
    pending_settle(work->tick);
}

static cl_int run_copy(struct work *work) {
  struct copy_work *copy = (struct copy_work *)work;
  begin_access(work, copy->call, copy->from, copy->extent, ACCESS_READ);
  begin_access(work, copy->call, copy->to, copy->extent, ACCESS_WRITE);
  const bool is_held = copy->pending && !copy->to.memory;
  if (copy->pending) {
    const uint64_t tick = pending_run(copy->pending, is_held ? copy->from : copy->to);
    copy->pending = NULL;
    if (!tick)
      return CL_OUT_OF_RESOURCES;
    work->tick = tick;
  } else {
    box_copy(copy->to, copy->from, copy->extent);
  }
  if (!is_held)
    pending_excuse(copy->to.data, box_span(copy->to, copy->extent));
  return CL_COMPLETE;
}

static void dispose_copy(struct work *work) {
  pending_cancel(((struct copy_work *)work)->pending);
}

static cl_int submit_copy(struct api_call *call, const struct submission *submission, struct box to,
                          struct box from, struct extent extent) {
  struct copy_work copy = {
      {run_copy, dispose_copy, {to.memory, from.memory}}, call->name, to, from, extent};
  copy.work.use_of = is_shared(to) || is_shared(from) ? transfer_use_of : NULL;
  const bool has_one_host_side = !to.memory != !from.memory;
  if (has_one_host_side && !submission->blocking)
    copy.pending = pending_begin(submission->queue->context, call->name, to.memory ? from : to,
                                 extent, to.memory ? ACCESS_WRITE : ACCESS_READ);
  return scheduler_submit(call, submission, &copy.work, sizeof copy);
}

cl_int transfer_copy(struct api_call *call, const struct submission *submission, struct box to,
                     struct box from, struct extent extent) {
  if (boxes_overlap(to, extent, from, extent))
    return REFUSE(call, CL_MEM_COPY_OVERLAP,
                  "the source and the destination, whose starts are %td bytes apart, overlap",
                  to.data > from.data ? to.data - from.data : from.data - to.data);
  return submit_copy(call, submission, to, from, extent);
}

cl_int transfer_with_host(struct api_call *call, const struct submission *submission,
                          struct box device, struct box host, struct extent extent,
                          enum access access) {
  if (!memory_check_host_access(call, device.memory, access))
    return call->status;
  struct box located = {0};
  if (box_at(call, submission->queue->context, host.data, box_span(host, extent), &located)) {
    host.memory = located.memory;
    submit_copy(call, submission, access == ACCESS_READ ? host : device,
                access == ACCESS_READ ? device : host, extent);
  }
  object_release(located.memory);
  return call->status;
}

static cl_int run_fill(struct work *work) {
  const struct fill_work *fill = (struct fill_work *)work;
  begin_access(work, fill->call, fill->to, fill->extent, ACCESS_WRITE);
  box_fill(fill->to, fill->extent, fill->pattern, fill->pattern_size);
  pending_excuse(fill->to.data, box_span(fill->to, fill->extent));
  return CL_COMPLETE;
}

cl_int transfer_fill(struct api_call *call, const struct submission *submission, struct box to,
                     struct extent extent, const void *pattern, size_t pattern_size) {
  struct fill_work fill = {
      {.run = run_fill, .held = {to.memory}}, call->name, to, extent, pattern_size};
  fill.work.use_of = is_shared(to) ? transfer_use_of : NULL;
  memcpy(fill.pattern, pattern, pattern_size);
  return scheduler_submit(call, submission, &fill.work, sizeof fill);
}

cl_int transfer_copy_at(struct api_call call, struct submission submission, void *to,
                        const void *from, size_t size) {
  struct box target = {0}, source = {0};
  if (submission_check(&call, &submission) &&
      box_at(&call, submission.queue->context, to, size, &target) &&
      box_at(&call, submission.queue->context, from, size, &source))
    transfer_copy(&call, &submission, target, source, extent_of_bytes(size));
  object_release(target.memory);
  object_release(source.memory);
  return call.status;
}

cl_int transfer_fill_at(struct api_call call, struct submission submission, void *to, size_t size,
                        const void *pattern, size_t pattern_size) {
  struct box target = {0};
  if (submission_check(&call, &submission) &&
      transfer_check_pattern(&call, pattern, pattern_size, (uintptr_t)to, size) &&
      box_at(&call, submission.queue->context, to, size, &target))
    transfer_fill(&call, &submission, target, extent_of_bytes(size), pattern, pattern_size);
  object_release(target.memory);
  return call.status;
}

bool transfer_check_pattern(struct api_call *call, const void *pattern, size_t pattern_size,
                            size_t start, size_t size) {
  return REQUIRE(call, pattern, CL_INVALID_VALUE, "pattern is NULL") &&
         REQUIRE(call,
                 pattern_size && pattern_size <= MAX_PATTERN_SIZE &&
                     is_at_most_one_bit(pattern_size),
                 CL_INVALID_VALUE, "pattern_size is %zu, not a power of two up to %d", pattern_size,
                 MAX_PATTERN_SIZE) &&
         REQUIRE(call, start % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
                 "the start and the size of the region must be multiples of pattern_size, %zu",
                 pattern_size);
}
