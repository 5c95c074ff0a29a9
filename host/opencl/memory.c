#include "host/opencl/memory.h"

#include "host/opencl/driver.h"
#include "host/opencl/mapping.h"
#include "runtime/library/pipe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef void(CL_CALLBACK *memory_destructor)(cl_mem, void *);

static void destroy(void *object) {
  cl_mem memory = object;
  // Its addresses may be used again once it is freed, or the host is told that it is gone.
  if (memory->root == memory && (memory->allocated || memory->allocation || memory->destructors))
    history_forget(driver_get()->unordered.history, memory->buffer.data, memory->buffer.size);
  if (memory->destructors) // from which the host learns that the object's commands are complete
    pending_settle(PENDING_ALL_TICKS);
  for (struct destructor next; destructor_take(&memory->destructors, &next);)
    ((memory_destructor)next.function)(memory, next.data);
  mapping_forget(memory);
  if (memory->allocation)
    allocation_quarantine(memory->context, memory->allocation);
  pipe_destroy(memory->pipe);
  if (memory->root == memory) {
    free(memory->allocated);
    free(memory->buffer.undefined);
  } else {
    object_release(memory->root);
  }
  object_release(memory->parent);
  object_release(memory->context);
}

const struct object_class memory_class =
    OBJECT_CLASS("memory object", CL_INVALID_MEM_OBJECT, destroy);

static enum memory_kind kind_of(cl_mem memory) {
  if (memory->type == CL_MEM_OBJECT_BUFFER)
    return MEMORY_BUFFER;
  return memory->type == CL_MEM_OBJECT_PIPE ? MEMORY_PIPE : MEMORY_IMAGE;
}

bool memory_check(struct api_call *call, cl_mem memory, unsigned kinds) {
  static const char *const names[] = {
      [MEMORY_BUFFER] = "a buffer", [MEMORY_IMAGE] = "an image", [MEMORY_PIPE] = "a pipe"};
  return object_check(call, &memory_class, memory) &&
         REQUIRE(call, kind_of(memory) & kinds, CL_INVALID_MEM_OBJECT,
                 "the memory object is %s, and %s is needed", names[kind_of(memory)],
                 names[kinds & -kinds]);
}

bool memory_check_in(struct api_call *call, cl_context context, cl_mem memory, unsigned kinds) {
  return memory_check(call, memory, kinds) &&
         context_check_same(call, context, memory->context, "the memory object");
}

static unsigned host_access(cl_mem_flags flags) {
  if (flags & CL_MEM_HOST_NO_ACCESS)
    return 0;
  if (flags & CL_MEM_HOST_READ_ONLY)
    return ACCESS_READ;
  return flags & CL_MEM_HOST_WRITE_ONLY ? ACCESS_WRITE : ACCESS_READ_WRITE;
}

static enum access kernel_access(cl_mem_flags flags) {
  if (flags & CL_MEM_READ_ONLY)
    return ACCESS_READ;
  return flags & CL_MEM_WRITE_ONLY ? ACCESS_WRITE : ACCESS_READ_WRITE;
}

bool memory_check_host_access(struct api_call *call, cl_mem memory, enum access access) {
  const unsigned denied = access & ~host_access(memory->flags);
  return REQUIRE(call, !denied, CL_INVALID_OPERATION,
                 "the flags of the memory object do not let the host %s it",
                 denied & ACCESS_READ ? "read" : "write");
}

bool memory_check_range(struct api_call *call, cl_mem memory, size_t offset, size_t size) {
  const size_t limit = memory->buffer.size;
  return REQUIRE(call, offset <= limit && size <= limit - offset, CL_INVALID_VALUE,
                 "%zu bytes at offset %zu do not fit in a buffer of %zu", size, offset, limit);
}

