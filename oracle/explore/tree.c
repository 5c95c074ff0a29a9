#include "oracle/explore/tree.h"

enum { SUBTREES_PER_SHARD = 16 };

static uint64_t option_count(const struct decision *decision) {
  return decision->count - decision->last_is_lazy;
}

// How many of the path's decisions all shards walk. They lead to a subtree.
static size_t shared_depth(const struct decision_tree *tree) {
  size_t depth = 0;
  for (double width = 1; tree->shard.count > 1 && depth < tree->record.decisions.count &&
                         width < (double)tree->shard.count * SUBTREES_PER_SHARD;
       depth++)
    width *= (double)tree->record.decisions.items[depth].count;
  return depth;
}

bool tree_owns_leaf(const struct decision_tree *tree) {
  return tree->shard.count <= 1 || tree->subtree % tree->shard.count == tree->shard.index;
}

bool tree_advance(struct decision_tree *tree) {
  struct decision *decisions = tree->record.decisions.items;
  const size_t shared = shared_depth(tree);
  for (size_t i = 0; i < shared; i++)
    decisions[i].last_is_lazy = false; // another shard's subtree may demand it
  size_t depth = tree_owns_leaf(tree) ? tree->record.decisions.count : shared;
  while (depth > 0 && decisions[depth - 1].picked + 1 >= option_count(&decisions[depth - 1]))
    depth--;
  tree->record.decisions.count = depth;
  if (depth == 0)
    return false;
  decisions[depth - 1].picked++;
  if (depth <= shared)
    tree->subtree++;
  return true;
}

struct tree_remainder tree_remainder(const struct decision_tree *tree) {
  struct tree_remainder remainder = {.depth = tree->record.decisions.count};
  bool is_varied = false;
  VECTOR_FOR_EACH (decision, &tree->record.decisions) {
    remainder.branch_count += option_count(decision) - 1 - decision->picked;
    is_varied |= decision->picked > 0;
    remainder.unvaried_count += !is_varied;
  }
  return remainder;
}
