#include "oracle/fuzz/program.h"

#include "oracle/fuzz/rules.h"

#include <ctype.h>
#include <string.h>

bool node_has_result(const struct node *node) {
  return !node->rule || !(node->rule->flags & RULE_NO_RESULT);
}

bool value_type_is_standard(struct value_type type) {
  return type.bits >= 8 && type.bits <= 64 && !(type.bits & (type.bits - 1)) &&
         (type.length == 3 || !(type.length & (type.length - 1)));
}

static const char hinted_loop[] = "hinted-loop";
static const char *const labels[NODE_KIND_COUNT] = {
    [NODE_FIELD] = "field",   [NODE_SET_FIELD] = "field", [NODE_COPY] = "copy",
    [NODE_IF] = "if",         [NODE_SWITCH] = "switch",   [NODE_LOOP] = "loop",
    [NODE_GRAPH] = "goto",    [NODE_BREAK] = "break",     [NODE_CONTINUE] = "continue",
    [NODE_RETURN] = "return",
};

const char *node_label(const struct node *node) {
  if (node->kind == NODE_LOOP && node->variant)
    return hinted_loop;
  return node->kind == NODE_OPERATION ? node->name : labels[node->kind];
}

static bool is_odd(struct value_type type) {
  type.bits = type.bits == 1 ? 8 : type.bits;
  return !value_type_is_standard(type);
}

// A comparison always gives i1 and a select always takes it, so those do not count.
const char *node_label_suffix(const struct node *node) {
  if (node->kind != NODE_OPERATION)
    return "";
  bool has_truth = node->type.bits == 1 && !(node->rule->flags & RULE_COMPARES);
  bool has_odd = is_odd(node->type);
  for (size_t i = 0; i < NODE_OPERANDS && node->operands[i]; i++) {
    has_truth |= node->operands[i]->type.bits == 1 && tolower(node->rule->operands[i]) != 'b';
    has_odd |= is_odd(node->operands[i]->type);
  }
  return has_odd ? "@odd" : has_truth ? "@bool" : "";
}

static bool is_among(const char *label, size_t length, const char *names) {
  while (names && *names) {
    const size_t name_length = strcspn(names, " ");
    if (name_length == length && strncmp(names, label, length) == 0)
      return true;
    names += name_length + (names[name_length] != '\0');
  }
  return false;
}

bool label_exists(const char *label) {
  const size_t length = strcspn(label, "@");
  bool exists = is_among(label, length, hinted_loop);
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    exists |= is_among(label, length, labels[i]);
  for (const struct fuzz_rule *rule = rules_opencl; rule->names; rule++)
    exists |= is_among(label, length, rule->names);
  for (const struct fuzz_rule *rule = rules_llvm; rule->names; rule++)
    exists |= is_among(label, length, rule->names);
  const char *suffix = label + length;
  return exists && (!*suffix || is_among(suffix, strlen(suffix), "@odd @bool"));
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
