// The regions of memory objects that the host has mapped.
#pragma once

#include "host/opencl/box.h"

// Enqueue the commands that map `size` bytes at `pointer`, and unmap them.
bool mapping_check_flags(struct api_call *call, cl_map_flags flags);
void *mapping_enqueue(struct api_call *call, const struct submission *submission, cl_mem memory,
                      void *pointer, size_t size, cl_map_flags flags);
bool mapping_enqueue_end(struct api_call *call, const struct submission *submission, cl_mem memory,
                         const void *pointer); // false, and no more, if it is not mapped
cl_uint mapping_count(cl_mem memory);
void mapping_forget(cl_mem memory); // as it dies

// The buffer as a kernel launched now must see it: the object's own, or a copy in the arena with
// the ranges that are mapped. The arena is made when first needed. NULL if memory ran out.
struct buffer *mapping_snapshot(cl_mem memory, struct arena **arena);

// A kernel may have written to the mapped ranges, so a change is no longer the host's fault.
void mapping_stop_watching(cl_mem memory);

// Under --check, reports a copy or fill that uses a region while the host has it mapped.
void mapping_check_command(const char *call, struct box box, struct extent extent,
                           enum access access);
