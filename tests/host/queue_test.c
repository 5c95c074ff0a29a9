// The order of commands, events and callbacks, as section 3.2 of the API specification gives them.
#include "base/random.h"
#include "tests/host/support/session.h"

#include <pthread.h>

static cl_event fill(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event after) {
  cl_event event = NULL;
  assert_ok(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, after != NULL,
                                after ? &after : NULL, &event));
  return event;
}

static void release_events(const cl_event *events, size_t count) {
  for (size_t i = 0; i < count; i++)
    assert_ok(clReleaseEvent(events[i]));
}

SESSION_TEST(a_user_event_holds_back_all_that_follows_in_an_in_order_queue) {
  cl_mem buffer = session_buffer(session, 4, NULL);
  cl_event gate = clCreateUserEvent(session->context, NULL);
  cl_event first = fill(session->queue, buffer, 1, gate);
  cl_event second = fill(session->queue, buffer, 2, NULL);
  assert_int_equal(session_status(gate), CL_SUBMITTED);
  assert_int_equal(session_status(second), CL_QUEUED);
  assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
  assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  assert_int_equal(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
  cl_int value = 0;
  session_read(session, buffer, &value, sizeof value);
  assert_int_equal(value, 2);
  release_events((cl_event[]){gate, first, second}, 3);
  clReleaseMemObject(buffer);
}

SESSION_TEST(out_of_order_commands_pass_a_marker_but_not_a_barrier) {
  cl_command_queue queue = session_queue(session, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = session_buffer(session, 4, NULL);
  cl_event gate = clCreateUserEvent(session->context, NULL), marker = NULL;
  cl_event held = fill(queue, buffer, 1, gate);
  assert_ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
  cl_event passing = fill(queue, buffer, 2, NULL);
  assert_ok(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
  cl_event last = fill(queue, buffer, 3, NULL);
  assert_ok(clWaitForEvents(1, &passing));
  assert_int_equal(session_status(marker), CL_QUEUED);
  assert_int_equal(session_status(last), CL_QUEUED);
  assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
  assert_ok(clFinish(queue));
  cl_int value = 0;
  session_read(session, buffer, &value, sizeof value);
  assert_int_equal(value, 3);
  release_events((cl_event[]){gate, held, marker, passing, last}, 5);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

SESSION_TEST(a_failed_event_ends_the_commands_that_wait_for_it) {
  cl_int value = 7;
  cl_mem buffer = session_buffer(session, sizeof value, &value);
  cl_event gate = clCreateUserEvent(session->context, NULL);
  cl_event doomed = fill(session->queue, buffer, 1, gate);
  assert_ok(clSetUserEventStatus(gate, -42));
  assert_int_equal(clWaitForEvents(1, &doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  assert_true(session_status(doomed) < 0);
  assert_int_equal(
      clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, 4, &value, 1, &doomed, NULL),
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  session_read(session, buffer, &value, sizeof value);
  assert_int_equal(value, 7);
  release_events((cl_event[]){gate, doomed}, 2);
  clReleaseMemObject(buffer);
}

static void note_status(cl_event event, cl_int status, void *digits) {
  (void)event;
  *(int *)digits = *(int *)digits * 10 + status + 1;
}

SESSION_TEST(callbacks_come_once_and_in_the_order_of_the_statuses) {
  cl_event gate = clCreateUserEvent(session->context, NULL), marker = NULL;
  assert_ok(clEnqueueMarkerWithWaitList(session->queue, 1, &gate, &marker));
  int digits = 0;
  assert_ok(clSetEventCallback(marker, CL_RUNNING, note_status, &digits));
  assert_ok(clSetEventCallback(marker, CL_COMPLETE, note_status, &digits));
  assert_ok(clSetEventCallback(marker, CL_SUBMITTED, note_status, &digits));
  assert_int_equal(clSetEventCallback(marker, CL_QUEUED, note_status, NULL), CL_INVALID_VALUE);
  assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
  assert_ok(clFinish(session->queue));
  assert_int_equal(digits, 321);
  assert_ok(clSetEventCallback(marker, CL_RUNNING, note_status, &digits));
  assert_int_equal(digits, 3212);
  release_events((cl_event[]){gate, marker}, 2);
}

SESSION_TEST(profiling_times_rise_and_need_a_profiling_queue) {
  cl_command_queue queue = session_queue(session, CL_QUEUE_PROFILING_ENABLE);
  cl_mem buffer = session_buffer(session, 4, NULL);
  cl_event timed = fill(queue, buffer, 1, NULL), plain = fill(session->queue, buffer, 1, timed);
  assert_ok(clWaitForEvents(1, &plain));
  cl_ulong before = 1, time = 0;
  for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
    assert_ok(clGetEventProfilingInfo(timed, name, sizeof time, &time, NULL));
    assert_true(time >= before);
    before = time;
  }
  assert_int_equal(clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END, 8, &time, NULL),
                   CL_PROFILING_INFO_NOT_AVAILABLE);
  release_events((cl_event[]){timed, plain}, 2);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

SESSION_TEST(bad_wait_lists_get_the_codes_of_the_specification) {
  cl_context other = clCreateContext(NULL, 1, &session->device, NULL, NULL, NULL);
  cl_event foreign = clCreateUserEvent(other, NULL), none = NULL;
  cl_command_queue queue = session->queue;
  assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  assert_int_equal(clEnqueueMarkerWithWaitList(queue, 0, &none, NULL), CL_INVALID_EVENT_WAIT_LIST);
  assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &none, NULL), CL_INVALID_EVENT_WAIT_LIST);
  assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &foreign, NULL), CL_INVALID_CONTEXT);
  assert_int_equal(clWaitForEvents(0, &foreign), CL_INVALID_VALUE);
  assert_int_equal(clFinish((cl_command_queue)other), CL_INVALID_COMMAND_QUEUE);
  assert_ok(clReleaseEvent(foreign));
  assert_int_equal(clReleaseEvent(foreign), CL_INVALID_EVENT);
  clReleaseContext(other);
}

SESSION_TEST(a_consumer_waits_for_a_producer_that_is_enqueued_after_it) {
  cl_kernel consume = session_kernel(session, "kernel void k(read_only pipe int p, global int *s) {"
                                              "  for (int i = 0, v; i < 100; i++) {"
                                              "    while (read_pipe(p, &v)) {}"
                                              "    *s += v; } }");
  cl_kernel produce = session_kernel(session, "kernel void k(write_only pipe int p) {"
                                              "  for (int i = 1; i <= 100; i++)"
                                              "    while (write_pipe(p, &i)) {} }");
  cl_int sum = 0;
  cl_mem pipe = clCreatePipe(session->context, 0, sizeof sum, 2, NULL, NULL);
  cl_mem total = session_buffer(session, sizeof sum, &sum);
  cl_command_queue other = session_queue(session, 0);
  session_pass(consume, 0, pipe);
  session_pass(consume, 1, total);
  session_pass(produce, 0, pipe);
  assert_ok(session_launch(session->queue, consume, 1, NULL));
  assert_ok(session_launch(other, produce, 1, NULL));
  session_read(session, total, &sum, sizeof sum);
  assert_int_equal(sum, 5050);
  clReleaseCommandQueue(other);
  clReleaseMemObject(pipe);
  clReleaseMemObject(total);
  clReleaseKernel(consume);
  clReleaseKernel(produce);
}

enum { THREADS = 6, ROUNDS = 200, ITEMS = 64 };

struct adders {
  cl_command_queue queues[2];
  cl_kernel kernel;
  atomic_int seeds, faults;
};

static void *add_many_times(void *argument) {
  struct adders *adders = argument;
  struct random random = {adders->seeds++};
  cl_kernel kernel = clCloneKernel(adders->kernel, NULL);
  for (int round = 0; round < ROUNDS; round++) {
    cl_command_queue queue = adders->queues[random_below(&random, 2)];
    cl_event event = NULL;
    cl_int status = session_launch(queue, kernel, ITEMS, &event);
    const uint64_t choice = random_below(&random, 8);
    status |= choice == 0 ? clFinish(queue) : choice == 1 ? clWaitForEvents(1, &event) : 0;
    status |= choice == 2 ? clEnqueueBarrierWithWaitList(adders->queues[1], 1, &event, NULL) : 0;
    adders->faults += (status | clReleaseEvent(event)) != CL_SUCCESS;
  }
  clReleaseKernel(kernel);
  return NULL;
}

SESSION_TEST(threads_that_share_queues_lose_no_command) {
  struct adders adders = {
      {session->queue, session_queue(session, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)},
      session_kernel(session, "kernel void k(global int *n) { atomic_inc(n); }")};
  cl_int count = 0;
  cl_mem counter = session_buffer(session, sizeof count, &count);
  session_pass(adders.kernel, 0, counter);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, add_many_times, &adders), 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  assert_ok(clFinish(adders.queues[1]));
  session_read(session, counter, &count, sizeof count);
  assert_int_equal(adders.faults, 0);
  assert_int_equal(count, THREADS * ROUNDS * ITEMS);
  clReleaseCommandQueue(adders.queues[1]);
  clReleaseKernel(adders.kernel);
  clReleaseMemObject(counter);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SESSION(a_user_event_holds_back_all_that_follows_in_an_in_order_queue),
      IN_SESSION(out_of_order_commands_pass_a_marker_but_not_a_barrier),
      IN_SESSION(a_failed_event_ends_the_commands_that_wait_for_it),
      IN_SESSION(callbacks_come_once_and_in_the_order_of_the_statuses),
      IN_SESSION(profiling_times_rise_and_need_a_profiling_queue),
      IN_SESSION(bad_wait_lists_get_the_codes_of_the_specification),
      IN_SESSION(a_consumer_waits_for_a_producer_that_is_enqueued_after_it),
      IN_SESSION(threads_that_share_queues_lose_no_command),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
