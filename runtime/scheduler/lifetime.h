// A program's initializers run once before its first launch, and its finalizers after its last.
//
// An engine joins each set into one kernel with no parameters, which runs as one work-item. It owns
// the lifetime, and every other kernel of the program points to it.
#pragma once

#include "runtime/scheduler/device.h"

#include <pthread.h>

enum lifetime_stage { LIFETIME_NEW, LIFETIME_BEGUN, LIFETIME_BROKEN, LIFETIME_ENDED };

struct lifetime {
  pthread_mutex_t lock;
  enum lifetime_stage stage;
  struct kernel *initializers, *finalizers; // either may be NULL
};

#define LIFETIME_INITIAL ((struct lifetime){.lock = PTHREAD_MUTEX_INITIALIZER})

// What findings call the two kernels. No OpenCL C function can have these names.
#define LIFETIME_INITIALIZERS "<initializers>"
#define LIFETIME_FINALIZERS "<finalizers>"

// All three accept a NULL lifetime. The first two take their settings from `model`, and leave
// findings and printed text where it does.

// Runs the initializers unless that has been done. `*has_run_them` tells which.
enum launch_outcome lifetime_begin(struct lifetime *lifetime, struct device *device,
                                   const struct launch *model, bool *has_run_them,
                                   struct error *error);

// Runs the finalizers, if the program has been initialised.
enum launch_outcome lifetime_end(struct lifetime *lifetime, struct device *device,
                                 const struct launch *model, struct error *error);

// For when the program's variables have been given their first values again.
void lifetime_restart(struct lifetime *lifetime);
