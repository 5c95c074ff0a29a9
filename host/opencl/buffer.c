// The entry points for buffers and sub-buffers.
#include "host/opencl/driver.h"
#include "host/opencl/mapping.h"
#include "host/opencl/transfer.h"

#include <string.h>

// A buffer over SVM is a view of the allocation, so both agree on addresses and on what is defined.
static bool give_storage(struct api_call *call, cl_mem memory, size_t size, void *host_pointer) {
  cl_mem shared = host_pointer ? allocation_find(memory->context, host_pointer, 1) : NULL;
  const size_t offset = shared ? (uint8_t *)host_pointer - shared->buffer.data : 0;
  bool ok = REQUIRE(call, !shared || size <= shared->buffer.size - offset, CL_INVALID_BUFFER_SIZE,
                    "%zu bytes do not fit in the SVM allocation at host_ptr", size);
  if (ok && !(memory->flags & CL_MEM_USE_HOST_PTR)) {
    ok = memory_allocate(call, memory, size, BUFFER_ALIGNMENT, host_pointer != NULL);
    if (ok && host_pointer)
      box_copy(box_in_buffer(memory, 0), (struct box){shared, host_pointer}, extent_of_bytes(size));
  } else if (ok && shared) {
    memory_view(memory, shared, offset, size);
  } else if (ok) {
    ok = memory_use_host(call, memory, host_pointer, size);
  }
  object_release(shared);
  return ok;
}

static cl_mem create(struct api_call call, cl_context context, const cl_mem_properties *properties,
                     cl_mem_flags flags, size_t size, void *host_pointer) {
  const size_t limit = driver_get()->max_allocation;
  if (!memory_check_creation(&call, context, properties, flags, host_pointer) ||
      !REQUIRE(&call, size && size <= limit, CL_INVALID_BUFFER_SIZE,
               "size is %zu, and must be from 1 to %zu", size, limit))
    return NULL;
  cl_mem memory = memory_create(&call, context, CL_MEM_OBJECT_BUFFER, flags, properties);
  if (memory && give_storage(&call, memory, size, host_pointer))
    return object_give(memory);
  object_release(memory);
  return NULL;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  return create(CALL(errcode_ret), context, NULL, flags, size, host_ptr);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret) {
  return create(CALL(errcode_ret), context, properties, flags, size, host_ptr);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  const cl_buffer_region *region = buffer_create_info;
  if (!memory_check(&call, buffer, MEMORY_BUFFER) ||
      !REQUIRE(&call, !buffer->parent, CL_INVALID_MEM_OBJECT,
               "the buffer is itself a sub-buffer") ||
      !memory_check_flags(&call, flags) || !memory_inherit_flags(&call, buffer, &flags) ||
      !REQUIRE(&call, buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION && region,
               CL_INVALID_VALUE, "it needs CL_BUFFER_CREATE_TYPE_REGION and a region") ||
      !memory_check_range(&call, buffer, region->origin, region->size) ||
      !REQUIRE(&call, region->size, CL_INVALID_BUFFER_SIZE, "the region is empty") ||
      !REQUIRE(&call, region->origin % BUFFER_ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
               "the origin %zu is not a multiple of %d", region->origin, BUFFER_ALIGNMENT))
    return NULL;
  cl_mem memory = memory_create(&call, buffer->context, CL_MEM_OBJECT_BUFFER, flags, NULL);
  if (memory) {
    memory->parent = object_retain(buffer);
    memory_view(memory, buffer, region->origin, region->size);
  }
  return object_give(memory);
}

bool buffer_check_use(struct api_call *call, const struct submission *submission, cl_mem buffer,
                      size_t offset, size_t size) {
  return memory_check_in(call, submission->queue->context, buffer, MEMORY_BUFFER) &&
         memory_check_range(call, buffer, offset, size);
}

static cl_int read_or_write(struct api_call call, struct submission submission, cl_mem buffer,
                            size_t offset, size_t size, const void *pointer, enum access access) {
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, buffer, offset, size) &&
      REQUIRE(&call, pointer, CL_INVALID_VALUE, "ptr is NULL"))
    transfer_with_host(&call, &submission, box_in_buffer(buffer, offset), box_on_host(pointer),
                       extent_of_bytes(size), access);
  return call.status;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
  return read_or_write(CALL(NULL), SUBMISSION(CL_COMMAND_READ_BUFFER, blocking_read), buffer,
                       offset, size, ptr, ACCESS_READ);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event) {
  return read_or_write(CALL(NULL), SUBMISSION(CL_COMMAND_WRITE_BUFFER, blocking_write), buffer,
                       offset, size, ptr, ACCESS_WRITE);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_COPY_BUFFER, false);
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, src_buffer, src_offset, size) &&
      buffer_check_use(&call, &submission, dst_buffer, dst_offset, size))
    transfer_copy(&call, &submission, box_in_buffer(dst_buffer, dst_offset),
                  box_in_buffer(src_buffer, src_offset), extent_of_bytes(size));
  return call.status;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_FILL_BUFFER, false);
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, buffer, offset, size) &&
      transfer_check_pattern(&call, pattern, pattern_size, offset, size))
    transfer_fill(&call, &submission, box_in_buffer(buffer, offset), extent_of_bytes(size), pattern,
                  pattern_size);
  return call.status;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  const struct submission submission = SUBMISSION(CL_COMMAND_MAP_BUFFER, blocking_map);
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, buffer, offset, size) &&
      REQUIRE(&call, size, CL_INVALID_VALUE, "size is 0"))
    return mapping_enqueue(&call, &submission, buffer, buffer->buffer.data + offset, size,
                           map_flags);
  return NULL;
}

