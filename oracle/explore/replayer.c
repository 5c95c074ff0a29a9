#include "oracle/explore/replayer.h"

#include "interp/snapshot.h"
#include "runtime/library/print.h"

#include <string.h>

void replayer_prepare(struct replayer *replayer) {
  struct arena *arena = replayer->arena;
  const struct job *job = replayer->request->job;
  const struct executable *executable = replayer->request->executable;
  struct error error;
  replayer->kernels = ARENA_ARRAY(arena, struct kernel *, job->launches.count);
  for (size_t i = 0; i < job->launches.count; i++) {
    replayer->kernels[i] =
        executable_kernel(executable, job->launches.items[i].kernel_index, &error);
    if (!replayer->kernels[i])
      arena_fail(arena, "%s", error.message);
  }
  replayer->job = job_copy(job, &error);
  if (!replayer->job)
    arena_fail(arena, "%s", error.message);
  replayer->device = arena_require(arena, device_create());
  replayer->snapshot = arena_require(arena, interp_snapshot_create(executable->program));
  replayer->prints = arena_require(arena, print_buffer_create());
}

void replayer_release(struct replayer *replayer) {
  text_free(&replayer->printed);
  execution_destroy(replayer->execution);
  if (replayer->findings)
    findings_destroy(replayer->findings);
  job_destroy(replayer->job);
  print_buffer_destroy(replayer->prints);
  interp_snapshot_destroy(replayer->snapshot);
  device_destroy(replayer->device);
}

static void restart(struct replayer *replayer) {
  const struct job *original = replayer->request->job;
  for (size_t i = 0; i < original->objects.count; i++) {
    const struct job_object *first = &original->objects.items[i];
    struct job_object *object = &replayer->job->objects.items[i];
    object->size = first->size;
    if (first->data)
      memcpy(object->data, first->data, first->size);
  }
  interp_snapshot_restore(replayer->snapshot);
  text_clear(&replayer->printed);
  execution_destroy(replayer->execution);
  replayer->execution = NULL;
  if (replayer->findings)
    findings_clear(replayer->findings);
  else
    replayer->findings = arena_require(replayer->arena, findings_create());
}

void replayer_run(struct replayer *replayer, struct choice_record *record,
                  struct execution_options options) {
  restart(replayer);
  replayer->chooser = chooser_replaying(record);
  options.chooser = &replayer->chooser;
  replayer->execution = arena_require(replayer->arena, execution_create(options));
  const struct launch model = {
      .settings = replayer->request->settings,
      .findings = replayer->findings,
      .prints = replayer->prints,
      .cancelled = replayer->cancelled,
      .pauses = true,
      .execution = replayer->execution,
  };
  struct error error;
  const enum launch_outcome outcome =
      job_run(replayer->job, replayer->device, replayer->kernels, &model, &error);
  if (outcome == LAUNCH_FAILED)
    arena_fail(replayer->arena, "%s", error.message);
  replayer->has_finished = outcome == LAUNCH_FINISHED;
  if (!print_buffer_take(replayer->prints, &replayer->printed))
    arena_fail(replayer->arena, "printf wrote more than %d bytes", PRINT_BUFFER_LIMIT);
  if (record->is_incomplete || replayer->printed.failed)
    arena_fail(replayer->arena, "out of memory");
  if (replayer->chooser.has_diverged)
    arena_fail(replayer->arena, "the kernel does not do the same when it is run again in the same "
                                "order, so its executions cannot be explored");
}

const char *replayer_schedule(const struct replayer *replayer) {
  struct text text = {0};
  choice_record_format(&text, replayer->chooser.record);
  const char *schedule = text.failed ? NULL : arena_try_string(replayer->arena, text.data);
  text_free(&text);
  return arena_require(replayer->arena, (void *)schedule);
}
