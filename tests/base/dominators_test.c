#include "base/dominators.h"
#include "base/random.h"
#include "tests/support/unit.h"

enum { NODE_LIMIT = 12, NO_NODE = NODE_LIMIT };

// A bit for each node that the entry reaches without passing through `avoided`.
static uint32_t reached_without(const edge_list *edges, uint32_t avoided) {
  uint32_t reached = avoided != 0;
  for (int round = 0; round < NODE_LIMIT; round++)
    VECTOR_FOR_EACH (edge, edges)
      if (reached >> edge->from & 1 && edge->to != avoided)
        reached |= 1U << edge->to;
  return reached;
}

static void check_graph(struct arena *arena, uint32_t count, const edge_list *edges) {
  const struct dominance *nodes = dominators_find(arena, count, edges);
  const uint32_t reached = reached_without(edges, NO_NODE);
  for (uint32_t above = 0; above < count; above++) {
    assert_int_equal(nodes[above].position != NODE_UNREACHED, reached >> above & 1);
    const uint32_t dominated = reached & ~reached_without(edges, above);
    for (uint32_t below = 0; reached >> above & 1 && below < count; below++) {
      if (!(reached >> below & 1))
        continue;
      assert_int_equal(dominance_holds(nodes[above], nodes[below]), dominated >> below & 1);
      if (below != above && dominated >> below & 1)
        assert_true(dominated >> nodes[below].dominator & 1);
    }
  }
}

static void check_random_graphs(void *arena) {
  struct random random = {1};
  for (int trial = 0; trial < 5000; trial++) {
    const uint32_t count = 1 + (uint32_t)random_below(&random, NODE_LIMIT);
    edge_list edges = {0};
    for (uint64_t left = random_below(&random, 3 * count); left; left--)
      VECTOR_PUSH(arena, &edges,
                  (struct edge){(uint32_t)random_below(&random, count),
                                (uint32_t)random_below(&random, count)});
    check_graph(arena, count, &edges);
  }
}

TEST(a_node_dominates_those_that_cannot_be_reached_without_it) {
  struct arena *arena = arena_create();
  struct error error;
  assert_true(arena_guard(arena, check_random_graphs, arena, &error));
  arena_destroy(arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_node_dominates_those_that_cannot_be_reached_without_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
