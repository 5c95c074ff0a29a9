#include "debugger/session/fast_forward.h"

#include "debugger/session/debuggee.h"
#include "runtime/library/image.h"

#include <stdlib.h>
#include <string.h>

// Each costs a pass over the launch's memory.
enum { MOST_SAVES = 8, MOST_HASHES = 16 };

struct fast_run {
  struct fast_forward *owner;
  const struct engine *engine;
  const struct launch *launch;
  struct launch without_probes;
  struct engine_run *plain, *probed;
  bool is_skipping;        // up to the checkpoint
  bool follows_plain;      // the latest task has had no probes
  uint64_t unsaved_groups; // since the checkpoint
  unsigned hash_count, unfinished_tasks;
};

struct fast_worker {
  struct fast_run *run;
  struct engine_worker *plain, *probed;
  struct engine_worker *current;  // NULL in a task that is skipped
  uint64_t next_group, end_group; // a task with probes takes its groups one at a time
  bool lacks_memory;
};

static struct buffer *memory_of(const struct argument *argument) {
  if (argument->kind == PARAMETER_IMAGE)
    return argument->image->buffer;
  return argument->kind == PARAMETER_BUFFER ? argument->buffer : NULL;
}

static void drop_checkpoint(struct fast_forward *owner) {
  arena_destroy(owner->checkpoint.arena);
  owner->checkpoint = (struct checkpoint){0};
}

void fast_forward_forget(struct fast_forward *owner) {
  drop_checkpoint(owner);
  arena_destroy(owner->history.arena);
  owner->history = (struct fast_history){0};
}

static uint64_t history_key(const struct fast_run *run, uint64_t group) {
  return hash_bytes(debuggee_launch_number(run->launch), &group, sizeof group);
}

// False if memory runs out.
static bool remember(const struct fast_run *run, struct map *map, uint64_t group, uint64_t value) {
  struct fast_history *history = &run->owner->history;
  if (!history->arena)
    history->arena = arena_create();
  uint64_t *slot =
      history->arena ? map_try_slot(history->arena, map, history_key(run, group)) : NULL;
  if (slot)
    *slot = value;
  return slot != NULL;
}

// Never 0.
static uint64_t hash_memory(const struct launch *launch) {
  uint64_t hash = 0;
  for (size_t index = 0; index < launch->argument_count; index++) {
    const struct buffer *buffer = memory_of(&launch->arguments[index]);
    if (buffer)
      hash = hash_bytes(hash, buffer->data, buffer->size);
  }
  return hash | 1;
}

// Compares memory before `group` with what an earlier run had there, or else notes it for later
// runs if tasks without probes end here. False if memory runs out.
static bool compare_memory(struct fast_run *run, uint64_t group, bool ends_plain) {
  struct fast_forward *owner = run->owner;
  const uint64_t known = map_get(&owner->history.hashes, history_key(run, group));
  if (!known && !ends_plain)
    return true;
  const uint64_t hash = hash_memory(run->launch);
  run->hash_count++;
  owner->has_diverged |= known && known != hash;
  return known || remember(run, &owner->history.hashes, group, hash);
}

// Without the memory for one, replays only take longer.
static void save_checkpoint(const struct fast_run *run, uint64_t group) {
  const struct launch *launch = run->launch;
  struct checkpoint *checkpoint = &run->owner->checkpoint;
  drop_checkpoint(run->owner);
  struct arena *arena = arena_create();
  uint8_t **contents = arena ? ARENA_TRY_ARRAY(arena, uint8_t *, launch->argument_count + 1) : NULL;
  *checkpoint = (struct checkpoint){arena, debuggee_launch_number(launch), group, contents};
  bool is_whole = contents != NULL;
  for (size_t index = 0; is_whole && index < launch->argument_count; index++) {
    const struct buffer *buffer = memory_of(&launch->arguments[index]);
    if (!buffer || !buffer->size)
      continue;
    contents[index] = arena_try_copy(arena, buffer->data, buffer->size);
    is_whole = contents[index] != NULL;
  }
  if (!is_whole)
    drop_checkpoint(run->owner);
}

static void restore_checkpoint(const struct fast_run *run) {
  uint8_t *const *contents = run->owner->checkpoint.contents;
  for (size_t index = 0; index < run->launch->argument_count; index++) {
    const struct buffer *buffer = memory_of(&run->launch->arguments[index]);
    if (contents[index])
      memcpy(buffer->data, contents[index], buffer->size);
  }
}

static void end_run(struct engine_run *handle) {
  struct fast_run *run = (struct fast_run *)handle;
  if (run->plain)
    run->engine->end_run(run->plain);
  if (run->probed)
    run->engine->end_run(run->probed);
  free(run);
}

static struct engine_run *begin_run(struct kernel *kernel, const struct launch *launch,
                                    struct run_plan *plan, struct error *error) {
  const struct fast_kernel *own = (const struct fast_kernel *)kernel;
  struct fast_run *run = calloc(1, sizeof *run);
  if (!run) {
    error_out_of_memory(error);
    return NULL;
  }
  const struct checkpoint *checkpoint = &own->owner->checkpoint;
  *run = (struct fast_run){own->owner, own->inner->engine, launch, *launch};
  run->without_probes.probes = NULL;
  run->is_skipping = checkpoint->arena && checkpoint->launch == debuggee_launch_number(launch) &&
                     own->owner->first_launch == debuggee_launch_number(launch) &&
                     checkpoint->group <= own->owner->first_group;
  run->probed = run->engine->begin_run(own->inner, launch, plan, error);
  if (run->probed)
    run->plain = run->engine->begin_run(own->inner, &run->without_probes, plan, error);
  plan->one_thread = true;
  if (run->plain)
    return (struct engine_run *)run;
  end_run((struct engine_run *)run);
  return NULL;
}

