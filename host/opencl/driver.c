#include "host/opencl/driver.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WAIT_MILLISECONDS = 1000 };

static struct driver instance = {
    .platform = {&dispatch_table},
    .device_id = {&dispatch_table},
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .registry = {.lock = PTHREAD_MUTEX_INITIALIZER},
    .scheduler = SCHEDULER_INITIALIZER,
    .reporter = {.lock = PTHREAD_MUTEX_INITIALIZER},
};

static void start(void) {
  instance.process = getpid();
  instance.memory_size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
  instance.max_allocation = instance.memory_size / 2;
  struct error error;
  if (driver_options_import(&instance.options, &error) &&
      reporter_start(&instance.reporter, &instance.options, &error)) {
    instance.device = device_create();
    error_out_of_memory(&error);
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
