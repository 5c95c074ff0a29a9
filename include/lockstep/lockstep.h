// Lockstep as a library: load kernels, translate them, run them, and read what went wrong.
//
//   struct lockstep_error error;
//   struct lockstep_program *program = lockstep_load_file("scale.cl", NULL, &error);
//
//   struct lockstep_argument arguments[] = {lockstep_buffer(data, sizeof data),
//                                           lockstep_value(&factor, sizeof factor)};
//   struct lockstep_launch launch = {
//       .kernel = "scale", .global = {64}, .arguments = arguments, .argument_count = 2};
//   struct lockstep_result *result = lockstep_run(program, &launch, 1, NULL, &error);
//   fputs(result->report, stderr);
//
// A function that can fail returns NULL, and puts the place and the cause in `error` unless that
// is NULL. In a struct that you fill, zero means the default, and NULL for a struct of
// options means all the defaults. Any thread may call any function, and a program may be in several
// runs at once. The library never prints, exits or aborts.
#ifndef LOCKSTEP_LOCKSTEP_H
#define LOCKSTEP_LOCKSTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCKSTEP_API __attribute__((visibility("default")))

struct lockstep_error {
  char message[2048];
};

LOCKSTEP_API const char *lockstep_version(void);

// Loading and translating.

enum lockstep_format {
  LOCKSTEP_OPENCL_C,       // .cl
  LOCKSTEP_LLVM_TEXT,      // .ll
  LOCKSTEP_LLVM_BITCODE,   // .bc
  LOCKSTEP_SPIRV_BINARY,   // .spv
  LOCKSTEP_SPIRV_ASSEMBLY, // .spvasm
  LOCKSTEP_SPIRV_TEXT,     // .spt, as llvm-spirv -to-text writes it
};

struct lockstep_source {
  enum lockstep_format format;
  const char *name; // what messages and findings call it; it need not be a file
  const void *bytes;
  size_t size;
};

struct lockstep_specialization {
  uint32_t id;
  uint64_t bits; // of the integer or the float
};

struct lockstep_build {
  const char *options; // as for clBuildProgram; OpenCL C is version 3.0 unless they say otherwise
  bool optimize;       // clang's -O2, which can remove accesses that a check would report
  bool address_32;     // spir, not spir64
  const struct lockstep_specialization *specializations; // for loading
  size_t specialization_count;
};

// A module that is ready to run, with its program-scope variables.
struct lockstep_program;

// Nothing that these are given need outlive the call. A file's suffix gives its format.
LOCKSTEP_API struct lockstep_program *lockstep_load(const struct lockstep_source *source,
                                                    const struct lockstep_build *build,
                                                    struct lockstep_error *error);
LOCKSTEP_API struct lockstep_program *lockstep_load_file(const char *path,
                                                         const struct lockstep_build *build,
                                                         struct lockstep_error *error);
LOCKSTEP_API void lockstep_program_free(struct lockstep_program *program); // accepts NULL

// From any format to bitcode or to any form of SPIR-V. The result has `*size` bytes and then a
// zero, and you give it to free().
LOCKSTEP_API void *lockstep_translate(const struct lockstep_source *source,
                                      enum lockstep_format format,
                                      const struct lockstep_build *build, size_t *size,
                                      struct lockstep_error *error);

// What a program holds. All of it lasts as long as the program.

enum lockstep_argument_kind {
  LOCKSTEP_VALUE, // a scalar, a vector or a struct
  LOCKSTEP_BUFFER,
  LOCKSTEP_LOCAL,
  LOCKSTEP_PIPE,
  LOCKSTEP_IMAGE,
  LOCKSTEP_SAMPLER,
};

struct lockstep_parameter {
  enum lockstep_argument_kind kind;
  const char *name; // "" if the module has none
  const char *type; // as in OpenCL C: "float4*"
  size_t size;      // of the value, or of one element or packet; 0 if not known
};

struct lockstep_kernel {
  const char *name;
  const struct lockstep_parameter *parameters;
  size_t parameter_count;
  size_t required_local[3]; // zeros if any local size will do
};

LOCKSTEP_API const struct lockstep_kernel *lockstep_kernels(const struct lockstep_program *program,
                                                            size_t *count);

// Pipes. One keeps its packets from run to run.

struct lockstep_pipe;

LOCKSTEP_API struct lockstep_pipe *lockstep_pipe_create(size_t packet_size, size_t capacity,
                                                        struct lockstep_error *error);
LOCKSTEP_API void lockstep_pipe_free(struct lockstep_pipe *pipe); // accepts NULL

