// What a translation may be asked to do differently. Each field is one of llvm-spirv's flags.
// All zeros gives llvm-spirv's defaults. The caller owns everything that the fields point to.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// How builtins are spelled in the LLVM IR that is written.
enum target_environment { ENVIRONMENT_CL_1_2, ENVIRONMENT_CL_2_0, ENVIRONMENT_SPV_IR };
enum builtin_format { BUILTIN_FORMAT_FUNCTION, BUILTIN_FORMAT_GLOBAL };
enum contraction { CONTRACTION_ON, CONTRACTION_OFF, CONTRACTION_FAST };

enum debug_format {
  DEBUG_FORMAT_OPENCL_100,
  DEBUG_FORMAT_LEGACY,
  DEBUG_FORMAT_SHADER_100,
  DEBUG_FORMAT_SHADER_200,
};

struct translator_options {
  uint32_t max_version;   // as in the module's header, or 0 for the latest
  const char *extensions; // "+all,-SPV_KHR_linkonce_odr": the last match counts. NULL allows none
  // Prefixes, separated by commas, of intrinsics to keep as calls. "" is all and NULL is none.
  const char *unknown_intrinsics;
  enum target_environment environment;
  enum builtin_format builtin_format;
  enum contraction contraction;
  enum debug_format debug_format;
  bool argument_types_as_strings; // kernel_arg_type and kernel_arg_type_qual travel in OpString
  bool argument_names;            // write kernel_arg_name metadata
  bool fmuladd_in_two_steps;
  bool without_opencl_instructions; // --spirv-ext-inst=none
  bool function_pointer_address_space;
  bool preserve_auxiliary_data;
  bool extra_debug_expressions;
  bool exact_debug_types; // even where SPIRV-Tools 2023.1 wrongly rejects them
  bool typed_pointers;    // write LLVM IR with typed pointers, which only LLVM 15 and 16 have

  // Called as each pass ends, if it is not NULL.
  void (*pass_ended)(void *context, const char *pass);
  void *pass_context;
};

// Whether the text names that extension. Intel's FPGA extensions are also Altera's.
bool options_same_extension(const char *text, size_t length, const char *name);

// What options->extensions says of the extension, or `otherwise` if it says nothing.
bool options_allow_extension(const struct translator_options *options, const char *name,
                             bool otherwise);

// Whether it is allowed by its own name, and not only as one of "all".
bool options_name_extension(const struct translator_options *options, const char *name);

bool options_allow_intrinsic(const struct translator_options *options, const char *name);

static inline void options_end_pass(const struct translator_options *options, const char *pass) {
  if (options->pass_ended)
    options->pass_ended(options->pass_context, pass);
}
