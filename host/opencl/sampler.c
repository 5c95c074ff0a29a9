// The entry points for samplers.
#include "base/vector.h"
#include "host/opencl/kernel.h"

static void destroy(void *object) {
  object_release(((cl_sampler)object)->context);
}

const struct object_class sampler_class = OBJECT_CLASS("sampler", CL_INVALID_SAMPLER, destroy);

static cl_sampler create(struct api_call *call, cl_context context, cl_properties normalized,
                         cl_properties addressing, cl_properties filter) {
  static const uint32_t address_bits[] = {SAMPLER_ADDRESS_NONE, SAMPLER_CLAMP_TO_EDGE,
                                          SAMPLER_CLAMP, SAMPLER_REPEAT, SAMPLER_MIRRORED_REPEAT};
  if (!REQUIRE(call, normalized <= CL_TRUE, CL_INVALID_VALUE,
               "normalized_coords is neither true nor false") ||
      !REQUIRE(call, addressing - CL_ADDRESS_NONE < COUNT_OF(address_bits), CL_INVALID_VALUE,
               "the addressing mode is unknown") ||
      !REQUIRE(call, filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
               "the filter mode is unknown"))
    return NULL;
  cl_sampler sampler = object_create(call, &sampler_class, sizeof *sampler);
  if (!sampler)
    return NULL;
  sampler->context = object_retain(context);
  sampler->addressing = addressing;
  sampler->bits = (normalized ? SAMPLER_NORMALIZED : 0) |
                  address_bits[addressing - CL_ADDRESS_NONE] |
                  (filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
  return object_give(sampler);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &context_class, context))
    return NULL;
  return create(&call, context, normalized_coords, addressing_mode, filter_mode);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret) {
  static const cl_properties known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                        CL_SAMPLER_FILTER_MODE, 0};
  struct api_call call = CALL(errcode_ret);
  struct properties properties;
  if (!object_check(&call, &context_class, context) ||
      !REQUIRE(&call, properties_copy(&properties, sampler_properties, known), CL_INVALID_VALUE,
               "a property is unknown or is given twice"))
    return NULL;
  cl_sampler sampler =
      create(&call, context, properties_get(&properties, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
             properties_get(&properties, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
             properties_get(&properties, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST));
  if (sampler)
    sampler->properties = properties;
  return sampler;
}

cl_int clRetainSampler(cl_sampler sampler) {
  return object_host_retain(CALL(NULL), &sampler_class, sampler);
}

cl_int clReleaseSampler(cl_sampler sampler) {
  return object_host_release(CALL(NULL), &sampler_class, sampler);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &sampler_class, sampler))
    return call.status;
  switch (param_name) {
  case CL_SAMPLER_REFERENCE_COUNT: return object_answer_references(&call, sampler);
  case CL_SAMPLER_CONTEXT: return ANSWER(&call, cl_context, sampler->context);
  case CL_SAMPLER_NORMALIZED_COORDS:
    return ANSWER(&call, cl_bool, (sampler->bits & SAMPLER_NORMALIZED) != 0);
  case CL_SAMPLER_ADDRESSING_MODE: return ANSWER(&call, cl_addressing_mode, sampler->addressing);
  case CL_SAMPLER_FILTER_MODE:
    return ANSWER(&call, cl_filter_mode,
                  sampler->bits & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
  case CL_SAMPLER_PROPERTIES: return call_answer_properties(&call, &sampler->properties);
  default: return call_unknown_query(&call, param_name);
  }
}
