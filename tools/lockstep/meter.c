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
    cli_progress("running: %" PRIu64 " of %" PRIu64 " work-groups, %u s", done, meter->group_count,
                 ++seconds);
  }
  if (seconds)
    cli_progress_clear();
  return NULL;
}

// The runtime may have to choose the local size. A range that it refuses never runs.
static uint64_t count_groups(struct range range, const struct kernel *kernel) {
  struct signature without_parameters = *kernel->signature;
  without_parameters.parameter_count = 0;
  struct launch launch = {.range = range};
  struct error ignored;
  return launch_complete(&launch, &without_parameters, &ignored) ? range_group_count(&launch.range)
                                                                 : 0;
}

void meter_start(struct meter *meter, const struct job *job, struct kernel *const *kernels) {
  for (size_t i = 0; i < job->launches.count; i++)
    meter->group_count += count_groups(job->launches.items[i].range, kernels[i]);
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
