#include "frontend/clang.h"

#include "base/file.h"
#include "frontend/origin.h"
#include "frontend/scan.h"

#include <string.h>
#include <strings.h>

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
    "cl_intel_bfloat16_conversions",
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

#define GIVEN_PREFIX "/lockstep-" // of the files that clang gets from memory
#define HEADER_FOLDER GIVEN_PREFIX "headers"

static const char *extension_flag(struct arena *arena) {
  const char *const *const lists[] = {frontend_extensions, frontend_features, unreported};
  const char *flag = "-cl-ext=-all";
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (const char *const *name = lists[i]; *name; name++)
      flag = arena_format(arena, "%s,+%s", flag, *name);
  return flag;
}

// A name that clang takes neither for an option nor for the two halves of -remap-file.
static const char *file_name(struct arena *arena, const char *name) {
  char *safe = arena_format(arena, "%s%s", name[0] == '-' || name[0] == '@' ? "./" : "", name);
  for (char *semicolon = safe; (semicolon = strchr(semicolon, ';'));)
    *semicolon = '_';
  return safe;
}

bool clang_is_cxx_file(const char *path) {
  return strcasecmp(file_suffix(path), ".clcpp") == 0;
}

// The last of the flags that has this start, or else `flag`.
static const char *last_flag(const struct words *flags, const char *start, const char *flag) {
  VECTOR_FOR_EACH (given, flags)
    if (strncmp(*given, start, strlen(start)) == 0)
      flag = *given;
  return flag;
}

// Under C99's rules an `inline` function has no body unless the optimiser inlines it, and under GNU
// C89's an `extern inline` one has none. In a whole program each can be an ordinary function. Parts
// that are linked may each have a copy from one header, so there it is inlined.
static void add_inline_rules(const struct build *build, struct words *command) {
  static const char *const keywords[] = {"inline", "__inline", "__inline__"};
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    const char *flag =
        build->options->is_linked_later
            ? arena_format(build->arena, "-D%s=%s __attribute__((__always_inline__))", keywords[i],
                           keywords[i])
            : arena_format(build->arena, "-D%s=__attribute__((__unused__))", keywords[i]);
    words_add(build->arena, command, flag);
  }
  words_add(build->arena, command, "-Wno-macro-redefined"); // a kernel may define `inline` itself
}

// Clang offers the newer extensions only from OpenCL C 2.0 on, but declares their builtins in any
// version that has their macros.
static void add_extensions_to_version_1(struct arena *arena, const char *text,
                                        struct words *command) {
  for (const char *const *name = frontend_extensions; *name; name++)
    words_add(arena, command, arena_format(arena, "-D%s=1", *name));
  WORDS_ADD(arena, command, "-D__opencl_c_integer_dot_product_input_4x8bit=1",
            "-D__opencl_c_integer_dot_product_input_4x8bit_packed=1",
            // In version 1 every work-group has the size that was enqueued.
            "-Dget_enqueued_num_sub_groups=get_num_sub_groups");
  // Only on demand, since a kernel of version 1 may have its own use for these names.
  if (strstr(text, "sub_group_barrier") && strstr(text, "memory_scope_"))
    words_add(arena, command, "-D__LOCKSTEP_DECLARE_MEMORY_SCOPE");
  if (strstr(text, "cl_khr_subgroups"))
    words_add(arena, command, "-Wno-ignored-pragmas");
}

static void add_language(const struct build *build, const char *text, const char *standard,
                         struct words *command) {
  struct arena *arena = build->arena;
  // The driver would only work these out and start itself again.
  WORDS_ADD(arena, command, tool_llvm_program(build, "clang"), "-cc1", "-disable-free", "-triple",
            build->options->address_32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
            standard, extension_flag(arena), "-finclude-default-header", "-D__OPENCL_VERSION__=300",
            "-D__IMAGE_SUPPORT__=1",
            build->options->contracts ? "-ffp-contract=on" : "-ffp-contract=off", "-ferror-limit",
            "19");
  // Kernels in the wild have these, which older versions of clang only warn of.
  WORDS_ADD(arena, command, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
            "-Wno-error=incompatible-function-pointer-types");
  if (strstr(standard, "++")) // no device has the library that guards a static local's initializer
    words_add(arena, command, "-fno-threadsafe-statics");
  else
    add_inline_rules(build, command);
  if (strncmp(standard, "-cl-std=CL1", strlen("-cl-std=CL1")) == 0)
    add_extensions_to_version_1(arena, text, command);
  // Without types of their own, images and pipes can be told only by what they point to.
  if (frontend_llvm_version(build->options) < 17)
    words_add(arena, command, "-no-opaque-pointers");
}

