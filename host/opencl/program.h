// Programs. What one was created from never changes. The results of a build are replaced all at
// once, under the driver's lock, and never while a kernel refers to the program.
#pragma once

#include "host/opencl/binary.h"
#include "host/opencl/context.h"
#include "runner/executable.h"

enum program_origin {
  PROGRAM_FROM_SOURCE,
  PROGRAM_FROM_IL,
  PROGRAM_FROM_BINARY,
  PROGRAM_FROM_LINK
};

struct build_results {
  cl_build_status status;
  uint64_t number; // tells this build from every other in the process
  struct text options, log;
  struct binary binary;
  struct executable executable;
  const uint8_t *assertion_record; // see assertion.h
  atomic_bool has_reported_assertion;
};

struct _cl_program { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct api_object object;
  cl_context context;
  enum program_origin origin;
  struct text input;       // the source or the IL
  struct spirv_module *il; // the same, read

  // Under the driver's lock.
  struct spirv_specialization *specializations; // the next build takes them
  size_t specialization_count;
  size_t kernel_count; // kernel objects, and calls that are about to make one
  struct build_results built;
};

extern const struct object_class program_class;

cl_program program_create(struct api_call *call, cl_context context, enum program_origin origin);
void build_results_free(cl_context context, struct build_results *results);

// Keeps the program, and its executable as it is, until the matching unpin.
bool program_pin(struct api_call *call, cl_program program);
void program_unpin(cl_program program);
