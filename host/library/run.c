// Running launches, and what comes of them.
#include "base/vector.h"
#include "host/library/library.h"
#include "runtime/image.h"
#include "runtime/print.h"
#include "runtime/report.h"

#include <string.h>

struct result {
  struct lockstep_result visible; // first, so that the user's pointer is one to this
  struct arena *arena;
  struct findings *findings; // owns the strings of the public ones
  struct text report, printed;
};

struct run {
  struct lockstep_program *program;
  const struct lockstep_launch *given;
  size_t count;
  struct settings settings;

  struct arena *arena; // for what ends with the run
  VECTOR(struct buffer *) buffers;
  struct kernel **kernels;
  struct launch *launches;
  struct result *result;
};

static struct buffer *buffer_for(struct run *run, const struct lockstep_argument *given) {
  const enum access access = (given->flags & LOCKSTEP_WRITE_ONLY ? 0 : ACCESS_READ) |
                             (given->flags & LOCKSTEP_READ_ONLY ? 0 : ACCESS_WRITE);
  struct buffer *buffer = ARENA_NEW(run->arena, struct buffer);
  *buffer = (struct buffer){.data = given->data, .size = given->size, .access = access};
  VECTOR_FOR_EACH (other, &run->buffers) {
    if ((*other)->data != buffer->data || (*other)->size != buffer->size)
      continue;
    buffer->parent = *other;
    buffer->undefined = (*other)->undefined;
    return buffer;
  }
  if (given->flags & LOCKSTEP_UNINITIALIZED && run->settings.checks & CHECK_UNINITIALIZED)
    buffer->undefined = memset(arena_allocate(run->arena, given->size, 1), 0xff, given->size);
  VECTOR_PUSH(run->arena, &run->buffers, buffer);
  return buffer;
}

static size_t at_least_one(size_t size) {
  return size ? size : 1;
}

static struct image *image_for(struct run *run, const struct lockstep_argument *given,
                               const struct parameter *parameter) {
  const struct lockstep_image *layout = given->image;
  if (!layout || !given->data)
    arena_fail(run->arena, "the image '%s' has no description or no pixels", parameter->name);
  struct image *image = ARENA_NEW(run->arena, struct image);
  *image = (struct image){buffer_for(run, given),        parameter->shape,
                          {layout->order, layout->type}, at_least_one(layout->width),
                          at_least_one(layout->height),  at_least_one(layout->depth),
                          at_least_one(layout->layers)};
  const size_t pixel = image_format_size(image->format);
  if (!pixel)
    arena_fail(run->arena, "the format of the image '%s' is not supported", parameter->name);
  if (given->size / pixel / image->width / image->height / image->depth < image->layers)
    arena_fail(run->arena, "%zu bytes do not hold the image '%s'", given->size, parameter->name);
  image->row_pitch = image->width * pixel;
  image->slice_pitch = image->row_pitch * image->height;
  return image;
}

// A kind that does not suit the parameter is left for launch_complete to explain.
static struct argument argument_for(struct run *run, const struct lockstep_argument *given,
                                    const struct parameter *parameter) {
  switch (given->kind) {
  case LOCKSTEP_VALUE: return (struct argument){PARAMETER_VALUE, given->data, given->size};
  case LOCKSTEP_BUFFER:
    return (struct argument){PARAMETER_BUFFER,
                             .buffer = given->data ? buffer_for(run, given) : NULL};
  case LOCKSTEP_LOCAL: return (struct argument){PARAMETER_LOCAL, .size = given->size};
  case LOCKSTEP_PIPE: return (struct argument){PARAMETER_PIPE, .pipe = given->data};
  case LOCKSTEP_IMAGE:
    return (struct argument){PARAMETER_IMAGE, .image = image_for(run, given, parameter)};
  case LOCKSTEP_SAMPLER: return (struct argument){PARAMETER_SAMPLER, .sampler = given->flags};
  default: arena_fail(run->arena, "the argument '%s' is of no known kind", parameter->name);
  }
}

static struct kernel *kernel_for(struct run *run, const char *name) {
  const struct executable *executable = &run->program->executable;
  const size_t count = interp_kernel_count(executable->program);
  if (!name && count != 1)
    arena_fail(run->arena, "the launch names no kernel, and the program has %zu", count);
  struct error error;
  size_t index = 0;
  struct kernel *kernel = !name || executable_find_kernel(executable, name, &index, &error)
                              ? interp_kernel(executable->program, index, &error)
                              : NULL;
  if (!kernel)
    arena_fail(run->arena, "%s", error.message);
  return kernel;
}

static struct launch launch_for(struct run *run, const struct lockstep_launch *given,
                                const struct signature *signature) {
  struct argument *arguments = ARENA_ARRAY(run->arena, struct argument, given->argument_count);
  for (size_t i = 0;
       given->arguments && i < given->argument_count && i < signature->parameter_count; i++)
    arguments[i] = argument_for(run, &given->arguments[i], &signature->parameters[i]);
  struct launch launch = {.arguments = arguments,
                          .argument_count = given->argument_count,
                          .settings = run->settings,
                          .findings = run->result->findings};
  struct range *range = &launch.range;
  while (range->dimensions < 3 && given->global[range->dimensions])
    range->dimensions++;
  if (!range->dimensions)
    arena_fail(run->arena, "the launch of '%s' has no size: global[0] is 0", signature->name);
  memcpy(range->global, given->global, sizeof range->global);
  memcpy(range->local, given->local, sizeof range->local);
  memcpy(range->offset, given->offset, sizeof range->offset);
  struct error error;
  if (!launch_complete(&launch, signature, &error))
    arena_fail(run->arena, "%s", error.message);
  return launch;
}

