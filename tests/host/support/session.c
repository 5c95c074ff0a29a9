#include "tests/host/support/session.h"

#include <stdlib.h>
#include <unistd.h>

static void note_destruction(cl_context context, void *session) {
  (void)context;
  ((struct session *)session)->is_destroyed = true;
}

int session_begin(void **state) {
  struct session *session = *state = calloc(1, sizeof *session);
  assert_ok(clGetPlatformIDs(1, &session->platform, NULL));
  assert_ok(clGetDeviceIDs(session->platform, CL_DEVICE_TYPE_ALL, 1, &session->device, NULL));
  session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, NULL);
  assert_ok(clSetContextDestructorCallback(session->context, note_destruction, session));
  session->queue = session_queue(session, 0);
  return 0;
}

int session_end(void **state) {
  struct session *session = *state;
  assert_ok(clFinish(session->queue));
  assert_ok(clReleaseCommandQueue(session->queue));
  assert_ok(clReleaseContext(session->context));
  // The last reference may be that of one of the driver's threads.
  for (int waits = 0; waits < 10000 && !session->is_destroyed; waits++)
    usleep(1000);
  assert_true(session->is_destroyed);
  free(session);
  return 0;
}

cl_command_queue session_queue(struct session *session, cl_command_queue_properties flags) {
  cl_command_queue queue = clCreateCommandQueue(session->context, session->device, flags, NULL);
  assert_non_null(queue);
  return queue;
}

cl_mem session_buffer(struct session *session, size_t size, const void *contents) {
  cl_mem buffer = clCreateBuffer(session->context, contents ? CL_MEM_COPY_HOST_PTR : 0, size,
                                 (void *)contents, NULL);
  assert_non_null(buffer);
  return buffer;
}

cl_program session_source(struct session *session, const char *source) {
  cl_program program = clCreateProgramWithSource(session->context, 1, &source, NULL, NULL);
  assert_non_null(program);
  return program;
}

cl_kernel session_take_kernel(cl_program program) {
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  assert_non_null(kernel);
  assert_ok(clReleaseProgram(program));
  return kernel;
}

cl_kernel session_kernel(struct session *session, const char *source) {
  cl_program program = session_source(session, source);
  if (clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL) != CL_SUCCESS) {
    char log[4096] = "";
    clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fail_msg("%s", log);
  }
  return session_take_kernel(program);
}

void session_pass(cl_kernel kernel, cl_uint index, cl_mem memory) {
  assert_ok(clSetKernelArg(kernel, index, sizeof memory, (const void *)&memory));
}

cl_int session_launch(cl_command_queue queue, cl_kernel kernel, size_t size, cl_event *event) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, event);
}

void session_read(struct session *session, cl_mem buffer, void *contents, size_t size) {
  assert_ok(clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
}

cl_int session_result(struct session *session, cl_kernel kernel) {
  cl_int result = -1;
  cl_mem buffer = session_buffer(session, sizeof result, &result);
  session_pass(kernel, 0, buffer);
  assert_ok(session_launch(session->queue, kernel, 1, NULL));
  assert_ok(clReleaseKernel(kernel));
  session_read(session, buffer, &result, sizeof result);
  assert_ok(clReleaseMemObject(buffer));
  return result;
}

cl_int session_status(cl_event event) {
  cl_int status = 0;
  assert_ok(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}
