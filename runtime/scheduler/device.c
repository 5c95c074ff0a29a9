// A launch in progress is a dispatch. The thread that called device_run owns it and works on it,
// and pool threads help once it has shown itself worth waking them for.
//
// The epoch goes up whenever anything may have changed memory. When every task on the device has
// stalled within one epoch, only the host can wake them.
#include "runtime/scheduler/device.h"

#include "runtime/execution/execution.h"
#include "runtime/history.h"
#include "runtime/library/pipe.h"
#include "runtime/library/print.h"
#include "runtime/scheduler/launch_summary.h"
#include "runtime/scheduler/lifetime.h"
#include "runtime/scheduler/task_queue.h"

#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_THREADS = 256,
  WORK_ITEMS_WORTH_HELP = 1 << 16,
  NANOSECONDS_WORTH_HELP = 40000, // a few times what it costs to wake a thread
  NANOSECONDS_BETWEEN_POLLS = 2000000,
  NANOSECONDS_PER_SECOND = 1000000000,
};

struct dispatch {
  LIST_ENTRY(dispatch) link;
  struct kernel *kernel;
  const struct launch *launch;
  struct engine_run *run; // NULL until the engine has begun it
  struct task_queue queue;
  int64_t started_at;
  bool wants_help;
  unsigned helpers;
  uint64_t hopeless_in; // the epoch in which its host last said that it will not wake it
  enum launch_outcome outcome;
  atomic_bool is_stopped; // the outcome is no longer LAUNCH_FINISHED
  struct error *error;
};

struct device {
  pthread_mutex_t lock;
  pthread_cond_t help_wanted; // pool threads wait here
  pthread_cond_t changed;     // owners wait here
  LIST_HEAD(, dispatch) dispatches;
  atomic_size_t dispatch_count;
  uint64_t epoch;
  bool is_last_try; // nothing has moved since all hosts gave up
  bool is_closing;
  unsigned cores;
  pid_t process; // a forked child has none of the threads
  unsigned thread_count;
  int avoided_core; // by the pool's threads, or -1
  pthread_t threads[MOST_THREADS];
};

static int64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

unsigned device_core_count(void) {
  cpu_set_t cores;
  const long count = sched_getaffinity(0, sizeof cores, &cores) == 0
                         ? CPU_COUNT(&cores)
                         : sysconf(_SC_NPROCESSORS_ONLN);
  return count < 1 ? 1 : (unsigned)count;
}

struct device *device_create(void) {
  struct device *device = calloc(1, sizeof *device);
  if (!device)
    return NULL;
  pthread_mutex_init(&device->lock, NULL);
  pthread_cond_init(&device->help_wanted, NULL);
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&device->changed, &attributes);
  pthread_condattr_destroy(&attributes);
  device->epoch = 1;
  device->cores = device_core_count();
  device->process = getpid();
  return device;
}

void device_destroy(struct device *device) {
  if (device && device->process == getpid()) {
    pthread_mutex_lock(&device->lock);
    device->is_closing = true;
    pthread_cond_broadcast(&device->help_wanted);
    pthread_mutex_unlock(&device->lock);
    for (unsigned i = 0; i < device->thread_count; i++)
      pthread_join(device->threads[i], NULL);
    pthread_cond_destroy(&device->help_wanted);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
  }
  free(device);
}

size_t device_launch_count(struct device *device) {
  return atomic_load(&device->dispatch_count);
}

// From here on, a function runs under the device's lock unless it says otherwise.

static void begin_epoch(struct device *device) {
  device->epoch++;
  device->is_last_try = false;
  pthread_cond_broadcast(&device->changed);
}

static void stop_dispatch(struct dispatch *dispatch, enum launch_outcome outcome) {
  if (outcome > dispatch->outcome)
    dispatch->outcome = outcome;
  atomic_store(&dispatch->is_stopped, true);
}

// Needs no lock.
static bool is_cancelled(const struct dispatch *dispatch) {
  return dispatch->launch->cancelled && atomic_load(dispatch->launch->cancelled);
}

static bool is_ready(const struct device *device, const struct dispatch *dispatch) {
  return dispatch->run && !dispatch->is_stopped &&
         task_queue_is_ready(&dispatch->queue, device->epoch);
}

