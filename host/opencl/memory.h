// Memory objects: buffers, images and pipes. An SVM or USM allocation is a buffer too, though
// the host never sees its handle.
//
// Each has a `struct buffer` for kernels. A view (a sub-buffer, an image over a buffer, a buffer
// over SVM) points into the storage of its root, and holds a reference to what it was made from.
#pragma once

#include "host/opencl/context.h"
#include "host/opencl/scheduler.h"
#include "runtime/library/image.h"

struct mapping;

struct _cl_mem { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct api_object object;
  cl_context context;
  cl_mem_object_type type;
  cl_mem_flags flags;
  struct properties properties;
  void *host_pointer; // with CL_MEM_USE_HOST_PTR

  cl_mem parent;                 // what the host made it from
  cl_mem root;                   // owns the storage; it may be the object itself
  void *allocated;               // what to free
  struct allocation *allocation; // that it is the buffer of, or NULL
  struct buffer buffer;
  struct image image;
  struct pipe *pipe;

  // Under the driver's lock.
  struct destructor *destructors;
  struct mapping *mappings;
  uint64_t mappings_made;
};

extern const struct object_class memory_class;

enum {
  MEMORY_KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
  MEMORY_HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
  MEMORY_HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

enum memory_kind { MEMORY_BUFFER = 1, MEMORY_IMAGE = 2, MEMORY_PIPE = 4 };

// `kinds` is a set of enum memory_kind. The second check is for an object that a command uses.
bool memory_check(struct api_call *call, cl_mem memory, unsigned kinds);
bool memory_check_in(struct api_call *call, cl_context context, cl_mem memory, unsigned kinds);
bool memory_check_host_access(struct api_call *call, cl_mem memory, enum access access);
bool memory_check_range(struct api_call *call, cl_mem memory, size_t offset, size_t size);
bool memory_check_migration(struct api_call *call, cl_mem_migration_flags flags);

// For the functions that create one.
bool memory_check_flags(struct api_call *call, cl_mem_flags flags);
bool memory_check_creation(struct api_call *call, cl_context context, const cl_mem_properties *list,
                           cl_mem_flags flags, const void *host_pointer);
bool memory_inherit_flags(struct api_call *call, cl_mem parent, cl_mem_flags *flags);

// An object without storage. One of the next four gives it that.
cl_mem memory_create(struct api_call *call, cl_context context, cl_mem_object_type type,
                     cl_mem_flags flags, const cl_mem_properties *list);
bool memory_allocate(struct api_call *call, cl_mem memory, size_t size, size_t alignment,
                     bool is_defined);
bool memory_use_new(struct api_call *call, cl_mem memory, void *data,
                    size_t size); // as yet unwritten
bool memory_use_host(struct api_call *call, cl_mem memory, void *pointer, size_t size);
void memory_view(cl_mem memory, cl_mem parent, size_t offset, size_t size);
