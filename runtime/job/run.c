// Gives a job's objects the forms that kernels use, and runs its launches in order.
#include "runtime/image.h"
#include "runtime/job/job.h"
#include "runtime/pipe.h"

#include <string.h>

struct live_object {
  struct buffer buffer;
  struct pipe *pipe;
};

struct runner {
  struct arena *arena;
  struct job *job;
  struct kernel *const *kernels;
  const struct launch *model;
  struct live_object *objects;
  struct launch *launches;
};

static void make_live(struct runner *runner, const struct job_object *object,
                      struct live_object *live) {
  live->buffer = (struct buffer){
      .data = object->data,
      .size = object->size,
      .access = object->access ? object->access : ACCESS_READ_WRITE,
  };
  if (object->is_undefined && (runner->model->settings.checks & CHECK_UNINITIALIZED))
    live->buffer.undefined =
        memset(arena_allocate(runner->arena, object->size, 1), UINT8_MAX, object->size);
  if (object->kind != PARAMETER_PIPE)
    return;
  struct error error;
  const size_t packet_size = element_size(object->element);
  live->pipe = pipe_create(packet_size, object->capacity, &error);
  if (!live->pipe)
    arena_fail(runner->arena, "%s", error.message);
  pipe_fill(live->pipe, object->data, object->size / packet_size);
}

static struct image *make_image(struct arena *arena, const struct job_image *given,
                                enum image_shape shape, struct buffer *buffer) {
  const size_t *extent = given->extent;
  struct image *image = ARENA_NEW(arena, struct image);
  *image = (struct image){
      .buffer = buffer,
      .shape = shape,
      .format = {given->order, given->type},
      .width = extent[0],
      .height = shape >= IMAGE_2D ? extent[1] : 1,
      .depth = shape == IMAGE_3D ? extent[2] : 1,
      .layers = shape == IMAGE_1D_ARRAY   ? extent[1]
                : shape == IMAGE_2D_ARRAY ? extent[2]
                                          : 1,
  };
  image->row_pitch = image->width * image_format_size(image->format);
  image->slice_pitch = image->height * image->row_pitch;
  return image;
}

static struct argument make_argument(struct runner *runner, size_t index,
                                     const struct parameter *parameter) {
  const struct job_object *object = &runner->job->objects.items[index];
  struct live_object *live = &runner->objects[index];
  struct argument argument = {
      .kind = object->kind, .pipe = live->pipe, .sampler = object->sampler, .name = object->name};
  if (object->kind == PARAMETER_VALUE)
    argument.value = object->data;
  if (object->kind == PARAMETER_VALUE || object->kind == PARAMETER_LOCAL)
    argument.size = object->size;
  if (object->kind == PARAMETER_BUFFER && !object->is_null)
    argument.buffer = &live->buffer;
  if (object->kind == PARAMETER_IMAGE)
    argument.image = make_image(runner->arena, &object->image, parameter->shape, &live->buffer);
  return argument;
}

static void make_launch(struct runner *runner, size_t index) {
  const struct job_launch *given = &runner->job->launches.items[index];
  const struct signature *signature = runner->kernels[index]->signature;
  struct argument *arguments = ARENA_ARRAY(runner->arena, struct argument, given->arguments.count);
  for (size_t i = 0; i < given->arguments.count && i < signature->parameter_count; i++)
    arguments[i] = make_argument(runner, given->arguments.items[i], &signature->parameters[i]);
  struct launch *launch = &runner->launches[index];
  *launch = *runner->model;
  launch->range = given->range;
  launch->arguments = arguments;
  launch->argument_count = given->arguments.count;
  struct error error;
  if (!launch_complete(launch, signature, &error))
    arena_fail(runner->arena, "%s%s%s", given->place ? given->place : "", given->place ? ": " : "",
               error.message);
}

static bool range_holds(const struct range *range, const size_t global_id[3]) {
  for (unsigned d = 0; d < 3; d++)
    if (global_id[d] - range->offset[d] >= range->global[d])
      return false;
  return true;
}

static void require_traced_work_item(const struct runner *runner) {
  const size_t *id = runner->model->trace->global_id;
  for (size_t i = 0; i < runner->job->launches.count; i++)
    if (range_holds(&runner->launches[i].range, id))
      return;
  arena_fail(runner->arena, "there is no work-item with the global id %zu,%zu,%zu to trace", id[0],
             id[1], id[2]);
}

// Every launch is checked before the first one runs.
static void prepare(void *context) {
  struct runner *runner = context;
  const struct job *job = runner->job;
  runner->launches = ARENA_ARRAY(runner->arena, struct launch, job->launches.count);
  runner->objects = ARENA_ARRAY(runner->arena, struct live_object, job->objects.count);
  for (size_t i = 0; i < job->objects.count; i++)
    make_live(runner, &job->objects.items[i], &runner->objects[i]);
  for (size_t i = 0; i < job->launches.count; i++)
    make_launch(runner, i);
  if (runner->model->trace)
    require_traced_work_item(runner);
}

// How many launches, from `first` on, run at the same time.
static size_t count_together(const struct job *job, size_t first) {
  size_t end = first + 1;
  while (end < job->launches.count && job->launches.items[end].with_previous)
    end++;
  return end - first;
}

static enum launch_outcome run_launches(const struct runner *runner, struct device *device,
                                        struct error *error) {
  enum launch_outcome outcome = LAUNCH_FINISHED;
  for (size_t first = 0; outcome == LAUNCH_FINISHED && first < runner->job->launches.count;) {
    const size_t count = count_together(runner->job, first);
    struct kernel *const *kernels = &runner->kernels[first];
    const struct launch *launches = &runner->launches[first];
    outcome = count == 1 ? device_run(device, *kernels, launches, error)
                         : device_run_together(device, kernels, launches, count, error);
    first += count;
  }
  return outcome;
}

enum launch_outcome job_run(struct job *job, struct device *device, struct kernel *const *kernels,
                            const struct launch *model, struct error *error) {
  struct runner runner = {arena_create(), job, kernels, model};
  if (!runner.arena) {
    error_out_of_memory(error);
    return LAUNCH_FAILED;
  }
  const enum launch_outcome outcome = arena_guard(runner.arena, prepare, &runner, error)
                                          ? run_launches(&runner, device, error)
                                          : LAUNCH_FAILED;
  for (size_t i = 0; runner.objects && i < job->objects.count; i++) {
    struct job_object *object = &job->objects.items[i];
    struct pipe *pipe = runner.objects[i].pipe;
    if (pipe)
      object->size = pipe_drain(pipe, object->data, object->capacity) * pipe_packet_size(pipe);
    pipe_destroy(pipe);
  }
  arena_destroy(runner.arena);
  return outcome;
}