static bool is_over(const struct dispatch *dispatch) {
  return dispatch->is_stopped ? dispatch->queue.taken_count == 0
                              : task_queue_is_finished(&dispatch->queue);
}

static void ask_for_help(struct device *device, struct dispatch *dispatch);

// Without the lock. Runs the slot's tasks until they are done, or one yields or ends the launch.
static enum task_status run_chunk(struct device *device, struct dispatch *dispatch,
                                  struct task_slot *slot, uint64_t *groups_done,
                                  struct error *error) {
  const struct engine *engine = dispatch->kernel->engine;
  if (!slot->worker)
    slot->worker = engine->create_worker(dispatch->run, error);
  if (!slot->worker)
    return TASK_FAILED;
  bool changed_memory = false;
  while (slot->in_task || slot->next < slot->end) {
    if (dispatch->is_stopped || is_cancelled(dispatch))
      return TASK_RUNNING;
    if (!slot->in_task) {
      const uint64_t first = task_queue_groups(&dispatch->queue, slot->next++, &slot->groups);
      engine->start_task(slot->worker, first, slot->groups);
      slot->in_task = true;
    }
    const enum task_status status = engine->resume_task(slot->worker, error);
    if (status == TASK_DONE) {
      slot->in_task = false;
      *groups_done += slot->groups;
    } else if (status == TASK_RUNNING) {
      pthread_mutex_lock(&device->lock);
      begin_epoch(device);
      ask_for_help(device, dispatch);
      pthread_mutex_unlock(&device->lock);
    } else {
      return status == TASK_STALLED && changed_memory ? TASK_WAITING : status;
    }
    changed_memory = true;
  }
  return TASK_DONE;
}

static void fail_dispatch(struct dispatch *dispatch, const struct error *error) {
  if (dispatch->outcome != LAUNCH_FAILED)
    *dispatch->error = *error;
  stop_dispatch(dispatch, LAUNCH_FAILED);
}

static void fail_for_memory(struct dispatch *dispatch) {
  struct error error;
  error_out_of_memory(&error);
  fail_dispatch(dispatch, &error);
}

// Runs one chunk of a dispatch that is ready, and lets go of the lock meanwhile.
static enum task_status work_on(struct device *device, struct dispatch *dispatch) {
  struct error error;
  const uint64_t epoch = device->epoch;
  struct task_slot *slot = task_queue_take(&dispatch->queue, epoch);
  if (!slot) {
    fail_for_memory(dispatch);
    begin_epoch(device);
    return TASK_FAILED;
  }
  pthread_mutex_unlock(&device->lock);
  uint64_t groups_done = 0;
  const enum task_status status = run_chunk(device, dispatch, slot, &groups_done, &error);
  if (dispatch->launch->groups_done)
    atomic_fetch_add(dispatch->launch->groups_done, groups_done);
  pthread_mutex_lock(&device->lock);

  slot->stalled_in = status == TASK_STALLED ? epoch : 0;
  slot->priority =
      status == TASK_PREEMPTED ? dispatch->kernel->engine->task_priority(slot->worker) : 0;
  task_queue_give_back(&dispatch->queue, slot, groups_done > 0);
  if (status == TASK_FAILED)
    fail_dispatch(dispatch, &error);
  else if (status == TASK_STOPPED || status == TASK_OVER_LIMIT)
    stop_dispatch(dispatch, status == TASK_STOPPED ? LAUNCH_STOPPED : LAUNCH_OVER_LIMIT);
  else if (status == TASK_RUNNING && !dispatch->is_stopped)
    stop_dispatch(dispatch, LAUNCH_CANCELLED);
  if (status == TASK_STALLED)
    pthread_cond_broadcast(&device->changed);
  else
    begin_epoch(device);
  if (status == TASK_DONE)
    ask_for_help(device, dispatch);
  return status;
}

static bool has_room_for_help(const struct device *device, const struct dispatch *dispatch) {
  return dispatch->helpers + 1 < dispatch->queue.threads && is_ready(device, dispatch);
}

