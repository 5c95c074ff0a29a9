// The work-group scheduler, and the threads that it runs on. Any number of threads may be in
// device_run at once, and their launches then run at the same time.
#pragma once

#include "runtime/engine.h"

struct device;

enum launch_outcome {
  LAUNCH_FINISHED, // every work-item ended; there may still be findings
  LAUNCH_STOPPED,  // a finding ended it early
  LAUNCH_OVER_LIMIT,
  LAUNCH_CANCELLED,
  LAUNCH_FAILED, // see the error
};

struct device *device_create(void); // threads start when first needed
void device_destroy(struct device *device);
unsigned device_core_count(void);

// How many launches are inside device_run. With it, may_be_woken can tell whether one that the
// host has started is still on its way.
size_t device_launch_count(struct device *device);

// The launch must have passed launch_complete. The calling thread works too.
enum launch_outcome device_run(struct device *device, struct kernel *kernel,
                               const struct launch *launch, struct error *error);

// Runs launches side by side, so that they can wait for each other, and under CHECK_RACES checks
// them against each other. Gives the worst outcome.
enum launch_outcome device_run_together(struct device *device, struct kernel *const *kernels,
                                        const struct launch *launches, size_t count,
                                        struct error *error);
