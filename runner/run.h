// Binds arguments to kernels and runs the launches, on any engine. The command line and the oracle
// come here through a job, and the C API with its caller's memory. The caller owns a request and
// all that it points to.
#pragma once

#include "runtime/library/image.h"
#include "runtime/scheduler/device.h"

// What an argument refers to. Launches that name the same object share it.
struct run_object {
  enum parameter_kind kind;
  const char *name; // for findings, if not the parameter's own
  void *data;       // the value, the buffer or the pixels, which kernels change in place
  size_t size;      // of those, or of local memory

  bool is_null;             // a buffer that is a null pointer
  bool is_uninitialized;    // a buffer or image that counts as never written
  enum access access;       // what kernels may do to it
  const uint8_t *unwritten; // else an enum buffer_byte for each of its bytes, or NULL
  const struct mapped_range *mapped;
  size_t mapped_count;

  // These are as in struct job_object.
  uint64_t address;
  bool is_shared, is_pointer;
  const char *variable;
  const struct run_object *parent; // among the request's objects, or NULL
  size_t origin;

  struct image_format format;
  size_t extent[3]; // width, then height, depth and layers where the parameter's shape has them
  size_t row_pitch, slice_pitch; // zeros if there are no gaps

  struct pipe *pipe;
  uint32_t sampler;
};

struct run_launch {
  struct kernel *kernel;
  struct range range;      // a local size of zeros leaves the choice to the runtime
  const size_t *arguments; // indexes of objects
  size_t argument_count;
  bool with_previous;          // it runs at the same time as the launch before it
  struct print_buffer *prints; // or NULL for the model's
  const char *place;           // for messages: where it was written, or NULL
};

struct run_request {
  const struct run_object *objects;
  size_t object_count;
  const struct run_launch *launches;
  size_t launch_count;
  const struct launch *model; // each launch takes all but its range and arguments from this
  bool ends_program;          // the program's finalizers run after the last launch
};

// Checks every launch, and then runs them up to the first that does not finish.
enum launch_outcome runner_run(struct device *device, const struct run_request *request,
                               struct error *error);
