// Turns any file that holds kernels into LLVM IR or SPIR-V, by running clang and a translator.
//
// Both are child processes: nothing here loads LLVM, and no input can abort the caller. Results
// are cached by content. Output is appended to texts that the caller owns.
#pragma once

#include "base/text.h"

struct spirv_module;

enum source_format {
  FORMAT_OPENCL_C,       // .cl
  FORMAT_LLVM_TEXT,      // .ll
  FORMAT_LLVM_BITCODE,   // .bc
  FORMAT_SPIRV_BINARY,   // .spv
  FORMAT_SPIRV_ASSEMBLY, // .spvasm
  FORMAT_SPIRV_TEXT,     // .spt
};

struct source {
  enum source_format format;
  const char *name; // for messages and line information; it need not be a file
  const void *bytes;
  size_t size;
};

struct frontend_options {
  const char *build_options; // as given to clBuildProgram, or NULL
  bool optimize;             // -O2; otherwise the IR keeps every access that the source makes
  bool address_32;           // spir, not spir64
  bool without_lines;
  const char *const *translator; // a program with llvm-spirv's flags, or NULL for Lockstep's own
  struct text *log;              // takes clang's warnings and errors in full, or NULL
};

// Reads the file into `contents`, which `source` then points into.
bool frontend_read(const char *path, struct text *contents, struct source *source,
                   struct error *error);

// OpenCL C to bitcode.
bool frontend_compile(const struct source *source, const struct frontend_options *options,
                      struct text *bitcode, struct error *error);

// Any format to binary SPIR-V.
bool frontend_to_spirv(const struct source *source, const struct frontend_options *options,
                       struct text *binary, struct error *error);

// Any format to a validated module, which the caller destroys.
struct spirv_module *frontend_load(const struct source *source,
                                   const struct frontend_options *options, struct error *error);
