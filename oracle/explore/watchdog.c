#include "oracle/explore/watchdog.h"

#include <errno.h>

static void *watch(void *context) {
  struct watchdog *watchdog = context;
  while (sem_clockwait(&watchdog->stop, CLOCK_MONOTONIC, &watchdog->deadline) != 0 &&
         errno == EINTR) {
  }
  watchdog->has_expired = true;
  return NULL;
}

bool watchdog_start(struct watchdog *watchdog, time_t seconds) {
  clock_gettime(CLOCK_MONOTONIC, &watchdog->deadline);
  watchdog->deadline.tv_sec += seconds;
  watchdog->is_running = sem_init(&watchdog->stop, 0, 0) == 0 &&
                         pthread_create(&watchdog->thread, NULL, watch, watchdog) == 0;
  return watchdog->is_running;
}

void watchdog_stop(struct watchdog *watchdog) {
  if (!watchdog->is_running)
    return;
  sem_post(&watchdog->stop);
  pthread_join(watchdog->thread, NULL);
  sem_destroy(&watchdog->stop);
  watchdog->is_running = false;
  watchdog->has_expired = false;
}
