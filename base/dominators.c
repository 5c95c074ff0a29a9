// After Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#include "base/dominators.h"

// Each node's edges are a list, from the last to the first. A link is an edge's index plus one.
struct links {
  uint32_t out, in;
};

struct dominator_search {
  struct arena *arena;
  const struct edge *edges;
  struct links *heads, *nexts; // by node, and by edge
  struct dominance *nodes;
  uint32_t *sorted; // the nodes that are reached, in reverse postorder
  uint32_t reached_count;
  uint64_t *passed, join; // by node: the last join for which a walk up the tree passed it
};

static void link_edges(const struct dominator_search *search, size_t count) {
  for (uint32_t index = 0; index < count; index++) {
    uint32_t *out = &search->heads[search->edges[index].from].out;
    uint32_t *in = &search->heads[search->edges[index].to].in;
    search->nexts[index] = (struct links){*out, *in};
    *out = *in = index + 1;
  }
}

// Uses up the lists of outgoing edges.
static void sort_in_reverse_postorder(struct dominator_search *search, uint32_t node_count) {
  uint32_t *stack = ARENA_ARRAY(search->arena, uint32_t, node_count);
  uint32_t depth = 1, first = node_count;
  search->nodes[0].position = 0;
  while (depth) {
    uint32_t *link = &search->heads[stack[depth - 1]].out;
    if (!*link) {
      search->sorted[--first] = stack[--depth];
      continue;
    }
    const uint32_t next = search->edges[*link - 1].to;
    *link = search->nexts[*link - 1].out;
    if (search->nodes[next].position == NODE_UNREACHED) {
      search->nodes[next].position = 0;
      stack[depth++] = next;
    }
  }
  search->sorted += first;
  search->reached_count = node_count - first;
  for (uint32_t position = 0; position < search->reached_count; position++)
    search->nodes[search->sorted[position]].position = position;
}

// A node already passed is below `so_far`, so the many predecessors of one join share one walk.
static uint32_t common_dominator(const struct dominator_search *search, uint32_t so_far,
                                 uint32_t next) {
  const struct dominance *nodes = search->nodes;
  while (so_far != next && search->passed[next] != search->join) {
    uint32_t *lower = nodes[so_far].position > nodes[next].position ? &so_far : &next;
    search->passed[*lower] = search->join;
    *lower = nodes[*lower].dominator;
  }
  return so_far;
}

static bool improve_dominator(struct dominator_search *search, uint32_t node) {
  uint32_t dominator = NODE_UNREACHED;
  search->join++;
  for (uint32_t link = search->heads[node].in; link; link = search->nexts[link - 1].in) {
    const uint32_t from = search->edges[link - 1].from;
    if (search->nodes[from].dominator != NODE_UNREACHED)
      dominator = dominator == NODE_UNREACHED ? from : common_dominator(search, dominator, from);
  }
  const bool changed = dominator != search->nodes[node].dominator;
  search->nodes[node].dominator = dominator;
  return changed;
}

static void number_tree(const struct dominator_search *search, uint32_t node_count) {
  uint32_t *below = ARENA_ARRAY(search->arena, uint32_t, node_count);
  for (uint32_t position = search->reached_count; position-- > 1;) {
    const uint32_t node = search->sorted[position];
    below[search->nodes[node].dominator] += below[node] + 1;
  }
  search->nodes[0].leave = 1;
  for (uint32_t position = 1; position < search->reached_count; position++) {
    struct dominance *node = &search->nodes[search->sorted[position]];
    node->enter = search->nodes[node->dominator].leave;
    node->leave = node->enter + 1;
    search->nodes[node->dominator].leave += below[search->sorted[position]] + 1;
  }
}

const struct dominance *dominators_find(struct arena *arena, uint32_t node_count,
                                        const edge_list *edges) {
  struct dominator_search search = {.arena = arena,
                                    .edges = edges->items,
                                    .heads = ARENA_ARRAY(arena, struct links, node_count),
                                    .nexts = ARENA_ARRAY(arena, struct links, edges->count),
                                    .nodes = ARENA_ARRAY(arena, struct dominance, node_count),
                                    .sorted = ARENA_ARRAY(arena, uint32_t, node_count),
                                    .passed = ARENA_ARRAY(arena, uint64_t, node_count)};
  for (uint32_t node = 0; node < node_count; node++)
    search.nodes[node] = (struct dominance){NODE_UNREACHED, node ? NODE_UNREACHED : 0};
  link_edges(&search, edges->count);
  sort_in_reverse_postorder(&search, node_count);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t position = 1; position < search.reached_count; position++)
      changed |= improve_dominator(&search, search.sorted[position]);
  }
  number_tree(&search, node_count);
  return search.nodes;
}
