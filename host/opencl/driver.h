// The platform, its one device, and all that contexts share. OpenCL makes these process-wide, so
// this is the driver's only global. It is made on first use and lasts as long as the process.
#pragma once

#include "host/opencl/capture.h"
#include "host/opencl/object.h"
#include "host/opencl/pending.h"
#include "host/opencl/reporter.h"
#include "host/opencl/scheduler.h"
#include "runtime/scheduler/device.h"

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
  struct run_options options;
  size_t global_bytes, local_bytes, max_allocation, max_group_size;
  pid_t process;
  atomic_uint_fast64_t next_address; // for struct buffer; none is used twice

  pthread_mutex_t lock; // for what changes in contexts, memory objects and programs
  struct registry registry;
  struct scheduler scheduler;
  struct reporter reporter;
  struct capturer capturer;
  struct unordered unordered;
  struct pending_transfers pending;
};

struct driver *driver_get(void);
void driver_lock(void);
void driver_unlock(void);
cl_ulong driver_nanoseconds(void);
bool driver_checks_host(void); // any --check also looks for the host's mistakes

bool platform_check(struct api_call *call, cl_platform_id platform); // NULL stands for this one
bool device_check(struct api_call *call, cl_device_id device);
bool device_check_list(struct api_call *call, cl_uint count, const cl_device_id *devices);
bool device_check_type(struct api_call *call, cl_device_type type);

// The first `count` of `names` as one string with spaces, or as cl_name_version structs.
cl_int answer_names(struct api_call *call, const cl_name_version *names, size_t count,
                    bool versioned);
