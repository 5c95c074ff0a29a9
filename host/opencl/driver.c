#include "host/opencl/driver.h"

#include "base/printable.h"
#include "host/float_state.h"
#include "host/opencl/leftovers.h"

#include <stdio.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WAIT_MILLISECONDS = 1000 };

static struct driver instance = {
    .platform = {&dispatch_table},
    .device_id = {&dispatch_table},
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .registry = {.lock = PTHREAD_MUTEX_INITIALIZER},
    .scheduler = SCHEDULER_INITIALIZER(instance.scheduler),
    .reporter = {.lock = PTHREAD_MUTEX_INITIALIZER},
    .capturer = {.lock = PTHREAD_MUTEX_INITIALIZER},
    .pending = PENDING_INITIALIZER(instance.pending),
};

// By default those of a small GPU, since hosts size their work by them.
static void choose_limits(struct run_options *options) {
  const size_t usual = (size_t)4 << 30;
  const size_t spare = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
  instance.global_bytes = options->global_bytes ? options->global_bytes : MIN(usual, spare);
  instance.local_bytes = options->local_bytes ? options->local_bytes : 64 << 10;
  instance.max_allocation = instance.global_bytes / 2;
  instance.max_group_size =
      options->max_group_size ? options->max_group_size : LAUNCH_MAX_GROUP_SIZE;
  const unsigned threads = options->settings.threads;
  if (options->compute_units && options->compute_units < (threads ? threads : device_core_count()))
    options->settings.threads = options->compute_units;
}

static void start(void) {
  instance.process = getpid();
  struct error error;
  if (run_options_import(&instance.options, &error) &&
      reporter_start(&instance.reporter, &instance.options, &error) &&
      capturer_start(&instance.capturer, &instance.options, &error)) {
    choose_limits(&instance.options);
    scheduler_watch_forks();
    const bool checks_races = instance.options.settings.checks & CHECK_RACES;
    instance.unordered.history = checks_races ? history_create() : NULL;
    instance.device = !checks_races || instance.unordered.history ? device_create() : NULL;
    error_out_of_memory(&error); // in case there is no device
  }
  if (!instance.device) // running without the checks that were asked for would pass for clean
    printable_report("lockstep: error: %s\n", error.message);
}

// Under `lockstep exec`, kernels that the host never waited for get a moment to show their
// findings.
__attribute__((destructor)) static void stop(void) {
  if (!instance.device || getpid() != instance.process)
    return; // a forked child has none of the threads, and nothing of its own to tell
  const bool waits_for_commands = instance.options.record != NULL;
  for (int waits = 0; waits_for_commands && waits < EXIT_WAIT_MILLISECONDS && scheduler_is_busy();
       waits++)
    usleep(1000);
  DEFAULT_FLOAT_STATE();
  leftovers_report();
  capturer_finish(&instance.capturer);
  reporter_finish(&instance.reporter, !waits_for_commands || !scheduler_is_busy());
}

struct driver *driver_get(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  return &instance;
}

void driver_lock(void) {
  pthread_mutex_lock(&instance.lock);
}

void driver_unlock(void) {
  pthread_mutex_unlock(&instance.lock);
}

cl_ulong driver_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (cl_ulong)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool driver_checks_host(void) {
  return instance.options.settings.checks != 0;
}
