#include "tools/lockstep/meter.h"

#include "tools/lockstep/cli.h"

#include <inttypes.h>
#include <time.h>

static void *show(void *context) {
  struct meter *meter = context;
  struct timespec next;
  clock_gettime(CLOCK_MONOTONIC, &next);
  unsigned seconds = 0;
  for (next.tv_sec++; sem_clockwait(&meter->stop, CLOCK_MONOTONIC, &next) != 0; next.tv_sec++) {
    const uint64_t done = atomic_load(&meter->groups_done);
    if (meter->group_count)
      cli_progress("running: %" PRIu64 " of %" PRIu64 " work-groups, %u s", done,
                   meter->group_count, ++seconds);
    else
      cli_progress("running: %" PRIu64 " work-groups, %u s", done, ++seconds);
  }
  if (seconds)
    cli_progress_clear();
  return NULL;
}

static uint64_t count_groups(const struct job *job) {
  uint64_t count = 0;
  VECTOR_FOR_EACH (launch, &job->launches) {
    if (!launch->range.local[0])
      return 0;
    count += range_group_count(&launch->range);
  }
  return count;
}

void meter_start(struct meter *meter, const struct job *job) {
  meter->group_count = count_groups(job);
  meter->running = cli_shows_progress() && sem_init(&meter->stop, 0, 0) == 0 &&
                   pthread_create(&meter->thread, NULL, show, meter) == 0;
}

void meter_stop(struct meter *meter) {
  if (!meter->running)
    return;
  sem_post(&meter->stop);
  pthread_join(meter->thread, NULL);
  sem_destroy(&meter->stop);
  meter->running = false;
}