// Each moves up to `count` packets without waiting, and returns how many it moved.
LOCKSTEP_API size_t lockstep_pipe_write(struct lockstep_pipe *pipe, const void *packets,
                                        size_t count);
LOCKSTEP_API size_t lockstep_pipe_read(struct lockstep_pipe *pipe, void *packets, size_t count);

// Running. A kernel works on your memory in place, and can touch no byte outside its arguments.

// The pixels are packed: rows, then slices or layers. The kernel's parameter gives the shape.
struct lockstep_image {
  uint32_t order, type; // OpenCL's constants, such as CL_RGBA and CL_FLOAT
  size_t width, height, depth, layers;
};

enum lockstep_buffer_flag {
  LOCKSTEP_READ_ONLY = 1,     // a write is a finding, and still happens
  LOCKSTEP_WRITE_ONLY = 2,    // a read is a finding
  LOCKSTEP_UNINITIALIZED = 4, // for LOCKSTEP_CHECK_UNINITIALIZED, nothing has written it yet
};

// Buffers with the same `data` and `size` are one buffer, to the checks too.
struct lockstep_argument {
  enum lockstep_argument_kind kind;
  void *data;     // the value, the buffer (NULL for a null pointer), the pixels or the pipe
  size_t size;    // of the value, the buffer, the pixels or the local memory, in bytes
  unsigned flags; // enum lockstep_buffer_flag for a buffer or image; the CLK_ bits of a sampler
  const struct lockstep_image *image;
};

static inline struct lockstep_argument lockstep_argument_of(enum lockstep_argument_kind kind,
                                                            const void *data, size_t size) {
  struct lockstep_argument argument = {kind, (void *)data, size, 0, NULL};
  return argument;
}

#define lockstep_value(value, size) lockstep_argument_of(LOCKSTEP_VALUE, value, size)
#define lockstep_buffer(data, size) lockstep_argument_of(LOCKSTEP_BUFFER, data, size)
#define lockstep_local(size) lockstep_argument_of(LOCKSTEP_LOCAL, NULL, size)
#define lockstep_pipe_argument(pipe) lockstep_argument_of(LOCKSTEP_PIPE, pipe, 0)

struct lockstep_launch {
  const char *kernel; // NULL for the program's only kernel
  size_t global[3];   // the sizes before the first zero give the dimensions
  size_t local[3];    // zeros leave the choice to Lockstep
  size_t offset[3];
  const struct lockstep_argument *arguments;
  size_t argument_count;
};

enum lockstep_check {
  LOCKSTEP_CHECK_RACES = 1,
  LOCKSTEP_CHECK_UNINITIALIZED = 2,
  LOCKSTEP_CHECK_ALL = 3,
  LOCKSTEP_CHECK_UNIFORM_WRITES = 4, // with races: writes of one value race too
};

struct lockstep_settings {
  unsigned checks;         // enum lockstep_check; the other kinds of finding are always on
  unsigned threads;        // by default one for each core
  unsigned sub_group_size; // 1 to 64; by default 32
  uint64_t seed;           // picks another legal schedule, reproducibly
  bool weak;               // relaxed loads may see stale values
  uint64_t max_steps;      // loop iterations in one work-group before it counts as endless
};

// A place in the source, and what happened there.
struct lockstep_site {
  const char *file;
  uint32_t line, column; // 0 if not known
  const char *message;
  bool has_work_item;
  uint64_t global_id[3], local_id[3], group_id[3];
};

struct lockstep_finding {
  // "out-of-bounds", "misaligned", "invalid-access", "barrier-divergence", "pipe-misuse",
  // "non-termination", "data-race" or "uninitialized"
  const char *kind;
  const char *kernel;
  const char *object; // the argument or variable involved, or NULL
  const char *advice; // what is missing, or NULL
  struct lockstep_site site;
  const struct lockstep_site *notes; // the other access of a race, the origin of a value
  size_t note_count;
  uint64_t count; // how often it happened
};

struct lockstep_result {
  bool finished; // every work-item ran to its end; there may still be findings
  const struct lockstep_finding *findings;
  size_t finding_count;
  const char *report;  // the findings as `lockstep run` prints them; "" if there are none
  const char *printed; // what printf wrote
};

// Runs `count` launches at the same time, so that they can wait for each other through pipes.
// Findings are a result, not a failure.
LOCKSTEP_API struct lockstep_result *
lockstep_run(struct lockstep_program *program, const struct lockstep_launch *launches, size_t count,
             const struct lockstep_settings *settings, struct lockstep_error *error);
LOCKSTEP_API void lockstep_result_free(struct lockstep_result *result); // accepts NULL

#ifdef __cplusplus
}
#endif

#endif
