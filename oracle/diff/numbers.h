// Draws the numbers of a derived launch, in the style that the plan gives an argument.
#pragma once

#include "base/random.h"
#include "oracle/diff/inputs.h"

struct number_source {
  const struct native_facts *facts; // or NULL
  const struct input_plan *plan;
  struct random random;
  enum value_style style;
  bool is_value; // and no buffer
  unsigned limits_taken;
};

uint64_t numbers_below(struct number_source *source, uint64_t bound);

// `index` is the position of the number in its buffer.
void numbers_store(struct number_source *source, enum scalar_type type, size_t index, void *at);
