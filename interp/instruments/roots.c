#include "interp/instruments/roots.h"

enum { MOST_VISITS = 128 };

struct root_search {
  struct pointer_roots *roots;
  const struct ir_value *visited[MOST_VISITS];
  size_t visit_count;
};

static bool add_root(struct pointer_roots *roots, struct pointer_root root) {
  for (size_t i = 0; i < roots->count; i++)
    if (roots->items[i].variable == root.variable && roots->items[i].input == root.input)
      return true;
  if (roots->count == MOST_ROOTS)
    return false;
  roots->items[roots->count++] = root;
  return true;
}

static bool visit(struct root_search *search, struct ir_value *pointer) {
  for (size_t i = 0; i < search->visit_count; i++)
    if (search->visited[i] == pointer)
      return true;
  if (search->visit_count == MOST_VISITS)
    return false;
  search->visited[search->visit_count++] = pointer;
  switch (pointer->op) {
  case IR_OBJECT: return add_root(search->roots, (struct pointer_root){pointer->variable});
  case IR_INPUT:
    return add_root(search->roots, (struct pointer_root){.input = (uint32_t)pointer->constant});
  case IR_OFFSET: return visit(search, ir_operand(pointer, 0));
  case IR_SELECT:
  case IR_PHI:
    for (uint32_t i = pointer->op == IR_SELECT; i < pointer->operand_count; i++)
      if (!visit(search, ir_operand(pointer, i)))
        return false;
    return true;
  default: return false;
  }
}

bool pointer_find_roots(struct ir_value *pointer, struct pointer_roots *roots) {
  struct root_search search = {.roots = roots};
  roots->count = 0;
  return visit(&search, pointer);
}

bool pointer_has_one_root(struct ir_value *pointer) {
  struct pointer_roots roots;
  return pointer_find_roots(pointer, &roots) && roots.count == 1;
}
