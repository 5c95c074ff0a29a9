// Makes a job from a kernel's signature.
#pragma once

#include "oracle/diff/layout.h"
#include "oracle/native.h"
#include "runner/job/job.h"

enum value_style {
  STYLE_SMALL,     // 2 to 7: safe as a count, an index, a shift or a divisor
  STYLE_IOTA,      // 0, 1, 2 and so on
  STYLE_SIZE,      // the global size
  STYLE_PAST_SIZE, // 1 to 7 more than that
  STYLE_ONE,       // 1 as a value, and 0 in a buffer
  STYLE_SIGNED,    // small, of either sign, and not 0
  STYLE_MEDIUM,    // up to 12 bits, of either sign
  STYLE_CONSTANTS, // the kernel's own, and their neighbours
  STYLE_EDGES,     // zeros, extremes, infinities, NaN and ties
  STYLE_BITS,      // any bits
  STYLE_COUNT,
};

// A pipe that is ready is full if the kernel reads it, and otherwise empty.
enum pipe_level { PIPE_READY, PIPE_EMPTY, PIPE_PART_FULL, PIPE_FULL, PIPE_LEVEL_COUNT };

struct argument_plan {
  enum value_style style;
  size_t scale;                // elements for each work-item
  enum value_style mild_style; // that the launch was first well defined with

  // The same for the buffers that pointers in the argument lead to.
  enum value_style target_style;
  size_t target_scale;
};

// Floats take more turns than integers: one for each class of number, and then some with a single
// NaN among ordinary numbers.
enum { INPUTS_LIMIT_TURNS = 4, INPUTS_CLASS_TURNS = 10, INPUTS_FLOAT_TURNS = 26 };

struct input_plan {
  struct range range;
  struct argument_plan *arguments;
  enum pipe_level pipes;
  uint64_t seed;
  unsigned limit_turn; // from 1: which limit the values of STYLE_EDGES take. 0 leaves it to chance.
};

struct derived_kernel {
  const struct signature *signature;
  const struct layout *layouts;     // one for each parameter
  const struct native_facts *facts; // or NULL
};

// Whether the kernel calls a builtin whose name has `part` in it. `facts` may be NULL.
bool inputs_calls(const struct native_facts *facts, const char *part);

// The caller destroys it.
struct job *inputs_make(const struct derived_kernel *kernel, const struct input_plan *plan,
                        struct error *error);

// Makes room in the plan for an access at `offset` of the job's `object`. False if none can be
// made.
bool inputs_grow(const struct signature *signature, struct input_plan *plan, const char *object,
                 int64_t offset);

// What a job calls the argument: the parameter's name, or else "argument N", written in `unnamed`.
enum { INPUTS_NAME_SIZE = 32 };
const char *inputs_name(const struct parameter *parameter, size_t position,
                        char unnamed[INPUTS_NAME_SIZE]);
