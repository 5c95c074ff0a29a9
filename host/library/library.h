// What the files behind include/lockstep/ share. A program owns all that it points to.
#pragma once

#include "base/map.h"
#include "lockstep/lockstep.h"
#include "runner/executable.h"
#include "runner/settings.h"
#include "runtime/scheduler/device.h"
#include "runtime/sources.h"

#include <pthread.h>

struct lockstep_program {
  struct arena *arena;
  struct executable executable;
  struct lockstep_kernel *kernels;
  struct sources *sources;
  struct device *device;

  pthread_mutex_t lock;       // for the arena, and the two members below
  struct bytes_map addresses; // of the buffers that its runs have had, by their data and size
  uint64_t next_address;
};

struct lockstep_options {
  struct arena *arena;
  struct run_options run;
  bool traces;
  size_t traced_id[3];
  atomic_bool cancelled;
};

struct library_result {
  struct lockstep_result visible; // first, so that the user's pointer is one to this
  struct arena *arena;
  struct findings *findings; // owns the strings of the public ones
  struct text report, printed, notices;
  struct text outputs[LOCKSTEP_PROFILE_JSON + 1]; // by enum lockstep_output
  bool was_cancelled;
};

struct library_result *library_result_create(void); // NULL if memory runs out

// Fills the public members. `profile` is NULL unless the options ask for one.
bool library_result_publish(struct library_result *result, struct profile *profile,
                            struct sources *sources, const struct run_options *options,
                            struct error *error);

// For struct buffer: the same in each run that gets these bytes. 0 if memory runs out.
uint64_t library_buffer_address(struct lockstep_program *program, const void *data, size_t size);

// Hands the message to the library's user, and returns NULL.
void *library_fail(struct lockstep_error *target, const struct error *error);
