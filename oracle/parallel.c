// A child of a process with several threads inherits whatever locks the other threads hold. So one
// mutex covers both a fork and all else that these threads do, apart from waiting for a child.
#include "oracle/parallel.h"

#include "base/file.h"
#include "oracle/isolate.h"
#include "runtime/scheduler/device.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct parallel_iteration {
  struct schedule *schedule;
  struct parallel_iteration *next;
  size_t index;
  int file; // that the child writes its output to
  bool is_done, has_output;
  struct text output;
};

struct schedule {
  const struct parallel_loop *loop;
  pthread_mutex_t lock;
  size_t started;
  struct parallel_iteration *first, *last; // started and not yet collected, by index
  bool is_stopped, has_failed;
  struct error error;
};

static void fail(struct schedule *schedule, const struct error *error) {
  if (!schedule->is_stopped) {
    schedule->error = *error;
    schedule->has_failed = true;
  }
  schedule->is_stopped = true;
}

// NULL if there is none left.
static struct parallel_iteration *begin_iteration(struct schedule *schedule) {
  if (schedule->is_stopped || schedule->started == schedule->loop->count)
    return NULL;
  struct error error;
  struct parallel_iteration *iteration = calloc(1, sizeof *iteration);
  if (!iteration)
    error_out_of_memory(&error);
  const int file = iteration ? process_memory_file("", 0, &error) : -1;
  if (file < 0) {
    free(iteration);
    fail(schedule, &error);
    return NULL;
  }
  *iteration = (struct parallel_iteration){schedule, .index = schedule->started++, .file = file};
  if (schedule->first)
    schedule->last->next = iteration;
  else
    schedule->first = iteration;
  schedule->last = iteration;
  return iteration;
}

static int work_in_child(void *context) {
  const struct parallel_iteration *iteration = context;
  const struct parallel_loop *loop = iteration->schedule->loop;
  struct text output = {0};
  loop->work(loop->context, iteration->index, &output);
  const bool is_written =
      !output.failed && file_write_descriptor(iteration->file, output.data, output.size);
  text_free(&output);
  return is_written ? 0 : 1;
}

static void report_waiting(void *context) {
  const struct parallel_loop *loop = ((const struct parallel_iteration *)context)->schedule->loop;
  if (loop->waiting)
    loop->waiting(loop->context);
}

static void run_iteration(struct schedule *schedule, struct parallel_iteration *iteration) {
  const struct isolate_request request = {work_in_child, iteration, .waiting = report_waiting,
                                          .held_lock = &schedule->lock};
  struct isolate_result result;
  struct error error;
  if (isolate_run(&request, &result, &error))
    iteration->has_output = result.ending == PROCESS_EXITED && result.code == 0 &&
                            isolate_read_output(iteration->file, &iteration->output);
  else
    fail(schedule, &error);
  close(iteration->file);
  iteration->is_done = true;
}

static void collect_finished(struct schedule *schedule) {
  const struct parallel_loop *loop = schedule->loop;
  while (schedule->first && schedule->first->is_done) {
    struct parallel_iteration *iteration = schedule->first;
    const struct text *output = iteration->has_output ? &iteration->output : NULL;
    if (!schedule->is_stopped && !loop->collect(loop->context, iteration->index, output))
      schedule->is_stopped = true;
    schedule->first = iteration->next;
    text_free(&iteration->output);
    free(iteration);
  }
}

static void take_iterations(struct schedule *schedule) {
  pthread_mutex_lock(&schedule->lock);
  for (struct parallel_iteration *next = begin_iteration(schedule); next;
       next = begin_iteration(schedule)) {
    run_iteration(schedule, next);
    collect_finished(schedule);
  }
  pthread_mutex_unlock(&schedule->lock);
}

bool parallel_run(const struct parallel_loop *loop, struct error *error) {
  struct schedule schedule = {loop, PTHREAD_MUTEX_INITIALIZER};
  const size_t jobs = MIN(loop->jobs ? loop->jobs : device_core_count(), loop->count);
  if (!jobs)
    return true;
#pragma omp parallel num_threads(MIN(jobs, PARALLEL_MAX_JOBS)) default(none) shared(schedule)
  take_iterations(&schedule);
  pthread_mutex_destroy(&schedule.lock);
  if (schedule.has_failed)
    *error = schedule.error;
  return !schedule.has_failed;
}
