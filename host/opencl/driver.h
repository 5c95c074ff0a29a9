// The platform, its one device, and all that contexts share. OpenCL makes these process-wide, so
// this is the driver's only global. It is made on first use and lasts as long as the process.
#pragma once

#include "host/opencl/object.h"
#include "host/opencl/reporter.h"
#include "host/opencl/scheduler.h"
#include "runtime/device.h"

#include <sys/types.h>

#define DRIVER_OPENCL_VERSION "OpenCL 3.0 Lockstep " LOCKSTEP_VERSION

enum {
  DRIVER_MAX_IMAGE_SIDE = 16384,
  DRIVER_MAX_3D_IMAGE_SIDE = 2048,
  DRIVER_MAX_IMAGE_LAYERS = 2048,
  DRIVER_MAX_IMAGE_BUFFER_PIXELS = 1 << 27,
  DRIVER_MAX_PACKET_SIZE = 1 << 16,
  DRIVER_PREFERRED_GROUP_MULTIPLE = 32,
  DRIVER_QUEUE_PROPERTIES = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
};

struct _cl_platform_id { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  const cl_icd_dispatch *dispatch;
};

struct _cl_device_id { // NOLINT(bugprone-reserved-identifier)
  const cl_icd_dispatch *dispatch;
};

struct driver {
  struct _cl_platform_id platform;
  struct _cl_device_id device_id;
  struct device *device; // NULL if the driver could not start; then there is no platform
  struct driver_options options;
  size_t global_bytes, local_bytes, max_allocation;
  pid_t process;

  pthread_mutex_t lock; // for what changes in contexts, memory objects and programs
  struct registry registry;
  struct scheduler scheduler;
  struct reporter reporter;
  struct unordered unordered;
};

struct driver *driver_get(void);
void driver_lock(void);
void driver_unlock(void);
cl_ulong driver_nanoseconds(void);

bool platform_check(struct call *call, cl_platform_id platform); // NULL stands for this one
bool device_check(struct call *call, cl_device_id device);
bool device_check_list(struct call *call, cl_uint count, const cl_device_id *devices);
bool device_check_type(struct call *call, cl_device_type type);

// The first `count` of `names` as one string with spaces, or as cl_name_version structs.
cl_int answer_names(struct call *call, const cl_name_version *names, size_t count, bool versioned);
