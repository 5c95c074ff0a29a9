// The allocations of shared virtual memory (SVM) and unified shared memory (USM).
//
// Each has addresses of its own, with unused ones on both sides, so a pointer that has strayed a
// little still tells where it came from. A freed one gives back its memory but keeps its addresses
// for a while, so that a stale pointer is known as such. The context owns them all.
#pragma once

#include "host/opencl/object.h"

#include <sys/queue.h>

enum allocation_kind {
  ALLOCATION_NONE = 0,
  ALLOCATION_SVM = 1,
  ALLOCATION_HOST = 2,
  ALLOCATION_DEVICE = 4,
  ALLOCATION_SHARED = 8,
  ALLOCATION_USM = ALLOCATION_HOST | ALLOCATION_DEVICE | ALLOCATION_SHARED,
};

struct allocation {
  uint8_t *data;
  size_t size, alignment;
  enum allocation_kind kind;
  cl_device_id device;            // of USM, or NULL
  cl_mem_alloc_flags_intel flags; // of USM

  // Under the driver's lock. Commands hold the memory object too, so it may outlast the freeing.
  cl_mem memory; // NULL once freed
  uint8_t *reserved;
  size_t reserved_size;
  TAILQ_ENTRY(allocation) link;
};

TAILQ_HEAD(allocation_list, allocation);

// Under the driver's lock.
struct allocations {
  void *tree; // by address
  struct allocation_list live, quarantine;
  size_t live_count, quarantine_count, quarantine_bytes;
};

void allocations_begin(struct allocations *allocations);
void allocations_end(struct allocations *allocations); // none is live

// Takes all but `data` from the first part of `wanted`. Gives the address, or refuses the call.
void *allocation_create(struct api_call *call, cl_context context, struct allocation wanted,
                        cl_mem_flags flags);

// A copy of the allocation, live or freed, that holds the address or is near it, or all zeros. The
// caller releases its `memory`.
struct allocation allocation_near(cl_context context, const void *address);
bool allocation_holds(const struct allocation *allocation, const void *address, size_t size);
const char *allocation_kind_name(enum allocation_kind kind); // "device USM"

// The live allocation that holds the range, which may be empty, or NULL. The caller releases it.
cl_mem allocation_find(cl_context context, const void *address, size_t size);

// The live ones of these kinds. The caller releases each and frees the array, which is NULL if
// memory ran out.
cl_mem *allocation_list(cl_context context, unsigned kinds, size_t *count);

// False unless `data` is the start of a live allocation of one of these kinds.
bool allocation_free(cl_context context, const void *data, unsigned kinds);
void allocation_quarantine(cl_context context, struct allocation *allocation); // as `memory` dies
