// The two commands that move bytes: every read, write and copy is a copy between boxes, and every
// fill is the fill of a box. Both carry along which bits are defined.
#pragma once

#include "host/opencl/memory.h"

// The corner of a box of bytes, and how far apart its rows and slices are.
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

// From the corner to just past the last byte.
size_t box_span(struct box box, struct extent extent);

void transfer_copy_now(struct box to, struct box from, struct extent extent);

// Each returns the status of the call.
cl_int transfer_copy(struct call *call, const struct submission *submission, struct box to,
                     struct box from, struct extent extent);
cl_int transfer_with_host(struct call *call, const struct submission *submission, struct box device,
                          struct box host, struct extent extent, enum access access);
cl_int transfer_fill(struct call *call, const struct submission *submission, struct box to,
                     struct extent extent, const void *pattern, size_t pattern_size);

// `start` is an offset or an address.
bool transfer_check_pattern(struct call *call, const void *pattern, size_t pattern_size,
                            size_t start, size_t size);

// That a command may use this range of this buffer.
bool buffer_check_use(struct call *call, const struct submission *submission, cl_mem buffer,
                      size_t offset, size_t size);
