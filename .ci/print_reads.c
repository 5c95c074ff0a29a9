// For LD_PRELOAD: prints every byte that a program reads back from a buffer or an image. It makes
// the reads blocking, and takes an image's rows to be packed, as piglit's are.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static cl_int print_bytes(cl_int status, const unsigned char *bytes, size_t size) {
  printf("read with status %d: ", status);
  for (size_t index = 0; status == CL_SUCCESS && index < size; index++)
    printf("%02x", bytes[index]);
  putchar('\n');
  return status;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
  (void)blocking_read;
  return print_bytes(NEXT(clEnqueueReadBuffer)(command_queue, buffer, CL_TRUE, offset, size, ptr,
                                               num_events_in_wait_list, event_wait_list, event),
                     ptr, size);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event) {
  (void)blocking_read;
  size_t pixel_size = 0;
  NEXT(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
  return print_bytes(NEXT(clEnqueueReadImage)(command_queue, image, CL_TRUE, origin, region,
                                              row_pitch, slice_pitch, ptr, num_events_in_wait_list,
                                              event_wait_list, event),
                     ptr, pixel_size * region[0] * region[1] * region[2]);
}
