// The two collectives that every group instruction is built from. Each works on one scalar.
#pragma once

#include "interp/builtins/rules.h"

// Which work-items take part.
struct party {
  enum sync_scope scope;
  bool active_only;
};

// Combines values from the first work-item upward.
struct fold {
  enum ir_op op;
  SpvGroupOperation operation;
  uint32_t cluster_size; // for a clustered reduction
  uint64_t identity;     // what an exclusive scan gives the first
  bool in_half;          // the values are floats, but each step rounds to half
};

struct ir_value *collective_fold(const struct expansion *expansion, struct party party,
                                 struct fold fold, struct ir_value *value);

// The value of the work-item whose 32-bit id is `source`, or zero if that one is not taking part.
struct ir_value *collective_pick(const struct expansion *expansion, struct party party,
                                 struct ir_value *value, struct ir_value *source);
