// The native engine: runs LLVM IR as machine code, and shares nothing with the translator.
//
// It lives in a module that alone links LLVM. Load it only inside isolate_run: LLVM may abort, and
// is never unloaded. A program owns all that it returns.
#pragma once

#include "frontend/frontend.h"
#include "oracle/harness/harness.h"
#include "oracle/native/calls.h"
#include "oracle/native/leeway.h"
#include "oracle/outline.h"
#include "runner/job/job.h"
#include "runtime/engine.h"

struct native_program;

// What the language leaves open. A result that changes with these is not defined by the kernel.
struct native_choices {
  uint8_t fill;                  // each byte of undef and of memory that was never written
  bool split_fmuladd, split_mad; // these round twice
  bool marks_nans;               // a float that is a NaN is stored as native_nan_mark
  bool requires_finite;          // a NaN or an infinity that fast math rules out is undefined
  uint8_t fast_math_way;         // other than 0, picks other results where fast math allows them
  uint16_t fourth_half;          // other than 0, vstorea_half3 stores this in its padding
  bool other_ilogb_of_zero;      // ilogb gives the other of the two values that OpenCL allows,
  bool other_ilogb_of_nan;       // and likewise for a NaN
  struct native_leeway leeway;   // in a program that is compiled `with_leeway`
};

// A NaN of 2, 4 or 8 bytes that no arithmetic makes. None is a part of another.
static inline uint64_t native_nan_mark(size_t size) {
  return size == 2 ? 0xfe5b : size == 4 ? 0xffda5a6b : 0xfffda5a5a5a5a57b;
}

// A program-scope variable in global memory that other modules can see, and that holds no pointer.
struct native_export {
  const char *name;
  size_t size;
};

struct native_operation {
  const char *name; // "sdiv", "icmp slt", or a builtin's name
  const struct place *place;
};

// What can be told from the code of a kernel and of the functions that it calls.
struct native_facts {
  unsigned dimensions;                  // how many it asks about, at least 1
  bool reads_local_id, reads_global_id; // a group's id counts as global
  bool has_collectives;
  bool exposes_addresses;  // it turns a pointer into a number, or stores one
  size_t packet_sizes[2];  // of the pipes that it reads, and writes; 0 if not known
  const int64_t *integers; // its constants
  const double *reals;
  size_t integer_count, real_count;
  const struct outline *outline;
  const int32_t *buffer_locations;     // one for each parameter; -1 for none
  const struct native_export *exports; // those that it uses
  size_t export_count;
  const char *hidden_variable; // a writable one in global memory that is no export, or NULL
  const struct native_operation *operations;
  size_t operation_count;
  unsigned block_count;
};

// Steers the runs of a program, and tells what they did.
struct native_probe {
  struct native_choices choices;
  bool watching; // note who writes this byte of this argument
  size_t watched_argument, watched_offset;

  const struct place *writer; // the last to write the watched byte, or NULL
  uint64_t writer_work_item;

  // The first arithmetic that had no defined result, where that mattered.
  const char *undefined; // or NULL
  enum native_undefined undefined_kind;
  const struct place *undefined_place;

  bool used_open_value;     // frozen poison, the bits of a NaN, an address as a number
  bool broke_promise;       // that open value is one that an attribute rules out
  unsigned frozen_kinds;    // a bit for each enum native_undefined whose poison was frozen
  uint64_t inexact_results; // how often fast math allowed another result
  uint64_t steps;           // loop iterations
};

struct native_options {
  const char *only_kernel; // no other is compiled; NULL for all
  const struct job *job;   // gives specialization constants their values, or NULL
  bool with_leeway;
};

struct native_module {
  // `source` is LLVM IR, as text or bitcode.
  struct native_program *(*create)(const struct source *source, struct native_options options,
                                   struct error *error);
  void (*destroy)(struct native_program *program); // accepts NULL

  // Whether the source is well-formed LLVM IR.
  bool (*verify)(const struct source *source, struct error *error);

  // Here only because it needs LLVM. It does not involve the engine.
  bool (*add_harness)(const struct source *source, const struct harness_options *options,
                      struct harness *harness, struct error *error);

  size_t (*kernel_count)(const struct native_program *program);
  const char *(*kernel_name)(const struct native_program *program, size_t index);
  bool (*has_kernel)(const struct native_program *program, const char *name);

  // The contents of an export, or NULL if the program has none of that name and size.
  const uint8_t *(*export_bytes)(const struct native_program *program, struct native_export wanted);

  // Finds the kernel by the signature's name, and checks it against the signature, which must
  // outlive the program. Refuses by name and place what cannot run.
  struct kernel *(*kernel)(struct native_program *program, const struct signature *signature,
                           struct error *error);
  const struct native_facts *(*facts)(const struct kernel *kernel);

  // Adds the blocks entered since the last reset to those of earlier calls, and counts them.
  unsigned (*cover_blocks)(struct kernel *kernel);

  struct native_probe *(*probe)(struct native_program *program);

  // Gives the kernel's variables their first values, and forgets what the probe has seen.
  void (*reset)(struct kernel *kernel);
};

const struct native_module *native_load(struct error *error);
