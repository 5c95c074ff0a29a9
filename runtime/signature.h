// What a kernel takes and asks for, whichever engine runs it. The arena that a signature was
// made in owns everything in it.
#pragma once

#include "base/arena.h"
#include "runtime/scalar.h"

struct spirv_module;

enum memory_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };

enum parameter_kind {
  PARAMETER_VALUE, // a scalar, a vector or a struct
  PARAMETER_BUFFER,
  PARAMETER_LOCAL,
  PARAMETER_PIPE,
  PARAMETER_IMAGE,
  PARAMETER_SAMPLER,
};

enum access { ACCESS_NONE = 0, ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_READ_WRITE = 3 };

enum image_shape { IMAGE_1D, IMAGE_1D_ARRAY, IMAGE_1D_BUFFER, IMAGE_2D, IMAGE_2D_ARRAY, IMAGE_3D };

// The device runs initializers and finalizers unasked; see lifetime.h.
enum kernel_role { ROLE_KERNEL, ROLE_INITIALIZER, ROLE_FINALIZER };

struct parameter {
  enum parameter_kind kind;
  const char *name;            // "" if the module has none
  const char *type_name;       // as in OpenCL C: "float4*"
  const char *qualifiers;      // "const restrict", or ""
  enum memory_space space;     // of a buffer: global or constant
  enum access access;          // of a pipe or an image
  enum image_shape shape;      // of an image
  struct element_type element; // the value, the pointee or the packet
  size_t size, alignment;      // of the same, in bytes; 0 if not known
  int32_t buffer_location;     // SPV_INTEL_fpga_buffer_location, or -1
};

struct signature {
  const char *name;
  struct parameter *parameters;
  size_t parameter_count;
  unsigned address_bits;
  size_t required_local_size[3], local_size_hint[3]; // zeros if not given
  unsigned required_sub_group_size;                  // 0 if not given
  unsigned required_sub_group_count;                 // in a work-group; 0 if not given
  enum kernel_role role;
  const char *vector_type_hint; // "float4", or ""
};

// One signature for each entry point, in the module's order.
bool signatures_from_module(struct arena *arena, const struct spirv_module *module,
                            struct signature **signatures, size_t *count, struct error *error);

// Appends the declaration in OpenCL C: "global const float4* restrict in".
void parameter_format(struct text *text, const struct parameter *parameter);
