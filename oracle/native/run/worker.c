// Runs work-groups for the scheduler.
#include "oracle/native/run/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  STEPS_IN_SLICE = 1 << 18,
  POLLS_IN_TURN = 16,
  SPARE_PRIVATE_BYTES = 256 << 10, // for arrays of variable length, and for the library
};

// Compiled code has no operand to carry it in.
static _Thread_local struct item *running;

struct item *item_current(void) {
  return running;
}

uint64_t item_global_id(const struct item *item) {
  return range_work_item(&item->worker->run->launch->range, &item->worker->group, item->index);
}

const struct place *item_place(const struct item *item, uint64_t site) {
  const struct native_program *program = item->worker->run->program;
  return &program->sites.items[site ? site : *program->current_site]->place;
}

void item_suspend(struct item *item) {
  uint32_t *current_site = item->worker->run->program->current_site;
  item->site = *current_site;
  fiber_suspend(item->fiber);
  *current_site = item->site;
}

void item_pause(struct item *item, enum pause pause) {
  item->pause = pause;
  item_suspend(item);
}

void item_add_finding(const struct item *item, struct finding finding, uint64_t site,
                      const char *message) {
  const struct native_run *run = item->worker->run;
  finding.kernel = run->kernel->entry->name;
  finding.sites[0] =
      range_site(&run->launch->range, item_global_id(item), item_place(item, site), message);
  finding.site_count = 1;
  findings_add(run->launch->findings, &finding);
}

void item_report(const struct item *item, enum finding_kind kind, uint64_t site, const char *object,
                 const char *format, ...) {
  struct error message;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&message, format, arguments);
  va_end(arguments);
  item_add_finding(item, (struct finding){.kind = kind, .object = object}, site, message.message);
}

_Noreturn void item_halt(struct item *item, enum task_status status) {
  item->worker->is_halted = true;
  item->worker->halt = status;
  for (;;)
    fiber_suspend(item->fiber);
}

uint64_t call_step(uint64_t site) {
  struct item *item = running;
  struct native_worker *worker = item->worker;
  worker->run->program->probe.steps++;
  if (++worker->steps > worker->run->step_limit) {
    item_report(item, FINDING_NON_TERMINATION, site, NULL,
                "this loop has not ended after %" PRIu64 " iterations in one work-group",
                worker->run->step_limit);
    item_halt(item, TASK_OVER_LIMIT);
  }
  if (worker->steps % STEPS_IN_SLICE == 0)
    item_pause(item, PAUSE_SLICE);
  return 0;
}

void call_missing(void) {
  error_set(&running->worker->error, "%s: a function that nothing defines was called",
            running->worker->run->program->file);
  item_halt(running, TASK_FAILED);
}

static void item_body(void) {
  struct item *item = running;
  const struct native_run *run = item->worker->run;
  *run->program->current_site = 0;
  run->kernel->entry->code((uintptr_t)run->block);
  item->state = ITEM_DONE;
  fiber_suspend(item->fiber);
}

static void drop_fiber(struct item *item) {
  if (item->fiber)
    fiber_give_back(&item->worker->run->program->idle_fibers, item->fiber);
  item->fiber = NULL;
}

// Lets a work-item that polls go round its loop, to see if it comes back to the state that it left.
static void resume_polling(struct item *item) {
  const uint64_t state = fiber_state(item->fiber);
  item->is_writing = item->has_written = false;
  for (unsigned polls = 0; polls < POLLS_IN_TURN; polls++) {
    item->pause = PAUSE_NONE;
    fiber_resume(item->fiber);
    if (item->pause != PAUSE_POLLS || item->has_written || item->is_writing)
      return;
    if (fiber_state(item->fiber) == state) {
      item->pause = PAUSE_SPINS;
      return;
    }
  }
}

static void run_item(struct native_worker *worker, struct item *item) {
  const struct native_run *run = worker->run;
  if (!item->fiber) {
    item->fiber = fiber_take(&run->program->idle_fibers,
                             run->kernel->kernel.private_bytes + SPARE_PRIVATE_BYTES,
                             run->program->address_bits == 32);
    if (!item->fiber) {
      worker->is_halted = !error_out_of_memory(&worker->error);
      worker->halt = TASK_FAILED;
      return;
    }
    fiber_start(item->fiber, item_body);
  }
  running = item;
  if (item->pause == PAUSE_POLLS || item->pause == PAUSE_SPINS) {
    resume_polling(item);
  } else {
    item->pause = PAUSE_NONE;
    fiber_resume(item->fiber);
  }
  worker->advanced |= item->pause == PAUSE_NONE;
  worker->polled |= item->pause != PAUSE_NONE;
  worker->changed |= item->pause != PAUSE_BLOCKED && item->pause != PAUSE_SPINS;
  if (item->state == ITEM_DONE) {
    worker->done_count++;
    drop_fiber(item);
  }
  if (worker->active_waiters)
    sync_release_active(worker, item);
}

static void start_group(struct native_worker *worker) {
  const struct native_run *run = worker->run;
  worker->group = range_group(&run->launch->range, worker->next_group++);
  const size_t *size = worker->group.size;
  worker->item_count = size[0] * size[1] * size[2];
  for (size_t i = 0; i < worker->item_count; i++) {
    worker->items[i] =
        (struct item){worker, .index = i,
                      .local_id = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}};
    worker->sub_group_arrivals[i] = 0;
  }
  worker->cursor = worker->done_count = worker->split_arrivals = worker->steps = 0;
  worker->has_group = true;
  memory_clear_locals(run);
}

static void report_divergence(const struct native_worker *worker) {
  const struct item *item = worker->items;
  while (item->state == ITEM_DONE)
    item++;
  item_report(item, FINDING_BARRIER_DIVERGENCE, item->site, NULL,
              "not every work-item arrives here");
}

