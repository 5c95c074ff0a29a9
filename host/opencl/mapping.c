// Mapping. The host gets a pointer to the storage itself, so the commands only keep the books:
// which ranges kernels must leave alone, and which bytes the host may have written.
//
// The host's stores are not seen. So when it maps memory only to write it, each unset word gets a
// marker, and the words that still hold it at the unmap are unset again.
#include "host/opencl/mapping.h"

#include "host/opencl/driver.h"
#include "host/opencl/transfer.h"

#include <stdlib.h>
#include <string.h>

// A signalling NaN, and an unlikely integer.
static const uint32_t unset_marker = 0xffa5c39d;
enum { WORD_SIZE = sizeof unset_marker };

// Kept with the root, from when the map is enqueued until the unmap has run.
struct mapping {
  struct mapping *next;
  cl_mem memory; // through which it was mapped; it dies with this object
  void *pointer;
  struct mapped_range range; // in the root
  uint64_t serial;
  bool is_active;     // the map has run
  bool is_write_only; // the host has not asked to read
  bool has_markers;
  bool is_ending;  // the unmap is enqueued
  bool is_watched; // the host may only read it, and `hash` is of what it held at the map
  uint64_t hash;
};

// A mapping is named by its serial, because on another queue its unmap may overtake its map.
struct mapping_work {
  struct work work;
  uint64_t serial;
  const char *call;
  const void *pointer;
  size_t size;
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

// The whole words of a range.
struct mapping_words {
  uint8_t *data, *undefined;
  size_t count;
};

static struct mapping_words words_in(cl_mem root, struct mapped_range range) {
  const size_t first = (range.offset + WORD_SIZE - 1) / WORD_SIZE;
  const size_t end = (range.offset + range.size) / WORD_SIZE;
  return (struct mapping_words){root->buffer.data + first * WORD_SIZE,
                                root->buffer.undefined + first * WORD_SIZE,
                                end > first ? end - first : 0};
}

// False if all are set.
static bool place_markers(struct mapping_words words) {
  const uint32_t unwritten = UINT32_MAX;
  bool has_markers = false;
  for (size_t at = 0; at < words.count * WORD_SIZE; at += WORD_SIZE)
    if (memcmp(words.undefined + at, &unwritten, WORD_SIZE) == 0) {
      memcpy(words.data + at, &unset_marker, WORD_SIZE);
      has_markers = true;
    }
  return has_markers;
}

static bool has_marker(struct mapping_words words, size_t index) {
  return memcmp(words.data + index * WORD_SIZE, &unset_marker, WORD_SIZE) == 0;
}

// Much random data will hold the marker somewhere, so one counts only beside another or at an end.
static void collect_markers(struct mapping_words words) {
  bool follows_marker = true;
  for (size_t i = 0; i < words.count; i++) {
    const bool is_unset = has_marker(words, i) &&
                          (follows_marker || i + 1 == words.count || has_marker(words, i + 1));
    if (is_unset) {
      memset(words.data + i * WORD_SIZE, 0, WORD_SIZE);
      memset(words.undefined + i * WORD_SIZE, BUFFER_BYTE_UNWRITTEN, WORD_SIZE);
    }
    follows_marker = is_unset;
  }
}

// The rows of an image's region whose box_span is `span`. Other commands may use the gaps.
static struct extent extent_of_span(struct box box, size_t span) {
  const size_t last_in_slice = (span - 1) % box.slice_pitch;
  return (struct extent){last_in_slice % box.row_pitch + 1, last_in_slice / box.row_pitch + 1,
                         (span - 1) / box.slice_pitch + 1};
}

static struct box box_of(const struct mapping *mapping) {
  cl_mem memory = mapping->memory;
  return (struct box){memory, mapping->pointer, memory->image.row_pitch, memory->image.slice_pitch};
}

static struct extent extent_of(const struct mapping *mapping) {
  return mapping->memory->type == CL_MEM_OBJECT_BUFFER
             ? extent_of_bytes(mapping->range.size)
             : extent_of_span(box_of(mapping), mapping->range.size);
}

static bool meets(const struct mapping *mapping, struct box box, struct extent extent) {
  return mapping->is_active && boxes_overlap(box_of(mapping), extent_of(mapping), box, extent);
}

// The map and the unmap stand for the host's accesses between them.
static void note_access(const struct work *work, const struct mapping *mapping) {
  transfer_note_access(work->footprint, ((const struct mapping_work *)work)->call, box_of(mapping),
                       extent_of(mapping), mapping->range.access & ACCESS_WRITE);
}

// Where a mapping for writing overlaps one for reading, the host may write.
static void start_watching(cl_mem root, struct mapping *added) {
  const bool writes = added->range.access & ACCESS_WRITE;
  added->is_watched = !writes;
  for (struct mapping *other = root->mappings; other; other = other->next) {
    if (other == added || !meets(other, box_of(added), extent_of(added)))
      continue;
    other->is_watched &= !writes;
    added->is_watched &= !(other->range.access & ACCESS_WRITE);
  }
  if (added->is_watched)
    added->hash = box_hash(box_of(added), extent_of(added));
}

// Mapped memory may be the host's side of a transfer, as with a pinned staging buffer. Transfers
// that use other memory are still checked.
static void finish_transfers_in_range(const struct work *work) {
  const struct mapping_work *self = (const struct mapping_work *)work;
  if (pending_overlaps(self->pointer, self->size))
    pending_settle(work->tick);
  pending_excuse(self->pointer, self->size);
}

static cl_int run_map(struct work *work) {
  cl_mem root = work->held[0];
  finish_transfers_in_range(work);
  driver_lock();
  struct mapping *mapping = *find_serial(root, ((struct mapping_work *)work)->serial);
  if (mapping) {
    const struct mapped_range range = mapping->range;
    mapping->is_active = true;
    note_access(work, mapping);
    if (driver_checks_host())
      start_watching(root, mapping);
    if (range.access & ACCESS_WRITE && root->buffer.undefined) {
      mapping->has_markers = mapping->is_write_only && place_markers(words_in(root, range));
      memset(root->buffer.undefined + range.offset, BUFFER_BYTE_WRITTEN, range.size);
    }
  }
  driver_unlock();
  finish_transfers_in_range(work); // those that were enqueued meanwhile
  return CL_COMPLETE;
}

static cl_int run_unmap(struct work *work) {
  cl_mem root = work->held[0];
  finish_transfers_in_range(work);
  driver_lock();
  struct mapping **link = find_serial(root, ((struct mapping_work *)work)->serial);
  const struct mapping mapping = *link ? **link : (struct mapping){0};
  unlink_mapping(link);
  if (mapping.serial)
    note_access(work, &mapping);
  if (mapping.has_markers)
    collect_markers(words_in(root, mapping.range));
  driver_unlock();
  finish_transfers_in_range(work); // those that were enqueued meanwhile
  if (mapping.is_watched && box_hash(box_of(&mapping), extent_of(&mapping)) != mapping.hash)
    context_report_misuse(root->context, ((struct mapping_work *)work)->call,
                          "map it with CL_MAP_WRITE too",
                          "the host wrote to a region (%zu bytes) that was mapped only for reading",
                          extent_size(extent_of(&mapping)));
  return CL_COMPLETE;
}

// A pointer into mapped SVM is also how the host names its own side of a copy, so SVM is exempt.
void mapping_check_command(const char *call, struct box box, struct extent extent,
                           enum access access) {
  if (!box.memory || !driver_checks_host())
    return;
  const bool writes = access == ACCESS_WRITE;
  enum access mapped_for = ACCESS_NONE;
  driver_lock();
  for (struct mapping *mapping = box.memory->root->mappings; mapping; mapping = mapping->next) {
    if (!meets(mapping, box, extent))
      continue;
    mapping->is_watched &= !writes;
    if (!box.memory->allocation)
      mapped_for |= mapping->range.access;
  }
  driver_unlock();
  if (writes ? mapped_for : mapped_for & ACCESS_WRITE)
    context_report_misuse(box.memory->context, call, "unmap the region before this command",
                          "the command %s a region that the host has mapped for %s",
                          writes ? "writes to" : "reads from",
                          mapped_for & ACCESS_WRITE ? "writing" : "reading");
}

void mapping_stop_watching(cl_mem memory) {
  driver_lock();
  for (struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next)
    mapping->is_watched = false;
  driver_unlock();
}

bool mapping_check_flags(struct api_call *call, cl_map_flags flags) {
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

void *mapping_enqueue(struct api_call *call, const struct submission *submission, cl_mem memory,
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
  mapping->is_write_only = asked == ACCESS_WRITE;
  root->mappings = mapping;
  driver_unlock();

  struct mapping_work map = {
      {.run = run_map, .held = {root, memory}}, serial, call->name, pointer, size};
  if (REQUIRE(call, is_free, CL_INVALID_OPERATION,
              "the region overlaps one that is mapped for writing") &&
      scheduler_submit(call, submission, &map.work, sizeof map) == CL_SUCCESS)
    return pointer;
  remove_mapping(root, serial);
  return NULL;
}

bool mapping_enqueue_end(struct api_call *call, const struct submission *submission, cl_mem memory,
                         const void *pointer) {
  struct mapping_work unmap = {
      {.run = run_unmap, .held = {memory->root, memory}}, .call = call->name, .pointer = pointer};
  driver_lock();
  struct mapping *mapping = memory->root->mappings;
  while (mapping &&
         (mapping->memory != memory || mapping->pointer != pointer || mapping->is_ending))
    mapping = mapping->next;
  if (mapping) {
    mapping->is_ending = true;
    unmap.serial = mapping->serial;
    unmap.size = mapping->range.size;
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
  struct buffer *copy = ARENA_TRY_NEW(arena, struct buffer);
  struct mapped_range *ranges = ARENA_TRY_ARRAY(arena, struct mapped_range, count);
  if (!copy || !ranges)
    return NULL;
  *copy = memory->buffer;
  copy->mapped = ranges;
  const size_t first = copy->data - memory->root->buffer.data, last = first + copy->size;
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
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_UNMAP_MEM_OBJECT, false);
  if (submission_check(&call, &submission) &&
      memory_check_in(&call, command_queue->context, memobj, MEMORY_BUFFER | MEMORY_IMAGE) &&
      !mapping_enqueue_end(&call, &submission, memobj, mapped_ptr))
    REFUSE(&call, CL_INVALID_VALUE, "mapped_ptr is not a live mapping of this memory object");
  return call.status;
}
