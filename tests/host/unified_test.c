// cl_intel_unified_shared_memory and cl_intel_required_subgroup_size, against their texts.
#include "tests/host/support/session.h"

#include <stdlib.h>

static void *shared(struct session *session, size_t size) {
  void *pointer = clSharedMemAllocINTEL(session->context, session->device, NULL, size, 0, NULL);
  assert_non_null(pointer);
  return pointer;
}

static uint64_t query(struct session *session, const void *pointer, cl_mem_info_intel name) {
  uint64_t value = 0;
  assert_ok(clGetMemAllocInfoINTEL(session->context, pointer, name, sizeof value, &value, NULL));
  return value;
}

static void allow_shared(cl_kernel kernel) {
  const cl_bool yes = CL_TRUE;
  assert_ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                                sizeof yes, &yes));
}

SESSION_TEST(bad_allocations_get_the_codes_of_the_specification) {
  cl_context context = session->context;
  const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                            CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  const cl_mem_properties_intel twice[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0, CL_MEM_ALLOC_FLAGS_INTEL, 0,
                                           0};
  assert_refused(clHostMemAllocINTEL(NULL, NULL, 4, 0, &status), CL_INVALID_CONTEXT);
  assert_refused(clHostMemAllocINTEL(context, NULL, 0, 0, &status), CL_INVALID_BUFFER_SIZE);
  assert_refused(clHostMemAllocINTEL(context, NULL, 4, 3, &status), CL_INVALID_VALUE);
  assert_refused(clHostMemAllocINTEL(context, NULL, 4, 256, &status), CL_INVALID_VALUE);
  assert_refused(clHostMemAllocINTEL(context, placed, 4, 0, &status), CL_INVALID_PROPERTY);
  assert_refused(clSharedMemAllocINTEL(context, NULL, twice, 4, 0, &status), CL_INVALID_PROPERTY);
  assert_refused(clDeviceMemAllocINTEL(context, NULL, NULL, 4, 0, &status), CL_INVALID_DEVICE);

  char *bytes = clSharedMemAllocINTEL(context, NULL, placed, 10, 0, NULL);
  assert_int_equal(query(session, bytes + 9, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
  assert_int_equal(query(session, bytes + 9, CL_MEM_ALLOC_BASE_PTR_INTEL), (uintptr_t)bytes);
  assert_int_equal(query(session, bytes, CL_MEM_ALLOC_SIZE_INTEL), 10);
  assert_int_equal(query(session, bytes, CL_MEM_ALLOC_DEVICE_INTEL), 0);
  assert_int_equal(query(session, bytes, CL_MEM_ALLOC_FLAGS_INTEL), placed[1]);
  assert_int_equal(query(session, bytes + 10, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  assert_int_equal(
      clEnqueueMemcpyINTEL(session->queue, CL_TRUE, bytes, bytes + 1, 2, 0, NULL, NULL),
      CL_MEM_COPY_OVERLAP);
  assert_int_equal(clEnqueueMemFillINTEL(session->queue, bytes + 1, "ab", 2, 2, 0, NULL, NULL),
                   CL_INVALID_VALUE);
  assert_int_equal(clMemFreeINTEL(context, bytes + 1), CL_INVALID_VALUE);
  assert_ok(clMemFreeINTEL(context, NULL));
  assert_ok(clMemFreeINTEL(context, bytes));
  assert_int_equal(query(session, bytes, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
}

SESSION_TEST(a_blocking_free_waits_for_its_own_commands_and_no_others) {
  cl_command_queue queue = session_queue(session, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(session->context, NULL), own;
  void *first = shared(session, 8 << 20), *second = shared(session, 4);
  assert_ok(clEnqueueMemFillINTEL(queue, second, "x", 1, 4, 1, &gate, NULL));
  assert_ok(clEnqueueMemFillINTEL(queue, first, "x", 1, 8 << 20, 0, NULL, &own));
  assert_ok(clMemBlockingFreeINTEL(session->context, first));
  assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
  assert_ok(clMemBlockingFreeINTEL(session->context, second));
  assert_ok(clFinish(queue));
  assert_int_equal(session_status(own), CL_COMPLETE);
  clReleaseEvent(own);
  clReleaseEvent(gate);
  clReleaseCommandQueue(queue);
}

SESSION_TEST(kernels_follow_pointers_among_more_allocations_than_a_launch_has_objects) {
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
  skip(); // its shadow doubles the mappings, and Linux allows only 65,530
#endif
#endif
  enum { COUNT = 33000 };
  struct node {
    struct node *next;
    int value;
  } **nodes = calloc(COUNT, sizeof(void *));
  for (size_t i = 0; i < COUNT; i++)
    nodes[i] = shared(session, sizeof **nodes);
  *nodes[7] = (struct node){nodes[COUNT - 1], 20};
  *nodes[COUNT - 1] = (struct node){NULL, 300};
  const struct node head = {nodes[7], 1};
  cl_kernel kernel =
      session_kernel(session, "struct node { global struct node *next; int value; };"
                              "kernel void k(global int *out, struct node head) {"
                              "  *out = head.value + head.next->value + head.next->next->value; }");
  assert_ok(clSetKernelArg(kernel, 1, sizeof head, &head));
  allow_shared(kernel);
  assert_int_equal(session_result(session, kernel), 321);
  for (size_t i = 0; i < COUNT; i++)
    assert_ok(clMemFreeINTEL(session->context, nodes[i]));
  free((void *)nodes);
}

SESSION_TEST(a_kernel_gets_the_sub_group_size_that_it_requires) {
  cl_kernel kernel = session_kernel(
      session, "__attribute__((intel_reqd_sub_group_size(8)))"
               "kernel void k(global int *out) { *out = get_max_sub_group_size(); }");
  size_t size = 0;
  assert_ok(clGetKernelSubGroupInfo(kernel, session->device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
                                    0, NULL, sizeof size, &size, NULL));
  assert_int_equal(size, 8);
  assert_int_equal(session_result(session, kernel), 8);
}

SESSION_TEST(a_pointer_that_a_union_turned_into_a_number_lasts_to_the_next_launch) {
  cl_kernel kernel =
      session_kernel(session, "kernel void k(global ulong *kept, global int *a, global int *b) {"
                              "  union { global int *pointer; ulong number; } both = {a};"
                              "  if (!*kept) { *kept = both.number; return; }"
                              "  both.number = *kept; *both.pointer = 7; }");
  cl_mem kept = session_buffer(session, sizeof(cl_ulong), &(cl_ulong){0});
  cl_mem buffers[] = {session_buffer(session, sizeof(int), &(int){0}),
                      session_buffer(session, sizeof(int), &(int){0})};
  session_pass(kernel, 0, kept);
  for (int launch = 0; launch < 2; launch++) {
    session_pass(kernel, 1, buffers[launch]);
    session_pass(kernel, 2, buffers[1 - launch]);
    assert_ok(session_launch(session->queue, kernel, 1, NULL));
  }
  int value = 0;
  session_read(session, buffers[0], &value, sizeof value);
  assert_int_equal(value, 7);
  clReleaseMemObject(kept);
  clReleaseMemObject(buffers[0]);
  clReleaseMemObject(buffers[1]);
  clReleaseKernel(kernel);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SESSION(bad_allocations_get_the_codes_of_the_specification),
      IN_SESSION(a_blocking_free_waits_for_its_own_commands_and_no_others),
      IN_SESSION(kernels_follow_pointers_among_more_allocations_than_a_launch_has_objects),
      IN_SESSION(a_kernel_gets_the_sub_group_size_that_it_requires),
      IN_SESSION(a_pointer_that_a_union_turned_into_a_number_lasts_to_the_next_launch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
