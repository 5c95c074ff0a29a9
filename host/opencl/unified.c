// The entry points of cl_intel_unified_shared_memory, but for those that take a kernel.
#include "host/opencl/driver.h"
#include "host/opencl/transfer.h"

static bool read_flags(struct api_call *call, const cl_mem_properties_intel *list,
                       struct allocation *wanted) {
  static const cl_properties known[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0};
  const cl_mem_alloc_flags_intel placements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  struct properties properties;
  if (!REQUIRE(call, properties_copy(&properties, list, known), CL_INVALID_PROPERTY,
               "a property is unknown or is given twice"))
    return false;
  wanted->flags = properties_get(&properties, CL_MEM_ALLOC_FLAGS_INTEL, 0);
  const cl_mem_alloc_flags_intel placement = wanted->flags & placements;
  return REQUIRE(call, !(wanted->flags & ~(placements | CL_MEM_ALLOC_WRITE_COMBINED_INTEL)),
                 CL_INVALID_PROPERTY, "the flags have unknown bits") &&
         REQUIRE(call, !placement || (wanted->kind == ALLOCATION_SHARED && placement != placements),
                 CL_INVALID_PROPERTY, "only a shared allocation has a placement, and only one");
}

static void *allocate(struct api_call call, cl_context context, const cl_mem_properties_intel *list,
                      struct allocation wanted) {
  const size_t limit = driver_get()->max_allocation;
  const bool is_on_device = wanted.kind == ALLOCATION_DEVICE;
  if (!object_check(&call, &context_class, context) ||
      ((is_on_device || wanted.device) && !device_check(&call, wanted.device)) ||
      !REQUIRE(&call, is_at_most_one_bit(wanted.alignment) && wanted.alignment <= BUFFER_ALIGNMENT,
               CL_INVALID_VALUE, "alignment is %zu, not a power of two up to %d", wanted.alignment,
               BUFFER_ALIGNMENT) ||
      !read_flags(&call, list, &wanted) ||
      !REQUIRE(&call, wanted.size && wanted.size <= limit, CL_INVALID_BUFFER_SIZE,
               "size is %zu, and must be from 1 to %zu", wanted.size, limit))
    return NULL;
  // The host uses the other two kinds as it does fine-grained SVM.
  const cl_mem_flags sharing = is_on_device ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  return allocation_create(&call, context, wanted, CL_MEM_READ_WRITE | sharing);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *errcode_ret) {
  const struct allocation wanted = {.size = size, .alignment = alignment, .kind = ALLOCATION_HOST};
  return allocate(CALL(errcode_ret), context, properties, wanted);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret) {
  const struct allocation wanted = {
      .size = size, .alignment = alignment, .kind = ALLOCATION_DEVICE, .device = device};
  return allocate(CALL(errcode_ret), context, properties, wanted);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret) {
  const struct allocation wanted = {
      .size = size, .alignment = alignment, .kind = ALLOCATION_SHARED, .device = device};
  return allocate(CALL(errcode_ret), context, properties, wanted);
}

static cl_int free_unified(struct api_call call, cl_context context, void *pointer, bool waits) {
  if (!object_check(&call, &context_class, context) || !pointer)
    return call.status;
  const struct allocation allocation = allocation_near(context, pointer);
  const char *kind = allocation_kind_name(allocation.kind);
  const bool is_start = allocation.data == pointer && allocation.kind & ALLOCATION_USM;
  if (is_start && !allocation.memory)
    context_report(context, call.name, FINDING_INVALID_ACCESS, "%s (%zu bytes) is freed twice",
                   kind, allocation.size);
  else if (is_start && waits)
    scheduler_wait_for_users(allocation.memory);
  else if (is_start && scheduler_has_direct_user(allocation.memory))
    context_report(context, call.name, FINDING_INVALID_ACCESS,
                   "%s (%zu bytes) is freed before a command that uses it has finished", kind,
                   allocation.size);
  if (!allocation_free(context, pointer, ALLOCATION_USM))
    REFUSE(&call, CL_INVALID_VALUE, "ptr has been freed, or is not the start of a USM allocation");
  object_release(allocation.memory);
  return call.status;
}

cl_int clMemFreeINTEL(cl_context context, void *ptr) {
  return free_unified(CALL(NULL), context, ptr, false);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *ptr) {
  return free_unified(CALL(NULL), context, ptr, true);
}

static cl_unified_shared_memory_type_intel type_of(enum allocation_kind kind) {
  switch (kind) {
  case ALLOCATION_HOST: return CL_MEM_TYPE_HOST_INTEL;
  case ALLOCATION_DEVICE: return CL_MEM_TYPE_DEVICE_INTEL;
  case ALLOCATION_SHARED: return CL_MEM_TYPE_SHARED_INTEL;
  default: return CL_MEM_TYPE_UNKNOWN_INTEL;
  }
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &context_class, context))
    return call.status;
  struct allocation found = allocation_near(context, ptr);
  object_release(found.memory);
  if (!found.memory || !(found.kind & ALLOCATION_USM) || !allocation_holds(&found, ptr, 1))
    found = (struct allocation){0};
  switch (param_name) {
  case CL_MEM_ALLOC_TYPE_INTEL:
    return ANSWER(&call, cl_unified_shared_memory_type_intel, type_of(found.kind));
  case CL_MEM_ALLOC_BASE_PTR_INTEL: return ANSWER(&call, void *, found.data);
  case CL_MEM_ALLOC_SIZE_INTEL: return ANSWER(&call, size_t, found.size);
  case CL_MEM_ALLOC_DEVICE_INTEL: return ANSWER(&call, cl_device_id, found.device);
  case CL_MEM_ALLOC_FLAGS_INTEL: return ANSWER(&call, cl_mem_alloc_flags_intel, found.flags);
  default: return call_unknown_query(&call, param_name);
  }
}

cl_int clEnqueueMemFillINTEL(cl_command_queue command_queue, void *dst_ptr, const void *pattern,
                             size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event) {
  return transfer_fill_at(CALL(NULL), SUBMISSION(CL_COMMAND_MEMFILL_INTEL, false), dst_ptr, size,
                          pattern, pattern_size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue command_queue, void *dst_ptr, cl_int value,
                            size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event) {
  const uint8_t byte = (uint8_t)value;
  return transfer_fill_at(CALL(NULL), SUBMISSION(CL_COMMAND_MEMFILL_INTEL, false), dst_ptr, size,
                          &byte, 1);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue command_queue, cl_bool blocking, void *dst_ptr,
                            const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event) {
  return transfer_copy_at(CALL(NULL), SUBMISSION(CL_COMMAND_MEMCPY_INTEL, blocking), dst_ptr,
                          src_ptr, size);
}

// The host and the device have one memory, so nothing moves. A hint may name any range.
cl_int clEnqueueMigrateMemINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_MIGRATEMEM_INTEL, false);
  (void)ptr, (void)size;
  if (submission_check(&call, &submission) && memory_check_migration(&call, flags))
    scheduler_submit(&call, &submission, NULL, 0);
  return call.status;
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                               cl_mem_advice_intel advice, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_MEMADVISE_INTEL, false);
  (void)ptr, (void)size;
  if (submission_check(&call, &submission) &&
      REQUIRE(&call, !advice, CL_INVALID_VALUE, "advice is %u, and the device takes only 0",
              advice))
    scheduler_submit(&call, &submission, NULL, 0);
  return call.status;
}
