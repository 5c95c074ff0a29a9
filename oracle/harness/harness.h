// A harness is code that diff adds to a module before translating it, so that there is something to
// run and to compare. It is written in the module's own language, so every leg gets the same one.
//
//   - A kernel calls each plain function, and prints its result.
//   - A value that the code computes and discards is printed.
//   - Code that only branches prints its path, and variables that nothing uses are printed.
//   - A function that is only declared prints its arguments, and returns a number made from them.
//
// Printing needs no new argument and no work-item's id, and diff already compares what is printed.
#pragma once

#include "base/text.h"
#include "base/vector.h"

#define HARNESS_KERNEL_PREFIX "lockstep_call_" // then the name of the function
#define HARNESS_VARIABLES "variables" // stands for that name in a module that has only variables

// The numbers that a harness makes up, where the module leaves a value open.
enum harness_numbers {
  HARNESS_SMALL, // from 1 to 8, so that they serve as indexes and divisors
  HARNESS_NEGATIVE,
  HARNESS_WIDE,
  HARNESS_ZERO,
  HARNESS_NUMBERS_COUNT,
};

struct harness_options {
  enum harness_numbers numbers;
  bool wraps_reached;   // also functions that a kernel calls
  bool is_one_of_two;   // its partner may have dropped whatever is internal or unused
  bool wraps_callees;   // as well, for arguments that their callers do not give
  const char *declared; // the functions and variables to define: each name ends with a newline
};

// What a harness has done to a kernel, or to the functions that it calls.
enum harness_change {
  HARNESS_WRAPS = 1,
  HARNESS_CANNOT_WRAP = 2, // and so there is no such kernel
  HARNESS_HIDES_RESULT = 4,
  HARNESS_PRINTS_DISCARDED = 8,
  HARNESS_SETS_UNDEFINED = 16,
  HARNESS_DEFINES_FUNCTION = 32,
  HARNESS_DEFINES_VARIABLE = 64,
  HARNESS_PRINTS_PATH = 128,
  HARNESS_PRINTS_VARIABLES = 256, // that no code uses
  HARNESS_REPLACES_KERNEL = 512,  // that has a pointer to private memory, by one that calls it
  HARNESS_EXPORTS_VARIABLE = 1024,
  HARNESS_WRAPS_CALLEE = 2048, // a function that has other callers, so only a difference is news
  // A builtin gets only constants as data, on which a wrong rounding or a wrong lane may never
  // show. With any numbers but HARNESS_SMALL they are replaced.
  HARNESS_VARIES_CONSTANTS = 4096,

  HARNESS_MAKES_NUMBERS = HARNESS_SETS_UNDEFINED | HARNESS_DEFINES_FUNCTION |
                          HARNESS_DEFINES_VARIABLE | HARNESS_VARIES_CONSTANTS,
};

// The caller frees both. If the module needs no harness, they stay empty.
struct harness {
  struct text module;  // bitcode or binary SPIR-V
  struct text entries; // for harness_next_entry
};

struct harness_entry {
  unsigned changes;
  const char *kernel;
  const char *declared; // one of the functions that it calls and the harness defines, or ""
};

// `offset` starts at 0. False after the last.
bool harness_next_entry(const struct harness *harness, size_t *offset, struct harness_entry *entry);

struct spirv_module;
bool harness_for_spirv(const struct spirv_module *module, const struct harness_options *options,
                       struct harness *harness, struct error *error);
