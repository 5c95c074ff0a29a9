// Hands the caller's launches and memory to the runner.
#include "runner/run.h"
#include "base/vector.h"
#include "host/float_state.h"
#include "host/library/library.h"
#include "runtime/assumptions.h"
#include "runtime/library/print.h"
#include "runtime/profile.h"

#include <string.h>

struct library_run {
  struct lockstep_program *program;
  const struct lockstep_launch *given;
  size_t count;
  const struct lockstep_options *options;

  struct arena *arena; // for what ends with the run
  VECTOR(struct run_object) objects;
  struct run_launch *launches;
  struct profile *profile;
  struct library_result *result;
};

static struct run_object memory_object(struct library_run *run, enum parameter_kind kind,
                                       const struct lockstep_argument *given) {
  const uint64_t address = library_buffer_address(run->program, given->data, given->size);
  if (!address)
    arena_fail(run->arena, "out of memory");
  return (struct run_object){
      .kind = kind,
      .data = given->data,
      .size = given->size,
      .is_uninitialized = given->flags & LOCKSTEP_UNINITIALIZED,
      .access = (given->flags & LOCKSTEP_WRITE_ONLY ? 0 : ACCESS_READ) |
                (given->flags & LOCKSTEP_READ_ONLY ? 0 : ACCESS_WRITE),
      .address = address,
  };
}

static struct run_object image_object(struct library_run *run,
                                      const struct lockstep_argument *given,
                                      const struct parameter *parameter) {
  const struct lockstep_image *layout = given->image;
  if (!layout || !given->data)
    arena_fail(run->arena, "the image '%s' has no description or no pixels", parameter->name);
  struct run_object object = memory_object(run, PARAMETER_IMAGE, given);
  object.format = (struct image_format){layout->order, layout->type};
  object.extent[0] = layout->width;
  object.extent[1] = parameter->shape == IMAGE_1D_ARRAY ? layout->layers : layout->height;
  object.extent[2] = parameter->shape == IMAGE_2D_ARRAY ? layout->layers : layout->depth;
  return object;
}

static struct run_object object_for(struct library_run *run, const struct lockstep_argument *given,
                                    const struct parameter *parameter) {
  switch (given->kind) {
  case LOCKSTEP_VALUE:
    return (struct run_object){PARAMETER_VALUE, .data = given->data, .size = given->size};
  case LOCKSTEP_BUFFER:
    if (!given->data)
      return (struct run_object){PARAMETER_BUFFER, .is_null = true};
    return memory_object(run, PARAMETER_BUFFER, given);
  case LOCKSTEP_LOCAL: return (struct run_object){PARAMETER_LOCAL, .size = given->size};
  case LOCKSTEP_PIPE: return (struct run_object){PARAMETER_PIPE, .pipe = given->data};
  case LOCKSTEP_IMAGE: return image_object(run, given, parameter);
  case LOCKSTEP_SAMPLER: return (struct run_object){PARAMETER_SAMPLER, .sampler = given->flags};
  default: arena_fail(run->arena, "the argument '%s' is of no known kind", parameter->name);
  }
}

static struct kernel *kernel_for(struct library_run *run, const char *name) {
  const struct executable *executable = &run->program->executable;
  struct error error;
  size_t index = signatures_lone_kernel(executable->signatures, executable->kernel_count);
  if (!name && index == executable->kernel_count)
    arena_fail(run->arena, "the launch names no kernel, and the program has %zu",
               executable->kernel_count);
  if (name && !executable_find_kernel(executable, name, &index, &error))
    arena_fail(run->arena, "%s", error.message);
  struct kernel *kernel = executable_kernel(executable, index, &error);
  if (!kernel)
    arena_fail(run->arena, "%s", error.message);
  return kernel;
}

static struct run_launch launch_for(struct library_run *run, const struct lockstep_launch *given) {
  struct kernel *kernel = kernel_for(run, given->kernel);
  const struct signature *signature = kernel->signature;
  if (given->argument_count && !given->arguments)
    arena_fail(run->arena, "the arguments of '%s' are NULL", signature->name);
  size_t *arguments = ARENA_ARRAY(run->arena, size_t, given->argument_count);
  for (size_t i = 0; i < given->argument_count && i < signature->parameter_count; i++) {
    const struct run_object object =
        object_for(run, &given->arguments[i], &signature->parameters[i]);
    arguments[i] = run->objects.count;
    VECTOR_PUSH(run->arena, &run->objects, object);
  }
  struct range range = {0};
  while (range.dimensions < 3 && given->global[range.dimensions])
    range.dimensions++;
  if (!range.dimensions)
    arena_fail(run->arena, "the launch of '%s' has no size: global[0] is 0", signature->name);
  memcpy(range.global, given->global, sizeof range.global);
  memcpy(range.local, given->local, sizeof range.local);
  memcpy(range.offset, given->offset, sizeof range.offset);
  return (struct run_launch){kernel, range, arguments, given->argument_count,
                             .with_previous = true};
}

