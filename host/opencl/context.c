#include "host/opencl/context.h"

#include "base/map.h"
#include "host/opencl/driver.h"
#include "runtime/library/pipe_registry.h"

#include <string.h>

typedef void(CL_CALLBACK *context_destructor)(cl_context, void *);

static void destroy(void *object) {
  cl_context context = object;
  for (struct destructor next; destructor_take(&context->destructors, &next);)
    ((context_destructor)next.function)(context, next.data);
  allocations_end(&context->allocations);
  pipe_registry_destroy(context->named_pipes);
}

const struct object_class context_class = OBJECT_CLASS("context", CL_INVALID_CONTEXT, destroy);

bool context_check_same(struct api_call *call, cl_context context, cl_context other,
                        const char *what) {
  return REQUIRE(call, context == other, CL_INVALID_CONTEXT, "%s belongs to another context", what);
}

void context_notify(cl_context context, const char *message) {
  if (context->listener)
    context->listener(message, NULL, 0, context->listener_data);
}

static void report(cl_context context, const char *call, enum finding_kind kind, const char *advice,
                   const char *format, va_list arguments) {
  struct error cause;
  error_set_list(&cause, format, arguments);
  struct reporter *reporter = &driver_get()->reporter;
  struct findings *findings = findings_create();
  if (!findings) {
    reporter_failure(reporter, cause.message);
    return;
  }
  // Different mistakes in one call are not repeats of each other.
  const struct place place = {call, .instruction = (uint32_t)hash_bytes(0, format, strlen(format))};
  const struct finding_site site = {place, cause.message};
  findings_add(findings,
               &(struct finding){.kind = kind, .advice = advice, .sites = {site}, .site_count = 1});
  struct text news = {0};
  reporter_add_findings(reporter, findings, &news);
  if (news.size && context)
    context_notify(context, news.data);
  text_free(&news);
  findings_destroy(findings);
}

void context_report(cl_context context, const char *call, enum finding_kind kind,
                    const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(context, call, kind, NULL, format, arguments);
  va_end(arguments);
}

void context_report_misuse(cl_context context, const char *call, const char *advice,
                           const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(context, call, FINDING_HOST_MISUSE, advice, format, arguments);
  va_end(arguments);
}

static bool read_properties(struct api_call *call, struct properties *properties,
                            const cl_context_properties *list) {
  static const cl_properties known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
  const cl_properties platform = (uintptr_t)&driver_get()->platform;
  return REQUIRE(call, properties_copy(properties, list, known), CL_INVALID_PROPERTY,
                 "a property is unknown or is given twice") &&
         REQUIRE(call, properties_get(properties, CL_CONTEXT_PLATFORM, platform) == platform,
                 CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Lockstep's platform") &&
         REQUIRE(call, properties_get(properties, CL_CONTEXT_INTEROP_USER_SYNC, 0) <= CL_TRUE,
                 CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
}

static cl_context create(struct api_call *call, const struct properties *properties,
                         context_listener listener, void *data) {
  if (!REQUIRE(call, listener || !data, CL_INVALID_VALUE, "there is user_data but no pfn_notify"))
    return NULL;
  cl_context context = object_create(call, &context_class, sizeof *context);
  if (!context)
    return NULL;
  context->properties = *properties;
  context->listener = listener;
  context->listener_data = data;
  allocations_begin(&context->allocations);
  context->named_pipes = pipe_registry_create();
  if (REQUIRE(call, context->named_pipes, CL_OUT_OF_HOST_MEMORY, "out of memory"))
    return object_give(context);
  object_release(context);
  return NULL;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, context_listener pfn_notify,
                           void *user_data, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  struct properties copy;
  if (read_properties(&call, &copy, properties) &&
      REQUIRE(&call, num_devices, CL_INVALID_VALUE, "num_devices is 0") &&
      device_check_list(&call, num_devices, devices))
    return create(&call, &copy, pfn_notify, user_data);
  return NULL;
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, context_listener pfn_notify,
                                   void *user_data, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  struct properties copy;
  if (read_properties(&call, &copy, properties) && device_check_type(&call, device_type))
    return create(&call, &copy, pfn_notify, user_data);
  return NULL;
}

cl_int clRetainContext(cl_context context) {
  return object_host_retain(CALL(NULL), &context_class, context);
}

cl_int clReleaseContext(cl_context context) {
  return object_host_release(CALL(NULL), &context_class, context);
}

cl_int clSetContextDestructorCallback(cl_context context, context_destructor pfn_notify,
                                      void *user_data) {
  struct api_call call = CALL(NULL);
  if (object_check(&call, &context_class, context))
    destructor_add(&call, &context->destructors, (void (*)(void))pfn_notify, user_data);
  return call.status;
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &context_class, context))
    return call.status;
  switch (param_name) {
  case CL_CONTEXT_REFERENCE_COUNT: return object_answer_references(&call, context);
  case CL_CONTEXT_NUM_DEVICES: return ANSWER(&call, cl_uint, 1);
  case CL_CONTEXT_DEVICES: return ANSWER(&call, cl_device_id, &driver_get()->device_id);
  case CL_CONTEXT_PROPERTIES: return call_answer_properties(&call, &context->properties);
  default: return call_unknown_query(&call, param_name);
  }
}
