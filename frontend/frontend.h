// Turns any file that holds kernels into LLVM IR or SPIR-V, by running clang and a translator.
//
// Both are child processes: nothing here loads LLVM, and no input can abort the caller. Results
// are cached by content, unless LOCKSTEP_CACHE=0. Output is appended to texts that the caller
// owns. Any thread may call.
#pragma once

#include "base/text.h"

struct spirv_module;

enum source_format {
  FORMAT_OPENCL_C,       // .cl, or .clcpp for C++ for OpenCL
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

static inline bool source_is_spirv(const struct source *source) {
  return source->format >= FORMAT_SPIRV_BINARY;
}

struct frontend_options {
  const char *build_options; // as given to clBuildProgram, or NULL
  bool optimize;             // -O2; otherwise the IR keeps every access that the source makes
  bool address_32;           // spir, not spir64
  bool marks_lifetimes;      // so that a variable in a loop is uninitialised in each iteration
  bool contracts;            // a * b + c becomes llvm.fmuladd, as clang has it by default
  bool is_linked_later;      // other parts of the program may have the same inline functions
  bool optimizes_reverse; // SPIR-V comes back with the default builtins, and goes through opt -O2
  bool without_lines;
  bool describes_variables; // -g: their names, types and scopes, and not only lines
  bool names_members;       // -g too, if the source may have a struct
  bool without_cache;
  const char *const *translator; // a program with llvm-spirv's flags, or NULL for Lockstep's own
  unsigned llvm_version;         // whose clang and llvm-as to use; 0 for the one built against
  double timeout_seconds;        // for each program; 0 for ten minutes
  const struct source *headers;  // files that #include finds first, by their names
  size_t header_count;
  const char *prelude; // directives to read before the source, or NULL
  struct text *log;    // takes clang's warnings and errors in full, or NULL
};

// The cl_ and __opencl_c_ macros that OpenCL C is compiled with. Each list ends with NULL.
extern const char *const frontend_extensions[];
extern const char *const frontend_features[];

// Reads the file into `contents`, which `source` then points into.
bool frontend_read(const char *path, struct text *contents, struct source *source,
                   struct error *error);

// Whether OpenCL defines each of these options, as those of clBuildProgram and clCompileProgram or,
// when `linking`, of clLinkProgram. Compiling checks them too.
bool frontend_check_options(const char *build_options, bool linking, struct error *error);

// OpenCL C to bitcode.
bool frontend_compile(const struct source *source, const struct frontend_options *options,
                      struct text *bitcode, struct error *error);

// Sources in any format to one module of bitcode. Functions may stay undefined.
bool frontend_link(const struct source *sources, size_t count,
                   const struct frontend_options *options, struct text *bitcode,
                   struct error *error);

enum frontend_failure { FRONTEND_OK, FRONTEND_REFUSED, FRONTEND_CRASHED, FRONTEND_HUNG };

// One run of the translator: OpenCL C or LLVM IR to binary SPIR-V that has not been validated, or
// SPIR-V to bitcode with OpenCL C 2.0's builtins. If it fails and `failure` is FRONTEND_OK, the
// translator was not the cause.
bool frontend_translate(const struct source *source, const struct frontend_options *options,
                        struct text *output, enum frontend_failure *failure, struct error *error);

unsigned frontend_llvm_version(const struct frontend_options *options); // never 0

bool frontend_has_llvm(unsigned version); // whether its clang is installed

// The LLVM that a translator's --version names, or 0. False if the translator cannot be started.
bool frontend_translator_version(const char *const *translator, unsigned *version,
                                 struct error *error);

// Any format to binary SPIR-V.
bool frontend_to_spirv(const struct source *source, const struct frontend_options *options,
                       struct text *binary, struct error *error);

// Any format to a validated module, which the caller destroys. A harmless breach is a warning in
// the log.
struct spirv_module *frontend_load(const struct source *source,
                                   const struct frontend_options *options, struct error *error);
