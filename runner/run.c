#include "runner/run.h"

#include "base/vector.h"
#include "runner/schedule.h"
#include "runner/shared.h"
#include "runner/variables.h"
#include "runtime/scheduler/lifetime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// The bytes of a buffer or an image.
struct bound_memory {
  struct buffer *buffer;
  const struct run_object *object;
};

struct binding {
  struct arena *arena;
  const struct run_request *request;
  struct buffer *buffers; // one for each object
  struct kernel **kernels;
  struct launch *launches;
  struct shared_memory *shared;      // or NULL
  struct bound_variables *variables; // or NULL
};

static bool has_memory(const struct run_object *object) {
  return object->kind == PARAMETER_IMAGE ||
         (object->kind == PARAMETER_BUFFER && !object->is_null && !object->is_pointer);
}

static int compare_starts(const void *left_memory, const void *right_memory) {
  const uintptr_t left = (uintptr_t)((const struct bound_memory *)left_memory)->buffer->data;
  const uintptr_t right = (uintptr_t)((const struct bound_memory *)right_memory)->buffer->data;
  return (left > right) - (left < right);
}

// Buffers that overlap must agree on which bytes are written. These do, and span `size` bytes.
static void share_shadow(struct arena *arena, const struct bound_memory *memories, size_t count,
                         size_t size) {
  bool has_uninitialized = false;
  for (size_t i = 0; i < count; i++)
    has_uninitialized |= memories[i].object->is_uninitialized || memories[i].object->unwritten;
  if (!has_uninitialized)
    return;
  uint8_t *shadow = arena_allocate(arena, size, 1);
  for (size_t i = 0; i < count; i++) {
    struct buffer *buffer = memories[i].buffer;
    buffer->undefined = shadow + (buffer->data - memories[0].buffer->data);
    if (memories[i].object->is_uninitialized)
      memset(buffer->undefined, BUFFER_BYTE_UNWRITTEN, buffer->size);
    else if (memories[i].object->unwritten)
      memcpy(buffer->undefined, memories[i].object->unwritten, buffer->size);
  }
}

static void track_unwritten_bytes(struct binding *binding) {
  const struct run_request *request = binding->request;
  struct bound_memory *memories =
      ARENA_ARRAY(binding->arena, struct bound_memory, request->object_count);
  size_t count = 0;
  for (size_t i = 0; i < request->object_count; i++)
    if (has_memory(&request->objects[i]))
      memories[count++] = (struct bound_memory){&binding->buffers[i], &request->objects[i]};
  if (count == 0)
    return;
  qsort(memories, count, sizeof *memories, compare_starts);
  for (size_t first = 0, next = 0; first < count; first = next) {
    const uintptr_t start = (uintptr_t)memories[first].buffer->data;
    uintptr_t end = start + memories[first].buffer->size;
    for (next = first + 1; next < count && (uintptr_t)memories[next].buffer->data < end; next++)
      end = MAX(end, (uintptr_t)memories[next].buffer->data + memories[next].buffer->size);
    share_shadow(binding->arena, &memories[first], next - first, end - start);
  }
}

static struct image *bind_image(struct arena *arena, const struct run_object *object,
                                const struct parameter *parameter, struct buffer *buffer) {
  const enum image_shape shape = parameter->shape;
  size_t extent[3];
  for (size_t i = 0; i < COUNT_OF(extent); i++)
    extent[i] = MAX(object->extent[i], 1);
  struct image *image = ARENA_NEW(arena, struct image);
  *image = (struct image){
      .buffer = buffer,
      .shape = shape,
      .format = object->format,
      .width = extent[0],
      .height = shape >= IMAGE_2D ? extent[1] : 1,
      .depth = shape == IMAGE_3D ? extent[2] : 1,
      .layers = 1,
  };
  if (shape == IMAGE_1D_ARRAY)
    image->layers = extent[1];
  if (shape == IMAGE_2D_ARRAY)
    image->layers = extent[2];
  const size_t pixel = image_format_size(image->format);
  if (!pixel)
    arena_fail(arena, "the format of the image '%s' is not supported", parameter->name);
  if (object->size / pixel / image->width / image->height / image->depth < image->layers)
    arena_fail(arena, "%zu bytes do not hold the image '%s'", object->size, parameter->name);
  image->row_pitch = object->row_pitch ? object->row_pitch : image->width * pixel;
  image->slice_pitch = object->slice_pitch && shape != IMAGE_1D_ARRAY
                           ? object->slice_pitch
                           : image->height * image->row_pitch;
  return image;
}

static void bind_pointer(const struct binding *binding, const struct run_object *object,
                         struct argument *argument) {
  const struct run_object *target = object->is_pointer ? object->parent : object;
  if (object->is_null) {
    argument->offset = object->address;
    return;
  }
  if (object->variable)
    arena_fail(binding->arena, "the variable '%s' cannot be an argument", object->variable);
  argument->buffer = &binding->buffers[target - binding->request->objects];
  argument->offset = object->is_pointer ? object->origin : 0;
}

// A kind that does not suit the parameter is left for launch_complete to explain.
static struct argument bind_argument(struct binding *binding, size_t index,
                                     const struct parameter *parameter) {
  const struct run_object *object = &binding->request->objects[index];
  struct buffer *buffer = &binding->buffers[index];
  struct argument argument = {.kind = object->kind, .name = object->name};
  switch (object->kind) {
  case PARAMETER_VALUE:
    argument.value = object->data;
    argument.size = object->size;
    break;
  case PARAMETER_LOCAL: argument.size = object->size; break;
  case PARAMETER_BUFFER: bind_pointer(binding, object, &argument); break;
  case PARAMETER_IMAGE:
    argument.image = bind_image(binding->arena, object, parameter, buffer);
    break;
  case PARAMETER_PIPE: argument.pipe = object->pipe; break;
  case PARAMETER_SAMPLER: argument.sampler = object->sampler; break;
  }
  return argument;
}

