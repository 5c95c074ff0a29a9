#include "host/opencl/call.h"

#include "host/opencl/driver.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(cl_context_properties) == sizeof(cl_properties), "the host has 64 bits");

cl_int call_refuse(struct api_call *call, cl_int status, const char *status_name,
                   const char *format, ...) {
  call->status = status;
  if (call->status_out)
    *call->status_out = status;
  struct driver *driver = driver_get();
  if (driver->options.check_api) {
    struct error reason;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&reason, format, arguments);
    va_end(arguments);
    reporter_api_error(&driver->reporter, call->name, status_name, reason.message);
  }
  return status;
}

void *call_allocate(struct api_call *call, size_t count, size_t size) {
  void *block = calloc(count ? count : 1, size ? size : 1);
  if (!block)
    REFUSE(call, CL_OUT_OF_HOST_MEMORY, "out of memory");
  return block;
}

cl_int call_answer(struct api_call *call, const void *bytes, size_t size) {
  if (call->answer && call->capacity < size)
    return REFUSE(call, CL_INVALID_VALUE, "param_value_size is %zu, and the answer has %zu bytes",
                  call->capacity, size);
  if (call->answer && bytes && size)
    memcpy(call->answer, bytes, size);
  if (call->answer_size)
    *call->answer_size = size;
  return CL_SUCCESS;
}

cl_int call_answer_string(struct api_call *call, const char *string) {
  return call_answer(call, string, strlen(string) + 1);
}

cl_int call_answer_text(struct api_call *call, struct text *text) {
  if (REQUIRE(call, !text->failed, CL_OUT_OF_HOST_MEMORY, "out of memory"))
    call_answer_string(call, text_string(text));
  text_free(text);
  return call->status;
}

cl_int call_unknown_query(struct api_call *call, cl_uint name) {
  return REFUSE(call, CL_INVALID_VALUE, "param_name 0x%X is not one that it takes", name);
}

static const cl_properties *find_property(const struct properties *properties, cl_properties name) {
  for (size_t i = 0; i + 1 < properties->count; i += 2)
    if (properties->words[i] == name)
      return &properties->words[i + 1];
  return NULL;
}

bool properties_copy(struct properties *properties, const void *list, const cl_properties *known) {
  *properties = (struct properties){0};
  if (!list)
    return true;
  for (const cl_properties *pair = list; pair[0]; pair += 2) {
    const cl_properties *name = known;
    while (*name && *name != pair[0])
      name++;
    if (!*name || find_property(properties, *name))
      return false;
    properties->words[properties->count++] = pair[0];
    properties->words[properties->count++] = pair[1];
  }
  properties->count++;
  return true;
}

cl_properties properties_get(const struct properties *properties, cl_properties name,
                             cl_properties absent) {
  const cl_properties *value = find_property(properties, name);
  return value ? *value : absent;
}

cl_int call_answer_properties(struct api_call *call, const struct properties *properties) {
  return call_answer(call, properties->words, properties->count * sizeof *properties->words);
}
