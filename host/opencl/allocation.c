#include "host/opencl/allocation.h"

#include "host/opencl/driver.h"
#include "host/opencl/memory.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { QUARANTINE_COUNT = 1 << 14 };
static const size_t quarantine_bytes = (size_t)16 << 30; // of addresses, with no memory behind them

static int compare_reserved(const void *left, const void *right) {
  const struct allocation *first = left, *second = right;
  if ((uintptr_t)first->reserved < (uintptr_t)second->reserved)
    return -((uintptr_t)second->reserved - (uintptr_t)first->reserved >= first->reserved_size);
  return (uintptr_t)first->reserved - (uintptr_t)second->reserved >= second->reserved_size;
}

static struct allocation *find_locked(cl_context context, const void *address) {
  const struct allocation key = {.reserved = (uint8_t *)address, .reserved_size = 1};
  struct allocation *const *node =
      (struct allocation *const *)tfind(&key, &context->allocations.tree, compare_reserved);
  return node ? *node : NULL;
}

static void discard(void *entry) {
  struct allocation *allocation = entry;
  munmap(allocation->reserved, allocation->reserved_size);
  free(allocation);
}

void allocations_begin(struct allocations *allocations) {
  TAILQ_INIT(&allocations->live);
  TAILQ_INIT(&allocations->quarantine);
}

void allocations_end(struct allocations *allocations) {
  tdestroy(allocations->tree, discard);
}

// A replay of a capture needs the same addresses in another process. Linux and AddressSanitizer put
// nothing in this range unless asked. If a place is taken all the same, mmap() chooses another.
static void *choose_address(size_t size) {
  const uint64_t start = (uint64_t)1 << 45, range = (uint64_t)1 << 44,
                 page = (uint64_t)getpagesize();
  const uint64_t offset = atomic_fetch_add(&driver_get()->next_address, roundup(size, page) + page);
  return (void *)(uintptr_t)(start + roundup(offset, page) % range);
}

static bool reserve(struct api_call *call, struct allocation *allocation) {
  const size_t alignment = MAX(allocation->alignment, (size_t)BUFFER_ALIGNMENT);
  allocation->reserved_size = allocation->size + alignment + 2 * (size_t)BUFFER_MARGIN;
  allocation->reserved = mmap(choose_address(allocation->reserved_size), allocation->reserved_size,
                              PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!REQUIRE(call, allocation->reserved != MAP_FAILED, CL_OUT_OF_RESOURCES,
               "there is no room for %zu bytes", allocation->size))
    return false;
  // Neighbours merge into one mapping, whose huge pages would put memory behind the margins.
  madvise(allocation->reserved, allocation->reserved_size, MADV_NOHUGEPAGE);
  uint8_t *earliest = allocation->reserved + BUFFER_MARGIN;
  allocation->data = earliest + -(uintptr_t)earliest % alignment;
  return true;
}

static bool add(struct api_call *call, cl_context context, struct allocation *allocation) {
  struct allocations *allocations = &context->allocations;
  driver_lock();
  const bool is_added = tsearch(allocation, &allocations->tree, compare_reserved);
  if (is_added) {
    allocation->memory->allocation = allocation;
    TAILQ_INSERT_TAIL(&allocations->live, allocation, link);
    allocations->live_count++;
    context->shared_bytes += allocation->size;
  }
  driver_unlock();
  return REQUIRE(call, is_added, CL_OUT_OF_HOST_MEMORY, "out of memory");
}

void *allocation_create(struct api_call *call, cl_context context, struct allocation wanted,
                        cl_mem_flags flags) {
  struct allocation *allocation = call_allocate(call, 1, sizeof *allocation);
  if (!allocation || !reserve(call, &wanted)) {
    free(allocation);
    return NULL;
  }
  cl_mem memory = memory_create(call, context, CL_MEM_OBJECT_BUFFER, flags, NULL);
  *allocation = wanted;
  allocation->memory = memory;
  if (memory && memory_use_new(call, memory, wanted.data, wanted.size)) {
    memory->buffer.is_shared = true;
    memory->buffer.address = (uintptr_t)wanted.data;
    memory->buffer.has_host_atomics = flags & CL_MEM_SVM_ATOMICS;
    if (add(call, context, allocation))
      return wanted.data;
  }
  object_release(memory);
  discard(allocation);
  return NULL;
}

struct allocation allocation_near(cl_context context, const void *address) {
  driver_lock();
  const struct allocation *found = find_locked(context, address);
  const struct allocation copy = found ? *found : (struct allocation){0};
  object_retain(copy.memory);
  driver_unlock();
  return copy;
}

bool allocation_holds(const struct allocation *allocation, const void *address, size_t size) {
  const size_t offset = (uintptr_t)address - (uintptr_t)allocation->data;
  return allocation->data && offset <= allocation->size && size <= allocation->size - offset;
}

const char *allocation_kind_name(enum allocation_kind kind) {
  switch (kind) {
  case ALLOCATION_HOST: return "host USM";
  case ALLOCATION_DEVICE: return "device USM";
  case ALLOCATION_SHARED: return "shared USM";
  default: return "shared virtual memory";
  }
}

cl_mem allocation_find(cl_context context, const void *address, size_t size) {
  const struct allocation allocation = allocation_near(context, address);
  if (allocation_holds(&allocation, address, size))
    return allocation.memory;
  object_release(allocation.memory);
  return NULL;
}

cl_mem *allocation_list(cl_context context, unsigned kinds, size_t *count) {
  const struct allocations *allocations = &context->allocations;
  driver_lock();
  cl_mem *list = calloc(allocations->live_count + 1, sizeof *list);
  *count = 0;
  for (const struct allocation *next = TAILQ_FIRST(&allocations->live); list && next;
       next = TAILQ_NEXT(next, link))
    if (next->kind & kinds)
      list[(*count)++] = object_retain(next->memory);
  driver_unlock();
  return list;
}

bool allocation_free(cl_context context, const void *data, unsigned kinds) {
  driver_lock();
  struct allocation *allocation = find_locked(context, data);
  const bool is_start = allocation && allocation->data == data && allocation->kind & kinds;
  cl_mem memory = is_start ? allocation->memory : NULL;
  if (memory) {
    allocation->memory = NULL;
    TAILQ_REMOVE(&context->allocations.live, allocation, link);
    context->allocations.live_count--;
    context->shared_bytes -= allocation->size;
  }
  driver_unlock();
  object_release(memory);
  return memory != NULL;
}

void allocation_quarantine(cl_context context, struct allocation *allocation) {
  struct allocations *allocations = &context->allocations;
  madvise(allocation->reserved, allocation->reserved_size, MADV_DONTNEED);
  driver_lock();
  TAILQ_INSERT_TAIL(&allocations->quarantine, allocation, link);
  allocations->quarantine_count++;
  allocations->quarantine_bytes += allocation->reserved_size;
  struct allocation *oldest = TAILQ_FIRST(&allocations->quarantine);
  while (allocations->quarantine_count > QUARANTINE_COUNT ||
         allocations->quarantine_bytes > quarantine_bytes) {
    struct allocation *next = TAILQ_NEXT(oldest, link);
    TAILQ_REMOVE(&allocations->quarantine, oldest, link);
    allocations->quarantine_count--;
    allocations->quarantine_bytes -= oldest->reserved_size;
    tdelete(oldest, &allocations->tree, compare_reserved);
    discard(oldest);
    oldest = next;
  }
  driver_unlock();
}
