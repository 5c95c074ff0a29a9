#include "host/opencl/reach.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool reach_set_pointers(struct api_call *call, struct reach *reach, const void *pointers,
                        size_t count) {
  const void **copy = NULL;
  if (count) {
    copy = (const void **)call_allocate(call, count, sizeof *copy);
    if (!copy)
      return false;
    memcpy((void *)copy, pointers, count * sizeof *copy);
  }
  free((void *)reach->pointers);
  reach->pointers = copy;
  reach->pointer_count = count;
  return true;
}

bool reach_copy(struct api_call *call, struct reach *copy, const struct reach *reach) {
  copy->kinds = reach->kinds;
  return reach_set_pointers(call, copy, (const void *)reach->pointers, reach->pointer_count);
}

bool reach_includes(const struct reach *reach, const struct allocation *allocation) {
  bool is_included = allocation->kind & reach->kinds;
  for (size_t i = 0; !is_included && i < reach->pointer_count; i++)
    is_included = allocation_holds(allocation, reach->pointers[i], 0);
  return is_included;
}

// Takes the reference, and accepts NULL.
static bool give(struct launch_reach *self, cl_mem memory, shared_visitor *visit, void *visitor) {
  if (!memory)
    return true;
  text_append(&self->held, (const void *)&memory, sizeof memory);
  if (self->held.failed) {
    object_release(memory);
    return false;
  }
  visit(visitor, &memory->buffer, allocation_kind_name(memory->allocation->kind));
  return true;
}

static bool visit_near(struct shared_memory *shared, uint64_t address, shared_visitor *visit,
                       void *visitor) {
  struct launch_reach *self = (struct launch_reach *)shared;
  const struct allocation allocation = allocation_near(self->context, (void *)(uintptr_t)address);
  if (reach_includes(self->reach, &allocation))
    return give(self, allocation.memory, visit, visitor);
  object_release(allocation.memory);
  return true;
}

static bool visit_all(struct shared_memory *shared, shared_visitor *visit, void *visitor) {
  struct launch_reach *self = (struct launch_reach *)shared;
  const struct reach *reach = self->reach;
  size_t count = 0;
  cl_mem *list = reach->kinds ? allocation_list(self->context, reach->kinds, &count) : NULL;
  bool ok = list || !reach->kinds;
  for (size_t i = 0; i < count; i++)
    ok &= give(self, list[i], visit, visitor);
  free((void *)list);
  for (size_t i = 0; ok && i < reach->pointer_count; i++)
    ok = give(self, allocation_find(self->context, reach->pointers[i], 0), visit, visitor);
  return ok;
}

static void explain(const struct shared_memory *shared, uint64_t address, char *text, size_t size) {
  const struct launch_reach *self = (const struct launch_reach *)shared;
  const struct allocation allocation = allocation_near(self->context, (void *)(uintptr_t)address);
  const char *reason = !allocation.memory ? "has been freed"
                       : reach_includes(self->reach, &allocation)
                           ? "the kernel did not have when it started"
                           : "is neither an argument nor declared with clSetKernelExecInfo";
  if (allocation.data)
    snprintf(text, size, "at offset %td of %s (%zu bytes) that %s",
             (ptrdiff_t)(address - (uintptr_t)allocation.data),
             allocation_kind_name(allocation.kind), allocation.size, reason);
  else
    snprintf(text, size,
             "through a pointer to no buffer or variable, and to no SVM or USM of this context; a "
             "kernel cannot use plain host memory");
  object_release(allocation.memory);
}

struct launch_reach reach_begin(cl_context context, const struct reach *reach) {
  return (struct launch_reach){{visit_near, visit_all, explain}, context, reach};
}

void reach_end(struct launch_reach *self) {
  const cl_mem *held = (const cl_mem *)self->held.data;
  for (size_t i = 0; i < self->held.size / sizeof *held; i++)
    object_release(held[i]);
  text_free(&self->held);
}
