// One call of an OpenCL entry point, and how it is refused or answered.
//
// A check takes the call, and on failure gives it an error code and a reason and returns false. So
// an entry point is a chain of checks, then its work. --check-api prints the reasons.
#pragma once

#include "base/text.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#pragma GCC visibility push(default) // the entry points are what the driver exports
#include <CL/cl_icd.h>
#pragma GCC visibility pop

struct api_call {
  const char *name;
  cl_int status;
  cl_int *status_out; // errcode_ret, which is kept equal to `status`

  // Where the answer to a clGet...Info call goes.
  size_t capacity;
  void *answer;
  size_t *answer_size;
};

#define CALL(status_out) call_begin(__func__, status_out)
#define QUERY(capacity_, answer_, answer_size_)                                                    \
  ((struct api_call){                                                                              \
      .name = __func__, .capacity = capacity_, .answer = answer_, .answer_size = answer_size_})

static inline struct api_call call_begin(const char *name, cl_int *status_out) {
  if (status_out)
    *status_out = CL_SUCCESS;
  return (struct api_call){.name = name, .status_out = status_out};
}

// Returns `status`.
cl_int call_refuse(struct api_call *call, cl_int status, const char *status_name,
                   const char *format, ...) PRINTF_LIKE(4);

// REFUSE gives the code; REQUIRE gives whether the condition holds.
#define REFUSE(call, status, ...) call_refuse(call, status, #status, __VA_ARGS__)
#define REQUIRE(call, condition, status, ...)                                                      \
  ((condition) || (call_refuse(call, status, #status, __VA_ARGS__), false))

// Zeroed memory, or NULL after refusing the call.
void *call_allocate(struct api_call *call, size_t count, size_t size);

// Each returns the status of the call.
cl_int call_answer(struct api_call *call, const void *bytes, size_t size);
cl_int call_answer_string(struct api_call *call, const char *string);
cl_int call_answer_text(struct api_call *call, struct text *text); // frees the text
cl_int call_unknown_query(struct api_call *call, cl_uint name);
#define ANSWER(call, type, ...) call_answer(call, &(type){__VA_ARGS__}, sizeof(type))

// A copy of the pairs that an object was created with, with the zero that ends them. Every kind
// of list has 64-bit words here. An absent list has a count of 0.
enum { PROPERTIES_MAX_PAIRS = 4 };
struct properties {
  cl_properties words[2 * PROPERTIES_MAX_PAIRS + 1];
  size_t count;
};

// False if a name is given twice or is not among `known`, which ends with 0.
bool properties_copy(struct properties *properties, const void *list, const cl_properties *known);
cl_properties properties_get(const struct properties *properties, cl_properties name,
                             cl_properties absent);
cl_int call_answer_properties(struct api_call *call, const struct properties *properties);

static inline bool is_at_most_one_bit(cl_bitfield bits) {
  return !(bits & (bits - 1));
}
