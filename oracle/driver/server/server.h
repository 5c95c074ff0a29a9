// The program that holds an OpenCL driver for diff. It is apart from Lockstep, and links only the
// OpenCL loader, since a driver may crash and may need an LLVM and a C++ library of its own.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "oracle/driver/protocol.h"

#include <CL/cl.h>

struct server_object {
  struct driver_object description;
  void *contents;
  cl_mem memory, storage; // `storage` is the buffer that an image may be made from
  cl_sampler sampler;
};

struct server {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program programs[DRIVER_FORM_COUNT];
  struct server_object *objects;
  size_t object_count;
};

// Each of these sends the one reply to a request.
void reply(enum driver_status status, const void *bytes, size_t size);
void reply_failure(enum driver_status status, const char *call, cl_int code);

bool device_open(struct server *server); // false if there is nothing to serve
void device_build(struct server *server, const struct driver_request *request, const char *bytes);

void objects_add(struct server *server, const struct driver_request *request, const char *bytes);
void objects_launch(struct server *server, const struct driver_request *request, const char *bytes);
void objects_read(struct server *server, size_t index);
void objects_clear(struct server *server);
