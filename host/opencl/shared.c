// Shared virtual memory. Each context keeps its allocations in a tree, ordered by address, which
// holds one reference to each. Commands hold more, so freeing one under a kernel harms nothing.
#include "host/opencl/driver.h"
#include "host/opencl/transfer.h"

#include <search.h>
#include <stdlib.h>

enum { MAX_ALIGNMENT = 1 << 20 };

// Buffers that touch compare equal, so an empty one finds the allocation that holds or ends at it.
// Allocations never touch, since each has a spare byte after it.
static int compare_places(const void *left, const void *right) {
  const struct buffer *first = left, *second = right;
  if ((uintptr_t)first->data + first->size < (uintptr_t)second->data)
    return -1;
  return (uintptr_t)second->data + second->size < (uintptr_t)first->data;
}

static cl_mem owner_of(const void *node) {
  return (cl_mem)(*(char *const *)node - offsetof(struct _cl_mem, buffer));
}

static cl_mem find_locked(cl_context context, const void *address) {
  const struct buffer key = {.data = (uint8_t *)address};
  const void *node = tfind(&key, &context->shared, compare_places);
  return node ? owner_of(node) : NULL;
}

cl_mem shared_find(cl_context context, const void *address, size_t size) {
  driver_lock();
  cl_mem memory = find_locked(context, address);
  if (memory && size > (size_t)(memory->buffer.data + memory->buffer.size - (uint8_t *)address))
    memory = NULL;
  object_retain(memory);
  driver_unlock();
  return memory;
}

static void collect(const void *node, VISIT visit, void *cursor) {
  if (visit == postorder || visit == leaf)
    *(*(cl_mem **)cursor)++ = object_retain(owner_of(node));
}

cl_mem *shared_list(cl_context context, size_t *count) {
  driver_lock();
  cl_mem *list = calloc(context->shared_count + 1, sizeof *list), *cursor = list;
  *count = list ? context->shared_count : 0;
  if (list)
    twalk_r(context->shared, collect, &cursor);
  driver_unlock();
  return list;
}

static bool check_allocation(struct call *call, cl_svm_mem_flags flags, size_t size,
                             cl_uint alignment) {
  const cl_svm_mem_flags known =
      MEMORY_KERNEL_ACCESS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  const size_t limit = driver_get()->max_allocation;
  return REQUIRE(call, !(flags & ~known), CL_INVALID_VALUE, "the flags have unknown bits") &&
         memory_check_flags(call, flags & MEMORY_KERNEL_ACCESS) &&
         REQUIRE(call, !(flags & CL_MEM_SVM_ATOMICS) || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER,
                 CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER") &&
         REQUIRE(call, size && size <= limit, CL_INVALID_BUFFER_SIZE,
                 "size is %zu, and must be from 1 to %zu", size, limit) &&
         REQUIRE(call, is_at_most_one_bit(alignment) && alignment <= MAX_ALIGNMENT,
                 CL_INVALID_VALUE, "alignment is %u, not a power of two up to %d", alignment,
                 MAX_ALIGNMENT);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  struct call call = CALL(NULL);
  if (!object_check(&call, &context_class, context) ||
      !check_allocation(&call, flags, size, alignment))
    return NULL;
  cl_mem memory = memory_create(&call, context, CL_MEM_OBJECT_BUFFER, flags, NULL);
  // The host writes fine-grained memory unseen, so all of it counts as defined.
  if (memory && memory_allocate(&call, memory, size,
                                alignment > BUFFER_ALIGNMENT ? alignment : BUFFER_ALIGNMENT,
                                flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)) {
    memory->buffer.is_shared = true;
    driver_lock();
    const bool added = tsearch(&memory->buffer, &context->shared, compare_places);
    context->shared_count += added;
    driver_unlock();
    if (REQUIRE(&call, added, CL_OUT_OF_HOST_MEMORY, "out of memory"))
      return memory->buffer.data;
  }
  object_release(memory);
  return NULL;
}

static void free_allocation(struct call *call, cl_context context, const void *pointer) {
  driver_lock();
  cl_mem memory = find_locked(context, pointer);
  const bool is_start = memory && memory->buffer.data == pointer;
  if (is_start) {
    tdelete(&memory->buffer, &context->shared, compare_places);
    context->shared_count--;
  }
  driver_unlock();
  if (is_start)
    object_release(memory);
  else if (pointer)
    REFUSE(call, CL_INVALID_VALUE, "the pointer has been freed, or is not from clSVMAlloc");
}

void clSVMFree(cl_context context, void *svm_pointer) {
  struct call call = CALL(NULL);
  if (object_check(&call, &context_class, context))
    free_allocation(&call, context, svm_pointer);
}

typedef void(CL_CALLBACK *free_function)(cl_command_queue, cl_uint, void *[], void *);

struct free_work {
  struct work work; // holds the queue
  void **pointers;
  cl_uint count;
  free_function function;
  void *data;
};

static cl_int run_free(struct work *work) {
  const struct free_work *self = (struct free_work *)work;
  cl_command_queue queue = work->held[0];
  struct call call = call_begin("clEnqueueSVMFree", NULL);
  if (self->function)
    self->function(queue, self->count, self->pointers, self->data);
  for (cl_uint i = 0; !self->function && i < self->count; i++)
    free_allocation(&call, queue->context, self->pointers[i]);
  return CL_COMPLETE;
}

static void dispose_free(struct work *work) {
  free((void *)((struct free_work *)work)->pointers);
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void *svm_pointers[], free_function pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_FREE, false);
  if (!submission_check(&call, &submission) ||
      !REQUIRE(&call, !num_svm_pointers == !svm_pointers, CL_INVALID_VALUE,
               "num_svm_pointers does not agree with svm_pointers"))
    return call.status;
  void **pointers = call_allocate(&call, num_svm_pointers, sizeof *pointers);
  if (!pointers)
    return call.status;
  for (cl_uint i = 0; i < num_svm_pointers; i++)
    pointers[i] = svm_pointers[i];
  struct free_work work = {{run_free, dispose_free, {command_queue}},
                           pointers,
                           num_svm_pointers,
                           pfn_free_func,
                           user_data};
  return scheduler_submit(&call, &submission, &work.work, sizeof work);
}

