// Makes, copies and adds to a job.
#include "runner/job/job.h"

#include "runner/job/readers.h"

#include <string.h>
#include <unistd.h>

struct guarded {
  struct job *job;
  void (*work)(struct job *, void *);
  void *context;
};

static void run_guarded(void *context) {
  const struct guarded *guarded = context;
  guarded->work(guarded->job, guarded->context);
}

bool job_guard(struct job *job, void (*work)(struct job *, void *), void *context,
               struct error *error) {
  return arena_guard(job->arena, run_guarded, &(struct guarded){job, work, context}, error);
}

static size_t machine_memory(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

struct job *job_create(const char *program, struct error *error) {
  struct arena *arena = arena_create();
  struct job *job = arena ? ARENA_TRY_NEW(arena, struct job) : NULL;
  if (job)
    *job = (struct job){arena, .program = program ? arena_try_string(arena, program) : NULL};
  if (!job || (program && !job->program)) {
    arena_destroy(arena);
    error_out_of_memory(error);
    return NULL;
  }
  arena_set_limit(arena, machine_memory());
  return job;
}

void job_destroy(struct job *job) {
  if (!job)
    return;
  text_free(&job->warnings);
  arena_destroy(job->arena);
}

struct job *job_make(void (*work)(struct job *, void *), void *context, struct error *error) {
  struct job *job = job_create(NULL, error);
  if (!job || job_guard(job, work, context, error))
    return job;
  job_destroy(job);
  return NULL;
}

uint8_t *job_allocate_data(struct job *job, size_t size) {
  if (size > JOB_MAX_OBJECT_BYTES || size > machine_memory())
    arena_fail(job->arena, "%zu bytes are more than memory holds", size);
  uint8_t *block = arena_allocate(job->arena, 1, size + BUFFER_ALIGNMENT);
  return block + (-(uintptr_t)block & (BUFFER_ALIGNMENT - 1));
}

size_t job_push_object(struct job *job, struct job_object object) {
  if (job->objects.count == JOB_MAX_OBJECTS)
    arena_fail(job->arena, "more than %d values, buffers and other objects", JOB_MAX_OBJECTS);
  VECTOR_PUSH(job->arena, &job->objects, object);
  return job->objects.count - 1;
}

size_t job_push_launch(struct job *job, struct job_launch launch) {
  if (job->launches.count == JOB_MAX_LAUNCHES)
    arena_fail(job->arena, "more than %d launches", JOB_MAX_LAUNCHES);
  VECTOR_PUSH(job->arena, &job->launches, launch);
  return job->launches.count - 1;
}

static void link_view(struct job *job, struct job_object *view) {
  const struct job_object *parent = &job->objects.items[view->parent - 1];
  view->data = view->size ? parent->data + view->origin : NULL;
}

// A pointer may point into another view.
void job_link_views(struct job *job) {
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->parent && !object->is_pointer)
      link_view(job, object);
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->is_pointer)
      link_view(job, object);
}

static const char *copy_string(struct job *job, const char *string) {
  return string ? arena_string(job->arena, string) : NULL;
}

static size_t push_copy(struct job *job, const struct job_object *original) {
  struct job_object object = *original;
  object.name = copy_string(job, object.name);
  object.text = copy_string(job, object.text);
  if (object.shape)
    object.shape = arena_copy(job->arena, object.shape, object.rank * sizeof *object.shape);
  object.variable = copy_string(job, object.variable);
  if (object.unwritten)
    object.unwritten = arena_copy(job->arena, object.unwritten, object.size);
  if (object.mapped)
    object.mapped =
        arena_copy(job->arena, object.mapped, object.mapped_count * sizeof *object.mapped);
  if (object.kind != PARAMETER_LOCAL && object.kind != PARAMETER_SAMPLER && !object.parent) {
    const size_t room = object.kind == PARAMETER_PIPE
                            ? object.capacity * element_size(object.element)
                            : object.size;
    object.data = job_allocate_data(job, room > object.size ? room : object.size);
    if (original->data)
      memcpy(object.data, original->data, object.size);
  }
  return job_push_object(job, object);
}

static void copy_launch(struct job *job, const struct job_launch *original) {
  struct job_launch launch = *original;
  launch.kernel = copy_string(job, launch.kernel);
  launch.place = copy_string(job, launch.place);
  memset(&launch.arguments, 0, sizeof launch.arguments);
  for (size_t i = 0; i < original->arguments.count; i++)
    VECTOR_PUSH(job->arena, &launch.arguments, original->arguments.items[i]);
  job_push_launch(job, launch);
}

static void copy_job(struct job *job, void *context) {
  const struct job *original = context;
  job->file = copy_string(job, original->file);
  job->program = copy_string(job, original->program);
  job->build_options = copy_string(job, original->build_options);
  job->sub_group_size = original->sub_group_size;
  VECTOR_FOR_EACH (source, &original->sources)
    VECTOR_PUSH(
        job->arena, &job->sources,
        (struct job_source){copy_string(job, source->name), copy_string(job, source->path)});
  for (size_t i = 0; i < original->objects.count; i++)
    push_copy(job, &original->objects.items[i]);
  job_link_views(job);
  for (size_t i = 0; i < original->launches.count; i++)
    copy_launch(job, &original->launches.items[i]);
  for (size_t i = 0; i < original->specializations.count; i++) {
    const struct specialization *constant = &original->specializations.items[i];
    VECTOR_PUSH(job->arena, &job->specializations,
                (struct specialization){constant->id, copy_string(job, constant->value)});
  }
  if (original->sim) {
    job->sim = ARENA_NEW(job->arena, struct sim_source);
    *job->sim = (struct sim_source){copy_string(job, original->sim->text), original->sim->line};
  }
}

struct job *job_copy(const struct job *job, struct error *error) {
  return job_make(copy_job, (void *)job, error);
}

static struct job_launch *last_launch(struct job *job) {
  return &job->launches.items[job->launches.count - 1];
}

static void add_launch(struct job *job, void *context) {
  copy_launch(job, context);
}

struct job_launch *job_add_launch(struct job *job, const char *kernel, struct range range,
                                  struct error *error) {
  struct job_launch launch = {.kernel = kernel, .range = range};
  return job_guard(job, add_launch, &launch, error) ? last_launch(job) : NULL;
}

static void add_parsed(struct job *job, void *text) {
  const size_t index = job_read_argument(job, text, NULL);
  VECTOR_PUSH(job->arena, &last_launch(job)->arguments, index);
}

static void add_copied(struct job *job, void *object) {
  const size_t index = push_copy(job, object);
  VECTOR_PUSH(job->arena, &last_launch(job)->arguments, index);
}

static struct job_object *last_argument(struct job *job) {
  const struct job_launch *launch = last_launch(job);
  return &job->objects.items[launch->arguments.items[launch->arguments.count - 1]];
}

struct job_object *job_parse_argument(struct job *job, const char *text, struct error *error) {
  if (job_guard(job, add_parsed, (void *)text, error))
    return last_argument(job);
  error_prefix(error, "argument %zu (%.80s)", last_launch(job)->arguments.count, text);
  return NULL;
}

struct job_object *job_add_argument(struct job *job, const struct job_object *object,
                                    struct error *error) {
  return job_guard(job, add_copied, (void *)object, error) ? last_argument(job) : NULL;
}

static void add_unbound(struct job *job, void *object) {
  push_copy(job, object);
}

struct job_object *job_add_object(struct job *job, const struct job_object *object,
                                  struct error *error) {
  if (!job_guard(job, add_unbound, (void *)object, error))
    return NULL;
  return &job->objects.items[job->objects.count - 1];
}
