// The entry points that run kernels.
#include "host/opencl/driver.h"
#include "host/opencl/kernel.h"

#include <stdlib.h>
#include <string.h>

// A kernel's arguments as they were when it was enqueued. One block holds the three arrays.
struct kernel_work {
  struct work work; // holds the kernel
  struct launch launch;
  struct argument *arguments;
  cl_mem *memories; // retained; one for each argument, or NULL
  bool reaches_shared;
};

static void dispose_kernel(struct work *work) {
  struct kernel_work *self = (struct kernel_work *)work;
  for (size_t i = 0; i < self->launch.argument_count; i++)
    object_release(self->memories[i]);
  free(self->arguments);
}

static bool capture_argument(struct call *call, cl_kernel kernel, size_t index,
                             const uint8_t *values, struct kernel_work *self) {
  const struct kernel_argument *set = &kernel->arguments[index];
  const struct parameter *parameter = &kernel->signature->parameters[index];
  struct argument *argument = &self->arguments[index];
  *argument = (struct argument){.kind = parameter->kind,
                                .value = values + set->value_offset,
                                .size = set->size,
                                .sampler = set->sampler};
  if (!REQUIRE(call, set->is_set, CL_INVALID_KERNEL_ARGS, "argument %zu (%s) of '%s' is not set",
               index, parameter->name, kernel->signature->name) ||
      (set->memory && !kernel_check_memory(call, kernel, index, set->memory)))
    return false;
  cl_mem memory = self->memories[index] =
      set->shared_pointer ? shared_find(kernel->program->context, set->shared_pointer, 0)
                          : object_retain(set->memory);
  if (!memory)
    return REQUIRE(call, !set->shared_pointer, CL_INVALID_OPERATION,
                   "argument %zu (%s) of '%s' points to SVM that has been freed", index,
                   parameter->name, kernel->signature->name);
  self->reaches_shared |= memory->buffer.is_shared;
  if (set->shared_pointer)
    argument->offset = (const uint8_t *)set->shared_pointer - memory->buffer.data;
  argument->buffer = parameter->kind == PARAMETER_BUFFER ? &memory->buffer : NULL;
  argument->image = parameter->kind == PARAMETER_IMAGE ? &memory->image : NULL;
  argument->pipe = memory->pipe;
  return true;
}

// Once this has allocated, the work must be disposed of.
static bool capture_arguments(struct call *call, cl_kernel kernel, struct kernel_work *self) {
  const size_t count = kernel->signature->parameter_count;
  self->arguments = call_allocate(
      call, 1, count * (sizeof(struct argument) + sizeof(cl_mem)) + kernel->values_size);
  if (!self->arguments)
    return false;
  self->memories = (cl_mem *)(self->arguments + count);
  self->launch.arguments = self->arguments;
  self->launch.argument_count = count;
  const uint8_t *values =
      memcpy((void *)(self->memories + count), kernel->values, kernel->values_size);
  for (size_t i = 0; i < count; i++)
    if (!capture_argument(call, kernel, i, values, self))
      return false;
  return true;
}

// What is mapped is known only when the kernel's turn has come.
static bool see_mappings(struct kernel_work *self, struct arena **arena) {
  for (size_t i = 0; i < self->launch.argument_count; i++) {
    struct argument *argument = &self->arguments[i];
    cl_mem memory = self->memories[i];
    struct buffer *seen = memory ? mapping_snapshot(memory, arena) : NULL;
    if (!memory || seen == &memory->buffer)
      continue;
    if (!seen)
      return false;
    if (argument->buffer) {
      argument->buffer = seen;
      continue;
    }
    argument->image = arena_copy(*arena, &memory->image, sizeof memory->image);
    if (!argument->image)
      return false;
    argument->image->buffer = seen;
  }
  return true;
}

static enum launch_outcome run_with_shared(cl_kernel kernel, struct launch *launch,
                                           struct error *error) {
  size_t count = 0;
  cl_mem *allocations = shared_list(kernel->program->context, &count);
  struct buffer **buffers = calloc(count + 1, sizeof *buffers);
  enum launch_outcome outcome = LAUNCH_FAILED;
  if ((allocations && buffers) || error_out_of_memory(error)) {
    for (size_t i = 0; i < count; i++)
      buffers[i] = &allocations[i]->buffer;
    launch->shared_buffers = buffers;
    launch->shared_buffer_count = count;
    outcome = device_run(driver_get()->device, kernel->code, launch, error);
  }
  while (count)
    object_release(allocations[--count]);
  free((void *)allocations);
  free((void *)buffers);
  return outcome;
}