// The range may be in the host's own memory, but must not run off the end of an allocation.
// The caller releases the box's memory either way.
static bool locate(struct call *call, cl_context context, const void *pointer, size_t size,
                   struct box *box) {
  *box = box_on_host(pointer);
  box->memory = shared_find(context, pointer, 1);
  return REQUIRE(call, pointer, CL_INVALID_VALUE, "a pointer is NULL") &&
         (!box->memory ||
          memory_check_range(call, box->memory, box->data - box->memory->buffer.data, size));
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MEMCPY, blocking_copy);
  struct box to = {0}, from = {0};
  if (submission_check(&call, &submission) &&
      locate(&call, command_queue->context, dst_ptr, size, &to) &&
      locate(&call, command_queue->context, src_ptr, size, &from))
    transfer_copy(&call, &submission, to, from, extent_of_bytes(size));
  object_release(to.memory);
  object_release(from.memory);
  return call.status;
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MEMFILL, false);
  struct box to = {0};
  if (submission_check(&call, &submission) &&
      locate(&call, command_queue->context, svm_ptr, size, &to) &&
      transfer_check_pattern(&call, pattern, pattern_size, (uintptr_t)svm_ptr, size))
    transfer_fill(&call, &submission, to, extent_of_bytes(size), pattern, pattern_size);
  object_release(to.memory);
  return call.status;
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MAP, blocking_map);
  struct box box = {0};
  if (submission_check(&call, &submission) &&
      locate(&call, command_queue->context, svm_ptr, size, &box) &&
      REQUIRE(&call, size, CL_INVALID_VALUE, "size is 0") && mapping_check_flags(&call, flags)) {
    if (box.memory && !(box.memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
      mapping_enqueue(&call, &submission, box.memory, svm_ptr, size, flags);
    else
      scheduler_submit(&call, &submission, NULL, 0);
  }
  object_release(box.memory);
  return call.status;
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_UNMAP, false);
  struct box box = {0};
  if (submission_check(&call, &submission) &&
      locate(&call, command_queue->context, svm_ptr, 0, &box) &&
      !(box.memory && mapping_enqueue_end(&call, &submission, box.memory, svm_ptr)))
    scheduler_submit(&call, &submission, NULL, 0);
  object_release(box.memory);
  return call.status;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  struct call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MIGRATE_MEM, false);
  if (!submission_check(&call, &submission) || !memory_check_migration(&call, flags) ||
      !REQUIRE(&call, num_svm_pointers && svm_pointers, CL_INVALID_VALUE, "there are no pointers"))
    return call.status;
  for (cl_uint i = 0; i < num_svm_pointers; i++) {
    cl_mem memory = shared_find(command_queue->context, svm_pointers[i], sizes ? sizes[i] : 0);
    if (!memory)
      return REFUSE(&call, CL_INVALID_VALUE, "range %u is not inside an SVM allocation", i);
    object_release(memory);
  }
  return scheduler_submit(&call, &submission, NULL, 0);
}