static void add_output(const struct build *build, const char *text, struct words *command) {
  const bool may_have_struct =
      strstr(text, "struct") || strstr(text, "class") || strstr(text, "#include");
  const bool describes_all =
      build->options->describes_variables || (build->options->names_members && may_have_struct);
  WORDS_ADD(build->arena, command, build->options->optimize ? "-O2" : "-O0", "-disable-O0-optnone",
            "-disable-llvm-verifier", "-cl-kernel-arg-info", "-emit-llvm-bc", "-o", "-");
  // Without the sanitizer itself, this only makes clang mark lifetimes at -O0 too.
  if (build->options->marks_lifetimes)
    words_add(build->arena, command, "-fsanitize-address-use-after-scope");
  if (!build->options->without_lines)
    WORDS_ADD(build->arena, command,
              describes_all ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only",
              "-dwarf-version=5", "-fdebug-compilation-dir=.");
}

// Read after clang's own header. Its null reserve id is all ones, and where reserve_id_t is a type
// of its own in LLVM, clang casts to it in a way that LLVM rejects. Zero is no valid id either.
static const char corrections[] =
    "#ifdef CLK_NULL_RESERVE_ID\n"
    "#undef CLK_NULL_RESERVE_ID\n"
    "#define CLK_NULL_RESERVE_ID (__builtin_astype((void *)0, reserve_id_t))\n"
    "#endif\n"
    // Version 1 lacks the type that one form of sub_group_barrier takes.
    "#ifdef __LOCKSTEP_DECLARE_MEMORY_SCOPE\n"
    "typedef enum memory_scope {\n"
    "  memory_scope_work_item = __OPENCL_MEMORY_SCOPE_WORK_ITEM,\n"
    "  memory_scope_sub_group = __OPENCL_MEMORY_SCOPE_SUB_GROUP,\n"
    "  memory_scope_work_group = __OPENCL_MEMORY_SCOPE_WORK_GROUP,\n"
    "  memory_scope_device = __OPENCL_MEMORY_SCOPE_DEVICE,\n"
    "  memory_scope_all_svm_devices = __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES\n"
    "} memory_scope;\n"
    "__attribute__((__overloadable__, __convergent__)) void sub_group_barrier(uint);\n"
    "__attribute__((__overloadable__, __convergent__)) void sub_group_barrier(uint, "
    "memory_scope);\n"
    "#endif\n";

static const char CORRECTIONS_FILE[] = GIVEN_PREFIX "corrections.h";

static void add_headers(const struct build *build, struct tool *clang) {
  const struct frontend_options *options = build->options;
  struct words *command = &clang->command;
  struct source *files = ARENA_ARRAY(build->arena, struct source, options->header_count + 2);
  // A system header may redefine clang's own macros with no warning.
  const char *first = options->prelude
                          ? arena_format(build->arena, "%s#pragma clang system_header\n%s",
                                         corrections, options->prelude)
                          : corrections;
  files[0] = (struct source){FORMAT_OPENCL_C, CORRECTIONS_FILE, first, strlen(first)};
  for (size_t i = 0; i < options->header_count; i++)
    files[i + 1] = options->headers[i];
  files[options->header_count + 1].bytes = "";
  clang->files = files;
  clang->file_count = options->header_count + 1;

  WORDS_ADD(build->arena, command, "-remap-file",
            arena_format(build->arena, "%s;" TOOL_FILE_MARK, CORRECTIONS_FILE), "-include",
            CORRECTIONS_FILE);
  if (options->header_count)
    words_add(build->arena, command, "-I" HEADER_FOLDER);
  for (size_t i = 0; i < options->header_count; i++)
    WORDS_ADD(build->arena, command, "-remap-file",
              arena_format(build->arena, HEADER_FOLDER "/%s;" TOOL_FILE_MARK,
                           file_name(build->arena, options->headers[i].name)));
}

