// Opens the driver's first device, describes it, and builds programs for it.
#include "oracle/driver/server/server.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 1024 };

// A query that fails leaves its answer as it was.
#define QUERY(server, name, answer)                                                                \
  clGetDeviceInfo((server)->device, name, sizeof(answer), &(answer), NULL)

static uint32_t spirv_versions(const struct server *server) {
  static const char prefix[] = "SPIR-V_1.";
  char list[NAME_SIZE] = "";
  uint32_t versions = 0;
  QUERY(server, CL_DEVICE_IL_VERSION, list);
  for (const char *next = list; (next = strstr(next, prefix)); next++)
    versions |= 1U << strtoul(next + strlen(prefix), NULL, 10) % 32;
  return versions;
}

static void describe(const struct server *server) {
  char platform[NAME_SIZE] = "", driver[NAME_SIZE] = "", device[NAME_SIZE] = "";
  char version[NAME_SIZE] = "", profile[NAME_SIZE] = "";
  cl_device_fp_config of_half = 0, of_float = 0, of_double = 0;
  cl_uint address_bits = 0;
  clGetPlatformInfo(server->platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL);
  QUERY(server, CL_DRIVER_VERSION, driver);
  QUERY(server, CL_DEVICE_NAME, device);
  QUERY(server, CL_DEVICE_VERSION, version);
  QUERY(server, CL_DEVICE_PROFILE, profile);
  QUERY(server, CL_DEVICE_HALF_FP_CONFIG, of_half);
  QUERY(server, CL_DEVICE_SINGLE_FP_CONFIG, of_float);
  QUERY(server, CL_DEVICE_DOUBLE_FP_CONFIG, of_double);
  QUERY(server, CL_DEVICE_ADDRESS_BITS, address_bits);
  struct driver_description description = {
      .opencl_major = (unsigned)strtoul(version + strlen("OpenCL "), NULL, 10),
      .spirv_versions = spirv_versions(server),
      .address_bits = address_bits,
      .is_embedded = strcmp(profile, "EMBEDDED_PROFILE") == 0,
      .has_half = of_half != 0,
      .has_double = of_double != 0,
      .flushes_half = !(of_half & CL_FP_DENORM),
      .flushes_float = !(of_float & CL_FP_DENORM),
  };
  snprintf(description.identity, sizeof description.identity, "%.80s %.60s, on %.100s", platform,
           driver, device);
  reply(DRIVER_DONE, &description, sizeof description);
}

static bool succeeded(const char *call, cl_int code) {
  if (code != CL_SUCCESS)
    reply_failure(DRIVER_UNABLE, call, code);
  return code == CL_SUCCESS;
}

bool device_open(struct server *server) {
  if (!succeeded("clGetPlatformIDs", clGetPlatformIDs(1, &server->platform, NULL)) ||
      !succeeded("clGetDeviceIDs",
                 clGetDeviceIDs(server->platform, CL_DEVICE_TYPE_ALL, 1, &server->device, NULL)))
    return false;
  cl_int code;
  server->context = clCreateContext(NULL, 1, &server->device, NULL, NULL, &code);
  if (!succeeded("clCreateContext", code))
    return false;
  server->queue = clCreateCommandQueue(server->context, server->device, 0, &code);
  if (!succeeded("clCreateCommandQueue", code))
    return false;
  describe(server);
  return true;
}

// From the line of its first error, since a log may start with many remarks.
static const char *essential_part(const char *log) {
  const char *line = strcasestr(log, "error");
  while (line && line > log && line[-1] != '\n')
    line--;
  return line ? line : log + strspn(log, " \n");
}

static void reply_log(const struct server *server, cl_program program, cl_int code) {
  size_t size = 0;
  clGetProgramBuildInfo(program, server->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, server->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  const char *message = log ? essential_part(log) : "";
  size = strlen(message);
  while (size && message[size - 1] == '\n')
    size--;
  if (size)
    reply(DRIVER_REFUSED, message, size);
  else
    reply_failure(DRIVER_REFUSED, "clBuildProgram", code);
  free(log);
}

void device_build(struct server *server, const struct driver_request *request, const char *bytes) {
  const char *options = bytes, *text = options + strlen(options) + 1;
  const size_t size = request->size - (size_t)(text - bytes);
  const bool is_source = request->form == DRIVER_FROM_SOURCE;
  cl_program *program = &server->programs[request->form];
  cl_int code;
  if (*program)
    clReleaseProgram(*program);
  *program = is_source ? clCreateProgramWithSource(server->context, 1, &text, &size, &code)
                       : clCreateProgramWithIL(server->context, text, size, &code);
  if (!*program) {
    reply_failure(DRIVER_REFUSED, is_source ? "clCreateProgramWithSource" : "clCreateProgramWithIL",
                  code);
    return;
  }
  code = clBuildProgram(*program, 1, &server->device, options, NULL, NULL);
  if (code == CL_SUCCESS)
    reply(DRIVER_DONE, NULL, 0);
  else
    reply_log(server, *program, code);
}
