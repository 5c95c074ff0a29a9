// The entry point that runs one of the host's own functions as a command.
#include "host/opencl/memory.h"

#include <stdlib.h>
#include <string.h>

struct native_work {
  struct work work;
  void(CL_CALLBACK *function)(void *);
  void *arguments;
  cl_mem *memories; // retained
  size_t memory_count;
};

static cl_int run_native(struct work *work) {
  const struct native_work *self = (struct native_work *)work;
  for (size_t i = 0; i < self->memory_count; i++) { // the function's stores are not seen
    const struct buffer *buffer = &self->memories[i]->buffer;
    if (buffer->undefined)
      memset(buffer->undefined, 0, buffer->size);
  }
  if (work->footprint && self->memory_count)
    history_skip(work->footprint, "a native kernel");
  self->function(self->arguments);
  return CL_COMPLETE;
}

static void dispose_native(struct work *work) {
  struct native_work *self = (struct native_work *)work;
  while (self->memory_count)
    object_release(self->memories[--self->memory_count]);
  free((void *)self->memories);
  free(self->arguments);
}

// Puts the address of a buffer's storage where the host's arguments have its handle.
static bool pass_buffer(struct api_call *call, cl_context context, cl_mem memory, size_t offset,
                        size_t size, struct native_work *self) {
  if (!memory_check_in(call, context, memory, MEMORY_BUFFER) ||
      !REQUIRE(call, offset < size && size - offset >= sizeof(void *), CL_INVALID_VALUE,
               "an entry of args_mem_loc does not point into args"))
    return false;
  memcpy((uint8_t *)self->arguments + offset, (void *)&memory->buffer.data, sizeof(void *));
  self->memories[self->memory_count++] = object_retain(memory);
  return true;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *),
                             void *args, size_t cb_args, cl_uint num_mem_objects,
                             const cl_mem *mem_list, const void **args_mem_loc,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                             cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_NATIVE_KERNEL, false);
  if (!submission_check(&call, &submission) ||
      !REQUIRE(&call, user_func, CL_INVALID_VALUE, "user_func is NULL") ||
      !REQUIRE(&call, !args == !cb_args && (args || !num_mem_objects), CL_INVALID_VALUE,
               "args does not agree with cb_args and num_mem_objects") ||
      !REQUIRE(&call, !num_mem_objects == !mem_list && !num_mem_objects == !args_mem_loc,
               CL_INVALID_VALUE, "num_mem_objects does not agree with its lists"))
    return call.status;
  struct native_work self = {
      .work = {run_native, dispose_native, .may_use_host_memory = true},
      .function = user_func,
      .arguments = args ? call_allocate(&call, 1, cb_args) : NULL,
      .memories = call_allocate(&call, num_mem_objects, sizeof(cl_mem)),
  };
  bool ok = call.status == CL_SUCCESS;
  if (ok && args)
    memcpy(self.arguments, args, cb_args);
  for (cl_uint i = 0; ok && i < num_mem_objects; i++)
    ok = pass_buffer(&call, command_queue->context, mem_list[i],
                     (uintptr_t)args_mem_loc[i] - (uintptr_t)args, cb_args, &self);
  if (ok)
    return scheduler_submit(&call, &submission, &self.work, sizeof self);
  dispose_native(&self.work);
  return call.status;
}