// Has clang list the files that it reads in one more file, for which add_headers has left room.
static void add_search(struct arena *arena, const char *name, const char *text,
                       struct tool *clang) {
  struct header_search *search = ARENA_NEW(arena, struct header_search);
  *search = (struct header_search){
      .source_path = name, .source_text = text, .given_prefix = GIVEN_PREFIX};
  VECTOR_FOR_EACH (word, &clang->command)
    if (strncmp(*word, "-I", 2) == 0)
      words_add(arena, &search->folders, *word + 2);
  WORDS_ADD(arena, &search->folders, "/usr/local/include", "/usr/include");
  WORDS_ADD(arena, &clang->command, "-sys-header-deps", "-MT", "output", "-dependency-file",
            TOOL_FILE_MARK);
  clang->file_count++;
  clang->search = search;
}

struct compilation {
  const struct build *build;
  const struct source *source;
  const char *text; // as scan_text gives it
  bool needs_intel_builtins;
  struct source bitcode;
};

static void run_clang(void *context) {
  struct compilation *self = context;
  const struct build *build = self->build;
  const struct source *source = self->source;
  const char *text = self->text;
  struct arena *arena = build->arena;
  const struct frontend_options *options = build->options;
  struct tool clang = {
      .role = "clang",
      .input = *source,
      .cacheable = !scan_may_need_more_than_headers(text),
  };
  struct words given = {0};
  clang_map_options(arena, options->build_options, false, &given);
  const char *standard = clang_is_cxx_file(source->name) ? "-cl-std=CLC++2021" : "-cl-std=CL3.0";
  const char *level = last_flag(&given, "-O", options->optimize ? "-O2" : "-O0");
  add_language(build, text, last_flag(&given, "-cl-std=", standard), &clang.command);
  // Clang's table of builtins is much quicker than its header, but lacks Intel's.
  if (!self->needs_intel_builtins)
    words_add(arena, &clang.command, "-fdeclare-opencl-builtins");
  origin_add_clang_flags(arena, strcmp(level, "-O0") != 0, &clang.command);
  add_output(build, text, &clang.command);
  add_headers(build, &clang);
  words_add_all(arena, &clang.command, given.items);
  const char *name = file_name(arena, source->name), *slash = strrchr(name, '/');
  WORDS_ADD(arena, &clang.command, "-I.", "-main-file-name", slash ? slash + 1 : name,
            "-remap-file", arena_format(arena, "%s;/dev/stdin", name), "-x", "cl", name);
  if (clang.cacheable && scan_may_read_headers(text))
    add_search(arena, name, text, &clang);
  self->bitcode = tool_run(build, &clang, FORMAT_LLVM_BITCODE);
}

static bool names_intel_builtin(const char *text) {
  return strstr(text, "intel_sub_group") || strstr(text, "intel_convert_");
}

// Where only a header names one of Intel's builtins, clang's complaint is the first sign of it.
struct source clang_compile(const struct build *build, const struct source *source) {
  const char *text = scan_text(build->arena, source, build->options->build_options);
  struct compilation compilation = {build, source, text, names_intel_builtin(text)};
  struct text *log = build->options->log;
  const size_t log_size = log ? log->size : 0;
  struct error error;
  if (arena_guard(build->arena, run_clang, &compilation, &error))
    return compilation.bitcode;
  if (compilation.needs_intel_builtins || !names_intel_builtin(error.message))
    arena_fail(build->arena, "%s", error.message);
  if (log && log->size > log_size)
    log->data[log->size = log_size] = '\0';
  compilation.needs_intel_builtins = true;
  run_clang(&compilation);
  return compilation.bitcode;
}
