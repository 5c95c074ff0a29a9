// The entry points for the platform, and those that the loader starts from.
#include "base/vector.h"
#include "host/opencl/driver.h"
#include "host/opencl/global_variable.h"

#include <string.h>

static const cl_name_version extensions[] = {
    {CL_MAKE_VERSION(1, 2, 0), "cl_intel_unified_shared_memory"}, // SYCL asks the platform for it
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"},
};

cl_int answer_names(struct api_call *call, const cl_name_version *names, size_t count,
                    bool versioned) {
  if (versioned)
    return call_answer(call, names, count * sizeof *names);
  struct text text = {0};
  for (size_t i = 0; i < count; i++)
    text_format(&text, "%s%s", i ? " " : "", names[i].name);
  return call_answer_text(call, &text);
}

bool platform_check(struct api_call *call, cl_platform_id platform) {
  struct driver *driver = driver_get();
  return REQUIRE(call, driver->device && (!platform || platform == &driver->platform),
                 CL_INVALID_PLATFORM, "the platform is not Lockstep's");
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  struct api_call call = CALL(NULL);
  struct driver *driver = driver_get();
  if (platforms ? !num_entries : !num_platforms)
    return REFUSE(&call, CL_INVALID_VALUE, "there is no room for an answer");
  if (num_platforms)
    *num_platforms = driver->device != NULL;
  if (!driver->device)
    return CL_PLATFORM_NOT_FOUND_KHR;
  if (platforms)
    *platforms = &driver->platform;
  return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                              cl_uint *num_platforms) {
  return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!platform_check(&call, platform))
    return call.status;
  switch (param_name) {
  case CL_PLATFORM_PROFILE: return call_answer_string(&call, "FULL_PROFILE");
  case CL_PLATFORM_VERSION: return call_answer_string(&call, DRIVER_OPENCL_VERSION);
  case CL_PLATFORM_NUMERIC_VERSION: return ANSWER(&call, cl_version, CL_MAKE_VERSION(3, 0, 0));
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR: return call_answer_string(&call, "Lockstep");
  case CL_PLATFORM_EXTENSIONS: return answer_names(&call, extensions, COUNT_OF(extensions), false);
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
    return answer_names(&call, extensions, COUNT_OF(extensions), true);
  case CL_PLATFORM_HOST_TIMER_RESOLUTION: return ANSWER(&call, cl_ulong, 1);
  case CL_PLATFORM_ICD_SUFFIX_KHR: return call_answer_string(&call, "LOCKSTEP");
  default: return call_unknown_query(&call, param_name);
  }
}

// Those of Khronos's extensions became core ones with the same parameters.
void *clGetExtensionFunctionAddress(const char *func_name) {
  static const struct {
    const char *name;
    void *function;
  } functions[] = {
      {"clIcdGetPlatformIDsKHR", (void *)clIcdGetPlatformIDsKHR},
      {"clCreateCommandQueueWithPropertiesKHR", (void *)clCreateCommandQueueWithProperties},
      {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
      {"clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfo},
      {"clHostMemAllocINTEL", (void *)clHostMemAllocINTEL},
      {"clDeviceMemAllocINTEL", (void *)clDeviceMemAllocINTEL},
      {"clSharedMemAllocINTEL", (void *)clSharedMemAllocINTEL},
      {"clMemFreeINTEL", (void *)clMemFreeINTEL},
      {"clMemBlockingFreeINTEL", (void *)clMemBlockingFreeINTEL},
      {"clGetMemAllocInfoINTEL", (void *)clGetMemAllocInfoINTEL},
      {"clSetKernelArgMemPointerINTEL", (void *)clSetKernelArgMemPointerINTEL},
      {"clEnqueueMemFillINTEL", (void *)clEnqueueMemFillINTEL},
      {"clEnqueueMemsetINTEL", (void *)clEnqueueMemsetINTEL},
      {"clEnqueueMemcpyINTEL", (void *)clEnqueueMemcpyINTEL},
      {"clEnqueueMigrateMemINTEL", (void *)clEnqueueMigrateMemINTEL},
      {"clEnqueueMemAdviseINTEL", (void *)clEnqueueMemAdviseINTEL},
      {"clEnqueueReadGlobalVariableINTEL", (void *)clEnqueueReadGlobalVariableINTEL},
      {"clEnqueueWriteGlobalVariableINTEL", (void *)clEnqueueWriteGlobalVariableINTEL},
  };
  for (size_t i = 0; func_name && i < COUNT_OF(functions); i++)
    if (strcmp(func_name, functions[i].name) == 0)
      return functions[i].function;
  return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name) {
  return platform == &driver_get()->platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}
