// Drives the engine: starts every work-group, and then releases one work-item at a time.
#include "runtime/execution/graph.h"

// How often tasks that poll plain memory are resumed before the execution settles without them.
enum { POLLING_ROUNDS = 256 };

struct execution_driver {
  struct execution *execution;
  const struct execution_launch *launches;
  size_t count;
  enum task_status status; // TASK_RUNNING until something ends the launches
  unsigned polling_rounds;
};

static const struct engine *engine_of(const struct group_task *task) {
  return task->launch->kernel->engine;
}

static bool is_going(const struct execution_driver *driver) {
  return driver->status == TASK_RUNNING && driver->execution->ending == EXECUTION_WHOLE;
}

static void resume(struct execution_driver *driver, struct group_task *task) {
  struct execution *execution = driver->execution;
  const atomic_bool *cancelled = task->launch->launch->cancelled;
  struct error error;
  execution->running = task;
  do
    task->status = engine_of(task)->resume_task(task->worker, &error);
  while (task->status == TASK_RUNNING && !(cancelled && *cancelled));
  if (task->status == TASK_FAILED)
    arena_fail(execution->arena, "%s", error.message);
  if (execution->clocks.failed)
    arena_fail(execution->arena, "out of memory");
  if (task->status == TASK_STOPPED || task->status == TASK_OVER_LIMIT)
    driver->status = task->status;
  else if (cancelled && *cancelled)
    driver->status = TASK_PAUSED;
}

static struct group_task *add_task(struct execution *execution,
                                   const struct execution_launch *launch) {
  if (execution->tasks.count == EXECUTION_MAX_GROUPS)
    arena_fail(execution->arena,
               "kernel %s: executions are explored with up to %d work-groups that use atomics or "
               "pipes; try a smaller launch",
               launch->kernel->signature->name, EXECUTION_MAX_GROUPS);
  struct group_task *task = ARENA_NEW(execution->arena, struct group_task);
  VECTOR_PUSH(execution->arena, &execution->tasks, task);
  struct error error;
  task->launch = launch;
  task->sub_group_size = launch_sub_group_size(launch->launch, launch->kernel->signature);
  task->worker = launch->kernel->engine->create_worker(launch->run, &error);
  if (!task->worker)
    arena_fail(execution->arena, "%s", error.message);
  return task;
}

// A work-group that ends without a word to the execution leaves its worker to the next.
static void start_groups(struct execution_driver *driver, const struct execution_launch *launch,
                         uint64_t *next_key) {
  const struct range *range = &launch->launch->range;
  const uint64_t count = range_group_count(range);
  struct group_task *task = NULL;
  for (uint64_t group = 0; group < count && is_going(driver); group++) {
    if (!task || task->status != TASK_DONE || task->actors)
      task = add_task(driver->execution, launch);
    task->group = range_group(range, group);
    task->item_count = (uint32_t)(task->group.size[0] * task->group.size[1] * task->group.size[2]);
    task->first_key = *next_key;
    driver->execution->running = task;
    engine_of(task)->start_task(task->worker, group, 1);
    resume(driver, task);
    if (task->actors || task->status != TASK_DONE)
      *next_key += task->item_count;
  }
}

// Such a task spins on plain memory. True if any may have got somewhere.
static bool resume_polling_tasks(struct execution_driver *driver) {
  const size_t paused_count = driver->execution->paused.count;
  bool has_moved = false;
  VECTOR_FOR_EACH (task, &driver->execution->tasks)
    if (is_going(driver) && ((*task)->status == TASK_WAITING || (*task)->status == TASK_STALLED)) {
      resume(driver, *task);
      has_moved |= (*task)->status != TASK_STALLED;
    }
  return has_moved || driver->execution->paused.count != paused_count;
}

// For when no work-item can take a step. False if none ever will.
static bool unblock(struct execution_driver *driver) {
  struct execution *execution = driver->execution;
  if (schedule_release_idle(execution))
    return true;
  if (!resume_polling_tasks(driver))
    return schedule_settle(execution);
  if (++driver->polling_rounds > POLLING_ROUNDS && schedule_settle(execution))
    execution_set_limit(execution, NULL, "a loop polls memory without an atomic");
  return true;
}