static void prepare(void *context) {
  struct library_run *run = context;
  if (!run->program || !run->given || !run->count)
    arena_fail(run->arena, "a run needs a program and at least one launch");
  run->launches = ARENA_ARRAY(run->arena, struct run_launch, run->count);
  for (size_t i = 0; i < run->count; i++) {
    run->launches[i] = launch_for(run, &run->given[i]);
    run->launches[i].prints = print_buffer_create();
    if (!run->launches[i].prints)
      arena_fail(run->arena, "out of memory");
  }
  if (!run_options_want_profile(&run->options->run))
    return;
  run->profile = profile_create();
  if (!run->profile)
    arena_fail(run->arena, "out of memory");
}

static void keep_trace(void *text, const char *lines) {
  text_append_string(text, lines);
}

static bool execute(struct library_run *run, struct error *error) {
  const struct lockstep_options *options = run->options;
  struct library_result *result = run->result;
  struct trace trace = {.sources = run->program->sources,
                        .write = keep_trace,
                        .context = &result->outputs[LOCKSTEP_TRACE]};
  memcpy(trace.global_id, options->traced_id, sizeof trace.global_id);
  const struct launch model = {
      .settings = options->run.settings,
      .findings = result->findings,
      .profile = run->profile,
      .trace = options->traces ? &trace : NULL,
      .cancelled = &options->cancelled,
  };
  const struct run_request request = {run->objects.items, run->objects.count, run->launches,
                                      run->count, &model};
  const enum launch_outcome outcome = runner_run(run->program->device, &request, error);
  if (outcome == LAUNCH_FAILED)
    return false;
  result->visible.finished = outcome == LAUNCH_FINISHED;
  result->was_cancelled = outcome == LAUNCH_CANCELLED;
  for (size_t i = 0; i < run->count; i++)
    if (!print_buffer_take(run->launches[i].prints, &result->printed))
      result->visible.printed_is_cut = true;
  return true;
}

static bool run_and_publish(struct library_run *run, struct error *error) {
  if (!run->arena || !run->result)
    return error_out_of_memory(error);
  return arena_guard(run->arena, prepare, run, error) && execute(run, error) &&
         library_result_publish(run->result, run->profile, run->program->sources,
                                &run->options->run, error);
}

struct lockstep_result *lockstep_run_with(struct lockstep_program *program,
                                          const struct lockstep_launch *launches, size_t count,
                                          const struct lockstep_options *options,
                                          struct lockstep_error *error) {
  static const struct lockstep_options defaults = {0};
  DEFAULT_FLOAT_STATE();
  struct library_run run = {program,        launches,
                            count,          options ? options : &defaults,
                            arena_create(), .result = library_result_create()};
  struct error cause;
  const bool ok = run_and_publish(&run, &cause);
  for (size_t i = 0; run.launches && i < count; i++)
    print_buffer_destroy(run.launches[i].prints);
  profile_destroy(run.profile);
  arena_destroy(run.arena);
  if (ok)
    return &run.result->visible;
  lockstep_result_free((struct lockstep_result *)run.result);
  return library_fail(error, &cause);
}

static struct settings settings_for(const struct lockstep_settings *given) {
  if (!given)
    return (struct settings){0};
  return (struct settings){
      .checks = (given->checks & LOCKSTEP_CHECK_RACES ? CHECK_RACES : 0) |
                (given->checks & LOCKSTEP_CHECK_UNINITIALIZED ? CHECK_UNINITIALIZED : 0) |
                (given->checks & LOCKSTEP_CHECK_ARITHMETIC ? CHECK_ARITHMETIC : 0) |
                (given->checks & LOCKSTEP_CHECK_NAN ? CHECK_NAN : 0) |
                (given->checks & LOCKSTEP_CHECK_USAGE ? CHECK_USAGE : 0) |
                (given->checks & LOCKSTEP_CHECK_UNIFORM_WRITES ? CHECK_UNIFORM_WRITES : 0),
      .assumptions = (given->checks & LOCKSTEP_CHECK_AS_UNOPTIMIZED ? ASSUME_UNOPTIMIZED : 0) |
                     (given->checks & LOCKSTEP_CHECK_AS_OPTIMIZED ? ASSUME_OPTIMIZED : 0),
      .threads = given->threads,
      .sub_group_size = given->sub_group_size,
      .seed = given->seed,
      .weak = given->weak,
      .step_limit = given->max_steps,
  };
}

struct lockstep_result *lockstep_run(struct lockstep_program *program,
                                     const struct lockstep_launch *launches, size_t count,
                                     const struct lockstep_settings *settings,
                                     struct lockstep_error *error) {
  const struct lockstep_options options = {.run.settings = settings_for(settings)};
  return lockstep_run_with(program, launches, count, &options, error);
}
