// A box of bytes, in a memory object or in the host's own memory: rows in slices.
#pragma once

#include "host/opencl/memory.h"

// The corner of a box, and how far apart its rows and slices are.
struct box {
  cl_mem memory; // NULL in the host's own memory
  uint8_t *data;
  size_t row_pitch, slice_pitch;
};

struct extent {
  size_t bytes, rows, slices;
};

static inline struct box box_in_buffer(cl_mem memory, size_t offset) {
  return (struct box){memory, memory->buffer.data + offset};
}

static inline struct box box_on_host(const void *pointer) {
  return (struct box){.data = (uint8_t *)pointer};
}

static inline struct extent extent_of_bytes(size_t bytes) {
  return (struct extent){bytes, 1, 1};
}

static inline size_t extent_size(struct extent extent) {
  return extent.bytes * extent.rows * extent.slices;
}

// Rows are counted on from one slice to the next.
static inline uint8_t *box_row(struct box box, struct extent extent, size_t row) {
  return box.data + row / extent.rows * box.slice_pitch + row % extent.rows * box.row_pitch;
}

// From the corner to just past the last byte.
static inline size_t box_span(struct box box, struct extent extent) {
  return (extent.slices - 1) * box.slice_pitch + (extent.rows - 1) * box.row_pitch + extent.bytes;
}

uint64_t box_hash(struct box box, struct extent extent);

// The rows of the two boxes may differ in number and length.
bool boxes_overlap(struct box left, struct extent left_extent, struct box right,
                   struct extent right_extent);

// These two carry along which bytes are defined.
void box_copy(struct box to, struct box from, struct extent extent);
void box_fill(struct box to, struct extent extent, const uint8_t *pattern, size_t pattern_size);
