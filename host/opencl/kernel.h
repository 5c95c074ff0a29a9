// Kernels, and the samplers that they take.
#pragma once

#include "host/opencl/memory.h"
#include "host/opencl/program.h"
#include "host/opencl/reach.h"

// What the host has set. The specification forbids a kernel to retain it, so `memory` may dangle,
// and each launch looks it up again.
struct kernel_argument {
  bool is_set;
  cl_mem memory;
  const void *shared_pointer; // in place of `memory`
  bool may_dangle;            // it was set as USM, for which any value is valid until it is used
  size_t size;                // of a value or of local memory
  size_t value_offset;
  uint32_t sampler;
};

struct _cl_kernel { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct api_object object;
  cl_program program; // pinned
  struct kernel *code;
  const struct signature *signature;
  struct reach reach;
  uint8_t *values;
  size_t values_size;
  struct kernel_argument arguments[];
};

struct _cl_sampler { // NOLINT(bugprone-reserved-identifier)
  struct api_object object;
  cl_context context;
  cl_addressing_mode addressing;
  uint32_t bits;
  struct properties properties;
};

extern const struct object_class kernel_class, sampler_class;

// Of its own variables and its arguments. It stops at SIZE_MAX.
size_t kernel_local_bytes(cl_kernel kernel);

bool kernel_check_index(struct api_call *call, cl_kernel kernel, cl_uint index);

// That the object suits the kernel's parameter.
bool kernel_check_memory(struct api_call *call, cl_kernel kernel, size_t index, cl_mem memory);
