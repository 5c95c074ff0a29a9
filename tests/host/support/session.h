// A context and an in-order queue on the driver, which the tests call directly. Ending a session
// checks that everything made in it has been released.
#pragma once

#include "host/opencl/call.h"
#include "tests/support/unit.h"

#include <stdatomic.h>

struct session {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  atomic_bool is_destroyed;
};

int session_begin(void **state);
int session_end(void **state);

#define SESSION_TEST(name)                                                                         \
  static void name##_body(struct session *session);                                                \
  static void name(void **state) {                                                                 \
    name##_body(*state);                                                                           \
  }                                                                                                \
  static void name##_body(struct session *session)
#define IN_SESSION(name) cmocka_unit_test_setup_teardown(name, session_begin, session_end)

#define assert_ok(status) assert_int_equal(status, CL_SUCCESS)

// For a call that creates something, and whose errcode_ret is `&status`.
#define assert_refused(creation, expected)                                                         \
  do {                                                                                             \
    cl_int status = CL_SUCCESS;                                                                    \
    assert_null(creation);                                                                         \
    assert_int_equal(status, expected);                                                            \
  } while (0)

cl_command_queue session_queue(struct session *session, cl_command_queue_properties flags);
cl_mem session_buffer(struct session *session, size_t size, const void *contents); // or NULL
cl_program session_source(struct session *session, const char *source);

// Each gives the kernel `k`. The first builds OpenCL C 3.0; the second releases the program.
cl_kernel session_kernel(struct session *session, const char *source);
cl_kernel session_take_kernel(cl_program program);

void session_pass(cl_kernel kernel, cl_uint index, cl_mem memory);
cl_int session_launch(cl_command_queue queue, cl_kernel kernel, size_t size, cl_event *event);
void session_read(struct session *session, cl_mem buffer, void *contents, size_t size);

// Runs a kernel whose only argument is a global int on one work-item, and releases it.
cl_int session_result(struct session *session, cl_kernel kernel);

cl_int session_status(cl_event event);
