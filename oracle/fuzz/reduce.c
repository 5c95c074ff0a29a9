#include "oracle/fuzz/reduce.h"

#include "frontend/words.h"

#include <stdlib.h>
#include <string.h>

struct program_reducer {
  struct program *program;
  enum trial_outcome (*test)(void *context);
  void *context;
  bool changed, stopped;
};

static bool still_shows(struct program_reducer *reducer) {
  const enum trial_outcome outcome =
      reducer->stopped ? TRIAL_STOP : reducer->test(reducer->context);
  reducer->stopped = outcome == TRIAL_STOP;
  reducer->changed |= outcome == TRIAL_KEPT;
  return outcome == TRIAL_KEPT;
}

static bool try_link(struct program_reducer *reducer, struct node **link,
                     struct node *replacement) {
  struct node *before = *link;
  *link = replacement;
  if (still_shows(reducer))
    return true;
  *link = before;
  return false;
}

static bool try_node(struct program_reducer *reducer, struct node **link, struct node replacement) {
  return try_link(reducer, link,
                  arena_copy(reducer->program->arena, &replacement, sizeof replacement));
}

static void try_clearing(struct program_reducer *reducer, bool *flag) {
  if (*flag) {
    *flag = false;
    *flag = !still_shows(reducer);
  }
}

// Drops runs of statements, from long to short.
static void drop_statements(struct program_reducer *reducer, struct node **list) {
  size_t count = 0;
  for (const struct node *node = *list; node; node = node->next)
    count++;
  for (size_t run = (count + 1) / 2; run; run = run > 1 ? (run + 1) / 2 : 0) {
    for (struct node **link = list; *link && !reducer->stopped;) {
      struct node **end = link;
      for (size_t i = 0; i < run && *end; i++)
        end = &(*end)->next;
      if (!try_link(reducer, link, *end))
        link = end;
    }
  }
}

static bool try_unwrapping(struct program_reducer *reducer, struct node **link) {
  const struct node *statement = *link;
  for (size_t i = 0; i < NODE_BODIES; i++) {
    struct node *last = statement->bodies[i];
    if (!last)
      continue;
    while (last->next)
      last = last->next;
    last->next = statement->next;
    if (try_link(reducer, link, statement->bodies[i]))
      return true;
    last->next = NULL;
  }
  return false;
}

// Puts in a statement's place the output of one of its operands, or of one of an output's.
static bool try_showing_part(struct program_reducer *reducer, struct node **link) {
  const struct node *statement = *link;
  const bool shows = statement->kind == NODE_OUTPUT || statement->kind == NODE_EFFECT;
  struct node *const *parts = shows ? statement->operands[0]->operands : statement->operands;
  for (size_t i = 0; i < NODE_OPERANDS; i++)
    if (parts[i] &&
        try_node(reducer, link,
                 (struct node){NODE_OUTPUT, .operands = {parts[i]}, .next = statement->next}))
      return true;
  return false;
}

static void reduce_statements(struct program_reducer *reducer, struct node **list) {
  drop_statements(reducer, list);
  for (struct node **link = list; *link; link = &(*link)->next) {
    while (try_unwrapping(reducer, link) || try_showing_part(reducer, link))
      ;
    for (size_t i = 0; i < NODE_BODIES; i++)
      reduce_statements(reducer, &(*link)->bodies[i]);
  }
}

static bool try_operand(struct program_reducer *reducer, struct node **link) {
  const struct node *node = *link;
  for (size_t i = 0; i < NODE_OPERANDS; i++)
    if (node->operands[i] && value_types_equal(node->operands[i]->type, node->type) &&
        try_link(reducer, link, node->operands[i]))
      return true;
  return false;
}

// A constant takes no line at all, but an input is more likely to keep a wrong result.
static bool try_leaf(struct program_reducer *reducer, struct node **link, size_t position) {
  const struct node *node = *link;
  const unsigned offset = (unsigned)position;
  if (node->kind == NODE_CONSTANT)
    return node->type.length > 1 && !node->variant &&
           try_node(reducer, link,
                    (struct node){NODE_CONSTANT, node->type, .variant = true, .dice = 1});
  if ((node->kind != NODE_INPUT || (node->index && !offset)) &&
      try_node(reducer, link, (struct node){NODE_INPUT, node->type, .index = offset}))
    return true;
  for (uint64_t dice = 1; dice <= 2; dice++)
    if (try_node(reducer, link,
                 (struct node){NODE_CONSTANT, node->type, .variant = true, .dice = dice}))
      return true;
  return false;
}