// Returns TASK_DONE at the end of the work-group.
static enum task_status sweep_group(struct native_worker *worker) {
  for (;;) {
    for (; worker->cursor < worker->item_count; worker->cursor++) {
      struct item *item = &worker->items[worker->cursor];
      if (item->state != ITEM_READY)
        continue;
      run_item(worker, item);
      if (worker->is_halted)
        return worker->halt;
      if (item->pause == PAUSE_SLICE)
        return TASK_RUNNING;
    }
    const bool advanced = worker->advanced, polled = worker->polled;
    worker->cursor = 0;
    worker->advanced = worker->polled = false;
    if (worker->done_count == worker->item_count)
      return TASK_DONE;
    if (!advanced && polled)
      return worker->changed ? TASK_WAITING : TASK_STALLED;
    if (!advanced) {
      report_divergence(worker);
      return TASK_STOPPED;
    }
  }
}

static enum task_status resume_task(struct engine_worker *handle, struct error *error) {
  struct native_worker *worker = (struct native_worker *)handle;
  pthread_mutex_t *lock = &worker->run->program->lock;
  enum task_status status = TASK_DONE;
  pthread_mutex_lock(lock);
  memory_make_resident(worker);
  worker->changed = false;
  while (status == TASK_DONE && (worker->has_group || worker->next_group < worker->end_group)) {
    if (!worker->has_group)
      start_group(worker);
    status = sweep_group(worker);
    worker->has_group = status != TASK_DONE;
  }
  pthread_mutex_unlock(lock);
  if (status == TASK_FAILED)
    *error = worker->error;
  return status;
}

static void start_task(struct engine_worker *handle, uint64_t first_group, uint64_t group_count) {
  struct native_worker *worker = (struct native_worker *)handle;
  worker->next_group = first_group;
  worker->end_group = first_group + group_count;
}

static void report_stall(struct engine_worker *handle) {
  const struct native_worker *worker = (const struct native_worker *)handle;
  for (const struct item *item = worker->items; item < worker->items + worker->item_count; item++) {
    if (item->pause == PAUSE_BLOCKED || item->pause == PAUSE_SPINS) {
      item_report(item, FINDING_NON_TERMINATION, item->site, NULL, "%s",
                  item->pause == PAUSE_SPINS
                      ? "deadlock: this loop waits for a change that nothing can make"
                      : "this waits for a pipe, and nothing else can run");
      return;
    }
  }
}

static void destroy_worker(struct engine_worker *handle) {
  struct native_worker *worker = (struct native_worker *)handle;
  struct native_program *program = worker->run->program;
  pthread_mutex_lock(&program->lock);
  for (size_t i = 0; i < worker->item_count; i++)
    drop_fiber(&worker->items[i]);
  if (program->resident == worker)
    program->resident = NULL;
  pthread_mutex_unlock(&program->lock);
  free(worker->items);
  free(worker->sub_group_arrivals);
  free(worker->saved_locals);
  free(worker);
}

static struct engine_worker *create_worker(struct engine_run *handle, struct error *error) {
  struct native_run *run = (struct native_run *)handle;
  const size_t *local = run->launch->range.local, count = local[0] * local[1] * local[2];
  struct native_worker *worker = calloc(1, sizeof *worker);
  if (worker) {
    worker->run = run;
    worker->items = calloc(count, sizeof *worker->items);
    worker->sub_group_arrivals = calloc(count, sizeof *worker->sub_group_arrivals);
    worker->saved_locals = malloc(run->local_bytes + 1);
    if (worker->items && worker->sub_group_arrivals && worker->saved_locals)
      return (struct engine_worker *)worker;
    destroy_worker((struct engine_worker *)worker);
  }
  error_out_of_memory(error);
  return NULL;
}

static void end_run(struct engine_run *handle) {
  struct native_run *run = (struct native_run *)handle;
  pthread_mutex_lock(&run->program->lock);
  memory_end(run);
  pthread_mutex_unlock(&run->program->lock);
  arena_destroy(run->arena);
}

static void prepare_run(void *context) {
  memory_begin(context);
}

static struct engine_run *begin_run(struct kernel *kernel, const struct launch *launch,
                                    struct run_plan *plan, struct error *error) {
  struct native_run *run = ARENA_CREATE_OWNER(struct native_run);
  if (!run) {
    error_out_of_memory(error);
    return NULL;
  }
  struct native_kernel *native = (struct native_kernel *)kernel;
  *run = (struct native_run){run->arena,
                             native,
                             native->program,
                             launch,
                             launch_sub_group_size(launch, kernel->signature),
                             launch_step_limit(launch)};
  *plan = (struct run_plan){.groups_per_task = 1, .one_thread = true};
  pthread_mutex_lock(&run->program->lock);
  const bool ready = arena_guard(run->arena, prepare_run, run, error);
  pthread_mutex_unlock(&run->program->lock);
  if (ready)
    return (struct engine_run *)run;
  end_run((struct engine_run *)run);
  return NULL;
}

static void visit_variables(struct kernel *kernel, variable_visitor *visit, void *visitor) {
  const struct native_program *program = ((struct native_kernel *)kernel)->program;
  VECTOR_FOR_EACH (variable, &program->variables) {
    const struct region *region = &variable->region;
    if (region->space != SPACE_LOCAL)
      visit(visitor, &(struct program_variable){region->name, region_bytes(region), region->size,
                                                program->address_bits == 64 ? region->start : 0,
                                                !(region->access & ACCESS_WRITE)});
  }
}

const struct engine native_engine = {begin_run,  end_run,     create_worker, destroy_worker,
                                     start_task, resume_task, report_stall,  visit_variables};
