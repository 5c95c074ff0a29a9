// Mapping. The host gets a pointer to the storage itself, so the commands only keep the books:
// which ranges kernels must leave alone, and which bytes the host may have written.
#include "host/opencl/driver.h"
#include "host/opencl/memory.h"

#include <stdlib.h>
#include <string.h>

// A mapping is named by its serial, because on another queue its unmap may overtake its map.
struct mapping_work {
  struct work work;
  uint64_t serial;
};

static struct mapping **find_serial(cl_mem root, uint64_t serial) {
  struct mapping **link = &root->mappings;
  while (*link && (*link)->serial != serial)
    link = &(*link)->next;
  return link;
}

static void unlink_mapping(struct mapping **link) {
  struct mapping *mapping = *link;
  if (mapping)
    *link = mapping->next;
  free(mapping);
}

static void remove_mapping(cl_mem root, uint64_t serial) {
  driver_lock();
  unlink_mapping(find_serial(root, serial));
  driver_unlock();
}

static cl_int run_map(struct work *work) {
  cl_mem root = work->held[0];
  struct mapped_range range = {0};
  driver_lock();
  struct mapping *mapping = *find_serial(root, ((struct mapping_work *)work)->serial);
  if (mapping) {
    mapping->is_active = true;
    range = mapping->range;
  }
  driver_unlock();
  if (range.access & ACCESS_WRITE && root->buffer.undefined) // the host's stores are not seen
    memset(root->buffer.undefined + range.offset, 0, range.size);
  return CL_COMPLETE;
}

static cl_int run_unmap(struct work *work) {
  remove_mapping(work->held[0], ((struct mapping_work *)work)->serial);
  return CL_COMPLETE;
}

bool mapping_check_flags(struct call *call, cl_map_flags flags) {
  return REQUIRE(call,
                 flags == CL_MAP_WRITE_INVALIDATE_REGION ||
                     !(flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE)),
                 CL_INVALID_VALUE,
                 "map_flags must be CL_MAP_READ, CL_MAP_WRITE, both, or "
                 "CL_MAP_WRITE_INVALIDATE_REGION alone");
}

// The rows of an image's region have gaps, so only buffers are compared.
static bool clashes(cl_mem root, const struct mapping *added) {
  const struct mapped_range *range = &added->range;
  if (added->memory->type != CL_MEM_OBJECT_BUFFER || root->buffer.is_shared ||
      !(range->access & ACCESS_WRITE))
    return false;
  for (const struct mapping *other = root->mappings; other; other = other->next)
    if (other->memory == added->memory && !other->is_ending && other->range.access & ACCESS_WRITE &&
        other->range.offset < range->offset + range->size &&
        range->offset < other->range.offset + other->range.size)
      return true;
  return false;
}

void *mapping_enqueue(struct call *call, const struct submission *submission, cl_mem memory,
                      void *pointer, size_t size, cl_map_flags flags) {
  const unsigned asked =
      (flags & CL_MAP_READ ? ACCESS_READ : 0) | (flags & ~CL_MAP_READ ? ACCESS_WRITE : 0);
  if (!mapping_check_flags(call, flags) || !memory_check_host_access(call, memory, asked))
    return NULL;
  struct mapping *mapping = call_allocate(call, 1, sizeof *mapping);
  if (!mapping)
    return NULL;
  cl_mem root = memory->root;
  const size_t offset = (uint8_t *)pointer - root->buffer.data;

  driver_lock();
  const uint64_t serial = ++root->mappings_made;
  *mapping = (struct mapping){
      root->mappings, memory, pointer, {offset, size, asked ? asked : ACCESS_READ_WRITE}, serial};
  const bool is_free = !clashes(root, mapping);
  root->mappings = mapping;
  driver_unlock();

  struct mapping_work map = {{.run = run_map, .held = {root, memory}}, serial};
  if (REQUIRE(call, is_free, CL_INVALID_OPERATION,
              "the region overlaps one that is mapped for writing") &&
      scheduler_submit(call, submission, &map.work, sizeof map) == CL_SUCCESS)
    return pointer;
  remove_mapping(root, serial);
  return NULL;
}

bool mapping_enqueue_end(struct call *call, const struct submission *submission, cl_mem memory,
                         const void *pointer) {
  struct mapping_work unmap = {{.run = run_unmap, .held = {memory->root, memory}}};
  driver_lock();
  struct mapping *mapping = memory->root->mappings;
  while (mapping &&
         (mapping->memory != memory || mapping->pointer != pointer || mapping->is_ending))
    mapping = mapping->next;
  if (mapping) {
    mapping->is_ending = true;
    unmap.serial = mapping->serial;
  }
  driver_unlock();
  if (unmap.serial)
    scheduler_submit(call, submission, &unmap.work, sizeof unmap);
  return unmap.serial;
}

cl_uint mapping_count(cl_mem memory) {
  cl_uint count = 0;
  driver_lock();
  for (const struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next)
    count += mapping->memory == memory && !mapping->is_ending;
  driver_unlock();
  return count;
}

void mapping_forget(cl_mem memory) {
  driver_lock();
  for (struct mapping **link = &memory->root->mappings; *link;)
    if ((*link)->memory == memory)
      unlink_mapping(link);
    else
      link = &(*link)->next;
  driver_unlock();
}

static struct buffer *copy_with_ranges(cl_mem memory, size_t count, struct arena *arena) {
  struct buffer *copy = ARENA_NEW(arena, struct buffer);
  struct mapped_range *ranges = ARENA_ARRAY(arena, struct mapped_range, count);
  if (!copy || !ranges)
    return NULL;
  *copy = memory->buffer;
  copy->parent = &memory->root->buffer;
  copy->mapped = ranges;
  const size_t first = copy->data - copy->parent->data, last = first + copy->size;
  for (const struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next) {
    const struct mapped_range *range = &mapping->range;
    const size_t begin = range->offset > first ? range->offset : first;
    const size_t end = range->offset + range->size < last ? range->offset + range->size : last;
    if (mapping->is_active && begin < end)
      ranges[copy->mapped_count++] =
          (struct mapped_range){begin - first, end - begin, range->access};
  }
  return copy;
}

struct buffer *mapping_snapshot(cl_mem memory, struct arena **arena) {
  struct buffer *buffer = &memory->buffer;
  size_t count = 0;
  driver_lock();
  for (const struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next)
    count += mapping->is_active;
  if (count)
    buffer = *arena || (*arena = arena_create()) ? copy_with_ranges(memory, count, *arena) : NULL;
  driver_unlock();
  return buffer;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_UNMAP_MEM_OBJECT, false);
  if (submission_check(&call, &submission) &&
      memory_check_in(&call, command_queue->context, memobj, MEMORY_BUFFER | MEMORY_IMAGE) &&
      !mapping_enqueue_end(&call, &submission, memobj, mapped_ptr))
    REFUSE(&call, CL_INVALID_VALUE, "mapped_ptr is not a live mapping of this memory object");
  return call.status;
}
