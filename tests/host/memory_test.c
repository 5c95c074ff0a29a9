// Buffers, images, mapping and SVM, against sections 5.2 to 5.6 of the API specification.
#include "base/random.h"
#include "tests/host/support/session.h"

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size,
                         cl_int *status) {
  return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                           &(cl_buffer_region){origin, size}, status);
}

SESSION_TEST(bad_buffers_get_the_codes_of_the_specification) {
  cl_context context = session->context;
  char byte = 0;
  assert_refused(clCreateBuffer(NULL, 0, 1, NULL, &status), CL_INVALID_CONTEXT);
  assert_refused(clCreateBuffer(context, 0, 0, NULL, &status), CL_INVALID_BUFFER_SIZE);
  assert_refused(clCreateBuffer(context, 0, SIZE_MAX, NULL, &status), CL_INVALID_BUFFER_SIZE);
  assert_refused(clCreateBuffer(context, 0, 1, &byte, &status), CL_INVALID_HOST_PTR);
  assert_refused(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1, NULL, &status),
                 CL_INVALID_HOST_PTR);
  assert_refused(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 1, NULL, &status),
                 CL_INVALID_VALUE);

  cl_mem parent =
      clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 256, NULL, NULL);
  assert_refused(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4, &status), CL_INVALID_VALUE);
  assert_refused(sub_buffer(parent, 0, 128, 129, &status), CL_INVALID_VALUE);
  assert_refused(sub_buffer(parent, 0, 4, 4, &status), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  cl_mem child = sub_buffer(parent, 0, 128, 128, NULL);
  assert_refused(sub_buffer(child, 0, 0, 4, &status), CL_INVALID_MEM_OBJECT);
  assert_int_equal(clEnqueueReadBuffer(session->queue, child, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
                   CL_INVALID_OPERATION);
  assert_int_equal(clEnqueueCopyBuffer(session->queue, parent, child, 127, 0, 2, 0, NULL, NULL),
                   CL_MEM_COPY_OVERLAP);
  assert_int_equal(
      clEnqueueCopyBuffer(session->queue, parent, child, SIZE_MAX, 0, 2, 0, NULL, NULL),
      CL_INVALID_VALUE);
  clReleaseMemObject(parent);
  clReleaseMemObject(child);
}

static void note_death(cl_mem memory, void *deaths) {
  (void)memory;
  ++*(int *)deaths;
}

SESSION_TEST(a_buffer_lives_until_its_sub_buffer_and_its_commands_are_done) {
  cl_mem parent = session_buffer(session, 256, NULL), child = sub_buffer(parent, 0, 128, 4, NULL);
  int deaths = 0, value = 0;
  assert_ok(clSetMemObjectDestructorCallback(parent, note_death, &deaths));
  cl_event gate = clCreateUserEvent(session->context, NULL);
  assert_ok(clEnqueueFillBuffer(session->queue, parent, &(int){9}, 4, 0, 256, 1, &gate, NULL));
  assert_ok(clEnqueueReadBuffer(session->queue, child, CL_FALSE, 0, 4, &value, 0, NULL, NULL));
  clReleaseMemObject(parent);
  clReleaseMemObject(child);
  assert_int_equal(deaths, 0);
  clSetUserEventStatus(gate, CL_COMPLETE);
  assert_ok(clFinish(session->queue));
  assert_int_equal(value, 9);
  assert_int_equal(deaths, 1);
  clReleaseEvent(gate);
}

enum { SIDE = 6, VOLUME = SIDE * SIDE * SIDE };

static size_t cell(const size_t origin[3], const size_t region[3], size_t index) {
  return origin[0] + index % region[0] + (origin[1] + index / region[0] % region[1]) * SIDE +
         (origin[2] + index / region[0] / region[1]) * SIDE * SIDE;
}

SESSION_TEST(rectangles_are_copied_as_byte_by_byte_and_refused_exactly_when_they_meet) {
  struct random random = {1};
  uint8_t expected[VOLUME], actual[VOLUME];
  for (size_t i = 0; i < VOLUME; i++)
    expected[i] = i;
  cl_mem buffer = session_buffer(session, VOLUME, expected);
  for (int round = 0; round < 2000; round++) {
    size_t from[3], to[3], region[3];
    for (int d = 0; d < 3; d++) {
      region[d] = 1 + random_below(&random, 4);
      from[d] = random_below(&random, SIDE - region[d] + 1);
      to[d] = random_below(&random, SIDE - region[d] + 1);
    }
    const size_t count = region[0] * region[1] * region[2];
    bool is_source[VOLUME] = {0}, meet = false;
    for (size_t i = 0; i < count; i++)
      is_source[cell(from, region, i)] = true;
    for (size_t i = 0; i < count; i++)
      meet |= is_source[cell(to, region, i)];
    for (size_t i = 0; !meet && i < count; i++)
      expected[cell(to, region, i)] = expected[cell(from, region, i)];
    assert_int_equal(clEnqueueCopyBufferRect(session->queue, buffer, buffer, from, to, region, SIDE,
                                             SIDE * SIDE, SIDE, SIDE * SIDE, 0, NULL, NULL),
                     meet ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    session_read(session, buffer, actual, VOLUME);
    assert_memory_equal(actual, expected, VOLUME);
  }
  const size_t far[3] = {0, 0, SIZE_MAX / 2 + 1}, one[3] = {1, 1, 1}, zero[3] = {0};
  assert_int_equal(clEnqueueReadBufferRect(session->queue, buffer, CL_TRUE, far, zero, one, 2, 2, 0,
                                           0, actual, 0, NULL, NULL),
                   CL_INVALID_VALUE);
  clReleaseMemObject(buffer);
}

static void *map(struct session *session, cl_mem buffer, cl_map_flags flags, size_t offset,
                 cl_int *status) {
  return clEnqueueMapBuffer(session->queue, buffer, CL_TRUE, flags, offset, 8, 0, NULL, NULL,
                            status);
}

SESSION_TEST(a_mapping_points_into_host_ptr_and_ends_once) {
  char host[16] = "abcdefghijklmno";
  cl_mem buffer = clCreateBuffer(session->context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
  void *mapped = map(session, buffer, CL_MAP_WRITE, 4, NULL);
  assert_ptr_equal(mapped, host + 4);
  assert_refused(map(session, buffer, CL_MAP_WRITE, 8, &status), CL_INVALID_OPERATION);
  assert_refused(map(session, buffer, CL_MAP_READ, 9, &status), CL_INVALID_VALUE);
  assert_refused(map(session, buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, &status),
                 CL_INVALID_VALUE);
  cl_uint count = 0;
  assert_ok(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof count, &count, NULL));
  assert_int_equal(count, 1);
  assert_ok(clEnqueueUnmapMemObject(session->queue, buffer, mapped, 0, NULL, NULL));
  assert_int_equal(clEnqueueUnmapMemObject(session->queue, buffer, mapped, 0, NULL, NULL),
                   CL_INVALID_VALUE);
  clReleaseMemObject(buffer);
}

SESSION_TEST(the_layers_of_a_1d_array_are_its_second_coordinate) {
  const uint8_t padded[3][4] = {{1, 2, 99, 99}, {3, 4, 99, 99}, {5, 6, 99, 99}};
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, .image_array_size = 3,
                                     .image_slice_pitch = 4};
  cl_mem image =
      clCreateImage(session->context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNORM_INT8},
                    &description, (void *)padded, NULL);
  const float white[4] = {1};
  assert_ok(clEnqueueFillImage(session->queue, image, white, (size_t[]){1, 1, 0},
                               (size_t[]){1, 2, 1}, 0, NULL, NULL));
  uint8_t pixels[6];
  const size_t zero[3] = {0};
  assert_ok(clEnqueueReadImage(session->queue, image, CL_TRUE, zero, (size_t[]){2, 3, 1}, 0, 0,
                               pixels, 0, NULL, NULL));
  assert_memory_equal(pixels, ((uint8_t[]){1, 2, 3, 255, 5, 255}), sizeof pixels);
  assert_int_equal(clEnqueueReadImage(session->queue, image, CL_TRUE, zero, (size_t[]){2, 1, 3}, 0,
                                      0, pixels, 0, NULL, NULL),
                   CL_INVALID_VALUE);
  clReleaseMemObject(image);
}

