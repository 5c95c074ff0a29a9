// Memory objects: buffers, images and pipes. An SVM allocation is a buffer too, though the host
// never sees its handle.
//
// Each has a `struct buffer` for kernels. A view (a sub-buffer, an image over a buffer, a buffer
// over SVM) points into the storage of its root, and holds a reference to what it was made from.
#pragma once

#include "host/opencl/context.h"
#include "host/opencl/scheduler.h"
#include "runtime/image.h"

// Kept with the root, from when the map is enqueued until the unmap has run.
struct mapping {
  struct mapping *next;
  cl_mem memory; // through which it was mapped; only compared
  void *pointer;
  struct mapped_range range; // in the root
  uint64_t serial;
  bool is_active; // the map has run
  bool is_ending; // the unmap is enqueued
};

struct _cl_mem { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct object object;
  cl_context context;
  cl_mem_object_type type;
  cl_mem_flags flags;
  struct properties properties;
  void *host_pointer; // with CL_MEM_USE_HOST_PTR

  cl_mem parent;   // what the host made it from
  cl_mem root;     // owns the storage; it may be the object itself
  void *allocated; // what to free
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
bool memory_check(struct call *call, cl_mem memory, unsigned kinds);
bool memory_check_in(struct call *call, cl_context context, cl_mem memory, unsigned kinds);
bool memory_check_host_access(struct call *call, cl_mem memory, enum access access);
bool memory_check_range(struct call *call, cl_mem memory, size_t offset, size_t size);
bool memory_check_migration(struct call *call, cl_mem_migration_flags flags);

// For the functions that create one.
bool memory_check_flags(struct call *call, cl_mem_flags flags);
bool memory_check_creation(struct call *call, cl_context context, const cl_mem_properties *list,
                           cl_mem_flags flags, const void *host_pointer);
bool memory_inherit_flags(struct call *call, cl_mem parent, cl_mem_flags *flags);

// An object without storage. One of the next three gives it that.
cl_mem memory_create(struct call *call, cl_context context, cl_mem_object_type type,
                     cl_mem_flags flags, const cl_mem_properties *list);
bool memory_allocate(struct call *call, cl_mem memory, size_t size, size_t alignment,
                     bool is_defined);
void memory_use_host(cl_mem memory, void *pointer, size_t size);
void memory_view(cl_mem memory, cl_mem parent, size_t offset, size_t size);

// The SVM allocation that holds the range, which may be empty, or NULL. The caller releases it.
cl_mem shared_find(cl_context context, const void *address, size_t size);

// All of a context's. The caller releases each and frees the array; NULL if memory ran out.
cl_mem *shared_list(cl_context context, size_t *count);

// Enqueue the commands that map `size` bytes at `pointer`, and unmap them.
bool mapping_check_flags(struct call *call, cl_map_flags flags);
void *mapping_enqueue(struct call *call, const struct submission *submission, cl_mem memory,
                      void *pointer, size_t size, cl_map_flags flags);
bool mapping_enqueue_end(struct call *call, const struct submission *submission, cl_mem memory,
                         const void *pointer); // false, and no more, if it is not mapped
cl_uint mapping_count(cl_mem memory);
void mapping_forget(cl_mem memory); // as it dies

// The buffer as a kernel launched now must see it: the object's own, or a copy in the arena with
// the ranges that are mapped. The arena is made when first needed. NULL if memory ran out.
struct buffer *mapping_snapshot(cl_mem memory, struct arena **arena);
