#include "host/opencl/scheduler.h"

#include "host/opencl/driver.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_THREADS = 256 };

// How long the host waits for stalled kernels, and does nothing else, before that is a deadlock.
// Nothing tells whether another of its threads is about to launch the other end of a pipe.
static const cl_ulong patience_nanoseconds = 5000000000;

static struct scheduler *lock_scheduler(void) {
  struct scheduler *scheduler = &driver_get()->scheduler;
  pthread_mutex_lock(&scheduler->lock);
  return scheduler;
}

static struct history *history(void) {
  return driver_get()->unordered.history;
}

// From here to serve(), functions are called with the lock held, and return with it held.

static void unblock(struct scheduler *scheduler, cl_event event) {
  if (--event->blockers)
    return;
  event->is_ready = true;
  TAILQ_INSERT_TAIL(&scheduler->ready_commands, event, among_ready);
  scheduler->ready++;
}

static void follow(cl_event event, const struct command_set *past, uint64_t tick) {
  history_join(history(), &event->past, past);
  event->tick = MAX(event->tick, tick);
}

static void take_ready(struct scheduler *scheduler, cl_event event) {
  event->is_ready = false;
  TAILQ_REMOVE(&scheduler->ready_commands, event, among_ready);
  scheduler->ready--;
}

static void call_back(cl_event event, struct event_callback *callback) {
  const cl_int status = event->status;
  pending_settle(event->tick);
  callback->function(event, status < 0 ? status : callback->status, callback->data);
  free(callback);
}

static void note_seen(cl_event event) {
  if (event->status <= CL_COMPLETE)
    history_tell_host(history(), &event->past);
}

static void call_due_callbacks(struct scheduler *scheduler, cl_event event) {
  for (struct event_callback **link = &event->callbacks; *link;) {
    struct event_callback *callback = *link;
    if (callback->status < event->status) {
      link = &callback->next;
      continue;
    }
    *link = callback->next;
    note_seen(event);
    pthread_mutex_unlock(&scheduler->lock);
    call_back(event, callback);
    pthread_mutex_lock(&scheduler->lock);
    link = &event->callbacks;
  }
}

static void advance(struct scheduler *scheduler, cl_event event, cl_int status) {
  if (event->is_profiled && status >= 0)
    event->times[status] = driver_nanoseconds();
  event->status = status;
  if (event->is_awaited && event->callbacks && status <= CL_COMPLETE)
    pthread_cond_broadcast(&scheduler->has_progress);
  call_due_callbacks(scheduler, event);
}

static void leave_queue(struct scheduler *scheduler, cl_event event) {
  cl_command_queue queue = event->queue;
  const bool was_first = event == TAILQ_FIRST(&queue->commands);
  cl_event next = TAILQ_NEXT(event, in_queue);
  TAILQ_REMOVE(&queue->commands, event, in_queue);
  history_join(history(), &queue->retired, &event->past);
  queue->retired_tick = MAX(queue->retired_tick, event->tick);
  if (event->type == CL_COMMAND_BARRIER) {
    history_join(history(), &queue->before_barrier, &event->past);
    queue->barrier_tick = MAX(queue->barrier_tick, event->tick);
  }
  if (queue->barrier == event)
    queue->barrier = NULL;
  if (was_first && next && next->keeps_turn)
    unblock(scheduler, next);
}

static void retire(struct scheduler *scheduler, cl_event event) {
  for (struct dependency *edge = event->dependents; edge; edge = edge->next) {
    edge->dependent->is_doomed |= edge->passes_failure && event->status < 0;
    follow(edge->dependent, &event->past, event->tick);
    unblock(scheduler, edge->dependent);
  }
  event->dependents = NULL;
  if (event->queue)
    leave_queue(scheduler, event);
  event->is_retired = true;
  scheduler->last_activity = driver_nanoseconds();
  if (event->is_awaited)
    pthread_cond_broadcast(&scheduler->has_progress);
}

static void dispose(struct work *work) {
  if (work->dispose)
    work->dispose(work);
  object_release(work->held[0]);
  object_release(work->held[1]);
}

static void release_unlocked(struct scheduler *scheduler, cl_event event) {
  pthread_mutex_unlock(&scheduler->lock); // the host's destructor callbacks may run
  object_release(event);
  pthread_mutex_lock(&scheduler->lock);
}

