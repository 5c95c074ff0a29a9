// Writes a C program that shows a fault with nothing but OpenCL: it builds the file that it is
// given, makes the launches of a job, and prints what it expected and what it got.
#pragma once

#include "oracle/driver/jobs.h"

struct host_program {
  const char *build_options;     // for OpenCL C
  const struct job *job;         // as it is before it runs; NULL only builds
  struct kernel *const *kernels; // one for each launch

  // The number to check, if there is one.
  const struct job_object *expected; // the object as it should be left, or NULL
  size_t object, offset;
};

bool host_program_write(const struct host_program *program, const char *path, struct error *error);
