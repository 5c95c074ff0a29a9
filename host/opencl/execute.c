// The entry points that run kernels.
#include "host/float_state.h"
#include "host/opencl/assertion.h"
#include "host/opencl/driver.h"
#include "host/opencl/kernel.h"
#include "host/opencl/mapping.h"
#include "runtime/demangle.h"
#include "runtime/local_size.h"
#include "runtime/scheduler/launch_summary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// A kernel's arguments as they were when it was enqueued. One block holds the three arrays.
struct kernel_work {
  struct work work; // holds the kernel
  struct launch launch;
  const char *test; // that enqueued it, or NULL
  struct argument *arguments;
  cl_mem *memories; // retained; one for each argument, or NULL
  struct reach reach;
  bool has_shared_argument;
};

static void dispose_kernel(struct work *work) {
  struct kernel_work *self = (struct kernel_work *)work;
  for (size_t i = 0; i < self->launch.argument_count; i++)
    object_release(self->memories[i]);
  free(self->arguments);
  free((void *)self->reach.pointers);
}

static bool reaches_shared(const struct kernel_work *self) {
  return self->has_shared_argument || self->reach.kinds || self->reach.pointer_count;
}

static enum memory_use kernel_use_of(const struct work *work, cl_mem allocation) {
  const struct kernel_work *self = (const struct kernel_work *)work;
  cl_kernel kernel = work->held[0];
  for (size_t i = 0; i < self->launch.argument_count; i++)
    if (self->memories[i] && self->memories[i]->root == allocation)
      return USE_DIRECT;
  const bool may_reach = kernel->program->context == allocation->context &&
                         reach_includes(&self->reach, allocation->allocation);
  return may_reach ? USE_INDIRECT : USE_NONE;
}

static bool capture_argument(struct api_call *call, cl_kernel kernel, size_t index,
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
  cl_mem memory = set->shared_pointer
                      ? allocation_near(kernel->program->context, set->shared_pointer).memory
                      : object_retain(set->memory);
  self->memories[index] = memory;
  self->has_shared_argument |= set->shared_pointer || (memory && memory->buffer.is_shared);
  if (set->shared_pointer)
    argument->offset =
        (uintptr_t)set->shared_pointer - (memory ? (uintptr_t)memory->buffer.data : 0);
  if (!memory)
    return REQUIRE(call, !set->shared_pointer || set->may_dangle, CL_INVALID_OPERATION,
                   "argument %zu (%s) of '%s' points to SVM that has been freed", index,
                   parameter->name, kernel->signature->name);
  self->work.may_use_host_memory |= memory->root->host_pointer != NULL;
  if (memory->root->allocation) // one SVM argument opens all of SVM, as on real devices
    self->reach.kinds |= memory->root->allocation->kind & ALLOCATION_SVM;
  argument->buffer = parameter->kind == PARAMETER_BUFFER ? &memory->buffer : NULL;
  argument->image = parameter->kind == PARAMETER_IMAGE ? &memory->image : NULL;
  argument->pipe = memory->pipe;
  return true;
}

// Once this has allocated, the work must be disposed of.
static bool capture_arguments(struct api_call *call, cl_kernel kernel, struct kernel_work *self) {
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
    argument->image = arena_try_copy(*arena, &memory->image, sizeof memory->image);
    if (!argument->image)
      return false;
    argument->image->buffer = seen;
  }
  return true;
}

// device_run sets the floating-point state for the kernel itself.
static void report_launch(struct kernel_work *self, enum launch_outcome outcome,
                          struct text *news) {
  cl_kernel kernel = self->work.held[0];
  struct launch *launch = &self->launch;
  const struct build_results *built = &kernel->program->built;
  const struct launch_origin origin = {&built->binary.files, built->number, kernel->signature->name,
                                       self->test};
  launch_summarize(launch, kernel->signature);
  const bool computes_shares = launch->profile != NULL;
  fenv_t host_float_state;
  if (computes_shares)
    host_float_state = float_state_enter();
  reporter_end_launch(&driver_get()->reporter, launch, &origin, outcome, news);
  if (computes_shares)
    float_state_leave(&host_float_state);
}