static void reduce_operands(struct program_reducer *reducer, struct node *parent) {
  for (size_t i = 0; i < NODE_OPERANDS; i++) {
    struct node **link = &parent->operands[i];
    const bool optional =
        parent->kind == NODE_LOOP ||
        (i == 1 && (parent->kind == NODE_FIELD || parent->kind == NODE_SET_FIELD));
    if (!*link || (optional && try_link(reducer, link, NULL)))
      continue;
    while (node_has_result(*link) && (try_leaf(reducer, link, i) || try_operand(reducer, link)))
      ;
    if ((*link)->kind == NODE_OPERATION)
      try_clearing(reducer, &(*link)->variant);
    reduce_operands(reducer, *link);
  }
}

static void reduce_expressions(struct program_reducer *reducer, struct node *list) {
  for (struct node *statement = list; statement; statement = statement->next) {
    reduce_operands(reducer, statement);
    if (statement->kind == NODE_LOOP)
      try_clearing(reducer, &statement->variant);
    for (size_t i = 0; i < NODE_BODIES; i++)
      reduce_expressions(reducer, statement->bodies[i]);
  }
}

bool program_reduce(struct program *program, enum trial_outcome (*test)(void *context),
                    void *context) {
  struct program_reducer reducer = {program, test, context, .changed = true};
  while (reducer.changed && !reducer.stopped) {
    reducer.changed = false;
    reduce_statements(&reducer, &program->body);
    reduce_expressions(&reducer, program->body);
    try_clearing(&reducer, &program->blocks_reversed);
    try_clearing(&reducer, &program->packed);
    try_clearing(&reducer, &program->has_random_output);
  }
  return !reducer.stopped;
}

struct label_list {
  struct arena *arena;
  struct words labels;
};

static bool has_label(const struct words *labels, const char *label) {
  VECTOR_FOR_EACH (known, labels)
    if (strcmp(*known, label) == 0)
      return true;
  return false;
}

static void collect_label(struct node *node, void *context) {
  struct label_list *list = context;
  if (!node_label(node))
    return;
  const char *label = arena_format(list->arena, "%s%s", node_label(node), node_label_suffix(node));
  if (!has_label(&list->labels, label))
    words_add(list->arena, &list->labels, label);
}

static int compare_labels(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *program_labels(const struct program *program) {
  struct label_list list = {program->arena};
  node_walk(program->body, collect_label, &list);
  if (list.labels.count)
    qsort((void *)list.labels.items, list.labels.count, sizeof *list.labels.items, compare_labels);
  const char *joined = "";
  VECTOR_FOR_EACH (label, &list.labels)
    joined = arena_format(program->arena, "%s%s%s", joined, *joined ? " " : "", *label);
  return joined;
}

struct label_search {
  const char *label;
  bool is_found;
};

// A label without a suffix stands for all types.
static bool is_labelled(const struct node *node, const char *label) {
  return node_label(node) && text_skip(&label, node_label(node)) &&
         (!*label || strcmp(label, node_label_suffix(node)) == 0);
}

static void find_label(struct node *node, void *context) {
  struct label_search *search = context;
  search->is_found |= is_labelled(node, search->label);
}

static void remove_if_labelled(struct node *node, void *context) {
  const struct label_search *search = context;
  const bool is_statement = node->kind >= NODE_ASSIGN;
  if (!is_labelled(node->kind == NODE_EFFECT ? node->operands[0] : node, search->label))
    return;
  // With no body and no operand, a loop does nothing.
  *node = is_statement ? (struct node){NODE_LOOP, .next = node->next}
                       : (struct node){NODE_INPUT, node->type};
}

bool program_remove_labelled(struct program *program, const char *labels) {
  struct words wanted = {0};
  words_split(program->arena, &wanted, labels);
  VECTOR_FOR_EACH (label, &wanted) {
    struct label_search search = {*label};
    node_walk(program->body, find_label, &search);
    if (!search.is_found)
      return false;
  }
  VECTOR_FOR_EACH (label, &wanted)
    node_walk(program->body, remove_if_labelled, &(struct label_search){*label});
  return wanted.count;
}
