// The entry points for events.
#include "host/opencl/context.h"
#include "host/opencl/driver.h"

#include <stdlib.h>

static void destroy(void *object) {
  cl_event event = object;
  while (event->callbacks) { // of a user event that was never completed
    struct event_callback *next = event->callbacks->next;
    free(event->callbacks);
    event->callbacks = next;
  }
  history_clear_set(driver_get()->unordered.history, &event->past);
  object_release(event->queue);
  object_release(event->context);
}

const struct object_class event_class = OBJECT_CLASS("event", CL_INVALID_EVENT, destroy);

bool events_check(struct api_call *call, cl_uint count, const cl_event *events) {
  if (!REQUIRE(call, count && events, CL_INVALID_VALUE, "the list of events is empty"))
    return false;
  for (cl_uint i = 0; i < count; i++)
    if (!object_check(call, &event_class, events[i]) ||
        !context_check_same(call, events[0]->context, events[i]->context, "an event"))
      return false;
  return true;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &context_class, context))
    return NULL;
  cl_event event = object_create(&call, &event_class, sizeof *event);
  if (event) {
    event->context = object_retain(context);
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
  }
  return object_give(event);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status) {
  struct api_call call = CALL(NULL);
  if (object_check(&call, &event_class, event) &&
      REQUIRE(&call, !event->queue, CL_INVALID_EVENT, "it is not a user event") &&
      REQUIRE(&call, execution_status <= CL_COMPLETE, CL_INVALID_VALUE,
              "the status %d is neither CL_COMPLETE nor an error", execution_status) &&
      !scheduler_complete_user_event(event, execution_status))
    REFUSE(&call, CL_INVALID_OPERATION, "its status has been set before");
  return call.status;
}

cl_int clRetainEvent(cl_event event) {
  return object_host_retain(CALL(NULL), &event_class, event);
}

cl_int clReleaseEvent(cl_event event) {
  return object_host_release(CALL(NULL), &event_class, event);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list) {
  struct api_call call = CALL(NULL);
  if (!events_check(&call, num_events, event_list))
    return call.status;
  for (cl_uint i = 0; i < num_events; i++)
    object_retain(event_list[i]); // a callback may release it
  for (cl_uint i = 0; i < num_events; i++) {
    scheduler_wait(event_list[i]);
    const cl_int status = event_list[i]->status;
    if (status < 0)
      REFUSE(&call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
             "event %u has failed with status %d", i, status);
    object_release(event_list[i]);
  }
  return call.status;
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void(CL_CALLBACK *pfn_notify)(cl_event, cl_int, void *),
                          void *user_data) {
  struct api_call call = CALL(NULL);
  const cl_int status = command_exec_callback_type;
  if (!object_check(&call, &event_class, event) ||
      !REQUIRE(&call, pfn_notify, CL_INVALID_VALUE, "pfn_notify is NULL") ||
      !REQUIRE(&call, status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
               "%d is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", status))
    return call.status;
  struct event_callback *callback = call_allocate(&call, 1, sizeof *callback);
  if (callback) {
    *callback = (struct event_callback){NULL, status, pfn_notify, user_data};
    scheduler_add_callback(event, callback);
  }
  return call.status;
}

// Whatever the host enqueues after it has been told that an event is complete follows that event.
static cl_int tell_status(cl_event event) {
  const cl_int status = event->status;
  if (status <= CL_COMPLETE)
    scheduler_note_seen(event);
  else // a command that has started tells of those before it
    pending_settle(event->tick);
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &event_class, event))
    return call.status;
  switch (param_name) {
  case CL_EVENT_COMMAND_QUEUE: return ANSWER(&call, cl_command_queue, event->queue);
  case CL_EVENT_CONTEXT: return ANSWER(&call, cl_context, event->context);
  case CL_EVENT_COMMAND_TYPE: return ANSWER(&call, cl_command_type, event->type);
  case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(&call, cl_int, tell_status(event));
  case CL_EVENT_REFERENCE_COUNT: return object_answer_references(&call, event);
  default: return call_unknown_query(&call, param_name);
  }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &event_class, event) ||
      !REQUIRE(&call, event->is_profiled, CL_PROFILING_INFO_NOT_AVAILABLE,
               "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE") ||
      !REQUIRE(&call, tell_status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
               "the command is not complete"))
    return call.status;
  switch (param_name) {
  case CL_PROFILING_COMMAND_QUEUED: return ANSWER(&call, cl_ulong, event->times[CL_QUEUED]);
  case CL_PROFILING_COMMAND_SUBMIT: return ANSWER(&call, cl_ulong, event->times[CL_SUBMITTED]);
  case CL_PROFILING_COMMAND_START: return ANSWER(&call, cl_ulong, event->times[CL_RUNNING]);
  case CL_PROFILING_COMMAND_END:
  case CL_PROFILING_COMMAND_COMPLETE: return ANSWER(&call, cl_ulong, event->times[CL_COMPLETE]);
  default: return call_unknown_query(&call, param_name);
  }
}
