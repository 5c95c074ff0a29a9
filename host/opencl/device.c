// The entry points for the device: what it is, and what it can do.
#include "base/vector.h"
#include "frontend/frontend.h"
#include "host/opencl/driver.h"
#include "runtime/library/print.h"

#include <stdio.h>
#include <string.h>

enum {
  ALL_ORDERS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
               CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
  WIDE_SCOPES = CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE |
                CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
  ALL_USM_ACCESS = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                   CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                   CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                   CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
  IEEE_754 = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
             CL_FP_ROUND_TO_INF | CL_FP_FMA,
  ALL_TYPES = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR,
  DEFAULT_CONSTANT_BYTES = 1 << 20,
};

static const struct constant {
  cl_device_info name;
  size_t size;
  uint64_t value;
} constants[] = {
#define UINT(name, value) {CL_DEVICE_##name, sizeof(cl_uint), value}
#define SIZE(name, value) {CL_DEVICE_##name, sizeof(size_t), value}
#define LONG(name, value) {CL_DEVICE_##name, sizeof(cl_ulong), value}
    UINT(VENDOR_ID, 0),
    UINT(NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)),
    UINT(AVAILABLE, CL_TRUE),
    UINT(COMPILER_AVAILABLE, CL_TRUE),
    UINT(LINKER_AVAILABLE, CL_TRUE),
    UINT(ADDRESS_BITS, 64),
    UINT(ENDIAN_LITTLE, CL_TRUE),
    UINT(MAX_CLOCK_FREQUENCY, 1000),
    UINT(REFERENCE_COUNT, 1),
    SIZE(PROFILING_TIMER_RESOLUTION, 1),
    LONG(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
    LONG(QUEUE_ON_HOST_PROPERTIES, DRIVER_QUEUE_PROPERTIES),
    UINT(PREFERRED_INTEROP_USER_SYNC, CL_TRUE),

    UINT(MAX_WORK_ITEM_DIMENSIONS, 3),
    SIZE(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, DRIVER_PREFERRED_GROUP_MULTIPLE),
    UINT(NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE),
    UINT(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE),
    UINT(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE),
    UINT(GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE),
    SIZE(MAX_PARAMETER_SIZE, 1024),
    SIZE(PRINTF_BUFFER_SIZE, PRINT_BUFFER_LIMIT),

    // The lanes are work-items, so a kernel gains nothing from vectors of its own.
    UINT(PREFERRED_VECTOR_WIDTH_CHAR, 1),
    UINT(PREFERRED_VECTOR_WIDTH_SHORT, 1),
    UINT(PREFERRED_VECTOR_WIDTH_INT, 1),
    UINT(PREFERRED_VECTOR_WIDTH_LONG, 1),
    UINT(PREFERRED_VECTOR_WIDTH_HALF, 1),
    UINT(PREFERRED_VECTOR_WIDTH_FLOAT, 1),
    UINT(PREFERRED_VECTOR_WIDTH_DOUBLE, 1),
    UINT(NATIVE_VECTOR_WIDTH_CHAR, 1),
    UINT(NATIVE_VECTOR_WIDTH_SHORT, 1),
    UINT(NATIVE_VECTOR_WIDTH_INT, 1),
    UINT(NATIVE_VECTOR_WIDTH_LONG, 1),
    UINT(NATIVE_VECTOR_WIDTH_HALF, 1),
    UINT(NATIVE_VECTOR_WIDTH_FLOAT, 1),
    UINT(NATIVE_VECTOR_WIDTH_DOUBLE, 1),
    LONG(HALF_FP_CONFIG, CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA),
    LONG(SINGLE_FP_CONFIG, IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    LONG(DOUBLE_FP_CONFIG, IEEE_754),

    UINT(HOST_UNIFIED_MEMORY, CL_TRUE),
    UINT(ERROR_CORRECTION_SUPPORT, CL_FALSE),
    UINT(MEM_BASE_ADDR_ALIGN, BUFFER_ALIGNMENT * 8),
    UINT(MIN_DATA_TYPE_ALIGN_SIZE, BUFFER_ALIGNMENT),
    UINT(GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    UINT(GLOBAL_MEM_CACHELINE_SIZE, 64),
    LONG(GLOBAL_MEM_CACHE_SIZE, 1 << 20),
    UINT(LOCAL_MEM_TYPE, CL_LOCAL),
    UINT(MAX_CONSTANT_ARGS, 64),
    SIZE(MAX_GLOBAL_VARIABLE_SIZE, 1 << 20),
    SIZE(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 1 << 20),
    LONG(SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                               CL_DEVICE_SVM_ATOMICS),
    LONG(HOST_MEM_CAPABILITIES_INTEL, ALL_USM_ACCESS),
    LONG(DEVICE_MEM_CAPABILITIES_INTEL, ALL_USM_ACCESS),
    LONG(SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ALL_USM_ACCESS),
    LONG(CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ALL_USM_ACCESS),
    LONG(SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, 0),

    LONG(ATOMIC_MEMORY_CAPABILITIES, ALL_ORDERS | WIDE_SCOPES),
    LONG(ATOMIC_FENCE_CAPABILITIES, ALL_ORDERS | WIDE_SCOPES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    UINT(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
    UINT(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    UINT(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),

    UINT(IMAGE_SUPPORT, CL_TRUE),
    UINT(MAX_READ_IMAGE_ARGS, 128),
    UINT(MAX_WRITE_IMAGE_ARGS, 128),
    UINT(MAX_READ_WRITE_IMAGE_ARGS, 128),
    UINT(MAX_SAMPLERS, 16),
    SIZE(IMAGE2D_MAX_WIDTH, DRIVER_MAX_IMAGE_SIDE),
    SIZE(IMAGE2D_MAX_HEIGHT, DRIVER_MAX_IMAGE_SIDE),
    SIZE(IMAGE3D_MAX_WIDTH, DRIVER_MAX_3D_IMAGE_SIDE),
    SIZE(IMAGE3D_MAX_HEIGHT, DRIVER_MAX_3D_IMAGE_SIDE),
    SIZE(IMAGE3D_MAX_DEPTH, DRIVER_MAX_3D_IMAGE_SIDE),
    SIZE(IMAGE_MAX_BUFFER_SIZE, DRIVER_MAX_IMAGE_BUFFER_PIXELS),
    SIZE(IMAGE_MAX_ARRAY_SIZE, DRIVER_MAX_IMAGE_LAYERS),
    UINT(IMAGE_PITCH_ALIGNMENT, 1),
    UINT(IMAGE_BASE_ADDRESS_ALIGNMENT, 1),

    UINT(PIPE_SUPPORT, CL_TRUE),
    UINT(MAX_PIPE_ARGS, 16),
    UINT(PIPE_MAX_ACTIVE_RESERVATIONS, LAUNCH_MAX_GROUP_SIZE),
    UINT(PIPE_MAX_PACKET_SIZE, DRIVER_MAX_PACKET_SIZE),

    // What is absent: device-side enqueue, built-in kernels and sub-devices.
    LONG(DEVICE_ENQUEUE_CAPABILITIES, 0),
    LONG(QUEUE_ON_DEVICE_PROPERTIES, 0),
    UINT(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
    UINT(QUEUE_ON_DEVICE_MAX_SIZE, 0),
    UINT(MAX_ON_DEVICE_QUEUES, 0),
    UINT(MAX_ON_DEVICE_EVENTS, 0),
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION},
    SIZE(PARENT_DEVICE, 0),
    UINT(PARTITION_MAX_SUB_DEVICES, 0),
    SIZE(PARTITION_PROPERTIES, 0),
    LONG(PARTITION_AFFINITY_DOMAIN, 0),
    {CL_DEVICE_PARTITION_TYPE},

    LONG(INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
             CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR),
#undef UINT
#undef SIZE
#undef LONG
};

static const struct {
  cl_device_info name;
  const char *value;
} strings[] = {
    {CL_DEVICE_NAME, "Lockstep interpreter"},
    {CL_DEVICE_VENDOR, "Lockstep"},
    {CL_DEVICE_PROFILE, "FULL_PROFILE"},
    {CL_DEVICE_VERSION, DRIVER_OPENCL_VERSION},
    {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 Lockstep"}, // 2.0 would promise device-side enqueue
    {CL_DEVICE_IL_VERSION,
     "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6"},
    {CL_DEVICE_BUILT_IN_KERNELS, ""},
    {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"}, // none
};

static const cl_name_version il_versions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 5, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 6, 0), "SPIR-V"},
};

static const cl_name_version language_versions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
    {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
    {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
    {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
};

// Those that the front end does not list, since they add nothing to OpenCL C.
static const char *const host_extensions[] = {
    "cl_intel_global_variable_access",
    "cl_intel_required_subgroup_size",
    "cl_intel_unified_shared_memory",
    "cl_khr_create_command_queue",
    "cl_khr_expect_assume",
    "cl_khr_icd",
    "cl_khr_il_program",
    "cl_khr_image2d_from_buffer",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    NULL,
};

static cl_version version_of(const char *name, unsigned usual_major) {
  if (strcmp(name, "cl_khr_integer_dot_product") == 0)
    return CL_MAKE_VERSION(2, 0, 0);
  if (strcmp(name, "cl_intel_unified_shared_memory") == 0)
    return CL_MAKE_VERSION(1, 2, 0);
  return CL_MAKE_VERSION(usual_major, 0, 0);
}

static void add_names(struct text *list, const char *const *names, unsigned major) {
  for (; *names; names++) {
    cl_name_version entry = {version_of(*names, major)};
    snprintf(entry.name, sizeof entry.name, "%s", *names);
    text_append(list, &entry, sizeof entry);
  }
}

static cl_int answer_list(struct api_call *call, cl_device_info name) {
  struct text list = {0};
  if (name == CL_DEVICE_OPENCL_C_FEATURES) {
    add_names(&list, frontend_features, 3);
  } else {
    add_names(&list, host_extensions, 1);
    add_names(&list, frontend_extensions, 1);
  }
  if (REQUIRE(call, !list.failed, CL_OUT_OF_HOST_MEMORY, "out of memory"))
    answer_names(call, (const cl_name_version *)list.data, list.size / sizeof(cl_name_version),
                 name != CL_DEVICE_EXTENSIONS);
  text_free(&list);
  return call->status;
}

// Hosts key their caches of binaries by this, so it names all that changes a build.
static cl_int answer_driver_version(struct api_call *call) {
  const struct run_options *options = &driver_get()->options;
  struct text version = {0};
  text_append_string(&version, LOCKSTEP_VERSION);
  if (options->settings.checks & CHECKS_OF_LIFETIMES)
    text_append_string(&version, " lifetimes");
  if (options->build_options)
    text_format(&version, " %s", options->build_options);
  return call_answer_text(call, &version);
}

// A kernel may require any size. Hosts try each that is listed, and take it for a power of two.
static cl_int answer_sub_group_sizes(struct api_call *call, unsigned default_size) {
  size_t sizes[LAUNCH_MAX_SUB_GROUP_SIZE], count = 0;
  for (size_t size = 1; size <= LAUNCH_MAX_SUB_GROUP_SIZE; size++)
    if (is_at_most_one_bit(size) || size == default_size)
      sizes[count++] = size;
  return call_answer(call, sizes, count * sizeof *sizes);
}

static cl_device_type own_type(void) {
  const struct run_options *options = &driver_get()->options;
  const unsigned given = options->device_types;
  if (!given)
    return options->any_device_type ? ALL_TYPES : CL_DEVICE_TYPE_CPU;
  return (given & DEVICE_CPU ? CL_DEVICE_TYPE_CPU : 0) |
         (given & DEVICE_GPU ? CL_DEVICE_TYPE_GPU : 0) |
         (given & DEVICE_ACCELERATOR ? CL_DEVICE_TYPE_ACCELERATOR : 0);
}

// The types that a host may ask for, and get this device.
static cl_device_type answered_types(void) {
  return CL_DEVICE_TYPE_DEFAULT | (driver_get()->options.any_device_type ? ALL_TYPES : own_type());
}

static cl_uint compute_units(const struct run_options *options) {
  if (options->compute_units)
    return options->compute_units;
  return options->settings.threads ? options->settings.threads : device_core_count();
}

static cl_int answer_computed(struct api_call *call, cl_device_info name) {
  struct driver *driver = driver_get();
  const struct settings *settings = &driver->options.settings;
  const unsigned sub_group_size =
      settings->sub_group_size ? settings->sub_group_size : LAUNCH_DEFAULT_SUB_GROUP_SIZE;
  const size_t group_size = driver->max_group_size;
  const size_t sizes[3] = {group_size, group_size, group_size};
  const uint64_t constant_bytes = driver->options.constant_bytes;
  switch (name) {
  case CL_DEVICE_TYPE: return ANSWER(call, cl_device_type, own_type());
  case CL_DEVICE_PLATFORM: return ANSWER(call, cl_platform_id, &driver->platform);
  case CL_DRIVER_VERSION: return answer_driver_version(call);
  case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(call, cl_uint, compute_units(&driver->options));
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(call, size_t, group_size);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return call_answer(call, sizes, sizeof sizes);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return ANSWER(call, cl_uint, (group_size + sub_group_size - 1) / sub_group_size);
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return answer_sub_group_sizes(call, sub_group_size);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(call, cl_ulong, driver->global_bytes);
  case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(call, cl_ulong, driver->local_bytes);
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    return ANSWER(call, cl_ulong, constant_bytes ? constant_bytes : DEFAULT_CONSTANT_BYTES);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(call, cl_ulong, driver->max_allocation);
  case CL_DEVICE_ILS_WITH_VERSION: return call_answer(call, il_versions, sizeof il_versions);
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    return call_answer(call, language_versions, sizeof language_versions);
  case CL_DEVICE_EXTENSIONS:
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
  case CL_DEVICE_OPENCL_C_FEATURES: return answer_list(call, name);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return ANSWER(call, cl_device_integer_dot_product_acceleration_properties_khr, CL_FALSE);
  default: return call_unknown_query(call, name);
  }
}

bool device_check(struct api_call *call, cl_device_id device) {
  return REQUIRE(call, device == &driver_get()->device_id, CL_INVALID_DEVICE,
                 "the device is not Lockstep's");
}

bool device_check_list(struct api_call *call, cl_uint count, const cl_device_id *devices) {
  if (!REQUIRE(call, !count == !devices, CL_INVALID_VALUE,
               "the list of devices is %sNULL, and its length is %u", devices ? "not " : "", count))
    return false;
  for (cl_uint i = 0; i < count; i++)
    if (!device_check(call, devices[i]))
      return false;
  return true;
}

bool device_check_type(struct api_call *call, cl_device_type type) {
  return REQUIRE(call, type == CL_DEVICE_TYPE_ALL || (type && type < 2 * CL_DEVICE_TYPE_CUSTOM),
                 CL_INVALID_DEVICE_TYPE, "device_type is not a set of device types") &&
         REQUIRE(call, type & answered_types(), CL_DEVICE_NOT_FOUND,
                 "there is no device of that type");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
  struct api_call call = CALL(NULL);
  if (!platform_check(&call, platform) ||
      !REQUIRE(&call, devices ? num_entries != 0 : num_devices != NULL, CL_INVALID_VALUE,
               "there is no room for an answer"))
    return call.status;
  const bool is_found = device_check_type(&call, device_type);
  if (num_devices)
    *num_devices = is_found;
  if (devices && is_found)
    *devices = &driver_get()->device_id;
  return call.status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!device_check(&call, device))
    return call.status;
  for (size_t i = 0; i < COUNT_OF(constants); i++)
    if (constants[i].name == param_name) // the low bytes come first
      return call_answer(&call, &constants[i].value, constants[i].size);
  for (size_t i = 0; i < COUNT_OF(strings); i++)
    if (strings[i].name == param_name)
      return call_answer_string(&call, strings[i].value);
  return answer_computed(&call, param_name);
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices,
                          cl_uint *num_devices_ret) {
  struct api_call call = CALL(NULL);
  (void)properties, (void)num_devices, (void)out_devices, (void)num_devices_ret;
  if (device_check(&call, in_device))
    REFUSE(&call, CL_INVALID_VALUE, "the device supports no kind of partition");
  return call.status;
}

// A root device is not counted.
cl_int clRetainDevice(cl_device_id device) {
  struct api_call call = CALL(NULL);
  device_check(&call, device);
  return call.status;
}

cl_int clReleaseDevice(cl_device_id device) {
  struct api_call call = CALL(NULL);
  device_check(&call, device);
  return call.status;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp) {
  struct api_call call = CALL(NULL);
  if (device_check(&call, device) &&
      REQUIRE(&call, device_timestamp && host_timestamp, CL_INVALID_VALUE, "a pointer is NULL"))
    *device_timestamp = *host_timestamp = driver_nanoseconds();
  return call.status;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp) {
  struct api_call call = CALL(NULL);
  if (device_check(&call, device) &&
      REQUIRE(&call, host_timestamp, CL_INVALID_VALUE, "host_timestamp is NULL"))
    *host_timestamp = driver_nanoseconds();
  return call.status;
}
