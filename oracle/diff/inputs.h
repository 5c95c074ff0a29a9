// Makes a job from a kernel's signature.
#pragma once

#include "oracle/native.h"
#include "runtime/job/job.h"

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
  size_t scale; // elements for each work-item
};

struct input_plan {
  struct range range;
  struct argument_plan *arguments;
  enum pipe_level pipes;
  uint64_t seed;
};

// `facts` may be NULL. The caller destroys it.
struct job *inputs_make(const struct signature *signature, const struct native_facts *facts,
                        const struct input_plan *plan, struct error *error);

size_t inputs_bytes(const struct parameter *parameter, const struct input_plan *plan, size_t scale);

// What a job calls the argument: the parameter's name, or else "argument N", written in `unnamed`.
enum { INPUTS_NAME_SIZE = 32 };
const char *inputs_name(const struct parameter *parameter, size_t position,
                        char unnamed[INPUTS_NAME_SIZE]);
