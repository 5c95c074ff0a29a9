#include "runner/shared.h"

#include "base/vector.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct shared_buffer {
  struct buffer *buffer;
  const char *name;
};

struct shared_buffers {
  struct shared_memory shared;          // first, so that its functions can get back here
  VECTOR(struct shared_buffer) buffers; // by address
};

static bool visit_near(struct shared_memory *shared, uint64_t address, shared_visitor *visit,
                       void *visitor) {
  const struct shared_buffers *self = (struct shared_buffers *)shared;
  const struct shared_buffer *buffers = self->buffers.items;
  size_t low = 0, high = self->buffers.count;
  while (low < high) { // to the first that does not end before the address
    const size_t middle = (low + high) / 2;
    if (buffers[middle].buffer->address + buffers[middle].buffer->size + BUFFER_MARGIN < address)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < self->buffers.count && buffers[low].buffer->address <= address + BUFFER_MARGIN;
       low++)
    visit(visitor, buffers[low].buffer, buffers[low].name);
  return true;
}

static bool visit_all(struct shared_memory *shared, shared_visitor *visit, void *visitor) {
  VECTOR_FOR_EACH (next, &((struct shared_buffers *)shared)->buffers)
    visit(visitor, next->buffer, next->name);
  return true;
}

static void explain(const struct shared_memory *shared, uint64_t address, char *text, size_t size) {
  (void)shared;
  snprintf(text, size, "at address 0x%" PRIx64 ", which is in no buffer or variable", address);
}

static int compare_addresses(const void *left_buffer, const void *right_buffer) {
  const uint64_t left = ((const struct shared_buffer *)left_buffer)->buffer->address;
  const uint64_t right = ((const struct shared_buffer *)right_buffer)->buffer->address;
  return (left > right) - (left < right);
}

struct shared_memory *shared_memory_create(struct arena *arena, const struct run_request *request,
                                           struct buffer *buffers) {
  struct shared_buffers *self = ARENA_NEW(arena, struct shared_buffers);
  self->shared = (struct shared_memory){visit_near, visit_all, explain};
  for (size_t i = 0; i < request->object_count; i++) {
    const struct run_object *object = &request->objects[i];
    if (object->is_shared && !object->parent)
      VECTOR_PUSH(
          arena, &self->buffers,
          (struct shared_buffer){&buffers[i], object->name ? object->name : "shared memory"});
  }
  if (!self->buffers.count)
    return NULL;
  qsort(self->buffers.items, self->buffers.count, sizeof *self->buffers.items, compare_addresses);
  for (size_t i = 1; i < self->buffers.count; i++) {
    const struct shared_buffer *before = &self->buffers.items[i - 1], *after = before + 1;
    if (before->buffer->address + before->buffer->size > after->buffer->address)
      arena_fail(arena, "the addresses of the shared buffers '%s' and '%s' overlap", before->name,
                 after->name);
  }
  return &self->shared;
}