// A pool thread. It takes the lock itself.
static void *help(void *context) {
  struct device *device = context;
  (void)fesetenv(FE_DFL_ENV);
  pthread_mutex_lock(&device->lock);
  while (!device->is_closing) {
    struct dispatch *dispatch = LIST_FIRST(&device->dispatches);
    while (dispatch && !(dispatch->wants_help && has_room_for_help(device, dispatch)))
      dispatch = LIST_NEXT(dispatch, link);
    if (!dispatch) {
      pthread_cond_wait(&device->help_wanted, &device->lock);
      continue;
    }
    dispatch->helpers++;
    work_on(device, dispatch);
    dispatch->helpers--;
  }
  pthread_mutex_unlock(&device->lock);
  return NULL;
}

// Fewer threads than asked for only make a launch slower. Signals are the host's to take.
static void start_threads(struct device *device, unsigned count) {
  sigset_t all, before;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  sigdelset(&all, SIGBUS);
  sigdelset(&all, SIGFPE);
  sigdelset(&all, SIGILL);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (device->thread_count < count &&
         pthread_create(&device->threads[device->thread_count], NULL, help, device) == 0)
    device->thread_count++;
  device->avoided_core = -1;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// Linux tends to wake a thread on the waker's core, and may take tens of milliseconds to move it.
static void keep_helpers_off_this_core(struct device *device) {
  const int core = sched_getcpu();
  cpu_set_t others;
  if (core < 0 || core == device->avoided_core || sched_getaffinity(0, sizeof others, &others) != 0)
    return;
  device->avoided_core = core;
  CPU_CLR(core, &others);
  for (unsigned i = 0; CPU_COUNT(&others) > 0 && i < device->thread_count; i++)
    pthread_setaffinity_np(device->threads[i], sizeof others, &others);
}

static void ask_for_help(struct device *device, struct dispatch *dispatch) {
  if (!has_room_for_help(device, dispatch))
    return;
  if (!dispatch->wants_help) {
    const size_t *global = dispatch->launch->range.global;
    const bool is_worth_it = global[0] * global[1] * global[2] >= WORK_ITEMS_WORTH_HELP ||
                             nanoseconds_now() - dispatch->started_at >= NANOSECONDS_WORTH_HELP;
    if (!is_worth_it || device->process != getpid())
      return;
    dispatch->wants_help = true;
    if (device->thread_count < dispatch->queue.threads - 1)
      start_threads(device, dispatch->queue.threads - 1);
    keep_helpers_off_this_core(device);
  }
  pthread_cond_broadcast(&device->help_wanted);
}

// With a time limit, because nothing signals a cancellation or a change of the host's mind.
static void wait_for_change(struct device *device) {
  const int64_t until = nanoseconds_now() + NANOSECONDS_BETWEEN_POLLS;
  const struct timespec limit = {until / NANOSECONDS_PER_SECOND, until % NANOSECONDS_PER_SECOND};
  pthread_cond_timedwait(&device->changed, &device->lock, &limit);
}

// A dispatch that is over counts as moving: its end may make the host start another.
static bool all_are_stalled(const struct device *device) {
  for (const struct dispatch *dispatch = LIST_FIRST(&device->dispatches); dispatch;
       dispatch = LIST_NEXT(dispatch, link))
    if (!dispatch->run || dispatch->queue.taken_count > 0 || is_over(dispatch) ||
        is_ready(device, dispatch))
      return false;
  return true;
}

// One of them might have ended the wait.
static void note_unstarted_groups(const struct dispatch *dispatch) {
  const struct task_queue *queue = &dispatch->queue;
  const uint64_t unstarted = queue->task_count - queue->next_task + queue->parked_tasks;
  if (unstarted > 0)
    findings_add_notice(dispatch->launch->findings, NOTICE_NOT_CHECKED,
                        "whether the kernel would end if all its work-groups ran at once: %" PRIu64
                        " of %" PRIu64 " wait, which is the limit, so the rest were not started",

                        queue->parked_count * queue->groups_per_task, queue->group_count);
}

static void declare_deadlock(struct device *device) {
  for (struct dispatch *dispatch = LIST_FIRST(&device->dispatches); dispatch;
       dispatch = LIST_NEXT(dispatch, link)) {
    for (struct task_slot *slot = TAILQ_FIRST(&dispatch->queue.parked); slot;
         slot = TAILQ_NEXT(slot, link))
      dispatch->kernel->engine->report_stall(slot->worker);
    note_unstarted_groups(dispatch);
    stop_dispatch(dispatch, LAUNCH_STOPPED);
  }
  begin_epoch(device);
}

static bool all_are_hopeless(const struct device *device) {
  for (const struct dispatch *dispatch = LIST_FIRST(&device->dispatches); dispatch;
       dispatch = LIST_NEXT(dispatch, link))
    if (dispatch->hopeless_in != device->epoch)
      return false;
  return true;
}

static bool is_in_progress(const struct dispatch *dispatch) {
  return dispatch->kernel != NULL;
}

// Lets go of the lock meanwhile, since the host has locks of its own.
static bool host_may_wake(struct device *device, struct dispatch *dispatches, size_t count) {
  bool may_wake = false;
  pthread_mutex_unlock(&device->lock);
  for (const struct dispatch *dispatch = dispatches; dispatch < dispatches + count && !may_wake;
       dispatch++)
    may_wake = is_in_progress(dispatch) && dispatch->launch->may_be_woken &&
               dispatch->launch->may_be_woken(dispatch->launch->host);
  pthread_mutex_lock(&device->lock);
  return may_wake;
}

// For an owner none of whose dispatches can go on at present.
static void wait_or_give_up(struct device *device, struct dispatch *dispatches, size_t count) {
  if (!all_are_stalled(device)) {
    wait_for_change(device);
    return;
  }
  const uint64_t epoch = device->epoch;
  const bool may_wake = host_may_wake(device, dispatches, count);
  if (device->epoch != epoch)
    return;
  if (may_wake) {
    wait_for_change(device);
    if (device->epoch == epoch)
      begin_epoch(device); // the host may have written shared memory or a pipe
    return;
  }
  for (size_t i = 0; i < count; i++)
    dispatches[i].hopeless_in = epoch;
  if (!all_are_hopeless(device)) {
    wait_for_change(device);
  } else if (device->is_last_try) {
    declare_deadlock(device);
  } else {
    begin_epoch(device); // the host may have written just before it answered
    device->is_last_try = true;
  }
}

static unsigned thread_count(const struct device *device, const struct launch *launch,
                             const struct run_plan *plan) {
  const struct settings *settings = &launch->settings;
  if (plan->one_thread || launch->chooser || launch->execution || settings->canonical)
    return 1;
  if (settings->threads == 0 && (settings->seed != 0 || settings->weak))
    return 1; // so that the run can be repeated
  const unsigned count = settings->threads ? settings->threads : device->cores;
  return count < MOST_THREADS ? count : MOST_THREADS;
}

// Lets go of the lock meanwhile.
static void begin_dispatch(struct device *device, struct dispatch *dispatch) {
  struct run_plan plan = {.groups_per_task = 1};
  struct error error;
  pthread_mutex_unlock(&device->lock);
  struct engine_run *run =
      dispatch->kernel->engine->begin_run(dispatch->kernel, dispatch->launch, &plan, &error);
  pthread_mutex_lock(&device->lock);
  if (!run) {
    fail_dispatch(dispatch, &error);
    return;
  }
  dispatch->run = run;
  dispatch->started_at = nanoseconds_now();
  task_queue_init(&dispatch->queue, dispatch->kernel, dispatch->launch, &plan,
                  thread_count(device, dispatch->launch, &plan));
  if (dispatch->queue.task_count > 1)
    ask_for_help(device, dispatch);
}

static void report_positions(const struct dispatch *dispatch) {
  const struct engine *engine = dispatch->kernel->engine;
  if (dispatch->outcome != LAUNCH_CANCELLED || !dispatch->launch->positions ||
      !engine->report_positions)
    return;
  for (struct task_slot *slot = TAILQ_FIRST(&dispatch->queue.parked); slot;
       slot = TAILQ_NEXT(slot, link))
    if (slot->in_task)
      engine->report_positions(slot->worker);
}

// Lets go of the lock meanwhile.
static void end_dispatch(struct device *device, struct dispatch *dispatch) {
  const struct launch *launch = dispatch->launch;
  dispatch->wants_help = false;
  pthread_mutex_unlock(&device->lock);
  for (size_t i = 0; i < launch->argument_count; i++)
    if (launch->arguments[i].kind == PARAMETER_PIPE)
      pipe_end_launch(launch->arguments[i].pipe, launch, dispatch->outcome == LAUNCH_FINISHED);
  if (dispatch->run) {
    report_positions(dispatch);
    task_queue_free(&dispatch->queue, dispatch->kernel->engine);
    if (dispatch->outcome == LAUNCH_FINISHED && dispatch->kernel->engine->finish_run)
      dispatch->kernel->engine->finish_run(dispatch->run);
    dispatch->kernel->engine->end_run(dispatch->run);
  }
  launch_summarize(launch, dispatch->kernel->signature);
  pthread_mutex_lock(&device->lock);
  if (!findings_are_complete(launch->findings))
    fail_for_memory(dispatch);
  LIST_REMOVE(dispatch, link);
  device->dispatch_count--;
  dispatch->kernel = NULL;
  begin_epoch(device);
}

// The dispatch whose next task has the highest priority, or else `usual`.
static struct dispatch *most_urgent(const struct device *device, struct dispatch *dispatches,
                                    size_t count, struct dispatch *usual) {
  struct dispatch *best = usual;
  uint64_t highest = 0;
  for (size_t i = 0; count > 1 && i < count; i++) {
    if (!is_in_progress(&dispatches[i]) || !is_ready(device, &dispatches[i]))
      continue;
    const uint64_t priority = task_queue_priority(&dispatches[i].queue);
    if (priority == 0 && &dispatches[i] == usual)
      return usual; // it is its turn to retry a task that waits
    if (priority > highest) {
      highest = priority;
      best = &dispatches[i];
    }
  }
  return best;
}

// Stays with one dispatch until a task of it yields, so that one thread always takes the same
// order.
static void run_dispatches(struct device *device, struct dispatch *dispatches, size_t count) {
  size_t left = count, passed_over = 0;
  for (size_t turn = 0; left > 0; turn = (turn + 1) % count) {
    struct dispatch *dispatch = &dispatches[turn];
    passed_over++;
    if (is_in_progress(dispatch) && !is_over(dispatch) && !dispatch->is_stopped &&
        is_cancelled(dispatch))
      stop_dispatch(dispatch, LAUNCH_CANCELLED);
    while (is_in_progress(dispatch) && is_ready(device, dispatch)) {
      passed_over = 0;
      if (work_on(device, most_urgent(device, dispatches, count, dispatch)) != TASK_DONE)
        break;
    }
    if (is_in_progress(dispatch) && is_over(dispatch)) {
      end_dispatch(device, dispatch);
      left--;
      passed_over = 0;
    }
    if (passed_over == count) {
      wait_or_give_up(device, dispatches, count);
      passed_over = 0;
    }
  }
}

static enum launch_outcome outcome_of_execution(enum task_status status) {
  switch (status) {
  case TASK_DONE: return LAUNCH_FINISHED;
  case TASK_STOPPED: return LAUNCH_STOPPED;
  case TASK_OVER_LIMIT: return LAUNCH_OVER_LIMIT;
  case TASK_FAILED: return LAUNCH_FAILED;
  default: return LAUNCH_CANCELLED;
  }
}

// The launches' execution takes the scheduler's place. Lets go of the lock meanwhile.
static void follow_execution(struct device *device, struct dispatch *dispatches, size_t count) {
  struct execution_launch *launches = calloc(count, sizeof *launches);
  enum task_status status = TASK_FAILED;
  pthread_mutex_unlock(&device->lock);
  for (size_t i = 0; launches && i < count; i++)
    launches[i] =
        (struct execution_launch){dispatches[i].kernel, dispatches[i].launch, dispatches[i].run};
  if (launches)
    status = execution_run(dispatches->launch->execution, launches, count, dispatches->error);
  else
    error_out_of_memory(dispatches->error);
  free(launches);
  pthread_mutex_lock(&device->lock);
  for (size_t i = 0; i < count; i++)
    stop_dispatch(&dispatches[i], outcome_of_execution(status));
}

// Runs the initializers that are due. `*is_served` says that they are all that the host asked for.
static enum launch_outcome prepare_programs(struct device *device,
                                            const struct dispatch *dispatches, size_t count,
                                            bool *is_served) {
  enum launch_outcome outcome = LAUNCH_FINISHED;
  for (size_t i = 0; i < count && outcome == LAUNCH_FINISHED; i++) {
    const struct dispatch *dispatch = &dispatches[i];
    const struct kernel *kernel = dispatch->kernel;
    if (!kernel_fits_local_memory(kernel, dispatch->launch, dispatch->error))
      return LAUNCH_FAILED;
    bool has_run = false;
    outcome = lifetime_begin(kernel->lifetime, device, dispatch->launch, &has_run, dispatch->error);
    *is_served = count == 1 && has_run && kernel->signature->role == ROLE_INITIALIZER;
  }
  return outcome;
}

// Takes the lock itself. The host's rounding mode and flush-to-zero must not reach a kernel.
static enum launch_outcome own_dispatches(struct device *device, struct dispatch *dispatches,
                                          size_t count) {
  bool is_served = false;
  const enum launch_outcome prepared = prepare_programs(device, dispatches, count, &is_served);
  if (prepared != LAUNCH_FINISHED || is_served)
    return prepared;

  fenv_t host_environment;
  (void)fegetenv(&host_environment);
  (void)fesetenv(FE_DFL_ENV);
  pthread_mutex_lock(&device->lock);
  for (size_t i = 0; i < count; i++)
    LIST_INSERT_HEAD(&device->dispatches, &dispatches[i], link);
  device->dispatch_count += count;
  begin_epoch(device);
  if (dispatches->launch->execution)
    execution_expect(dispatches->launch->execution, count);
  bool all_begun = true;
  for (size_t i = 0; i < count && all_begun; i++) {
    begin_dispatch(device, &dispatches[i]);
    all_begun = dispatches[i].run != NULL;
  }
  for (size_t i = 0; i < count && !all_begun; i++)
    stop_dispatch(&dispatches[i], LAUNCH_FAILED);
  if (all_begun && dispatches->launch->execution)
    follow_execution(device, dispatches, count);
  run_dispatches(device, dispatches, count);
  pthread_mutex_unlock(&device->lock);
  (void)fesetenv(&host_environment);

  enum launch_outcome worst = LAUNCH_FINISHED;
  for (size_t i = 0; i < count; i++) {
    print_buffer_end_launch(dispatches[i].launch->prints);
    worst = dispatches[i].outcome > worst ? dispatches[i].outcome : worst;
  }
  return worst;
}

enum launch_outcome device_run(struct device *device, struct kernel *kernel,
                               const struct launch *launch, struct error *error) {
  struct dispatch dispatch = {.kernel = kernel, .launch = launch, .error = error};
  return own_dispatches(device, &dispatch, 1);
}

// Nothing orders the launches, so each has a queue of its own. False if memory runs out.
static bool begin_footprints(struct history *history, struct launch *launches, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!(launches[i].settings.checks & CHECK_RACES) || launches[i].execution) // which checks them
      continue;
    launches[i].footprint =
        history_begin(history, &(struct chain_end){0}, &(struct command_set){0});
    if (!launches[i].footprint)
      return false;
  }
  return true;
}