static void report_spinners(const struct execution *execution) {
  const struct actor *first = execution->paused.items[0];
  struct finding finding = {.kind = FINDING_NON_TERMINATION,
                            .kernel = task_kernel_name(first->task)};
  for (size_t i = 0; i < execution->paused.count && i < FINDING_MAX_SITES; i++) {
    const struct actor *actor = execution->paused.items[i];
    struct finding_site *site = &finding.sites[finding.site_count++];
    *site = actor->site;
    site->place = *actor->spin.iteration.place;
    site->message = i == 0 ? "deadlock: this loop waits for a change that nothing can make"
                           : "this loop waits too";
  }
  findings_add(first->task->launch->launch->findings, &finding);
}

static void report_deadlock(struct execution_driver *driver) {
  const struct execution *execution = driver->execution;
  if (execution->paused.count > 0) {
    report_spinners(execution);
    driver->status = TASK_STOPPED;
  }
  VECTOR_FOR_EACH (task, &execution->tasks)
    if ((*task)->status == TASK_STALLED) {
      engine_of(*task)->report_stall((*task)->worker);
      driver->status = TASK_STOPPED;
    }
}

// All that earlier launches did happens before these, and memory holds what it left.
static void forget_earlier_launches(const struct execution_driver *driver) {
  struct execution *execution = driver->execution;
  uint64_t key_count = 0;
  for (size_t i = 0; i < driver->count; i++) {
    const size_t *global = driver->launches[i].launch->range.global;
    key_count += global[0] * global[1] * global[2];
  }
  execution->clocks = clock_pool_create(execution->arena, key_count);
  execution->locations = execution->words = (struct map){0};
  execution->events.count = execution->sequential_events.count = 0;
  execution->bounded_events.count = 0;
  execution->tasks.count = execution->actors.count = execution->paused.count = 0;
}

static void conclude(struct execution_driver *driver) {
  struct execution *execution = driver->execution;
  const struct execution_options *options = &execution->options;
  if (is_going(driver))
    report_deadlock(driver);
  if (is_going(driver) && execution->is_settling && options->prunes)
    execution->ending = EXECUTION_REDUNDANT;
  else if (is_going(driver) && options->stops_early && execution->step_count == options->last_step)
    execution->ending = EXECUTION_STOPPED;
  if (execution->ending != EXECUTION_STOPPED && !atomic_partings_are_kept(execution))
    execution->ending = EXECUTION_VOID;
  if (driver->status == TASK_RUNNING)
    driver->status = execution->ending == EXECUTION_WHOLE ? TASK_DONE : TASK_PAUSED;
}

static void drive(void *context) {
  struct execution_driver *driver = context;
  struct execution *execution = driver->execution;
  forget_earlier_launches(driver);
  uint64_t next_key = 0;
  for (size_t i = 0; i < driver->count; i++)
    start_groups(driver, &driver->launches[i], &next_key);
  while (is_going(driver)) {
    struct actor *actor = schedule_next(execution);
    if (actor) {
      engine_of(actor->task)->release_work_item(actor->task->worker, actor->item);
      resume(driver, actor->task);
    } else if (is_going(driver) && !unblock(driver)) {
      break;
    }
  }
  conclude(driver);
}

void execution_expect(struct execution *execution, size_t launch_count) {
  execution->launch_count = launch_count;
}

enum task_status execution_run(struct execution *execution, const struct execution_launch *launches,
                               size_t count, struct error *error) {
  // Stories name the kernels after the caller's array has gone.
  const struct execution_launch *kept =
      arena_try_copy(execution->arena, launches, count * sizeof *launches);
  if (!kept) {
    error_out_of_memory(error);
    return TASK_FAILED;
  }
  struct execution_driver driver = {execution, kept, count, TASK_RUNNING};
  if (!arena_guard(execution->arena, drive, &driver, error))
    driver.status = TASK_FAILED;
  VECTOR_FOR_EACH (task, &execution->tasks)
    if ((*task)->worker)
      engine_of(*task)->destroy_worker((*task)->worker);
  execution->tasks.count = 0;
  return driver.status;
}
