#include "runtime/job/job.h"

#include "base/file.h"
#include "runtime/job/readers.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LAUNCH_FILE_LIMIT = 1 << 28 };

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
  struct job *job = arena ? ARENA_NEW(arena, struct job) : NULL;
  if (job)
    *job = (struct job){arena, .program = program ? arena_string(arena, program) : NULL};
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

// A new job that `work` has filled in.
static struct job *make(void (*work)(struct job *, void *), void *context, struct error *error) {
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
    arena_fail(job->arena, "more than %d arguments", JOB_MAX_OBJECTS);
  VECTOR_PUSH(job->arena, &job->objects, object);
  return job->objects.count - 1;
}

size_t job_push_launch(struct job *job, struct job_launch launch) {
  if (job->launches.count == JOB_MAX_LAUNCHES)
    arena_fail(job->arena, "more than %d launches", JOB_MAX_LAUNCHES);
  VECTOR_PUSH(job->arena, &job->launches, launch);
  return job->launches.count - 1;
}

static const char *copy_string(struct job *job, const char *string) {
  return string ? arena_string(job->arena, string) : NULL;
}

static size_t push_copy(struct job *job, const struct job_object *original) {
  struct job_object object = *original;
  object.name = copy_string(job, object.name);
  object.text = copy_string(job, object.text);
  if (object.kind != PARAMETER_LOCAL && object.kind != PARAMETER_SAMPLER) {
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
  for (size_t i = 0; i < original->objects.count; i++)
    push_copy(job, &original->objects.items[i]);
  for (size_t i = 0; i < original->launches.count; i++)
    copy_launch(job, &original->launches.items[i]);
  for (size_t i = 0; i < original->specializations.count; i++) {
    const struct job_specialization *constant = &original->specializations.items[i];
    VECTOR_PUSH(job->arena, &job->specializations,
                (struct job_specialization){constant->id, copy_string(job, constant->value)});
  }
  if (original->sim) {
    job->sim = ARENA_NEW(job->arena, struct sim_source);
    *job->sim = (struct sim_source){copy_string(job, original->sim->text), original->sim->line};
  }
}

struct job *job_copy(const struct job *job, struct error *error) {
  return make(copy_job, (void *)job, error);
}

bool job_is_simulation(const char *path) {
  return path && strcasecmp(file_suffix(path), ".sim") == 0;
}

bool job_is_launch_file(const char *path) {
  return job_is_simulation(path) || strcasecmp(file_suffix(path), ".json") == 0;
}

const char *job_resolve_path(struct job *job, const char *path) {
  const char *slash = job->file && path[0] != '/' ? strrchr(job->file, '/') : NULL;
  return arena_format(job->arena, "%.*s%s", slash ? (int)(slash - job->file) + 1 : 0,
                      slash ? job->file : "", path);
}

struct launch_file {
  const char *path;
  struct text contents;
};

static void read_launch_file(struct job *job, void *context) {
  const struct launch_file *file = context;
  const size_t mark = text_byte_order_mark(text_string(&file->contents), file->contents.size);
  const char *text = text_string(&file->contents) + mark;
  const size_t size = file->contents.size - mark;
  job->file = arena_string(job->arena, file->path);
  if (strlen(text) != size)
    arena_fail(job->arena, "%s: it holds zero bytes; if it is UTF-16, save it as UTF-8", job->file);
  if (job_is_simulation(file->path))
    job_read_sim(job, text);
  else
    job_read_json(job, text, size);
}

struct job *job_read(const char *path, struct error *error) {
  struct launch_file file = {path};
  struct job *job = file_read(path, LAUNCH_FILE_LIMIT, &file.contents, error)
                        ? make(read_launch_file, &file, error)
                        : NULL;
  text_free(&file.contents);
  return job;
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
  const size_t index = job_read_argument(job, text);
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

static struct job_object *find_by_position(struct job *job, size_t position, struct error *error) {
  const struct job_launch *lone = job->launches.count == 1 ? job->launches.items : NULL;
  const size_t count = lone ? lone->arguments.count : job->objects.count;
  if (position < count)
    return &job->objects.items[lone ? lone->arguments.items[position] : position];
  error_set(error, "there is no argument %zu: there are %zu, counted from 0", position, count);
  return NULL;
}

struct job_object *job_find_object(struct job *job, const char *key, struct error *error) {
  if (*key && !key[strspn(key, "0123456789")])
    return find_by_position(job, strtoull(key, NULL, 10), error);
  struct text names = {0};
  VECTOR_FOR_EACH (object, &job->objects) {
    if (object->name && strcmp(object->name, key) == 0) {
      text_free(&names);
      return object;
    }
    if (object->name)
      text_format(&names, "%s%s", names.size ? ", " : "; the names are ", object->name);
  }
  error_set(error, "no argument is named '%s'%s", key,
            names.size ? names.data : "; give a position from 0");
  text_free(&names);
  return NULL;
}

enum scalar_type job_object_scalar(const struct job_object *object) {
  return object->element.scalar ? object->element.scalar : SCALAR_U8;
}

size_t job_object_scalar_count(const struct job_object *object) {
  const size_t stored = object->data ? object->size / scalar_size(object->element.scalar) : 0;
  return object->element.count == 3 ? stored - stored / 4 : stored;
}

uint8_t *job_object_scalar_at(const struct job_object *object, size_t index) {
  const size_t padding = object->element.count == 3 ? index / 3 : 0;
  return object->data + (index + padding) * scalar_size(object->element.scalar);
}

void job_format_values(struct text *text, const struct job_object *object) {
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++) {
    if (i)
      text_append(text, " ", 1);
    scalar_format(text, job_object_scalar(object), job_object_scalar_at(object, i));
  }
}
