// Finds the kernel that a user's name stands for.
#pragma once

#include "runtime/engine.h"

struct kernel_choice {
  const char *name;    // a symbol, as it stands or demangled; NULL for a program's only kernel
  bool may_be_part;    // of one kernel's name, if it is the whole of none
  const char *program; // for messages,
  const char *option;  // and so is this: how a name is given
};

// NULL if there is no such kernel, or there are several. The error then lists the candidates.
const struct signature *kernel_names_find(const struct signature *signatures, size_t count,
                                          struct kernel_choice choice, struct error *error);
