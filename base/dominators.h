// The dominators of a control-flow graph. Nodes are numbered from 0, which is the entry.
// The arena owns the result, and the caller holds its guard.
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct edge {
  uint32_t from, to;
};

typedef VECTOR(struct edge) edge_list;

enum { NODE_UNREACHED = UINT32_MAX };

// What is found of one node. The other members mean nothing if it is unreached.
struct dominance {
  uint32_t position;     // in reverse postorder, or NODE_UNREACHED
  uint32_t dominator;    // the nearest; the entry is its own
  uint32_t enter, leave; // a range that holds the ranges of all that it dominates
};

// One for each node. Of two successors, the one listed first comes first where there is a choice.
const struct dominance *dominators_find(struct arena *arena, uint32_t node_count,
                                        const edge_list *edges);

static inline bool dominance_holds(struct dominance above, struct dominance below) {
  return above.enter <= below.enter && below.enter < above.leave;
}