static cl_int run_kernel(struct work *work) {
  struct kernel_work *self = (struct kernel_work *)work;
  struct driver *driver = driver_get();
  cl_kernel kernel = work->held[0];
  struct arena *arena = NULL;
  struct error error;
  enum launch_outcome outcome = LAUNCH_FAILED;
  self->launch.footprint = work->footprint;
  if (reporter_begin_launch(&driver->reporter, &self->launch, &error) &&
      (see_mappings(self, &arena) || error_out_of_memory(&error)))
    outcome = self->reaches_shared
                  ? run_with_shared(kernel, &self->launch, &error)
                  : device_run(driver->device, kernel->code, &self->launch, &error);
  arena_destroy(arena);
  // The host has to be told why a kernel stopped, even if it is an ignored one.
  if (outcome == LAUNCH_FINISHED &&
      driver_options_ignore_kernel(&driver->options, kernel->signature->name))
    findings_clear(self->launch.findings);

  struct text news = {0};
  reporter_end_launch(&driver->reporter, &self->launch, &kernel->program->built.binary.files,
                      &news);
  if (outcome == LAUNCH_FAILED) {
    error_prefix(&error, "kernel '%s'", kernel->signature->name);
    reporter_failure(&driver->reporter, error.message);
    text_append_string(&news, error.message);
  }
  if (news.size)
    context_notify(kernel->program->context, news.data);
  text_free(&news);
  return outcome == LAUNCH_FINISHED ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static bool check_local_size(struct call *call, cl_kernel kernel, const struct range *range) {
  const size_t *local = range->local, *required = kernel->signature->required_local_size;
  for (unsigned d = 0; d < 3; d++)
    if (!REQUIRE(call, local[d] <= LAUNCH_MAX_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE,
                 "the local size in dimension %u is %zu, and the most is %d", d, local[d],
                 LAUNCH_MAX_GROUP_SIZE))
      return false;
  const size_t size = local[0] * local[1] * local[2];
  return REQUIRE(call, size && size <= LAUNCH_MAX_GROUP_SIZE, CL_INVALID_WORK_GROUP_SIZE,
                 "a work-group has %zu work-items, and must have from 1 to %d", size,
                 LAUNCH_MAX_GROUP_SIZE) &&
         REQUIRE(call, !required[0] || memcmp(local, required, sizeof range->local) == 0,
                 CL_INVALID_WORK_GROUP_SIZE, "'%s' requires a local size of %zu,%zu,%zu",
                 kernel->signature->name, required[0], required[1], required[2]);
}

static bool check_uniform(struct call *call, cl_kernel kernel, const struct range *range) {
  for (unsigned d = 0; kernel->program->built.binary.needs_uniform_groups && d < 3; d++)
    if (!REQUIRE(call, range->global[d] % range->local[d] == 0, CL_INVALID_WORK_GROUP_SIZE,
                 "in dimension %u the local size %zu does not divide the global size %zu, which "
                 "needs -cl-std=CL2.0 or later",
                 d, range->local[d], range->global[d]))
      return false;
  return true;
}

static bool is_empty(const struct range *range) {
  return !range->global[0] || !range->global[1] || !range->global[2];
}

static bool read_range(struct call *call, cl_kernel kernel, cl_uint dimensions,
                       const size_t *offset, const size_t *global, const size_t *local,
                       struct range *range) {
  if (!REQUIRE(call, dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
               "work_dim is %u, not 1, 2 or 3", dimensions))
    return false;
  *range = (struct range){dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
  for (unsigned d = 0; d < dimensions; d++) {
    range->global[d] = global ? global[d] : 0;
    range->local[d] = local ? local[d] : 0;
    range->offset[d] = offset ? offset[d] : 0;
    if (!REQUIRE(call, range->offset[d] <= SIZE_MAX - range->global[d], CL_INVALID_GLOBAL_OFFSET,
                 "the offset plus the global size in dimension %u does not fit in a size_t", d))
      return false;
  }
  return !local || is_empty(range) || check_local_size(call, kernel, range);
}

static bool complete_launch(struct call *call, cl_kernel kernel, struct launch *launch) {
  const size_t needed = kernel_local_bytes(kernel), limit = driver_get()->local_bytes;
  struct error error;
  return REQUIRE(call, needed <= limit, CL_OUT_OF_RESOURCES,
                 "the kernel needs %zu bytes of local memory, and the most is %zu", needed,
                 limit) &&
         REQUIRE(call, launch_complete(launch, kernel->signature, &error),
                 CL_INVALID_GLOBAL_WORK_SIZE, "%s", error.message) &&
         check_uniform(call, kernel, &launch->range);
}

static cl_int enqueue_kernel(struct call call, struct submission submission, cl_kernel kernel,
                             cl_uint dimensions, const size_t *offset, const size_t *global,
                             const size_t *local) {
  struct driver *driver = driver_get();
  struct kernel_work self = {
      .work = {run_kernel, dispose_kernel, {kernel}},
      .launch = {.settings = driver->options.settings,
                 .may_be_woken = scheduler_may_wake,
                 .host = &driver->scheduler},
  };
  struct range *range = &self.launch.range;
  if (!submission_check(&call, &submission) || !object_check(&call, &kernel_class, kernel) ||
      !context_check_same(&call, submission.queue->context, kernel->program->context,
                          "the kernel") ||
      !read_range(&call, kernel, dimensions, offset, global, local, range))
    return call.status;

  self.reaches_shared = kernel->reaches_shared;
  if (capture_arguments(&call, kernel, &self) && !is_empty(range) &&
      complete_launch(&call, kernel, &self.launch))
    return scheduler_submit(&call, &submission, &self.work, sizeof self);
  dispose_kernel(&self.work);
  if (call.status == CL_SUCCESS) // an empty range only waits, as a marker does
    scheduler_submit(&call, &submission, NULL, 0);
  return call.status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  return enqueue_kernel(CALL(NULL), SUBMISSION(CL_COMMAND_NDRANGE_KERNEL, false), kernel, work_dim,
                        global_work_offset, global_work_size, local_work_size);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                     cl_event *event) {
  const size_t one = 1;
  return enqueue_kernel(CALL(NULL), SUBMISSION(CL_COMMAND_TASK, false), kernel, 1, NULL, &one,
                        &one);
}