// Without the lock.
static cl_int run_work(cl_event event) {
  struct work *work = event->work;
  if (!event->keeps_turn)
    driver_get()->unordered.has_out_of_order_queue = true;
  work->footprint = unordered_begin(&event->queue->last_begun, &event->past);
  work->tick = event->tick;
  if (work->may_use_host_memory) {
    pending_settle(work->tick);
    pending_excuse(NULL, SIZE_MAX);
  }
  const cl_int status = work->run(work);
  if (work->may_use_host_memory) // for transfers that were enqueued meanwhile
    pending_excuse(NULL, SIZE_MAX);
  event->tick = work->tick;
  if (work->footprint)
    unordered_end(event->context, work->footprint, &event->past);
  return status;
}

static void run(struct scheduler *scheduler, cl_event event) {
  scheduler->running++;
  if (event->keeps_turn)
    follow(event, &event->queue->retired, event->queue->retired_tick);
  cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  const bool is_doomed = event->is_doomed;
  if (!is_doomed) {
    advance(scheduler, event, CL_SUBMITTED);
    advance(scheduler, event, CL_RUNNING);
    status = CL_COMPLETE;
  }
  if (event->work) {
    pthread_mutex_unlock(&scheduler->lock);
    if (!is_doomed)
      status = run_work(event);
    if (event->work->use_of) {
      pthread_mutex_lock(&scheduler->lock);
      TAILQ_REMOVE(&scheduler->users, event, among_users);
      pthread_mutex_unlock(&scheduler->lock);
    }
    dispose(event->work); // before the host can see that it is complete
    free(event->work);
    pthread_mutex_lock(&scheduler->lock);
  }
  advance(scheduler, event, status);
  retire(scheduler, event);
  release_unlocked(scheduler, event);
  scheduler->running--;
}

static void *serve(void *argument);

static bool start_thread(struct scheduler *scheduler) {
  sigset_t all, previous; // the host's signals are for the host's threads
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread;
  const bool started = pthread_create(&thread, NULL, serve, scheduler) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (started) {
    pthread_detach(thread);
    scheduler->threads++;
    scheduler->idle++;
  }
  return started;
}

// Gets one thread going. Each that takes a command calls this again for the rest.
static void hand_out(struct scheduler *scheduler) {
  if (scheduler->ready && scheduler->idle)
    pthread_cond_signal(&scheduler->has_work);
  else if (scheduler->ready && scheduler->threads < MAX_THREADS)
    start_thread(scheduler);
}

static void take_and_run(struct scheduler *scheduler, cl_event event) {
  take_ready(scheduler, event);
  hand_out(scheduler);
  run(scheduler, event);
}

// Runs what must come before the event anyway, and otherwise sleeps.
static void await(struct scheduler *scheduler, cl_event event, bool until_retired) {
  event->is_awaited = true;
  scheduler->waiting++;
  scheduler->last_activity = driver_nanoseconds();
  while (until_retired ? !event->is_retired : event->status > CL_COMPLETE) {
    cl_event next = event->keeps_turn ? TAILQ_FIRST(&event->queue->commands) : event;
    if (next->is_ready) {
      take_and_run(scheduler, next);
      continue;
    }
    hand_out(scheduler);
    if (scheduler->ready && !scheduler->threads) // none can be started
      take_and_run(scheduler, TAILQ_FIRST(&scheduler->ready_commands));
    else
      pthread_cond_wait(&scheduler->has_progress, &scheduler->lock);
  }
  note_seen(event);
  scheduler->waiting--;
  hand_out(scheduler);
}

static void depend(cl_event event, struct dependency *edge, cl_event on, bool passes_failure) {
  if (on->status <= CL_COMPLETE) {
    event->is_doomed |= passes_failure && on->status < 0;
    follow(event, &on->past, on->tick);
    return;
  }
  *edge = (struct dependency){on->dependents, event, passes_failure};
  on->dependents = edge;
  event->blockers++;
}

