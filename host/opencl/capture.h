// --capture: saves launches as folders that stand alone. Any thread may call.
//
// Nothing tells before a launch whether it will have findings, so its arguments are always copied
// first. Until some launch has one, each is saved before it runs, which also keeps one that never
// ends. The first finding removes those, and from then on only launches with findings are saved.
// With --capture-kernel, every launch of the chosen kernels is saved, and no other.
#pragma once

#include "host/opencl/binary.h"
#include "runner/job/job.h"
#include "runner/settings.h"

#include <pthread.h>

struct capturer {
  pthread_mutex_t lock;
  const struct run_options *options;
  char *folder; // absolute, or NULL if nothing is captured

  struct findings *findings; // of all launches, to tell new ones from repeats
  struct text clean_paths;   // of the saved launches that had no finding, each with a zero byte
  size_t clean_count, clean_bytes;
  size_t count, bytes; // of all that are saved, with the clean ones
  size_t left_out;     // launches that passed the limit
};

// One launch, from capture_begin to capture_end. All zeros is one that is not captured.
struct capture {
  struct job *job; // the arguments as they were before it
  struct text path, replay;
  size_t bytes;
  bool is_saved;
};

bool capturer_start(struct capturer *capturer, const struct run_options *options,
                    struct error *error);
void capturer_finish(struct capturer *capturer); // says what has been saved

// The launch must have its number. This sets its `replay`, which lasts until capture_free.
struct capture capture_begin(struct capturer *capturer, struct kernel *kernel,
                             const struct binary *binary, struct launch *launch);

// While the launch's arguments and findings are still there.
void capture_end(struct capturer *capturer, struct capture *capture, struct kernel *kernel,
                 const struct binary *binary, const struct launch *launch,
                 enum launch_outcome outcome);
void capture_free(struct capture *capture);
