// Programs. What one was created from never changes. The results of a build are replaced all at
// once, under the driver's lock, and never while a kernel refers to the program.
#pragma once

#include "host/executable.h"
#include "host/opencl/binary.h"
#include "host/opencl/context.h"

enum program_origin {
  PROGRAM_FROM_SOURCE,
  PROGRAM_FROM_IL,
  PROGRAM_FROM_BINARY,
  PROGRAM_FROM_LINK
};

struct build_results {
  cl_build_status status;
  struct text options, log;
  struct binary binary;
  struct executable executable;
};

struct _cl_program { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct object object;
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

cl_program program_create(struct call *call, cl_context context, enum program_origin origin);
void build_results_free(struct build_results *results);

// Keeps the program, and its executable as it is, until the matching unpin.
bool program_pin(struct call *call, cl_program program);
void program_unpin(cl_program program);
