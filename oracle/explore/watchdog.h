// Raises a flag after some seconds, to cancel a run that does not end. The caller owns the struct,
// which starts as zeros and must not move.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

struct watchdog {
  atomic_bool has_expired;

  bool is_running;
  struct timespec deadline;
  pthread_t thread;
  sem_t stop;
};

bool watchdog_start(struct watchdog *watchdog, time_t seconds); // false if no thread can be made
void watchdog_stop(struct watchdog *watchdog); // lowers the flag; it need not have been started
