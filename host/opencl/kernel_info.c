// The entry points that describe kernels.
#include "host/opencl/driver.h"
#include "host/opencl/kernel.h"

#include <string.h>

static cl_int answer_attributes(struct api_call *call, cl_kernel kernel) {
  const struct signature *signature = kernel->signature;
  const size_t *required = signature->required_local_size, *hint = signature->local_size_hint;
  struct text text = {0};
  if (kernel->program->origin != PROGRAM_FROM_SOURCE)
    return call_answer_string(call, "");
  if (required[0])
    text_format(&text, "reqd_work_group_size(%zu,%zu,%zu)", required[0], required[1], required[2]);
  if (hint[0])
    text_format(&text, "%swork_group_size_hint(%zu,%zu,%zu)", text.size ? " " : "", hint[0],
                hint[1], hint[2]);
  if (*signature->vector_type_hint)
    text_format(&text, "%svec_type_hint(%s)", text.size ? " " : "", signature->vector_type_hint);
  if (signature->required_sub_group_size)
    text_format(&text, "%sintel_reqd_sub_group_size(%u)", text.size ? " " : "",
                signature->required_sub_group_size);
  return call_answer_text(call, &text);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &kernel_class, kernel))
    return call.status;
  switch (param_name) {
  case CL_KERNEL_FUNCTION_NAME: return call_answer_string(&call, kernel->signature->name);
  case CL_KERNEL_NUM_ARGS: return ANSWER(&call, cl_uint, kernel->signature->parameter_count);
  case CL_KERNEL_REFERENCE_COUNT: return object_answer_references(&call, kernel);
  case CL_KERNEL_CONTEXT: return ANSWER(&call, cl_context, kernel->program->context);
  case CL_KERNEL_PROGRAM: return ANSWER(&call, cl_program, kernel->program);
  case CL_KERNEL_ATTRIBUTES: return answer_attributes(&call, kernel);
  default: return call_unknown_query(&call, param_name);
  }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct parameter *parameter) {
  switch (parameter->kind) {
  case PARAMETER_BUFFER:
    return parameter->space == SPACE_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                              : CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case PARAMETER_LOCAL: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  case PARAMETER_IMAGE: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

static cl_kernel_arg_access_qualifier access_qualifier(const struct parameter *parameter) {
  static const cl_kernel_arg_access_qualifier qualifiers[] = {
      CL_KERNEL_ARG_ACCESS_NONE,
      [ACCESS_READ] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
      [ACCESS_WRITE] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
      [ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
  };
  const bool has_access = parameter->kind == PARAMETER_IMAGE || parameter->kind == PARAMETER_PIPE;
  return qualifiers[has_access ? parameter->access : 0];
}

static cl_kernel_arg_type_qualifier type_qualifier(const struct parameter *parameter) {
  if (parameter->kind == PARAMETER_PIPE)
    return CL_KERNEL_ARG_TYPE_PIPE;
  const bool is_constant =
      parameter->kind == PARAMETER_BUFFER && parameter->space == SPACE_CONSTANT;
  return (is_constant || strstr(parameter->qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (strstr(parameter->qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (strstr(parameter->qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!kernel_check_index(&call, kernel, arg_indx))
    return call.status;
  const struct parameter *parameter = &kernel->signature->parameters[arg_indx];
  switch (param_name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return ANSWER(&call, cl_kernel_arg_address_qualifier, address_qualifier(parameter));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return ANSWER(&call, cl_kernel_arg_access_qualifier, access_qualifier(parameter));
  case CL_KERNEL_ARG_TYPE_NAME: return call_answer_string(&call, parameter->type_name);
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return ANSWER(&call, cl_kernel_arg_type_qualifier, type_qualifier(parameter));
  case CL_KERNEL_ARG_NAME:
    if (!*parameter->name)
      return REFUSE(&call, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the module does not name it");
    return call_answer_string(&call, parameter->name);
  default: return call_unknown_query(&call, param_name);
  }
}

// `work_items` is the size of the work-group, or 0 if that is not known.
static size_t sub_group_size(cl_kernel kernel, size_t work_items) {
  const struct launch launch = {.range.local = {work_items, 1, 1},
                                .settings = driver_get()->options.settings};
  return launch_sub_group_size(&launch, kernel->signature);
}

static size_t largest_group(cl_kernel kernel) {
  const size_t *required = kernel->signature->required_local_size;
  const size_t size = required[0] * required[1] * required[2];
  const size_t limit = driver_get()->max_group_size;
  return size && size < limit ? size : limit;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &kernel_class, kernel) || (device && !device_check(&call, device)))
    return call.status;
  switch (param_name) {
  case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(&call, size_t, largest_group(kernel));
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return call_answer(&call, kernel->signature->required_local_size, 3 * sizeof(size_t));
  case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(&call, cl_ulong, kernel_local_bytes(kernel));
  case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(&call, cl_ulong, kernel->code->private_bytes);
  case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return ANSWER(&call, cl_ulong, 0);
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return ANSWER(&call, size_t, DRIVER_PREFERRED_GROUP_MULTIPLE);
  default: return call_unknown_query(&call, param_name);
  }
}

static bool is_local_size(size_t bytes) {
  return bytes && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0;
}

static cl_int answer_for_local_size(struct api_call *call, cl_kernel kernel, bool wants_count,
                                    const size_t *local, size_t bytes) {
  if (!local || !is_local_size(bytes))
    return REFUSE(call, CL_INVALID_VALUE, "input_value is not a local size");
  size_t work_items = 1;
  for (size_t i = 0; i < bytes / sizeof *local; i++)
    work_items *= local[i];
  const size_t size = sub_group_size(kernel, work_items);
  return ANSWER(call, size_t, wants_count ? (work_items + size - 1) / size : size);
}

// Zeros say that no local size gives that many.
static cl_int answer_local_size(struct api_call *call, cl_kernel kernel, const size_t *count,
                                size_t bytes) {
  const size_t wanted = call->answer ? call->capacity : 3 * sizeof(size_t);
  if (!count || bytes != sizeof *count || !is_local_size(wanted))
    return REFUSE(call, CL_INVALID_VALUE, "it takes one size_t, and gives one, two or three");
  const size_t size = sub_group_size(kernel, 0), largest = largest_group(kernel);
  const size_t *required = kernel->signature->required_local_size;
  const size_t most = (largest + size - 1) / size;
  size_t local[3] = {0};
  if (required[0] && *count == most) {
    memcpy(local, required, sizeof local);
  } else if (!required[0] && *count && *count <= most) {
    local[0] = *count == most ? largest : *count * size;
    local[1] = local[2] = 1;
  }
  return call_answer(call, local, wanted);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!object_check(&call, &kernel_class, kernel) || (device && !device_check(&call, device)))
    return call.status;
  const size_t largest = largest_group(kernel);
  switch (param_name) {
  case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    return answer_for_local_size(&call, kernel, false, input_value, input_value_size);
  case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
    return answer_for_local_size(&call, kernel, true, input_value, input_value_size);
  case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
    return answer_local_size(&call, kernel, input_value, input_value_size);
  case CL_KERNEL_MAX_NUM_SUB_GROUPS:
    return answer_for_local_size(&call, kernel, true, &largest, sizeof largest);
  case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
    return ANSWER(&call, size_t, kernel->signature->required_sub_group_size);
  case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
    return ANSWER(&call, size_t, kernel->signature->required_sub_group_count);
  default: return call_unknown_query(&call, param_name);
  }
}
