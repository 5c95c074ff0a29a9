// Runs a job on an OpenCL driver.
#pragma once

#include "oracle/driver/connection.h"
#include "runner/job/job.h"
#include "runtime/engine.h"

// Whether a driver can be given the job at all.
bool driver_can_take(const struct job *job, struct error *error);

// The object that a driver gets in place of this one. A view of a whole buffer is that buffer.
size_t driver_index_of(const struct job *job, size_t index);

// In the terms of OpenCL's host API. `kernels` has one entry for each launch, and only their
// signatures count.
struct driver_object driver_object_of(const struct job *job, struct kernel *const *kernels,
                                      size_t index);

// The launch's range, with the local size that Lockstep chooses if it has none.
struct range driver_range_of(const struct job_launch *launch, const struct signature *signature);

// Changes the job's objects in place. The program must have been built in that form.
enum driver_status driver_run_job(struct connection *connection, enum driver_form form,
                                  struct job *job, struct kernel *const *kernels,
                                  struct error *error);
