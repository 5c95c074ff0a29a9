#include "host/opencl/driver.h"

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
    .unordered = {.lock = PTHREAD_MUTEX_INITIALIZER},
};

// By default those of a small GPU, since hosts size their work by them.
static void choose_memory_sizes(const struct driver_options *options) {
  const size_t usual = (size_t)4 << 30;
  const size_t spare = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
  instance.global_bytes = options->global_bytes ? options->global_bytes : MIN(usual, spare);
  instance.local_bytes = options->local_bytes ? options->local_bytes : 64 << 10;
  instance.max_allocation = instance.global_bytes / 2;
}

static void start(void) {
  instance.process = getpid();
  struct error error;
  if (driver_options_import(&instance.options, &error) &&
      reporter_start(&instance.reporter, &instance.options, &error)) {
    choose_memory_sizes(&instance.options);
    instance.device = device_create();
    error_out_of_memory(&error); // in case there is no device
  }
  if (!instance.device) // running without the checks that were asked for would pass for clean
    fprintf(stderr, "lockstep: error: %s\n", error.message);
}

// Under `lockstep exec`, kernels that the host never waited for get a moment to show their
// findings.
__attribute__((destructor)) static void stop(void) {
  if (!instance.device || getpid() != instance.process)
    return; // a forked child has none of the threads, and nothing of its own to tell
  for (int waits = 0; instance.options.record && scheduler_is_busy(); waits++) {
    if (waits == EXIT_WAIT_MILLISECONDS) {
      fputs("lockstep: warning: the program exited before all its commands had run\n", stderr);
      break;
    }
    usleep(1000);
  }
  reporter_finish(&instance.reporter);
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
