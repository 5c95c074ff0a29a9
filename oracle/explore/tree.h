// A depth-first walk over the tree of an execution's decisions. The record is the path to the
// current leaf: a run replays it, and adds the usual option of each decision that follows.
#pragma once

#include "oracle/campaign.h"
#include "runtime/choice.h"

struct decision_tree {
  struct choice_record record;
  struct shard shard;
  uint64_t subtree; // the number of the current one of those that the shards share out
};

// After a run: whether its leaf belongs to this shard.
bool tree_owns_leaf(const struct decision_tree *tree);

// What a walk has left when it stops.
struct tree_remainder {
  uint64_t branch_count; // options on the path that are still to be tried; each has a subtree
  size_t depth;          // the number of decisions on the path
  size_t unvaried_count; // of those at its start, for which only the first option was tried
};

struct tree_remainder tree_remainder(const struct decision_tree *tree); // after a run

// Moves on to the path for the next run. False if there is none.
bool tree_advance(struct decision_tree *tree);
