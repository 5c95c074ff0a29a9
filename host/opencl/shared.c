// The entry points for shared virtual memory.
#include "host/opencl/driver.h"
#include "host/opencl/mapping.h"
#include "host/opencl/transfer.h"

#include <stdlib.h>

enum { MAX_ALIGNMENT = 1 << 20 };

static bool check_allocation(struct api_call *call, cl_svm_mem_flags flags, size_t size,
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
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &context_class, context) ||
      !check_allocation(&call, flags, size, alignment))
    return NULL;
  const struct allocation wanted = {.size = size, .alignment = alignment, .kind = ALLOCATION_SVM};
  return allocation_create(&call, context, wanted, flags);
}

static void free_allocation(struct api_call *call, cl_context context, const void *pointer) {
  if (pointer && !allocation_free(context, pointer, ALLOCATION_SVM))
    REFUSE(call, CL_INVALID_VALUE, "the pointer has been freed, or is not from clSVMAlloc");
}

void clSVMFree(cl_context context, void *svm_pointer) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &context_class, context))
    return;
  cl_mem memory = driver_checks_host() ? allocation_find(context, svm_pointer, 0) : NULL;
  if (memory && scheduler_has_direct_user(memory))
    context_report_misuse(context, call.name,
                          "clSVMFree does not wait: wait for the command, or use clEnqueueSVMFree",
                          "%s (%zu bytes) is freed before a command that uses it has finished",
                          allocation_kind_name(memory->allocation->kind), memory->buffer.size);
  object_release(memory);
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
  struct api_call call = call_begin("clEnqueueSVMFree", NULL);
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
  struct api_call call = CALL(NULL);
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
  work.work.may_use_host_memory = pfn_free_func != NULL;
  return scheduler_submit(&call, &submission, &work.work, sizeof work);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event) {
  return transfer_copy_at(CALL(NULL), SUBMISSION(CL_COMMAND_SVM_MEMCPY, blocking_copy), dst_ptr,
                          src_ptr, size);
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
  return transfer_fill_at(CALL(NULL), SUBMISSION(CL_COMMAND_SVM_MEMFILL, false), svm_ptr, size,
                          pattern, pattern_size);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MAP, blocking_map);
  struct box box = {0};
  if (submission_check(&call, &submission) &&
      box_at(&call, command_queue->context, svm_ptr, size, &box) &&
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
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_UNMAP, false);
  struct box box = {0};
  if (submission_check(&call, &submission) &&
      box_at(&call, command_queue->context, svm_ptr, 0, &box) &&
      !(box.memory && mapping_enqueue_end(&call, &submission, box.memory, svm_ptr)))
    scheduler_submit(&call, &submission, NULL, 0);
  object_release(box.memory);
  return call.status;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_SVM_MIGRATE_MEM, false);
  if (!submission_check(&call, &submission) || !memory_check_migration(&call, flags) ||
      !REQUIRE(&call, num_svm_pointers && svm_pointers, CL_INVALID_VALUE, "there are no pointers"))
    return call.status;
  for (cl_uint i = 0; i < num_svm_pointers; i++) {
    cl_mem memory = allocation_find(command_queue->context, svm_pointers[i], sizes ? sizes[i] : 0);
    if (!memory)
      return REFUSE(&call, CL_INVALID_VALUE, "range %u is not inside an SVM allocation", i);
    object_release(memory);
  }
  return scheduler_submit(&call, &submission, NULL, 0);
}
