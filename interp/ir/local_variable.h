// A variable in local memory, which may have an initializer.
#pragma once

#include "interp/ir/ir.h"

// The ir_variable of every variable in local memory is the start of one of these.
struct local_variable {
  struct ir_variable variable;
  const uint8_t *initial; // what each work-group finds in it, or NULL
};

// NULL for no variable, for one that has no initializer, and for one in other memory.
static inline const uint8_t *local_initial_bytes(const struct ir_variable *variable) {
  if (!variable || variable->space != SPACE_LOCAL)
    return NULL;
  return ((const struct local_variable *)variable)->initial;
}

// What a private variable takes in each lane.
static inline uint64_t variable_room(const struct ir_variable *variable) {
  return (variable->size + 3) / 4 * 4;
}