static void prepare(void *context) {
  struct run *run = context;
  if (!run->program || !run->given || !run->count)
    arena_fail(run->arena, "a run needs a program and at least one launch");
  run->kernels = ARENA_ARRAY(run->arena, struct kernel *, run->count);
  run->launches = ARENA_ARRAY(run->arena, struct launch, run->count);
  for (size_t i = 0; i < run->count; i++) {
    run->kernels[i] = kernel_for(run, run->given[i].kernel);
    run->launches[i] = launch_for(run, &run->given[i], run->kernels[i]->signature);
  }
}

static bool execute(struct run *run, struct error *error) {
  struct result *result = run->result;
  bool ok = true;
  for (size_t i = 0; ok && i < run->count; i++)
    ok = (run->launches[i].prints = print_buffer_create()) || error_out_of_memory(error);
  if (ok) {
    const enum launch_outcome outcome =
        device_run_together(run->program->device, run->kernels, run->launches, run->count, error);
    result->visible.finished = outcome == LAUNCH_FINISHED;
    ok = outcome != LAUNCH_FAILED;
  }
  for (size_t i = 0; i < run->count; i++) {
    if (ok && !print_buffer_take(run->launches[i].prints, &result->printed))
      result->visible.printed_is_cut = true;
    print_buffer_destroy(run->launches[i].prints);
  }
  return ok;
}

static struct lockstep_site site_for(const struct finding_site *from) {
  struct lockstep_site site = {from->place.file, from->place.line, from->place.column,
                               from->message, from->has_work_item};
  memcpy(site.global_id, from->global_id, sizeof site.global_id);
  memcpy(site.local_id, from->local_id, sizeof site.local_id);
  memcpy(site.group_id, from->group_id, sizeof site.group_id);
  return site;
}

static void publish(void *context) {
  const struct run *run = context;
  struct result *result = run->result;
  const size_t count = findings_count(result->findings);
  struct lockstep_finding *findings = ARENA_ARRAY(result->arena, struct lockstep_finding, count);
  for (size_t i = 0; i < count; i++) {
    const struct finding *from = findings_get(result->findings, i);
    struct lockstep_site *sites =
        ARENA_ARRAY(result->arena, struct lockstep_site, from->site_count);
    for (size_t j = 0; j < from->site_count; j++)
      sites[j] = site_for(&from->sites[j]);
    findings[i] = (struct lockstep_finding){.kind = finding_kind_name(from->kind),
                                            .kernel = from->kernel,
                                            .object = from->object,
                                            .advice = from->advice,
                                            .site = sites[0],
                                            .notes = sites + 1,
                                            .note_count = from->site_count - 1,
                                            .count = at_least_one(from->count)};
    report_finding(&result->report, from, run->program->sources, false);
  }
  if (result->report.failed || result->printed.failed)
    arena_fail(result->arena, "out of memory");
  result->visible.findings = findings;
  result->visible.finding_count = count;
  result->visible.report = text_string(&result->report);
  result->visible.printed = text_string(&result->printed);
}

static struct settings settings_for(const struct lockstep_settings *given) {
  if (!given)
    return (struct settings){0};
  return (struct settings){
      .checks = (given->checks & LOCKSTEP_CHECK_RACES ? CHECK_RACES : 0) |
                (given->checks & LOCKSTEP_CHECK_UNINITIALIZED ? CHECK_UNINITIALIZED : 0) |
                (given->checks & LOCKSTEP_CHECK_UNIFORM_WRITES ? CHECK_UNIFORM_WRITES : 0),
      .threads = given->threads,
      .sub_group_size = given->sub_group_size,
      .seed = given->seed,
      .weak = given->weak,
      .step_limit = given->max_steps,
  };
}

static struct result *create_result(void) {
  struct result *result = ARENA_CREATE_OWNER(struct result);
  if (!result)
    return NULL;
  result->findings = findings_create();
  if (result->findings)
    return result;
  arena_destroy(result->arena);
  return NULL;
}

struct lockstep_result *lockstep_run(struct lockstep_program *program,
                                     const struct lockstep_launch *launches, size_t count,
                                     const struct lockstep_settings *settings,
                                     struct lockstep_error *error) {
  struct run run = {
      program, launches, count, settings_for(settings), arena_create(), .result = create_result()};
  struct error cause;
  const bool ok = ((run.arena && run.result) || error_out_of_memory(&cause)) &&
                  arena_guard(run.arena, prepare, &run, &cause) && execute(&run, &cause) &&
                  arena_guard(run.result->arena, publish, &run, &cause);
  arena_destroy(run.arena);
  if (ok)
    return &run.result->visible;
  lockstep_result_free((struct lockstep_result *)run.result);
  return library_fail(error, &cause);
}

void lockstep_result_free(struct lockstep_result *result) {
  struct result *whole = (struct result *)result;
  if (!whole)
    return;
  findings_destroy(whole->findings);
  text_free(&whole->report);
  text_free(&whole->printed);
  arena_destroy(whole->arena);
}