SESSION_TEST(bad_images_and_pipes_get_the_codes_of_the_specification) {
  cl_context context = session->context;
  const cl_image_format rgba = {CL_RGBA, CL_FLOAT}, wrong = {CL_R, CL_UNORM_SHORT_565};
  const cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 4, 0}, square = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
  const cl_image_desc orphan = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4};
  assert_refused(clCreateImage(context, 0, &wrong, &square, NULL, &status),
                 CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  assert_refused(clCreateImage(context, 0, &rgba, NULL, NULL, &status),
                 CL_INVALID_IMAGE_DESCRIPTOR);
  assert_refused(clCreateImage(context, 0, &rgba, &orphan, NULL, &status),
                 CL_INVALID_IMAGE_DESCRIPTOR);
  assert_refused(clCreateImage(context, 0, &rgba, &flat, NULL, &status), CL_INVALID_IMAGE_SIZE);
  assert_refused(clCreateImage2D(context, 0, &rgba, 4, 4, 64, NULL, &status),
                 CL_INVALID_IMAGE_SIZE);
  assert_refused(clCreatePipe(context, 0, 4, 0, NULL, &status), CL_INVALID_PIPE_SIZE);
  assert_refused(clCreatePipe(context, CL_MEM_READ_ONLY, 4, 4, NULL, &status), CL_INVALID_VALUE);
}