static size_t reachable_bytes(const struct kernel_work *self) {
  cl_kernel kernel = self->work.held[0];
  size_t bytes = executable_variable_bytes(&kernel->program->built.executable);
  for (size_t i = 0; i < self->launch.argument_count; i++)
    bytes += self->memories[i] ? self->memories[i]->buffer.size : 0;
  return bytes + (reaches_shared(self) ? kernel->program->context->shared_bytes : 0);
}

// A kernel's write to a mapped range is a finding, and is not to be blamed on the host as well.
static void excuse_mappings(const struct kernel_work *self) {
  if (!findings_count(self->launch.findings))
    return;
  for (size_t i = 0; i < self->launch.argument_count; i++)
    if (self->memories[i])
      mapping_stop_watching(self->memories[i]);
}

// Adds the findings that the device does not see, and drops those that the user does not want.
static void complete_findings(struct kernel_work *self, enum launch_outcome outcome) {
  cl_kernel kernel = self->work.held[0];
  struct build_results *built = &kernel->program->built;
  assertion_report(built->assertion_record, &built->has_reported_assertion, &self->launch,
                   kernel->signature->name);
  // The host has to be told why a kernel stopped, even if it is an ignored one.
  if (outcome == LAUNCH_FINISHED &&
      run_options_ignore_kernel(&driver_get()->options, kernel->signature->name))
    findings_clear(self->launch.findings);
  reporter_suppress(&driver_get()->reporter, &self->launch, outcome);
}

static enum launch_outcome run_on_device(struct kernel_work *self, struct capture *capture,
                                         struct error *error) {
  struct driver *driver = driver_get();
  cl_kernel kernel = self->work.held[0];
  const struct binary *binary = &kernel->program->built.binary;
  *capture = capture_begin(&driver->capturer, kernel->code, binary, &self->launch);
  const enum launch_outcome outcome =
      device_run(driver->device, kernel->code, &self->launch, error);
  excuse_mappings(self);
  complete_findings(self, outcome);
  capture_end(&driver->capturer, capture, kernel->code, binary, &self->launch, outcome);
  return outcome;
}

