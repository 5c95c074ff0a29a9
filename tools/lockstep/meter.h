// Shows on a terminal how many work-groups have run, once a job has taken more than a second.
#pragma once

#include "runner/job/job.h"

#include <pthread.h>
#include <semaphore.h>

struct meter {
  atomic_uint_fast64_t groups_done; // for struct launch
  uint64_t group_count;
  bool running;
  sem_t stop;
  pthread_t thread;
};

void meter_start(struct meter *meter, const struct job *job, struct kernel *const *kernels);
void meter_stop(struct meter *meter);
