// Hands a job's objects and launches to the runner, and takes back what is left in its pipes.
#include "runner/run.h"
#include "runner/job/job.h"
#include "runtime/library/pipe.h"

struct job_execution {
  struct arena *arena;
  const struct job *job;
  struct kernel *const *kernels;
  struct run_object *objects;
  struct run_launch *launches;
};

static struct pipe *make_pipe(struct arena *arena, const struct job_object *object) {
  struct error error;
  const size_t packet_size = element_size(object->element);
  struct pipe *pipe = pipe_create(packet_size, object->capacity, &error);
  if (!pipe)
    arena_fail(arena, "%s", error.message);
  pipe_fill(pipe, object->data, object->size / packet_size);
  return pipe;
}

static void describe_objects(struct job_execution *execution) {
  const struct job *job = execution->job;
  const bool may_keep_pointers = job->launches.count > 1; // one launch for another
  uint64_t address = buffer_address_span(0);
  execution->objects = ARENA_ARRAY(execution->arena, struct run_object, job->objects.count);
  for (size_t i = 0; i < job->objects.count; i++) {
    const struct job_object *object = &job->objects.items[i];
    const struct job_image *image = &object->image;
    execution->objects[i] = (struct run_object){
        .kind = object->kind,
        .name = object->name,
        .data = object->data,
        .size = object->size,
        .is_null = object->is_null,
        .is_uninitialized = object->is_undefined,
        .access = object->access ? object->access : ACCESS_READ_WRITE,
        .unwritten = object->unwritten,
        .mapped = object->mapped,
        .mapped_count = object->mapped_count,
        .address = object->address,
        .is_shared = object->is_shared,
        .variable = object->variable,
        .parent = object->parent ? &execution->objects[object->parent - 1] : NULL,
        .is_pointer = object->is_pointer,
        .origin = object->origin,
        .format = {image->order, image->type},
        .extent = {image->extent[0], image->extent[1], image->extent[2]},
        .row_pitch = image->row_pitch,
        .slice_pitch = image->slice_pitch,
        .sampler = object->sampler,
    };
    if (may_keep_pointers && !object->address && !object->is_null && !object->variable)
      execution->objects[i].address = address;
    if (object->kind == PARAMETER_PIPE)
      execution->objects[i].pipe = make_pipe(execution->arena, object);
    address += buffer_address_span(object->size);
  }
}

static void describe(void *context) {
  struct job_execution *execution = context;
  const struct job *job = execution->job;
  describe_objects(execution);
  execution->launches = ARENA_ARRAY(execution->arena, struct run_launch, job->launches.count);
  for (size_t i = 0; i < job->launches.count; i++) {
    const struct job_launch *launch = &job->launches.items[i];
    execution->launches[i] = (struct run_launch){
        .kernel = execution->kernels[i],
        .range = launch->range,
        .arguments = launch->arguments.items,
        .argument_count = launch->arguments.count,
        .with_previous = launch->with_previous,
        .place = launch->place,
    };
  }
}

enum launch_outcome job_run(struct job *job, struct device *device, struct kernel *const *kernels,
                            const struct launch *model, struct error *error) {
  struct job_execution execution = {arena_create(), job, kernels};
  enum launch_outcome outcome = LAUNCH_FAILED;
  if (!execution.arena) {
    error_out_of_memory(error);
  } else if (arena_guard(execution.arena, describe, &execution, error)) {
    const struct run_request request = {
        execution.objects,   job->objects.count, execution.launches, job->launches.count, model,
        .ends_program = true};
    outcome = runner_run(device, &request, error);
  }
  for (size_t i = 0; execution.objects && i < job->objects.count; i++) {
    struct job_object *object = &job->objects.items[i];
    struct pipe *pipe = execution.objects[i].pipe;
    if (pipe)
      object->size = pipe_drain(pipe, object->data, object->capacity) * pipe_packet_size(pipe);
    pipe_destroy(pipe);
  }
  arena_destroy(execution.arena);
  return outcome;
}