static void finish_run(struct engine_run *handle) {
  const struct fast_run *run = (const struct fast_run *)handle;
  run->engine->finish_run(run->probed);
}

static void destroy_worker(struct engine_worker *handle) {
  struct fast_worker *worker = (struct fast_worker *)handle;
  if (worker->plain)
    worker->run->engine->destroy_worker(worker->plain);
  if (worker->probed)
    worker->run->engine->destroy_worker(worker->probed);
  free(worker);
}

static struct engine_worker *create_worker(struct engine_run *handle, struct error *error) {
  struct fast_run *run = (struct fast_run *)handle;
  struct fast_worker *worker = calloc(1, sizeof *worker);
  if (!worker) {
    error_out_of_memory(error);
    return NULL;
  }
  worker->run = run;
  worker->plain = run->engine->create_worker(run->plain, error);
  if (worker->plain)
    return (struct engine_worker *)worker;
  destroy_worker((struct engine_worker *)worker);
  return NULL;
}

static bool wants_probes(const struct fast_run *run, uint64_t first, uint64_t count) {
  if (run->hash_count >= MOST_HASHES ||
      map_get(&run->owner->history.probed, history_key(run, first)))
    return true;
  for (uint64_t index = first; index < first + count; index++) {
    const struct group group = range_group(&run->launch->range, index);
    if (run->owner->wants_probes(run->owner->context, run->launch, &group))
      return true;
  }
  return false;
}

// Before the group that a replay is for, or one with probes that is far from the checkpoint.
static bool is_worth_saving(const struct fast_run *run, uint64_t first, uint64_t count,
                            bool has_probes) {
  const struct fast_forward *owner = run->owner;
  if (run->unfinished_tasks) // a copy of memory would not bring them back
    return false;
  if (owner->first_launch == debuggee_launch_number(run->launch) &&
      owner->first_group - first < count)
    return first > 0;
  return has_probes && run->unsaved_groups > range_group_count(&run->launch->range) / MOST_SAVES;
}

// A worker keeps its local and private memory from group to group, and a kernel may read that
// without setting it. With a new worker, a task depends on nothing but the buffers and images.
static bool renew_probed(struct fast_worker *worker) {
  const struct engine *engine = worker->run->engine;
  if (worker->probed)
    engine->destroy_worker(worker->probed);
  worker->probed = engine->create_worker(worker->run->probed, &(struct error){0});
  return worker->probed != NULL;
}

static void start_task(struct engine_worker *handle, uint64_t first, uint64_t count) {
  struct fast_worker *worker = (struct fast_worker *)handle;
  struct fast_run *run = worker->run;
  struct fast_forward *owner = run->owner;
  worker->current = NULL;
  worker->next_group = worker->end_group = first + count;
  if (run->is_skipping && first < owner->checkpoint.group)
    return;
  const bool has_probes = wants_probes(run, first, count);
  worker->lacks_memory =
      !run->is_skipping && !compare_memory(run, first, has_probes && run->follows_plain);
  if (has_probes)
    worker->lacks_memory |=
        !remember(run, &owner->history.probed, first, true) || !renew_probed(worker);
  if (worker->lacks_memory)
    return;
  if (run->is_skipping) {
    restore_checkpoint(run);
  } else if (is_worth_saving(run, first, count, has_probes)) {
    save_checkpoint(run, first);
    run->unsaved_groups = 0;
  }
  run->is_skipping = false;
  run->follows_plain = !has_probes;
  run->unsaved_groups += count;
  run->unfinished_tasks++;

  if (has_probes) {
    worker->current = worker->probed;
    worker->next_group = first + 1;
    run->engine->start_task(worker->probed, first, 1);
  } else {
    worker->current = worker->plain;
    owner->begin_plain(owner->context, run->launch);
    run->engine->start_task(worker->plain, first, count);
  }
}

static bool can_go_on(const struct fast_worker *worker, struct error *error) {
  if (worker->lacks_memory)
    return error_out_of_memory(error);
  return !worker->run->owner->has_diverged || error_set(error, "the run did not repeat itself");
}

static enum task_status resume_task(struct engine_worker *handle, struct error *error) {
  struct fast_worker *worker = (struct fast_worker *)handle;
  struct fast_run *run = worker->run;
  const struct engine *engine = run->engine;
  if (!can_go_on(worker, error))
    return TASK_FAILED;
  if (!worker->current)
    return TASK_DONE;
  enum task_status status = engine->resume_task(worker->current, error);
  while (status == TASK_DONE && worker->next_group < worker->end_group) {
    engine->start_task(worker->probed, worker->next_group++, 1);
    status = engine->resume_task(worker->probed, error);
  }
  if (status != TASK_DONE)
    return status;
  run->unfinished_tasks--;
  if (worker->end_group == range_group_count(&run->launch->range))
    worker->lacks_memory = !compare_memory(run, worker->end_group, run->follows_plain);
  return can_go_on(worker, error) ? TASK_DONE : TASK_FAILED;
}

static void report_stall(struct engine_worker *handle) {
  const struct fast_worker *worker = (const struct fast_worker *)handle;
  if (worker->current)
    worker->run->engine->report_stall(worker->current);
}

static const struct engine FAST_ENGINE = {
    .begin_run = begin_run,
    .finish_run = finish_run,
    .end_run = end_run,
    .create_worker = create_worker,
    .destroy_worker = destroy_worker,
    .start_task = start_task,
    .resume_task = resume_task,
    .report_stall = report_stall,
};

struct fast_kernel fast_forward_wrap(struct fast_forward *owner, struct kernel *inner) {
  struct fast_kernel wrapped = {*inner, inner, owner};
  wrapped.kernel.engine = &FAST_ENGINE;
  return wrapped;
}
