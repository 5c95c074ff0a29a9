#include "host/opencl/transfer.h"

#include <string.h>

enum { MAX_PATTERN_SIZE = 128, CACHED_PIECE_SIZE = 16 << 10 };

struct copy_work {
  struct work work;
  const char *call;
  struct box to, from;
  struct extent extent;
};

struct fill_work {
  struct work work;
  const char *call;
  struct box to;
  struct extent extent;
  size_t pattern_size;
  uint8_t pattern[MAX_PATTERN_SIZE];
};

static uint8_t *row_at(struct box box, struct extent extent, size_t row) {
  return box.data + row / extent.rows * box.slice_pitch + row % extent.rows * box.row_pitch;
}

static uint8_t *undefined_at(struct box box, const uint8_t *data) {
  const struct buffer *buffer = box.memory ? &box.memory->buffer : NULL;
  return buffer && buffer->undefined ? buffer->undefined + (data - buffer->data) : NULL;
}

size_t box_span(struct box box, struct extent extent) {
  return (extent.slices - 1) * box.slice_pitch + (extent.rows - 1) * box.row_pitch + extent.bytes;
}

// The rows of each box rise in address, so one walk through both finds any that meet.
static bool boxes_overlap(struct box left, struct box right, struct extent extent) {
  if ((uintptr_t)left.data + box_span(left, extent) <= (uintptr_t)right.data ||
      (uintptr_t)right.data + box_span(right, extent) <= (uintptr_t)left.data)
    return false;
  const size_t rows = extent.rows * extent.slices;
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    const uint8_t *left_row = row_at(left, extent, i), *right_row = row_at(right, extent, j);
    if (left_row + extent.bytes <= right_row)
      i++;
    else if (right_row + extent.bytes <= left_row)
      j++;
    else
      return true;
  }
  return false;
}

void transfer_copy_now(struct box to, struct box from, struct extent extent) {
  for (size_t row = 0; row < extent.rows * extent.slices; row++) {
    uint8_t *target = row_at(to, extent, row);
    const uint8_t *source = row_at(from, extent, row);
    memmove(target, source, extent.bytes); // a buffer may be read into its own host_ptr
    uint8_t *target_undefined = undefined_at(to, target);
    const uint8_t *source_undefined = undefined_at(from, source);
    if (target_undefined && source_undefined)
      memmove(target_undefined, source_undefined, extent.bytes);
    else if (target_undefined)
      memset(target_undefined, 0, extent.bytes);
  }
}

static void add_to_footprint(struct footprint *footprint, const char *call, struct box box,
                             struct extent extent, bool writes) {
  if (!footprint || !box.memory || box.memory->buffer.is_shared)
    return;
  const struct touch *touch =
      footprint_keep(footprint, &(struct touch){.place.file = call,
                                                .object_start = box.memory->buffer.data,
                                                .writes = writes});
  for (size_t row = 0; row < extent.rows * extent.slices; row++)
    footprint_add(footprint, touch, row_at(box, extent, row), extent.bytes);
}

static cl_int run_copy(struct work *work) {
  const struct copy_work *copy = (struct copy_work *)work;
  add_to_footprint(work->footprint, copy->call, copy->from, copy->extent, false);
  add_to_footprint(work->footprint, copy->call, copy->to, copy->extent, true);
  transfer_copy_now(copy->to, copy->from, copy->extent);
  return CL_COMPLETE;
}

static cl_int submit_copy(struct call *call, const struct submission *submission, struct box to,
                          struct box from, struct extent extent) {
  struct copy_work copy = {
      {.run = run_copy, .held = {to.memory, from.memory}}, call->name, to, from, extent};
  return scheduler_submit(call, submission, &copy.work, sizeof copy);
}

cl_int transfer_copy(struct call *call, const struct submission *submission, struct box to,
                     struct box from, struct extent extent) {
  if (boxes_overlap(to, from, extent))
    return REFUSE(call, CL_MEM_COPY_OVERLAP,
                  "the source and the destination, whose starts are %td bytes apart, overlap",
                  to.data > from.data ? to.data - from.data : from.data - to.data);
  return submit_copy(call, submission, to, from, extent);
}

cl_int transfer_with_host(struct call *call, const struct submission *submission, struct box device,
                          struct box host, struct extent extent, enum access access) {
  if (!memory_check_host_access(call, device.memory, access))
    return call->status;
  host.memory = shared_find(submission->queue->context, host.data, box_span(host, extent));
  if (access == ACCESS_READ)
    submit_copy(call, submission, host, device, extent);
  else
    submit_copy(call, submission, device, host, extent);
  object_release(host.memory);
  return call->status;
}

// Doubles what is filled, up to a piece that stays in the cache.
static void fill_row(uint8_t *row, size_t size, const uint8_t *pattern, size_t pattern_size) {
  memcpy(row, pattern, pattern_size);
  for (size_t done = pattern_size, piece = done; done < size;) {
    const size_t step = piece < size - done ? piece : size - done;
    memcpy(row + done, row, step);
    done += step;
    if (done <= CACHED_PIECE_SIZE)
      piece = done;
  }
}

static cl_int run_fill(struct work *work) {
  const struct fill_work *fill = (struct fill_work *)work;
  const struct extent extent = fill->extent;
  add_to_footprint(work->footprint, fill->call, fill->to, extent, true);
  for (size_t row = 0; extent.bytes && row < extent.rows * extent.slices; row++) {
    uint8_t *target = row_at(fill->to, extent, row), *undefined = undefined_at(fill->to, target);
    fill_row(target, extent.bytes, fill->pattern, fill->pattern_size);
    if (undefined)
      memset(undefined, 0, extent.bytes);
  }
  return CL_COMPLETE;
}

cl_int transfer_fill(struct call *call, const struct submission *submission, struct box to,
                     struct extent extent, const void *pattern, size_t pattern_size) {
  struct fill_work fill = {
      {.run = run_fill, .held = {to.memory}}, call->name, to, extent, pattern_size};
  memcpy(fill.pattern, pattern, pattern_size);
  return scheduler_submit(call, submission, &fill.work, sizeof fill);
}

bool transfer_check_pattern(struct call *call, const void *pattern, size_t pattern_size,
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