SESSION_TEST(a_kernel_samples_an_image_through_a_sampler_argument) {
  cl_kernel kernel = session_kernel(
      session, "kernel void k(global int *out, read_only image2d_t image, sampler_t sampler) {"
               "  *out = read_imagef(image, sampler, (float2)(1.0f, 0.5f)).x; }");
  float pixels[2] = {10, 30};
  cl_mem image = clCreateImage2D(session->context, CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_FLOAT}, 2, 1, 0, pixels, NULL);
  cl_sampler sampler =
      clCreateSampler(session->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, NULL);
  session_pass(kernel, 1, image);
  assert_ok(clSetKernelArg(kernel, 2, sizeof sampler, (void *)&sampler));
  assert_int_equal(session_result(session, kernel), 20);
  clReleaseSampler(sampler);
  clReleaseMemObject(image);
}

struct node {
  struct node *next;
  cl_long value;
};

SESSION_TEST(a_kernel_follows_the_hosts_pointers_through_svm) {
  cl_kernel kernel =
      session_kernel(session, "struct node { global struct node *next; long value; };"
                              "kernel void k(global int *sum, global struct node *node) {"
                              "  for (*sum = 0; node; node = node->next) *sum += node->value; }");
  const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
  struct node *pair = clSVMAlloc(session->context, flags, 2 * sizeof *pair, 0);
  struct node *tail = clSVMAlloc(session->context, flags, sizeof *tail, 0);
  pair[1] = (struct node){pair, 1};
  pair[0] = (struct node){tail, 20};
  *tail = (struct node){NULL, 300};
  assert_int_equal(clSetKernelArgSVMPointer(kernel, 1, &flags), CL_INVALID_ARG_VALUE);
  assert_ok(clSetKernelArgSVMPointer(kernel, 1, pair + 1));
  assert_ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof tail, (void *)&tail));
  assert_int_equal(session_result(session, kernel), 321);
  assert_int_equal(
      clEnqueueSVMMemcpy(session->queue, CL_TRUE, pair, &pair->value, 9, 0, NULL, NULL),
      CL_MEM_COPY_OVERLAP);
  clSVMFree(session->context, pair);
  assert_ok(clEnqueueSVMFree(session->queue, 1, (void *[]){tail}, NULL, NULL, 0, NULL, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SESSION(bad_buffers_get_the_codes_of_the_specification),
      IN_SESSION(a_buffer_lives_until_its_sub_buffer_and_its_commands_are_done),
      IN_SESSION(rectangles_are_copied_as_byte_by_byte_and_refused_exactly_when_they_meet),
      IN_SESSION(a_mapping_points_into_host_ptr_and_ends_once),
      IN_SESSION(the_layers_of_a_1d_array_are_its_second_coordinate),
      IN_SESSION(bad_images_and_pipes_get_the_codes_of_the_specification),
      IN_SESSION(a_kernel_samples_an_image_through_a_sampler_argument),
      IN_SESSION(a_kernel_follows_the_hosts_pointers_through_svm),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
