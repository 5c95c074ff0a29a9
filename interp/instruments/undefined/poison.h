// Results that must not be used: those that the specification leaves undefined, and NaNs and
// infinities. As an instruction is lowered, its result is wrapped in a POISON with the condition
// under which it is bad. From there on it is followed just as an uninitialised value is.
#pragma once

#include "interp/builtins/rules.h"

enum poison_kind { POISON_UNDEFINED, POISON_NON_FINITE, POISON_KIND_COUNT };

struct poison {
  const char *value;  // "the result of a division by zero"; NULL takes this kind of poison away
  const char *origin; // a note at the instruction
  const char *advice; // or NULL
  enum poison_kind kind;
};

// Whether a type is a scalar or a vector of integers or IEEE floats, of 2 to 64 bits.
bool poison_suits(const struct lowering *lowering, spirv_id type);

// `poison` must last as long as the code. `bits` is the width of the value's type.
struct ir_value *poison_wrap(struct ir_function *function, const struct poison *poison,
                             struct ir_value *value, unsigned bits, struct ir_value *condition);

// Wraps each component of the current instruction's result. One condition serves for all.
void poison_result(struct lowering *lowering, const struct poison *poison,
                   struct scalars conditions);
void poison_whole_result(struct lowering *lowering, const struct poison *poison,
                         struct ir_value *condition);