static void bind_launch(struct binding *binding, size_t index) {
  const struct run_launch *given = &binding->request->launches[index];
  const struct signature *signature = given->kernel->signature;
  struct argument *arguments = ARENA_ARRAY(binding->arena, struct argument, given->argument_count);
  for (size_t i = 0; i < given->argument_count && i < signature->parameter_count; i++)
    arguments[i] = bind_argument(binding, given->arguments[i], &signature->parameters[i]);
  binding->kernels[index] = given->kernel;
  struct launch *launch = &binding->launches[index];
  *launch = *binding->request->model;
  launch->range = given->range;
  launch->arguments = arguments;
  launch->argument_count = given->argument_count;
  if (binding->shared)
    launch->shared = binding->shared;
  if (given->place || binding->request->launch_count > 1) // else the caller has just typed it
    launch->number = index + 1;
  if (given->prints)
    launch->prints = given->prints;
  struct error error;
  if (launch_complete(launch, signature, &error) &&
      kernel_fits_local_memory(given->kernel, launch, &error))
    return;
  if (given->place)
    error_prefix(&error, "%s", given->place);
  arena_fail(binding->arena, "%s", error.message);
}

static void require_traced_work_item(const struct binding *binding) {
  const size_t *id = binding->request->model->trace->global_id;
  for (size_t i = 0; i < binding->request->launch_count; i++)
    if (range_holds(&binding->launches[i].range, id))
      return;
  arena_fail(binding->arena, "there is no work-item with the global id %zu,%zu,%zu to trace", id[0],
             id[1], id[2]);
}

static void bind_all(void *context) {
  struct binding *binding = context;
  const struct run_request *request = binding->request;
  binding->buffers = ARENA_ARRAY(binding->arena, struct buffer, request->object_count);
  binding->kernels = ARENA_ARRAY(binding->arena, struct kernel *, request->launch_count);
  binding->launches = ARENA_ARRAY(binding->arena, struct launch, request->launch_count);
  for (size_t i = 0; i < request->object_count; i++) {
    const struct run_object *object = &request->objects[i];
    binding->buffers[i] = (struct buffer){.data = object->data,
                                          .size = object->size,
                                          .access = object->access,
                                          .is_shared = object->is_shared,
                                          .address = object->address,
                                          .mapped = object->mapped,
                                          .mapped_count = object->mapped_count};
  }
  binding->shared = shared_memory_create(binding->arena, request, binding->buffers);
  binding->variables = variables_bind(binding->arena, request);
  if (request->model->settings.checks & CHECK_UNINITIALIZED)
    track_unwritten_bytes(binding);
  for (size_t i = 0; i < request->launch_count; i++)
    bind_launch(binding, i);
  if (request->model->trace)
    require_traced_work_item(binding);
}

// How many launches, from `first` on, run at the same time.
static size_t count_together(const struct run_request *request, size_t first) {
  size_t end = first + 1;
  while (end < request->launch_count && request->launches[end].with_previous)
    end++;
  return end - first;
}

static enum launch_outcome run_launches(const struct binding *binding, struct device *device,
                                        struct error *error) {
  const struct run_request *request = binding->request;
  for (size_t first = 0; first < request->launch_count;) {
    const size_t count = count_together(request, first);
    const enum launch_outcome outcome = device_run_together(
        device, &binding->kernels[first], &binding->launches[first], count, error);
    if (outcome != LAUNCH_FINISHED)
      return outcome;
    first += count;
  }
  return LAUNCH_FINISHED;
}

// What the objects give for variables replaces what the initializers have left in them.
static enum launch_outcome run_with_variables(const struct binding *binding, struct device *device,
                                              struct error *error) {
  bool has_initialized = false;
  enum launch_outcome outcome = lifetime_begin(binding->kernels[0]->lifetime, device,
                                               binding->request->model, &has_initialized, error);
  if (outcome != LAUNCH_FINISHED)
    return outcome;
  variables_load(binding->variables);
  outcome = run_launches(binding, device, error);
  variables_save(binding->variables);
  return outcome;
}

static enum launch_outcome run_all(const struct binding *binding, struct device *device,
                                   struct error *error) {
  const struct run_request *request = binding->request;
  const enum launch_outcome outcome = binding->variables
                                          ? run_with_variables(binding, device, error)
                                          : run_launches(binding, device, error);
  if (outcome != LAUNCH_FINISHED || !request->ends_program || !request->launch_count)
    return outcome;
  return lifetime_end(binding->kernels[0]->lifetime, device, request->model, error);
}

static enum launch_outcome bind_and_run(struct device *device, const struct run_request *request,
                                        struct error *error) {
  struct binding binding = {arena_create(), request};
  enum launch_outcome outcome = LAUNCH_FAILED;
  if (!binding.arena)
    error_out_of_memory(error);
  else if (arena_guard(binding.arena, bind_all, &binding, error))
    outcome = run_all(&binding, device, error);
  arena_destroy(binding.arena);
  return outcome;
}

enum launch_outcome runner_run(struct device *device, const struct run_request *request,
                               struct error *error) {
  if (!request->model->settings.schedule)
    return bind_and_run(device, request, error);
  struct launch model = *request->model;
  struct scheduled_run *run = schedule_begin(&model, error);
  if (!run)
    return LAUNCH_FAILED;
  struct run_request scheduled = *request;
  scheduled.model = &model;
  return schedule_end(run, bind_and_run(device, &scheduled, error), error);
}
