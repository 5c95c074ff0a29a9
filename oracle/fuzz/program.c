#include "oracle/fuzz/program.h"

#include "oracle/fuzz/rules.h"

bool node_has_result(const struct node *node) {
  return !node->rule || !(node->rule->flags & RULE_NO_RESULT);
}

const char *node_label(const struct node *node) {
  static const char *const labels[NODE_KIND_COUNT] = {
      [NODE_FIELD] = "field",   [NODE_SET_FIELD] = "field", [NODE_COPY] = "copy",
      [NODE_IF] = "if",         [NODE_SWITCH] = "switch",   [NODE_LOOP] = "loop",
      [NODE_GRAPH] = "goto",    [NODE_BREAK] = "break",     [NODE_CONTINUE] = "continue",
      [NODE_RETURN] = "return",
  };
  return node->kind == NODE_OPERATION ? node->name : labels[node->kind];
}

void node_walk(struct node *list, void (*visit)(struct node *node, void *context), void *context) {
  for (struct node *node = list; node; node = node->next) {
    visit(node, context);
    for (size_t i = 0; i < NODE_OPERANDS; i++)
      node_walk(node->operands[i], visit, context);
    for (size_t i = 0; i < NODE_BODIES; i++)
      node_walk(node->bodies[i], visit, context);
  }
}

static void note_usage(struct node *node, void *context) {
  struct usage *usage = context;
  usage->read |= node->kind == NODE_VARIABLE ? 1U << node->index : 0;
  usage->written |= node->kind == NODE_ASSIGN ? 1U << node->index : 0;
  usage->fields_written |= node->kind == NODE_SET_FIELD ? 1U << node->index : 0;
  usage->records |=
      node->kind == NODE_FIELD || node->kind == NODE_SET_FIELD || node->kind == NODE_COPY;
}

struct usage node_usage(struct node *list) {
  struct usage usage = {0};
  node_walk(list, note_usage, &usage);
  return usage;
}
