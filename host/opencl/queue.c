// The entry points for command queues, markers and barriers.
#include "host/opencl/context.h"
#include "host/opencl/driver.h"

static void destroy(void *object) {
  cl_command_queue queue = object;
  history_clear_set(driver_get()->unordered.history, &queue->retired);
  history_clear_set(driver_get()->unordered.history, &queue->before_barrier);
  object_release(queue->context);
}

const struct object_class queue_class =
    OBJECT_CLASS("command queue", CL_INVALID_COMMAND_QUEUE, destroy);

static bool check_flags(struct api_call *call, cl_command_queue_properties flags) {
  const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  const cl_command_queue_properties needed =
      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return REQUIRE(call, !(flags & ~(DRIVER_QUEUE_PROPERTIES | on_device)), CL_INVALID_VALUE,
                 "the properties have unknown bits") &&
         REQUIRE(call, !(flags & on_device) || (flags & needed) == needed, CL_INVALID_VALUE,
                 "a device queue must be on the device and out of order") &&
         REQUIRE(call, !(flags & on_device), CL_INVALID_QUEUE_PROPERTIES,
                 "the device has no device-side enqueue");
}

static cl_command_queue create(struct api_call *call, cl_context context, cl_device_id device,
                               const cl_queue_properties *list, cl_command_queue_properties flags) {
  static const cl_properties known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
  struct properties properties;
  if (!object_check(call, &context_class, context) || !device_check(call, device) ||
      !REQUIRE(call, properties_copy(&properties, list, known), CL_INVALID_VALUE,
               "a property is unknown or is given twice"))
    return NULL;
  flags = properties_get(&properties, CL_QUEUE_PROPERTIES, flags);
  if (!check_flags(call, flags) ||
      !REQUIRE(call, !properties_get(&properties, CL_QUEUE_SIZE, 0), CL_INVALID_VALUE,
               "only a device queue has a CL_QUEUE_SIZE"))
    return NULL;
  cl_command_queue queue = object_create(call, &queue_class, sizeof *queue);
  if (queue) {
    queue->context = object_retain(context);
    queue->flags = flags;
    queue->properties = properties;
    TAILQ_INIT(&queue->commands);
    driver_get()->unordered.queues++;
  }
  return object_give(queue);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  return create(&call, context, device, NULL, properties);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  return create(&call, context, device, properties, 0);
}

cl_int clRetainCommandQueue(cl_command_queue command_queue) {
  return object_host_retain(CALL(NULL), &queue_class, command_queue);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
  return object_host_release(CALL(NULL), &queue_class, command_queue);
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue,
                                 cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &queue_class, command_queue) || !check_flags(&call, properties))
    return call.status;
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    scheduler_finish(command_queue);
  const cl_command_queue_properties old =
      enable ? atomic_fetch_or(&command_queue->flags, properties)
             : atomic_fetch_and(&command_queue->flags, ~properties);
  if (old_properties)
    *old_properties = old;
  return CL_SUCCESS;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue command_queue) {
  struct api_call call = CALL(NULL);
  (void)command_queue;
  if (object_check(&call, &context_class, context) && device_check(&call, device))
    REFUSE(&call, CL_INVALID_OPERATION, "the device has no device-side enqueue");
  return call.status;
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &queue_class, command_queue))
    return call.status;
  switch (param_name) {
  case CL_QUEUE_CONTEXT: return ANSWER(&call, cl_context, command_queue->context);
  case CL_QUEUE_DEVICE: return ANSWER(&call, cl_device_id, &driver_get()->device_id);
  case CL_QUEUE_REFERENCE_COUNT: return object_answer_references(&call, command_queue);
  case CL_QUEUE_PROPERTIES: return ANSWER(&call, cl_command_queue_properties, command_queue->flags);
  case CL_QUEUE_PROPERTIES_ARRAY: return call_answer_properties(&call, &command_queue->properties);
  case CL_QUEUE_DEVICE_DEFAULT: return ANSWER(&call, cl_command_queue, NULL);
  case CL_QUEUE_SIZE: return REFUSE(&call, CL_INVALID_COMMAND_QUEUE, "it is not a device queue");
  default: return call_unknown_query(&call, param_name);
  }
}

// Commands start as soon as they can, so there is nothing to flush.
cl_int clFlush(cl_command_queue command_queue) {
  struct api_call call = CALL(NULL);
  object_check(&call, &queue_class, command_queue);
  return call.status;
}

cl_int clFinish(cl_command_queue command_queue) {
  struct api_call call = CALL(NULL);
  if (object_check(&call, &queue_class, command_queue))
    scheduler_finish(command_queue);
  return call.status;
}

bool submission_check(struct api_call *call, const struct submission *submission) {
  if (!object_check(call, &queue_class, submission->queue) ||
      !REQUIRE(call, !submission->wait_count == !submission->wait_list, CL_INVALID_EVENT_WAIT_LIST,
               "the wait list is %sNULL, and its length is %u", submission->wait_list ? "not " : "",
               submission->wait_count))
    return false;
  for (cl_uint i = 0; i < submission->wait_count; i++) {
    cl_event event = submission->wait_list[i];
    if (!REQUIRE(call, object_is_live(&event_class, event), CL_INVALID_EVENT_WAIT_LIST,
                 "entry %u of the wait list is not a live event", i) ||
        !context_check_same(call, submission->queue->context, event->context, "an event"))
      return false;
  }
  return true;
}

static cl_int enqueue_wait(struct api_call call, struct submission submission) {
  if (submission_check(&call, &submission))
    scheduler_submit(&call, &submission, NULL, 0);
  return call.status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event) {
  return enqueue_wait(CALL(NULL), SUBMISSION(CL_COMMAND_MARKER, false));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event) {
  return enqueue_wait(CALL(NULL), SUBMISSION(CL_COMMAND_BARRIER, false));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &queue_class, command_queue) ||
      !REQUIRE(&call, event, CL_INVALID_VALUE, "event is NULL"))
    return call.status;
  return enqueue_wait(call, (struct submission){command_queue, CL_COMMAND_MARKER, .event = event});
}

cl_int clEnqueueBarrier(cl_command_queue command_queue) {
  return enqueue_wait(CALL(NULL), (struct submission){command_queue, CL_COMMAND_BARRIER});
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &queue_class, command_queue) ||
      !events_check(&call, num_events, event_list))
    return call.status;
  return enqueue_wait(
      call, (struct submission){command_queue, CL_COMMAND_BARRIER, num_events, event_list});
}