bool memory_check_flags(struct api_call *call, cl_mem_flags flags) {
  const cl_mem_flags known = MEMORY_KERNEL_ACCESS | MEMORY_HOST_ACCESS | MEMORY_HOST_POINTER;
  return REQUIRE(call, !(flags & ~known), CL_INVALID_VALUE, "the flags have unknown bits") &&
         REQUIRE(call,
                 is_at_most_one_bit(flags & MEMORY_KERNEL_ACCESS) &&
                     is_at_most_one_bit(flags & MEMORY_HOST_ACCESS),
                 CL_INVALID_VALUE, "the flags give more than one kind of access") &&
         REQUIRE(call,
                 !(flags & CL_MEM_USE_HOST_PTR) || is_at_most_one_bit(flags & MEMORY_HOST_POINTER),
                 CL_INVALID_VALUE,
                 "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

bool memory_check_creation(struct api_call *call, cl_context context, const cl_mem_properties *list,
                           cl_mem_flags flags, const void *host_pointer) {
  const bool needs_pointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  return object_check(call, &context_class, context) &&
         REQUIRE(call, !list || !*list, CL_INVALID_PROPERTY, "no properties are supported") &&
         memory_check_flags(call, flags) &&
         REQUIRE(call, needs_pointer == !!host_pointer, CL_INVALID_HOST_PTR,
                 "host_ptr is %sNULL, and the flags have %s CL_MEM_USE_HOST_PTR %s "
                 "CL_MEM_COPY_HOST_PTR",
                 needs_pointer ? "" : "not ", needs_pointer ? "either" : "neither",
                 needs_pointer ? "or" : "nor");
}

bool memory_inherit_flags(struct api_call *call, cl_mem parent, cl_mem_flags *flags) {
  if (!REQUIRE(call, !(*flags & MEMORY_HOST_POINTER), CL_INVALID_VALUE,
               "the flags about host_ptr come from the parent, and cannot be given"))
    return false;
  *flags |= parent->flags &
            (MEMORY_HOST_POINTER | (*flags & MEMORY_KERNEL_ACCESS ? 0 : MEMORY_KERNEL_ACCESS) |
             (*flags & MEMORY_HOST_ACCESS ? 0 : MEMORY_HOST_ACCESS));
  return REQUIRE(call,
                 !(kernel_access(*flags) & ~kernel_access(parent->flags)) &&
                     !(host_access(*flags) & ~host_access(parent->flags)),
                 CL_INVALID_VALUE, "the flags allow an access that the parent does not");
}

cl_mem memory_create(struct api_call *call, cl_context context, cl_mem_object_type type,
                     cl_mem_flags flags, const cl_mem_properties *list) {
  cl_mem memory = object_create(call, &memory_class, sizeof *memory);
  if (!memory)
    return NULL;
  memory->context = object_retain(context);
  memory->type = type;
  memory->flags = flags ? flags : CL_MEM_READ_WRITE;
  memory->properties.count = list != NULL; // only the empty list gets this far
  memory->root = memory;
  memory->buffer.access = kernel_access(flags);
  return memory;
}

// Kernels stream through large buffers, and gather from them, so page walks show in their time.
static void ask_for_huge_pages(uint8_t *data, size_t size) {
  const size_t huge_page = 2 << 20, skipped = -(uintptr_t)data % huge_page;
  if (size >= skipped + huge_page)
    madvise(data + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

static void set_storage(cl_mem memory, uint8_t *data, size_t size) {
  memory->buffer.data = data;
  memory->buffer.size = size;
  memory->buffer.address = buffer_address_span(0) +
                           atomic_fetch_add(&driver_get()->next_address, buffer_address_span(size));
}

static bool require_room(struct api_call *call, const void *block, size_t size) {
  return REQUIRE(call, block, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for %zu bytes",
                 size);
}

// Even memory that starts defined is tracked, since a copy may bring unset bytes into it. Only
// fine-grained SVM and host and shared USM are not, because the host writes them unseen.
static bool track_definition(struct api_call *call, cl_mem memory, bool is_defined) {
  struct buffer *buffer = &memory->buffer;
  if (!(driver_get()->options.settings.checks & CHECK_UNINITIALIZED) ||
      memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
    return true;
  buffer->undefined = calloc(1, buffer->size);
  if (buffer->undefined && !is_defined)
    memset(buffer->undefined, BUFFER_BYTE_UNWRITTEN, buffer->size);
  return require_room(call, buffer->undefined, buffer->size);
}

bool memory_allocate(struct api_call *call, cl_mem memory, size_t size, size_t alignment,
                     bool is_defined) {
  uint8_t *block = calloc(1, size + alignment); // zeros, so that runs repeat
  if (!require_room(call, block, size))
    return false;
  memory->allocated = block;
  set_storage(memory, block + -(uintptr_t)block % alignment, size);
  ask_for_huge_pages(memory->buffer.data, size);
  return track_definition(call, memory, is_defined);
}

bool memory_use_new(struct api_call *call, cl_mem memory, void *data, size_t size) {
  set_storage(memory, data, size);
  ask_for_huge_pages(data, size);
  return track_definition(call, memory, false);
}

bool memory_use_host(struct api_call *call, cl_mem memory, void *pointer, size_t size) {
  memory->host_pointer = pointer;
  set_storage(memory, pointer, size);
  return track_definition(call, memory, true);
}

void memory_view(cl_mem memory, cl_mem parent, size_t offset, size_t size) {
  const struct buffer *whole = &parent->buffer;
  memory->root = object_retain(parent->root);
  memory->host_pointer = memory->flags & CL_MEM_USE_HOST_PTR ? whole->data + offset : NULL;
  set_storage(memory, whole->data + offset, size);
  memory->buffer.undefined = whole->undefined ? whole->undefined + offset : NULL;
  memory->buffer.is_shared = whole->is_shared;
  memory->buffer.has_host_atomics = whole->has_host_atomics;
  if (whole->is_shared)
    memory->buffer.address = whole->address + offset;
}

cl_int clRetainMemObject(cl_mem memobj) {
  return object_host_retain(CALL(NULL), &memory_class, memobj);
}

cl_int clReleaseMemObject(cl_mem memobj) {
  return object_host_release(CALL(NULL), &memory_class, memobj);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, memory_destructor pfn_notify,
                                        void *user_data) {
  struct api_call call = CALL(NULL);
  if (object_check(&call, &memory_class, memobj))
    destructor_add(&call, &memobj->destructors, (void (*)(void))pfn_notify, user_data);
  return call.status;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &memory_class, memobj))
    return call.status;
  const struct buffer *buffer = &memobj->buffer;
  switch (param_name) {
  case CL_MEM_TYPE: return ANSWER(&call, cl_mem_object_type, memobj->type);
  case CL_MEM_FLAGS: return ANSWER(&call, cl_mem_flags, memobj->flags);
  case CL_MEM_SIZE: return ANSWER(&call, size_t, buffer->size);
  case CL_MEM_HOST_PTR: return call_answer(&call, &memobj->host_pointer, sizeof(void *));
  case CL_MEM_MAP_COUNT: return ANSWER(&call, cl_uint, mapping_count(memobj));
  case CL_MEM_REFERENCE_COUNT: return object_answer_references(&call, memobj);
  case CL_MEM_CONTEXT: return ANSWER(&call, cl_context, memobj->context);
  case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(&call, cl_mem, memobj->parent);
  case CL_MEM_OFFSET:
    return ANSWER(&call, size_t, memobj->parent ? buffer->data - memobj->parent->buffer.data : 0);
  case CL_MEM_USES_SVM_POINTER: return ANSWER(&call, cl_bool, buffer->is_shared);
  case CL_MEM_PROPERTIES: return call_answer_properties(&call, &memobj->properties);
  default: return call_unknown_query(&call, param_name);
  }
}

bool memory_check_migration(struct api_call *call, cl_mem_migration_flags flags) {
  const cl_mem_migration_flags known =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  return REQUIRE(call, !(flags & ~known), CL_INVALID_VALUE, "the flags have unknown bits");
}

// The host and the device have one memory, so nothing moves.
cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem *mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_MIGRATE_MEM_OBJECTS, false);
  if (!submission_check(&call, &submission) || !memory_check_migration(&call, flags) ||
      !REQUIRE(&call, num_mem_objects && mem_objects, CL_INVALID_VALUE, "there are no objects"))
    return call.status;
  for (cl_uint i = 0; i < num_mem_objects; i++)
    if (!memory_check_in(&call, command_queue->context, mem_objects[i],
                         MEMORY_BUFFER | MEMORY_IMAGE | MEMORY_PIPE))
      return call.status;
  return scheduler_submit(&call, &submission, NULL, 0);
}
