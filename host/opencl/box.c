#include "host/opencl/box.h"

#include "base/map.h"

#include <string.h>

enum { CACHED_PIECE_SIZE = 16 << 10 };

static uint8_t *undefined_at(struct box box, const uint8_t *data) {
  const struct buffer *buffer = box.memory ? &box.memory->buffer : NULL;
  return buffer && buffer->undefined ? buffer->undefined + (data - buffer->data) : NULL;
}

uint64_t box_hash(struct box box, struct extent extent) {
  uint64_t hash = 0;
  for (size_t row = 0; row < extent.rows * extent.slices; row++)
    hash = hash_bytes(hash, box_row(box, extent, row), extent.bytes);
  return hash;
}

// The rows of each box rise in address, so one walk through both finds any that meet.
bool boxes_overlap(struct box left, struct extent left_extent, struct box right,
                   struct extent right_extent) {
  if (!left_extent.bytes || !right_extent.bytes ||
      (uintptr_t)left.data + box_span(left, left_extent) <= (uintptr_t)right.data ||
      (uintptr_t)right.data + box_span(right, right_extent) <= (uintptr_t)left.data)
    return false;
  const size_t left_rows = left_extent.rows * left_extent.slices;
  const size_t right_rows = right_extent.rows * right_extent.slices;
  for (size_t i = 0, j = 0; i < left_rows && j < right_rows;) {
    const uint8_t *left_row = box_row(left, left_extent, i);
    const uint8_t *right_row = box_row(right, right_extent, j);
    if (left_row + left_extent.bytes <= right_row)
      i++;
    else if (right_row + right_extent.bytes <= left_row)
      j++;
    else
      return true;
  }
  return false;
}

void box_copy(struct box to, struct box from, struct extent extent) {
  for (size_t row = 0; row < extent.rows * extent.slices; row++) {
    uint8_t *target = box_row(to, extent, row);
    const uint8_t *source = box_row(from, extent, row);
    memmove(target, source, extent.bytes); // a buffer may be read into its own host_ptr
    uint8_t *target_undefined = undefined_at(to, target);
    const uint8_t *source_undefined = undefined_at(from, source);
    if (target_undefined && source_undefined)
      memmove(target_undefined, source_undefined, extent.bytes);
    else if (target_undefined)
      memset(target_undefined, 0, extent.bytes);
  }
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

void box_fill(struct box to, struct extent extent, const uint8_t *pattern, size_t pattern_size) {
  for (size_t row = 0; extent.bytes && row < extent.rows * extent.slices; row++) {
    uint8_t *target = box_row(to, extent, row), *undefined = undefined_at(to, target);
    fill_row(target, extent.bytes, pattern, pattern_size);
    if (undefined)
      memset(undefined, 0, extent.bytes);
  }
}