static void join_queue(struct scheduler *scheduler, cl_event event,
                       const struct submission *submission) {
  cl_command_queue queue = event->queue;
  const bool is_barrier = event->type == CL_COMMAND_BARRIER;
  event->keeps_turn = !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
                      ((is_barrier || event->type == CL_COMMAND_MARKER) && !submission->wait_count);
  history_join_host(history(), &event->past);
  follow(event, &queue->before_barrier, queue->barrier_tick);
  event->blockers = 1; // this function, until it has counted the others
  if (event->keeps_turn && !TAILQ_EMPTY(&queue->commands))
    event->blockers++;
  for (cl_uint i = 0; i < submission->wait_count; i++)
    depend(event, &event->dependencies[i], submission->wait_list[i], true);
  if (queue->barrier)
    depend(event, &event->dependencies[submission->wait_count], queue->barrier, false);
  if (is_barrier)
    queue->barrier = event;

  if (event->work && event->work->use_of) {
    event->user_number = ++scheduler->users_submitted;
    TAILQ_INSERT_TAIL(&scheduler->users, event, among_users);
  }
  event->position = ++queue->submitted;
  TAILQ_INSERT_TAIL(&queue->commands, event, in_queue);
  advance(scheduler, event, CL_QUEUED);
  unblock(scheduler, event);
}

static void *serve(void *argument) {
  struct scheduler *scheduler = argument;
  (void)fesetenv(FE_DFL_ENV);
  pthread_setname_np(pthread_self(), "lockstep-queue");
  pthread_mutex_lock(&scheduler->lock);
  for (;;) {
    while (!scheduler->ready)
      pthread_cond_wait(&scheduler->has_work, &scheduler->lock);
    scheduler->idle--;
    cl_event event = TAILQ_FIRST(&scheduler->ready_commands);
    (void)fesetmode(&event->host_float_modes); // for its callbacks, or a native kernel
    take_and_run(scheduler, event);
    scheduler->idle++;
  }
  return NULL;
}

cl_int scheduler_submit(struct api_call *call, const struct submission *submission,
                        struct work *work, size_t size) {
  reporter_note_test(&driver_get()->reporter); // a finding may be this command's
  if (work) {
    object_retain(work->held[0]);
    object_retain(work->held[1]);
  }
  struct work *copy = work ? call_allocate(call, 1, size) : NULL;
  const size_t edges = ((size_t)submission->wait_count + 1) * sizeof(struct dependency);
  cl_event event = work && !copy ? NULL : object_create(call, &event_class, sizeof *event + edges);
  if (!event) {
    if (work)
      dispose(work);
    free(copy);
    return call->status;
  }
  event->work = work ? memcpy(copy, work, size) : NULL;
  event->queue = object_retain(submission->queue);
  event->context = object_retain(event->queue->context);
  event->type = submission->type;
  (void)fegetmode(&event->host_float_modes);
  event->is_profiled = event->queue->flags & CL_QUEUE_PROFILING_ENABLE;
  object_retain(event); // for this call

  struct scheduler *scheduler = lock_scheduler();
  join_queue(scheduler, event, submission);
  if (submission->blocking)
    await(scheduler, event, false);
  else if (event->is_ready)
    hand_out(scheduler);
  pthread_mutex_unlock(&scheduler->lock);

  if (submission->blocking)
    pending_settle(event->tick);
  if (submission->blocking && event->status < 0)
    REFUSE(call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
           "an event in the wait list has failed");
  if (submission->event && call->status == CL_SUCCESS)
    *submission->event = object_give(event);
  else
    object_release(event);
  return call->status;
}

static void before_fork(void) {
  lock_scheduler();
}

static void after_fork_in_parent(void) {
  pthread_mutex_unlock(&driver_get()->scheduler.lock);
}

