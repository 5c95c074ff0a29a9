// Which objects a pointer of the IR can point into.
#pragma once

#include "interp/ir/ir.h"

enum { MOST_ROOTS = 8 };

// A variable, or else the kernel input with this number.
struct pointer_root {
  const struct ir_variable *variable;
  uint32_t input;
};

struct pointer_roots {
  struct pointer_root items[MOST_ROOTS];
  size_t count;
};

// False if it may come from anywhere.
bool pointer_find_roots(struct ir_value *pointer, struct pointer_roots *roots);
bool pointer_has_one_root(struct ir_value *pointer);