static cl_int run_kernel(struct work *work) {
  struct kernel_work *self = (struct kernel_work *)work;
  struct driver *driver = driver_get();
  cl_kernel kernel = work->held[0];
  struct arena *arena = NULL;
  struct capture capture = {0};
  struct error error;
  enum launch_outcome outcome = LAUNCH_FAILED;
  self->launch.footprint = unordered_select(work->footprint, reachable_bytes(self));
  struct launch_reach reach = reach_begin(kernel->program->context, &self->reach);
  const bool may_meet_shared = reaches_shared(self) || kernel->program->context->shared_bytes;
  self->launch.shared = may_meet_shared ? &reach.shared : NULL;
  self->launch.named_pipes = kernel->program->context->named_pipes;
  if (reporter_begin_launch(&driver->reporter, &self->launch, &error) &&
      (see_mappings(self, &arena) || error_out_of_memory(&error)))
    outcome = run_on_device(self, &capture, &error);
  self->launch.shared = NULL;
  reach_end(&reach);
  arena_destroy(arena);

  struct text news = {0};
  report_launch(self, outcome, &news);
  if (outcome == LAUNCH_FAILED) {
    struct text name = {0};
    demangle_append(&name, kernel->signature->name);
    error_prefix(&error, "kernel '%s'", text_string(&name));
    text_free(&name);
    reporter_failure(&driver->reporter, error.message);
    text_append_string(&news, error.message);
  }
  if (news.size)
    context_notify(kernel->program->context, news.data);
  text_free(&news);
  capture_free(&capture);
  return outcome == LAUNCH_FINISHED ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static bool check_group_size(struct api_call *call, const struct range *range) {
  const size_t size = range->local[0] * range->local[1] * range->local[2];
  const size_t limit = driver_get()->max_group_size;
  return REQUIRE(call, size && size <= limit, CL_INVALID_WORK_GROUP_SIZE,
                 "a work-group has %zu work-items, and must have from 1 to %zu", size, limit);
}

static bool check_local_size(struct api_call *call, cl_kernel kernel, const struct range *range) {
  const size_t *local = range->local, *required = kernel->signature->required_local_size;
  const size_t limit = driver_get()->max_group_size;
  for (unsigned d = 0; d < 3; d++)
    if (!REQUIRE(call, local[d] <= limit, CL_INVALID_WORK_ITEM_SIZE,
                 "the local size in dimension %u is %zu, and the most is %zu", d, local[d], limit))
      return false;
  return check_group_size(call, range) &&
         REQUIRE(call, !required[0] || memcmp(local, required, sizeof range->local) == 0,
                 CL_INVALID_WORK_GROUP_SIZE, "'%s' requires a local size of %zu,%zu,%zu",
                 kernel->signature->name, required[0], required[1], required[2]);
}

static bool check_uniform(struct api_call *call, cl_kernel kernel, const struct range *range) {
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

static bool read_range(struct api_call *call, cl_kernel kernel, cl_uint dimensions,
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

// Only a limit that the user has asked for refuses a launch.
static bool check_constant_buffers(struct api_call *call, cl_kernel kernel,
                                   const struct launch *launch) {
  const size_t limit = driver_get()->options.constant_bytes;
  for (size_t i = 0; limit && i < launch->argument_count; i++) {
    const struct parameter *parameter = &kernel->signature->parameters[i];
    const struct argument *argument = &launch->arguments[i];
    if (!argument->buffer || parameter->space != SPACE_CONSTANT)
      continue;
    const size_t size = argument->buffer->size - MIN(argument->offset, argument->buffer->size);
    if (!REQUIRE(call, size <= limit, CL_OUT_OF_RESOURCES,
                 "argument %zu (%s) has %zu bytes of constant memory, and the most is %zu", i,
                 parameter->name, size, limit))
      return false;
  }
  return true;
}

static bool complete_launch(struct api_call *call, cl_kernel kernel, struct launch *launch) {
  const size_t needed = kernel_local_bytes(kernel), limit = driver_get()->local_bytes;
  struct error error;
  if (!launch->range.local[0])
    local_size_choose(&launch->range, kernel->signature, driver_get()->max_group_size);
  return REQUIRE(call, needed <= limit, CL_OUT_OF_RESOURCES,
                 "the kernel needs %zu bytes of local memory, and the most is %zu", needed,
                 limit) &&
         REQUIRE(call, launch_complete(launch, kernel->signature, &error),
                 CL_INVALID_GLOBAL_WORK_SIZE, "%s", error.message) &&
         check_group_size(call, &launch->range) && check_uniform(call, kernel, &launch->range) &&
         check_constant_buffers(call, kernel, launch);
}

static cl_int submit_kernel(struct api_call *call, const struct submission *submission,
                            struct kernel_work *self) {
  struct reporter *reporter = &driver_get()->reporter;
  const bool waits = reporter->options->abort_on_finding;
  self->launch.number = ++reporter->enqueued;
  self->test = reporter_note_test(reporter);
  if (waits)
    abort_begin_wait(&reporter->abort);
  const cl_int status = scheduler_submit(call, submission, &self->work, sizeof *self);
  if (waits)
    abort_end_wait(&reporter->abort, status == CL_SUCCESS ? self->launch.number : 0,
                   &reporter->running);
  return status;
}

static cl_int enqueue_kernel(struct api_call call, struct submission submission, cl_kernel kernel,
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

  if (reach_copy(&call, &self.reach, &kernel->reach) && capture_arguments(&call, kernel, &self) &&
      !is_empty(range) && complete_launch(&call, kernel, &self.launch)) {
    self.work.use_of = reaches_shared(&self) ? kernel_use_of : NULL;
    return submit_kernel(&call, &submission, &self);
  }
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