// The parent's threads are gone, and its commands are not the child's to run.
static void after_fork_in_child(void) {
  struct scheduler *scheduler = &driver_get()->scheduler;
  pthread_cond_init(&scheduler->has_work, NULL);
  pthread_cond_init(&scheduler->has_progress, NULL);
  TAILQ_INIT(&scheduler->ready_commands);
  TAILQ_INIT(&scheduler->users);
  scheduler->ready = scheduler->running = 0;
  scheduler->threads = scheduler->idle = scheduler->waiting = 0;
  pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_watch_forks(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void scheduler_wait(cl_event event) {
  struct scheduler *scheduler = lock_scheduler();
  await(scheduler, event, false);
  pthread_mutex_unlock(&scheduler->lock);
  pending_settle(event->tick);
}

void scheduler_note_seen(cl_event event) {
  note_seen(event);
  pending_settle(event->tick);
}

// One of the commands up to `position` that has not retired, or NULL. Waiting for the last, where
// it will do, saves waking for each of the others.
static cl_event find_unfinished(cl_command_queue queue, uint64_t position) {
  cl_event first = TAILQ_FIRST(&queue->commands), last = TAILQ_LAST(&queue->commands, event_list);
  if (!first || first->position > position)
    return NULL;
  return last->position <= position ? last : first;
}

void scheduler_finish(cl_command_queue queue) {
  struct scheduler *scheduler = lock_scheduler();
  const uint64_t position = queue->submitted;
  for (cl_event event; (event = find_unfinished(queue, position));) {
    object_retain(event);
    await(scheduler, event, true);
    release_unlocked(scheduler, event);
  }
  history_tell_host(history(), &queue->retired);
  const uint64_t tick = queue->retired_tick;
  pthread_mutex_unlock(&scheduler->lock);
  pending_settle(tick);
}

// The latest, since waiting for that usually covers the others.
static cl_event find_user(struct scheduler *scheduler, cl_mem allocation, enum memory_use least,
                          uint64_t last_number) {
  cl_event event = TAILQ_LAST(&scheduler->users, event_list);
  while (event &&
         (event->user_number > last_number || event->work->use_of(event->work, allocation) < least))
    event = TAILQ_PREV(event, event_list, among_users);
  return event;
}

void scheduler_wait_for_users(cl_mem allocation) {
  struct scheduler *scheduler = lock_scheduler();
  const uint64_t last_number = scheduler->users_submitted;
  for (;;) {
    cl_event event = object_retain(find_user(scheduler, allocation, USE_INDIRECT, last_number));
    if (!event)
      break;
    await(scheduler, event, false);
    release_unlocked(scheduler, event);
  }
  pthread_mutex_unlock(&scheduler->lock);
  pending_settle(PENDING_ALL_TICKS); // users that had finished before are no longer known
}

bool scheduler_has_direct_user(cl_mem allocation) {
  struct scheduler *scheduler = lock_scheduler();
  const bool has_user = find_user(scheduler, allocation, USE_DIRECT, UINT64_MAX);
  pthread_mutex_unlock(&scheduler->lock);
  return has_user;
}

bool scheduler_is_busy(void) {
  struct scheduler *scheduler = lock_scheduler();
  const bool is_busy = scheduler->ready || scheduler->running;
  pthread_mutex_unlock(&scheduler->lock);
  return is_busy;
}

bool scheduler_complete_user_event(cl_event event, cl_int status) {
  object_retain(event); // a callback may release it
  struct scheduler *scheduler = lock_scheduler();
  const bool is_first = event->status > CL_COMPLETE;
  if (is_first) {
    history_join_host(history(), &event->past);
    advance(scheduler, event, status);
    retire(scheduler, event);
    hand_out(scheduler);
  }
  pthread_mutex_unlock(&scheduler->lock);
  object_release(event);
  return is_first;
}

void scheduler_add_callback(cl_event event, struct event_callback *callback) {
  struct scheduler *scheduler = lock_scheduler();
  const bool is_due = callback->status >= event->status;
  if (is_due) {
    note_seen(event);
  } else {
    callback->next = event->callbacks;
    event->callbacks = callback;
  }
  pthread_mutex_unlock(&scheduler->lock);
  if (is_due)
    call_back(event, callback);
}

bool scheduler_may_wake(void *scheduler) {
  struct scheduler *self = scheduler;
  const size_t stalled = device_launch_count(driver_get()->device);
  pthread_mutex_lock(&self->lock);
  const bool may_wake = !self->waiting || self->running > stalled || (self->ready && self->idle) ||
                        driver_nanoseconds() - self->last_activity < patience_nanoseconds;
  pthread_mutex_unlock(&self->lock);
  return may_wake;
}

void scheduler_note_activity(void) {
  struct scheduler *scheduler = lock_scheduler();
  scheduler->last_activity = driver_nanoseconds();
  pthread_mutex_unlock(&scheduler->lock);
}
