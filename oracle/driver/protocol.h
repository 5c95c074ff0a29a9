// What passes between diff and the program that holds an OpenCL driver, lib/lockstep-driver-server.
//
// The server's standard input is a socket. It starts by sending a reply that holds its description,
// and then answers each request with one reply. After either come `size` more bytes.
#pragma once

#include "oracle/subject.h"

#include <stddef.h>
#include <stdint.h>

enum { DRIVER_TEXT_SIZE = 256 };

struct driver_description {
  char identity[DRIVER_TEXT_SIZE]; // the platform, the driver's version and the device
  unsigned opencl_major;           // 3 for OpenCL 3.0
  uint32_t spirv_versions;         // bit N for SPIR-V 1.N
  unsigned address_bits;
  bool is_embedded; // which has wider limits than the full profile
  bool has_half, has_double;
  bool flushes_half, flushes_float;
};

enum driver_command {
  DRIVER_BUILD,  // the bytes are the options, a zero, and the program
  DRIVER_ADD,    // the bytes are the contents of the next object
  DRIVER_LAUNCH, // the bytes are a size_t for each argument's object, then the kernel's name
  DRIVER_READ,   // the reply has the object's contents
  DRIVER_CLEAR,  // forgets the objects
};

enum driver_object_kind {
  DRIVER_VALUE,
  DRIVER_BUFFER,
  DRIVER_NULL,
  DRIVER_LOCAL,
  DRIVER_IMAGE,
  DRIVER_SAMPLER,
};

// The numbers are those of OpenCL's host API.
struct driver_object {
  enum driver_object_kind kind;
  size_t size;
  uint64_t flags;
  uint32_t image_type, channel_order, channel_type;
  size_t region[3];
  uint32_t is_normalized, addressing, filter;
};

struct driver_request {
  enum driver_command command;
  enum driver_form form;       // DRIVER_BUILD and DRIVER_LAUNCH
  struct driver_object object; // DRIVER_ADD
  size_t index;                // DRIVER_READ
  size_t argument_count;       // the rest are for DRIVER_LAUNCH
  unsigned dimensions;
  size_t global[3], local[3], offset[3];
  size_t size;
};

enum driver_status {
  DRIVER_DONE,
  DRIVER_UNABLE,  // the device cannot take this launch or object
  DRIVER_REFUSED, // it does not accept the program
  DRIVER_CRASHED, // a launch failed, or the server ended
  DRIVER_HUNG,
};

// Unless it is done, the bytes are a message.
struct driver_reply {
  enum driver_status status;
  size_t size;
};