// One side of a rectangular transfer, as the host gives it.
struct rectangle {
  cl_mem buffer;
  const void *pointer; // in place of a buffer
  const size_t *origin;
  size_t row_pitch, slice_pitch;
};

static bool check_region(struct api_call *call, const size_t *region, struct extent *extent) {
  if (!REQUIRE(call, region && region[0] && region[1] && region[2], CL_INVALID_VALUE,
               "region is NULL or has a side of 0"))
    return false;
  *extent = (struct extent){region[0], region[1], region[2]};
  return true;
}

// Sizes stop at SIZE_MAX, which fits in no buffer.
static size_t multiply_add(size_t left, size_t right, size_t addend) {
  size_t result = 0;
  const bool overflows = __builtin_mul_overflow(left, right, &result) ||
                         __builtin_add_overflow(result, addend, &result);
  return overflows ? SIZE_MAX : result;
}

static bool locate(struct api_call *call, struct rectangle side, struct extent extent,
                   struct box *box) {
  const size_t row = side.row_pitch ? side.row_pitch : extent.bytes;
  const size_t rows = multiply_add(row, extent.rows, 0);
  const size_t slice = side.slice_pitch ? side.slice_pitch : rows;
  if (!REQUIRE(call, side.origin, CL_INVALID_VALUE, "an origin is NULL") ||
      !REQUIRE(call, row >= extent.bytes, CL_INVALID_VALUE,
               "the row pitch %zu is less than a row, %zu", row, extent.bytes) ||
      !REQUIRE(call, slice >= rows && slice % row == 0, CL_INVALID_VALUE,
               "the slice pitch %zu is not a multiple of the row pitch %zu that holds %zu rows",
               slice, row, extent.rows))
    return false;
  const size_t offset =
      multiply_add(side.origin[2], slice, multiply_add(side.origin[1], row, side.origin[0]));
  const size_t span =
      multiply_add(extent.slices - 1, slice, multiply_add(extent.rows - 1, row, extent.bytes));
  if (side.buffer ? !memory_check_range(call, side.buffer, offset, span)
                  : !REQUIRE(call, multiply_add(1, offset, span) <= PTRDIFF_MAX, CL_INVALID_VALUE,
                             "the host's region is larger than memory"))
    return false;
  *box = side.buffer ? box_in_buffer(side.buffer, offset)
                     : box_on_host((const uint8_t *)side.pointer + offset);
  box->row_pitch = row;
  box->slice_pitch = slice;
  return true;
}

static cl_int read_or_write_rectangle(struct api_call call, struct submission submission,
                                      struct rectangle device, struct rectangle host,
                                      const size_t *region, enum access access) {
  struct extent extent;
  struct box device_box, host_box;
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, device.buffer, 0, 0) &&
      REQUIRE(&call, host.pointer, CL_INVALID_VALUE, "ptr is NULL") &&
      check_region(&call, region, &extent) && locate(&call, device, extent, &device_box) &&
      locate(&call, host, extent, &host_box))
    transfer_with_host(&call, &submission, device_box, host_box, extent, access);
  return call.status;
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event) {
  return read_or_write_rectangle(
      CALL(NULL), SUBMISSION(CL_COMMAND_READ_BUFFER_RECT, blocking_read),
      (struct rectangle){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
      (struct rectangle){NULL, ptr, host_origin, host_row_pitch, host_slice_pitch}, region,
      ACCESS_READ);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_write, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event) {
  return read_or_write_rectangle(
      CALL(NULL), SUBMISSION(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write),
      (struct rectangle){buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
      (struct rectangle){NULL, ptr, host_origin, host_row_pitch, host_slice_pitch}, region,
      ACCESS_WRITE);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_COPY_BUFFER_RECT, false);
  const struct rectangle source = {src_buffer, NULL, src_origin, src_row_pitch, src_slice_pitch};
  const struct rectangle target = {dst_buffer, NULL, dst_origin, dst_row_pitch, dst_slice_pitch};
  struct extent extent;
  struct box from, to;
  if (submission_check(&call, &submission) &&
      buffer_check_use(&call, &submission, src_buffer, 0, 0) &&
      buffer_check_use(&call, &submission, dst_buffer, 0, 0) &&
      check_region(&call, region, &extent) && locate(&call, source, extent, &from) &&
      locate(&call, target, extent, &to) &&
      REQUIRE(&call,
              src_buffer != dst_buffer ||
                  (from.row_pitch == to.row_pitch && from.slice_pitch == to.slice_pitch),
              CL_INVALID_VALUE, "a copy within one buffer needs the same pitches on both sides"))
    transfer_copy(&call, &submission, to, from, extent);
  return call.status;
}