static bool end_footprints(const struct launch *launches, size_t count) {
  bool are_complete = true;
  for (size_t i = 0; i < count; i++)
    if (launches[i].footprint)
      are_complete &=
          history_end(launches[i].footprint, &(struct command_set){0}, launches[i].findings);
  return are_complete;
}

enum launch_outcome device_run_together(struct device *device, struct kernel *const *kernels,
                                        const struct launch *launches, size_t count,
                                        struct error *error) {
  if (count == 1)
    return device_run(device, *kernels, launches, error);
  struct dispatch *dispatches = calloc(count + 1, sizeof *dispatches);
  struct launch *copies = calloc(count + 1, sizeof *copies);
  struct history *history = history_create();
  bool has_memory = dispatches && copies && history;
  for (size_t i = 0; has_memory && i < count; i++) {
    copies[i] = launches[i];
    dispatches[i] = (struct dispatch){.kernel = kernels[i], .launch = &copies[i], .error = error};
  }
  has_memory = has_memory && begin_footprints(history, copies, count);
  const enum launch_outcome outcome =
      has_memory ? own_dispatches(device, dispatches, count) : LAUNCH_FAILED;
  has_memory = copies && end_footprints(copies, count) && has_memory;
  history_destroy(history);
  free(copies);
  free(dispatches);
  if (!has_memory)
    error_out_of_memory(error);
  return has_memory ? outcome : LAUNCH_FAILED;
}
