// What the files behind include/lockstep/ share. A program owns all that it points to.
#pragma once

#include "host/executable.h"
#include "lockstep/lockstep.h"
#include "runtime/device.h"
#include "runtime/sources.h"

struct lockstep_program {
  struct arena *arena;
  struct executable executable;
  struct lockstep_kernel *kernels;
  struct sources *sources;
  struct device *device;
};

// Hands the message to the library's user, and returns NULL.
void *library_fail(struct lockstep_error *target, const struct error *error);
