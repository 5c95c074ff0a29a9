// The two commands that move bytes: every read, write and copy is a copy between boxes, and every
// fill is the fill of a box. Both carry along which bits are defined.
#pragma once

#include "host/opencl/box.h"

// The box at a pointer into SVM, USM or the host's own memory. Freed memory and an overrun are
// findings, and refuse the call. The caller releases the box's memory either way.
bool box_at(struct api_call *call, cl_context context, const void *pointer, size_t size,
            struct box *box);

// For the check of races between commands. The footprint may be NULL.
void transfer_note_access(struct footprint *footprint, const char *call, struct box box,
                          struct extent extent, bool writes);

// Each returns the status of the call.
cl_int transfer_copy(struct api_call *call, const struct submission *submission, struct box to,
                     struct box from, struct extent extent);
cl_int transfer_with_host(struct api_call *call, const struct submission *submission,
                          struct box device, struct box host, struct extent extent,
                          enum access access);
cl_int transfer_fill(struct api_call *call, const struct submission *submission, struct box to,
                     struct extent extent, const void *pattern, size_t pattern_size);

// The same between pointers, with all their checks.
cl_int transfer_copy_at(struct api_call call, struct submission submission, void *to,
                        const void *from, size_t size);
cl_int transfer_fill_at(struct api_call call, struct submission submission, void *to, size_t size,
                        const void *pattern, size_t pattern_size);

// For work that uses just the memory objects that it holds.
enum memory_use transfer_use_of(const struct work *work, cl_mem allocation);

// `start` is an offset or an address.
bool transfer_check_pattern(struct api_call *call, const void *pattern, size_t pattern_size,
                            size_t start, size_t size);

// That a command may use this range of this buffer.
bool buffer_check_use(struct api_call *call, const struct submission *submission, cl_mem buffer,
                      size_t offset, size_t size);
