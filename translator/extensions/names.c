// The extensions that --spirv-ext may allow. docs/extensions.md says what each one does.
#include "base/vector.h"
#include "translator/translator.h"

#include <string.h>

static const char *const names[] = {
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_float8",
    "SPV_EXT_image_raw10_raw12",
    "SPV_EXT_long_vector",
    "SPV_EXT_optnone",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_EXT_replicated_composites",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_KHR_bfloat16",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_float_controls2",
    "SPV_KHR_fma",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_poison_freeze",
    "SPV_KHR_shader_ballot",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_subgroup_vote",
    "SPV_KHR_uniform_group_instructions",
    "SPV_KHR_untyped_pointers",
    "SPV_INTEL_2d_block_io",
    "SPV_INTEL_bfloat16_arithmetic",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_bindless_images",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_device_side_avc_motion_estimation",
    "SPV_INTEL_float_controls2",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_global_variable_host_access",
    "SPV_INTEL_inline_assembly",
    "SPV_INTEL_int4",
    "SPV_INTEL_joint_matrix",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_long_constant_composite",
    "SPV_INTEL_masked_gather_scatter",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_media_block_io",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_predicated_io",
    "SPV_INTEL_shader_integer_functions2",
    "SPV_INTEL_sigmoid",
    "SPV_INTEL_split_barrier",
    "SPV_INTEL_subgroup_buffer_prefetch",
    "SPV_INTEL_subgroup_matrix_multiply_accumulate",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_tensor_float32_conversion",
    "SPV_INTEL_ternary_bitwise_function",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_variable_length_array",
    "SPV_INTEL_vector_compute",
};

// These also go by SPV_INTEL_ names.
static const char *const fpga_names[] = {
    "SPV_ALTERA_arbitrary_precision_fixed_point",
    "SPV_ALTERA_arbitrary_precision_floating_point",
    "SPV_ALTERA_arbitrary_precision_integers",
    "SPV_ALTERA_blocking_pipes",
    "SPV_ALTERA_fpga_argument_interfaces",
    "SPV_ALTERA_fpga_buffer_location",
    "SPV_ALTERA_fpga_cluster_attributes",
    "SPV_ALTERA_fpga_dsp_control",
    "SPV_ALTERA_fpga_invocation_pipelining_attributes",
    "SPV_ALTERA_fpga_latency_control",
    "SPV_ALTERA_fpga_loop_controls",
    "SPV_ALTERA_fpga_memory_accesses",
    "SPV_ALTERA_fpga_memory_attributes",
    "SPV_ALTERA_fpga_reg",
    "SPV_ALTERA_global_variable_fpga_decorations",
    "SPV_ALTERA_io_pipes",
    "SPV_ALTERA_loop_fuse",
    "SPV_ALTERA_runtime_aligned",
    "SPV_ALTERA_task_sequence",
    "SPV_ALTERA_usm_storage_classes",
};

bool translate_writes_extension(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0)
      return true;
  if (options_same_extension(name, length, "SPV_EXT_arithmetic_fence"))
    return true;
  for (size_t i = 0; i < COUNT_OF(fpga_names); i++)
    if (options_same_extension(name, length, fpga_names[i]))
      return true;
  return false;
}
