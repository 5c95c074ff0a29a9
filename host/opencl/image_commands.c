// The entry points that read, write, copy, fill and map images.
#include "host/float_state.h"
#include "host/opencl/mapping.h"
#include "host/opencl/transfer.h"

#include <string.h>

static bool has_slices(const struct image *image) {
  return image->shape == IMAGE_3D || image->shape == IMAGE_2D_ARRAY ||
         image->shape == IMAGE_1D_ARRAY;
}

// The second coordinate of a 1D array is its layer, so its layers are the rows of the box.
static bool locate(struct api_call *call, const struct submission *submission, cl_mem memory,
                   const size_t *origin, const size_t *region, struct box *box,
                   struct extent *extent) {
  if (!memory_check_in(call, submission->queue->context, memory, MEMORY_IMAGE) ||
      !REQUIRE(call, origin && region, CL_INVALID_VALUE, "an origin or the region is NULL"))
    return false;
  const struct image *image = &memory->image;
  const bool is_1d_array = image->shape == IMAGE_1D_ARRAY;
  const size_t sides[3] = {image->width, is_1d_array ? image->layers : image->height,
                           is_1d_array ? 1 : image->depth * image->layers};
  for (int i = 0; i < 3; i++)
    if (!REQUIRE(call, region[i] && origin[i] < sides[i] && region[i] <= sides[i] - origin[i],
                 CL_INVALID_VALUE,
                 "in dimension %d the origin is %zu and the region %zu, and the image has %zu", i,
                 origin[i], region[i], sides[i]))
      return false;
  const size_t pixel = image_format_size(image->format);
  const size_t row = is_1d_array ? image->slice_pitch : image->row_pitch;
  const size_t offset = origin[0] * pixel + origin[1] * row + origin[2] * image->slice_pitch;
  *box = (struct box){memory, memory->buffer.data + offset, row, image->slice_pitch};
  *extent = (struct extent){region[0] * pixel, region[1], region[2]};
  return true;
}

static bool complete_pitches(struct api_call *call, const struct image *image, struct extent extent,
                             struct box *host) {
  if (!REQUIRE(call, has_slices(image) || !host->slice_pitch, CL_INVALID_VALUE,
               "the slice pitch must be 0 for a 1D or 2D image"))
    return false;
  if (image->shape == IMAGE_1D_ARRAY && host->slice_pitch) {
    host->row_pitch = host->slice_pitch;
    host->slice_pitch = 0;
  }
  if (!host->row_pitch)
    host->row_pitch = extent.bytes;
  if (!host->slice_pitch)
    host->slice_pitch = host->row_pitch * extent.rows;
  return REQUIRE(
      call, host->row_pitch >= extent.bytes && host->slice_pitch / extent.rows >= host->row_pitch,
      CL_INVALID_VALUE, "a pitch is too small for the region");
}

static cl_int read_or_write(struct api_call call, struct submission submission, cl_mem image,
                            const size_t *origin, const size_t *region, struct box host,
                            enum access access) {
  struct box device;
  struct extent extent;
  if (submission_check(&call, &submission) &&
      locate(&call, &submission, image, origin, region, &device, &extent) &&
      REQUIRE(&call, host.data, CL_INVALID_VALUE, "ptr is NULL") &&
      complete_pitches(&call, &image->image, extent, &host))
    transfer_with_host(&call, &submission, device, host, extent, access);
  return call.status;
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event) {
  return read_or_write(CALL(NULL), SUBMISSION(CL_COMMAND_READ_IMAGE, blocking_read), image, origin,
                       region, (struct box){NULL, ptr, row_pitch, slice_pitch}, ACCESS_READ);
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
  const struct box host = {NULL, (uint8_t *)ptr, input_row_pitch, input_slice_pitch};
  return read_or_write(CALL(NULL), SUBMISSION(CL_COMMAND_WRITE_IMAGE, blocking_write), image,
                       origin, region, host, ACCESS_WRITE);
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_COPY_IMAGE, false);
  struct box from, to;
  struct extent extent;
  if (submission_check(&call, &submission) &&
      locate(&call, &submission, src_image, src_origin, region, &from, &extent) &&
      locate(&call, &submission, dst_image, dst_origin, region, &to, &extent) &&
      REQUIRE(&call,
              src_image->image.format.order == dst_image->image.format.order &&
                  src_image->image.format.type == dst_image->image.format.type,
              CL_IMAGE_FORMAT_MISMATCH, "the images have different formats"))
    transfer_copy(&call, &submission, to, from, extent);
  return call.status;
}

static cl_int copy_with_buffer(struct api_call call, struct submission submission, cl_mem image,
                               const size_t *origin, const size_t *region, cl_mem buffer,
                               size_t offset) {
  struct box pixels;
  struct extent extent;
  if (!submission_check(&call, &submission) ||
      !locate(&call, &submission, image, origin, region, &pixels, &extent) ||
      !buffer_check_use(&call, &submission, buffer, offset,
                        extent.bytes * extent.rows * extent.slices) ||
      !REQUIRE(&call, image->image.shape != IMAGE_1D_BUFFER || image->parent != buffer,
               CL_INVALID_MEM_OBJECT, "the image was made from this buffer"))
    return call.status;
  const struct box packed = {buffer, buffer->buffer.data + offset, extent.bytes,
                             extent.bytes * extent.rows};
  if (submission.type == CL_COMMAND_COPY_IMAGE_TO_BUFFER)
    return transfer_copy(&call, &submission, packed, pixels, extent);
  return transfer_copy(&call, &submission, pixels, packed, extent);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                  cl_mem dst_buffer, const size_t *src_origin, const size_t *region,
                                  size_t dst_offset, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event) {
  return copy_with_buffer(CALL(NULL), SUBMISSION(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false), src_image,
                          src_origin, region, dst_buffer, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                  cl_mem dst_image, size_t src_offset, const size_t *dst_origin,
                                  const size_t *region, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event) {
  return copy_with_buffer(CALL(NULL), SUBMISSION(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false), dst_image,
                          dst_origin, region, src_buffer, src_offset);
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event) {
  struct api_call call = CALL(NULL);
  const struct submission submission = SUBMISSION(CL_COMMAND_FILL_IMAGE, false);
  struct box to;
  struct extent extent;
  if (!submission_check(&call, &submission) ||
      !locate(&call, &submission, image, origin, region, &to, &extent) ||
      !REQUIRE(&call, fill_color, CL_INVALID_VALUE, "fill_color is NULL"))
    return call.status;
  const struct image_format format = image->image.format;
  union texel texel = {0}, pixel;
  memcpy(&texel, fill_color, format.order == CL_DEPTH ? sizeof(float) : sizeof texel);
  const fenv_t host_float_state = float_state_enter();
  image_pack(format, &texel, &pixel);
  float_state_leave(&host_float_state);
  return transfer_fill(&call, &submission, to, extent, &pixel, image_format_size(format));
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  const struct submission submission = SUBMISSION(CL_COMMAND_MAP_IMAGE, blocking_map);
  struct box box;
  struct extent extent;
  if (!submission_check(&call, &submission) ||
      !locate(&call, &submission, image, origin, region, &box, &extent) ||
      !REQUIRE(&call, image_row_pitch && (image_slice_pitch || !has_slices(&image->image)),
               CL_INVALID_VALUE, "there is nowhere to put a pitch"))
    return NULL;
  *image_row_pitch = image->image.row_pitch;
  if (image_slice_pitch)
    *image_slice_pitch = has_slices(&image->image) ? image->image.slice_pitch : 0;
  return mapping_enqueue(&call, &submission, image, box.data, box_span(box, extent), map_flags);
}
