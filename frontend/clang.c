#include "frontend/clang.h"

#include <string.h>

const char *const frontend_extensions[] = {
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_extended_bit_ops",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_integer_dot_product",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
    NULL,
};

const char *const frontend_features[] = {
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    NULL,
};

// Kernels may use these too, though a device does not report them.
static const char *const unreported[] = {
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
    "cl_khr_kernel_clock",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    NULL,
};

// A source with none of these words compiles to the same thing whatever else changes.
static const char *const outside_words[] = {"include", "import", "embed", "__DATE__", "__TIME"};

#define HEADER_FOLDER "/lockstep-headers"

static const char *extension_flag(struct arena *arena) {
  const char *const *const lists[] = {frontend_extensions, frontend_features, unreported};
  const char *flag = "-cl-ext=-all";
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (const char *const *name = lists[i]; *name; name++)
      flag = arena_format(arena, "%s,+%s", flag, *name);
  return flag;
}

static bool mentions(const struct source *source, const char *word) {
  return source->size && memmem(source->bytes, source->size, word, strlen(word));
}

static bool depends_on_outside(const struct source *source, const char *build_options) {
  for (size_t i = 0; i < COUNT_OF(outside_words); i++)
    if (mentions(source, outside_words[i]) ||
        (build_options && strstr(build_options, outside_words[i])))
      return true;
  return false;
}

// A name that clang takes neither for an option nor for the two halves of -remap-file.
static const char *file_name(struct arena *arena, const char *name) {
  char *safe = arena_format(arena, "%s%s", name[0] == '-' || name[0] == '@' ? "./" : "", name);
  for (char *semicolon = safe; (semicolon = strchr(semicolon, ';'));)
    *semicolon = '_';
  return safe;
}

static void add_language(const struct build *build, const struct source *source,
                         struct words *command) {
  struct arena *arena = build->arena;
  // The driver would only work these out and start itself again.
  WORDS_ADD(arena, command, tool_llvm_program(build, "clang"), "-cc1", "-disable-free", "-triple",
            build->options->address_32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
            "-cl-std=CL3.0", extension_flag(arena), "-finclude-default-header",
            "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1",
            build->options->contracts ? "-ffp-contract=on" : "-ffp-contract=off", "-ferror-limit",
            "19");
  // Clang's table of builtins is much quicker than its header, but lacks Intel's.
  if (!mentions(source, "intel_sub_group"))
    words_add(arena, command, "-fdeclare-opencl-builtins");
  // Kernels in the wild have these, which older versions of clang only warn of.
  WORDS_ADD(arena, command, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
            "-Wno-error=incompatible-function-pointer-types");
  // Under C99's rules an `inline` function has no body unless the optimiser inlines it.
  words_add(arena, command, "-fgnu89-inline");
  // Without types of their own, images and pipes can be told only by what they point to.
  if (frontend_llvm_version(build->options) < 17)
    words_add(arena, command, "-no-opaque-pointers");
}

static void add_output(const struct build *build, struct words *command) {
  WORDS_ADD(build->arena, command, build->options->optimize ? "-O2" : "-O0", "-disable-O0-optnone",
            "-disable-llvm-verifier", "-cl-kernel-arg-info", "-emit-llvm-bc", "-o", "-");
  // Without the sanitizer itself, this only makes clang mark lifetimes at -O0 too.
  if (build->options->marks_lifetimes)
    words_add(build->arena, command, "-fsanitize-address-use-after-scope");
  if (!build->options->without_lines)
    WORDS_ADD(build->arena, command, "-debug-info-kind=line-tables-only", "-dwarf-version=5",
              "-fdebug-compilation-dir=.");
}

static void add_headers(const struct build *build, struct words *command) {
  const struct frontend_options *options = build->options;
  if (options->header_count)
    words_add(build->arena, command, "-I" HEADER_FOLDER);
  for (size_t i = 0; i < options->header_count; i++)
    WORDS_ADD(build->arena, command, "-remap-file",
              arena_format(build->arena, HEADER_FOLDER "/%s;" TOOL_FILE_MARK,
                           file_name(build->arena, options->headers[i].name)));
}

struct source clang_compile(const struct build *build, const struct source *source) {
  struct arena *arena = build->arena;
  const struct frontend_options *options = build->options;
  struct tool clang = {
      .role = "clang",
      .input = *source,
      .files = options->headers,
      .file_count = options->header_count,
      .cacheable = !depends_on_outside(source, options->build_options),
  };
  add_language(build, source, &clang.command);
  add_output(build, &clang.command);
  add_headers(build, &clang.command);
  clang_map_options(arena, options->build_options, false, &clang.command);
  const char *name = file_name(arena, source->name), *slash = strrchr(name, '/');
  WORDS_ADD(arena, &clang.command, "-I.", "-main-file-name", slash ? slash + 1 : name,
            "-remap-file", arena_format(arena, "%s;/dev/stdin", name), "-x", "cl", name);
  return tool_run(build, &clang, FORMAT_LLVM_BITCODE);
}
