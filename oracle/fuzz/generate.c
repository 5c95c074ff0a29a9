// Makes a program from a seed. Types are chosen first, and then operations that give them.
#include "base/random.h"
#include "base/vector.h"
#include "oracle/fuzz/rules.h"

#include <string.h>

enum { STATEMENTS = 11, EXPRESSION_DEPTH = 3, TRIES = 40 };

struct generator {
  struct program *program;
  struct random random;
  unsigned features;
  const struct fuzz_rule *rules;
  size_t rule_count;
  int budget; // statements still to make
};

// Where a statement stands.
struct context {
  unsigned depth;
  bool divergent, in_loop, may_leave_loop;
};

static const struct value_type word = {32, 1};

static uint64_t below(struct generator *generator, uint64_t bound) {
  return random_below(&generator->random, bound);
}

static bool one_in(struct generator *generator, uint64_t count) {
  return below(generator, count) == 0;
}

#define PICK(generator, array) (array)[below(generator, COUNT_OF(array))]

static bool has(const struct generator *generator, unsigned features) {
  return (generator->features & features) == features;
}

static bool is_llvm(const struct generator *generator) {
  return generator->program->dialect.language == FUZZ_LLVM;
}

static uint8_t vector_length(struct generator *generator) {
  static const uint8_t usual[] = {2, 2, 2, 3, 3, 4, 4, 4, 8, 16}, odd[] = {5, 6, 7};
  return has(generator, FEATURE_ODD_TYPES) && one_in(generator, 4) ? PICK(generator, odd)
                                                                   : PICK(generator, usual);
}

static struct value_type integer_type(struct generator *generator, uint8_t length) {
  static const uint8_t usual[] = {8, 16, 32, 32, 32, 64, 64};
  static const uint8_t odd[] = {3, 4, 7, 12, 24, 24, 33, 48, 63}, wide[] = {65, 96, 128};
  struct value_type type = {PICK(generator, usual), length};
  type.is_signed = !is_llvm(generator) && one_in(generator, 2);
  if (has(generator, FEATURE_ODD_TYPES) && one_in(generator, 2))
    type.bits = length == 1 && one_in(generator, 5) ? PICK(generator, wide) : PICK(generator, odd);
  return type;
}

static bool has_floats_of(const struct generator *generator, unsigned bits) {
  return bits == 32 || has(generator, bits == 16 ? FEATURE_HALF : FEATURE_DOUBLE);
}

static struct value_type float_type(struct generator *generator, uint8_t length) {
  static const uint8_t widths[] = {16, 32, 32, 32, 64, 64};
  const uint8_t bits = PICK(generator, widths);
  return (struct value_type){has_floats_of(generator, bits) ? bits : 32, length, .is_float = true};
}

static struct value_type truth_type(const struct generator *generator, uint8_t length) {
  return is_llvm(generator) ? (struct value_type){1, length}
                            : (struct value_type){32, length, .is_signed = true};
}

static struct value_type any_type(struct generator *generator) {
  const uint8_t length =
      has(generator, FEATURE_VECTORS) && one_in(generator, 2) ? vector_length(generator) : 1;
  if (has(generator, FEATURE_FLOATS) && one_in(generator, 3))
    return float_type(generator, length);
  return one_in(generator, 8) ? truth_type(generator, length) : integer_type(generator, length);
}

// A variable's type where one fits, so that values flow from one to another.
static struct value_type number_like(struct generator *generator, bool is_float, uint8_t length) {
  const struct value_type type = PICK(generator, generator->program->variables);
  if (type.is_float == is_float && type.length == length)
    return type;
  return is_float ? float_type(generator, length) : integer_type(generator, length);
}

static struct value_type same_bits(struct generator *generator, struct value_type result) {
  const uint8_t length = one_in(generator, 3) ? 1 : vector_length(generator);
  const unsigned total = (unsigned)result.bits * result.length, bits = total / length;
  const struct value_type type = {(uint8_t)bits, length, .is_signed = result.is_signed};
  const bool fits =
      bits * length == total && bits <= (length == 1 ? 128 : 64) && bits != 2 &&
      length != result.length &&
      (has(generator, FEATURE_ODD_TYPES) || (value_type_is_standard(type) && length != 3));
  return fits ? type : (struct value_type){0};
}

// It has no bits if the choice did not work out. rules.h explains the letters.
static struct value_type operand_type(struct generator *generator, char letter,
                                      struct value_type type) {
  struct value_type other = number_like(generator, type.is_float, type.length);
  switch (letter) {
  case 'E': type.length = 1; return type;
  case 'V':
  case 'L':
    type.length = vector_length(generator);
    return type.bits > 64 ? (struct value_type){0} : type;
  case 'U': return (struct value_type){type.bits, type.length};
  case 'I': return number_like(generator, false, type.length);
  case 'F': return number_like(generator, true, type.length);
  case 'N': return other.bits < type.bits ? other : (struct value_type){0};
  case 'W': return other.bits > type.bits ? other : (struct value_type){0};
  case 'X': return same_bits(generator, type);
  case 'C':
    type.is_float = type.bits > 8 && has(generator, FEATURE_FLOATS) && one_in(generator, 3) &&
                    has_floats_of(generator, type.bits);
    type.is_signed = !type.is_float && one_in(generator, 2);
    return type;
  case 'B': return truth_type(generator, type.length);
  case 'b': return truth_type(generator, 1);
  case 'i': return word;
  default: return type;
  }
}

static bool gives(const struct fuzz_rule *rule, struct value_type type) {
  const unsigned flags = rule->flags, widths = flags & (RULE_32_BITS | RULE_64_BITS);
  const unsigned kind = type.is_float    ? RULE_FLOAT
                        : type.bits == 1 ? RULE_TRUTH
                        : type.is_signed ? RULE_SIGNED
                                         : RULE_UNSIGNED;
  const unsigned width = type.bits == 32 ? RULE_32_BITS : type.bits == 64 ? RULE_64_BITS : 0;
  const unsigned excluded = (type.length > 1 ? RULE_SCALAR : RULE_VECTOR) |
                            (type.length == 3 ? RULE_NOT_3 : 0) |
                            (type.bits % 16 ? RULE_EVEN_BYTES : 0);
  return (flags & kind) && !(flags & excluded) && (!widths || (widths & width));
}

static struct node *make(struct generator *generator, enum node_kind kind, struct value_type type) {
  struct node *node = ARENA_NEW(generator->program->arena, struct node);
  *node = (struct node){kind, type, .dice = random_next(&generator->random)};
  return node;
}

static const char *pick_name(struct generator *generator, const char *names) {
  size_t count = 1;
  for (const char *space = names; (space = strchr(space, ' ')); space++)
    count++;
  for (uint64_t skipped = below(generator, count); skipped; skipped--)
    names = strchr(names, ' ') + 1;
  return arena_copy(generator->program->arena, names, strcspn(names, " "));
}

static struct node *expression(struct generator *generator, struct value_type type, unsigned depth,
                               struct context context);

// NULL if the rule does not apply.
static struct node *operation(struct generator *generator, const struct fuzz_rule *rule,
                              struct value_type type, unsigned depth, struct context context) {
  if (!has(generator, rule->feature) || !gives(rule, type) ||
      (context.divergent && (rule->flags & RULE_UNIFORM)))
    return NULL;
  struct value_type types[NODE_OPERANDS];
  for (size_t i = 0; rule->operands[i]; i++) {
    types[i] =
        rule->operands[i] == 'S' ? types[i - 1] : operand_type(generator, rule->operands[i], type);
    if (!types[i].bits)
      return NULL;
  }
  struct node *node = make(generator, NODE_OPERATION, type);
  node->rule = rule;
  node->name = pick_name(generator, rule->names);
  node->variant =
      has(generator, FEATURE_CALLS) && !(rule->flags & RULE_IN_KERNEL) && one_in(generator, 10);
  for (size_t i = 0; rule->operands[i]; i++)
    node->operands[i] = expression(generator, types[i], depth - 1, context);
  return node;
}

static struct node *condition(struct generator *generator, unsigned depth, struct context context) {
  const struct value_type truth = truth_type(generator, 1);
  struct node *node = one_in(generator, 4) ? expression(generator, truth, depth, context) : NULL;
  while (!node) {
    const struct fuzz_rule *rule = &generator->rules[below(generator, generator->rule_count)];
    node = rule->flags & RULE_COMPARES ? operation(generator, rule, truth, depth, context) : NULL;
  }
  return node;
}

static void choose_element(struct generator *generator, struct node *node, struct context context) {
  node->operands[0] = expression(generator, word, (unsigned)below(generator, 2), context);
  if (one_in(generator, 4))
    node->operands[1] = condition(generator, 1, context);
}

static struct node *leaf(struct generator *generator, struct value_type type,
                         struct context context) {
  const struct program *program = generator->program;
  const size_t start = below(generator, PROGRAM_VARIABLES);
  for (size_t i = 0, count = one_in(generator, 3) ? 0 : PROGRAM_VARIABLES; i < count; i++) {
    struct node node = {NODE_VARIABLE, type, .index = (start + i) % PROGRAM_VARIABLES};
    if (value_types_equal(program->variables[node.index], type))
      return arena_copy(program->arena, &node, sizeof node);
  }
  if (context.in_loop && value_types_equal(type, word) && one_in(generator, 2))
    return make(generator, NODE_COUNTER, type);
  struct node *node = make(generator, one_in(generator, 3) ? NODE_CONSTANT : NODE_INPUT, type);
  node->index = (unsigned)below(generator, PROGRAM_INPUT_OFFSETS);
  node->variant = one_in(generator, 5);
  return node;
}

static struct node *expression(struct generator *generator, struct value_type type, unsigned depth,
                               struct context context) {
  if (!depth || (depth < EXPRESSION_DEPTH - 1 && type.bits > 1 && one_in(generator, 2)))
    return leaf(generator, type, context);
  const unsigned field = (unsigned)below(generator, PROGRAM_FIELDS);
  if (has(generator, FEATURE_STRUCTS) && one_in(generator, 2) &&
      value_types_equal(generator->program->fields[field].type, type)) {
    struct node *node = make(generator, NODE_FIELD, type);
    node->index = field;
    choose_element(generator, node, context);
    return node;
  }
  for (unsigned attempt = 0; attempt < TRIES; attempt++) {
    const struct fuzz_rule *rule = &generator->rules[below(generator, generator->rule_count)];
    struct node *node =
        rule->flags & RULE_NO_RESULT ? NULL : operation(generator, rule, type, depth, context);
    if (node)
      return node;
  }
  return leaf(generator, type, context);
}

static struct node *output(struct generator *generator, struct node *value) {
  struct node *node =
      make(generator, node_has_result(value) ? NODE_OUTPUT : NODE_EFFECT, value->type);
  node->operands[0] = value;
  return node;
}

static struct node *statements(struct generator *generator, unsigned most, struct context context);

// Each fills in a statement, or says that none of its kind can stand here.

static bool make_assignment(struct generator *generator, struct node *node,
                            struct context context) {
  node->index = (unsigned)below(generator, PROGRAM_VARIABLES);
  node->type = generator->program->variables[node->index];
  node->operands[0] =
      expression(generator, node->type, 2 + (unsigned)one_in(generator, 3), context);
  return true;
}

// The rule comes first here, so that those for rare types have their turn.
static bool make_output(struct generator *generator, struct node *node, struct context context) {
  const struct fuzz_rule *rule = &generator->rules[below(generator, generator->rule_count)];
  for (unsigned attempt = 0; attempt < TRIES && has(generator, rule->feature); attempt++) {
    struct node *value = operation(generator, rule, any_type(generator), 2, context);
    if (value) {
      *node = *output(generator, value);
      return true;
    }
  }
  return false;
}

static bool make_field_store(struct generator *generator, struct node *node,
                             struct context context) {
  node->index = (unsigned)below(generator, PROGRAM_FIELDS);
  node->type = generator->program->fields[node->index].type;
  choose_element(generator, node, context);
  node->operands[2] = expression(generator, node->type, 1, context);
  return true;
}

static bool make_copy(struct generator *generator, struct node *node, struct context context) {
  (void)context;
  node->variant = one_in(generator, 2);
  return true;
}

static bool make_bodies(struct generator *generator, struct node *node, size_t count,
                        struct context context) {
  context.depth++;
  for (size_t i = 0; i < count; i++)
    node->bodies[i] = statements(generator, count == 1 ? 4 : 2, context);
  return true;
}

static bool make_if(struct generator *generator, struct node *node, struct context context) {
  node->operands[0] = condition(generator, 2, context);
  context.divergent = true;
  return make_bodies(generator, node, 1 + (size_t)one_in(generator, 2), context);
}

static bool make_switch(struct generator *generator, struct node *node, struct context context) {
  struct value_type type = number_like(generator, false, 1);
  node->operands[0] = expression(generator, type.bits < 4 ? word : type, 1, context);
  node->variant = one_in(generator, 2); // the first case falls through
  context.divergent = true;
  context.may_leave_loop = false; // in C, break would leave the switch
  return make_bodies(generator, node, NODE_BODIES, context);
}

static bool make_loop(struct generator *generator, struct node *node, struct context context) {
  if (context.divergent || one_in(generator, 2)) {
    node->operands[0] = expression(generator, word, 1, context);
    context.divergent = true;
  }
  node->variant = has(generator, FEATURE_LOOP_HINTS) && !one_in(generator, 4);
  context.in_loop = true;
  context.may_leave_loop = context.divergent;
  return make_bodies(generator, node, 1, context);
}

static bool make_graph(struct generator *generator, struct node *node, struct context context) {
  context.divergent = true;
  for (size_t i = 0; i < NODE_OPERANDS; i++)
    node->operands[i] = condition(generator, 1, context);
  context.in_loop = true;
  return make_bodies(generator, node, NODE_BODIES, context);
}

static bool make_jump(struct generator *generator, struct node *node, struct context context) {
  // A work-item that returns early would miss a later barrier.
  if (node->kind == NODE_RETURN ? has(generator, FEATURE_BARRIERS) || !context.depth
                                : !context.may_leave_loop)
    return false;
  node->operands[0] = condition(generator, 2, context);
  return true;
}

static const struct {
  enum node_kind kind;
  unsigned feature, weight;
  bool nests;
  bool (*fill)(struct generator *generator, struct node *node, struct context context);
} makers[] = {
    {NODE_ASSIGN, 0, 8, false, make_assignment},
    {NODE_OUTPUT, 0, 8, false, make_output},
    {NODE_SET_FIELD, FEATURE_STRUCTS, 6, false, make_field_store},
    {NODE_COPY, FEATURE_STRUCTS, 1, false, make_copy},
    {NODE_IF, FEATURE_BRANCHES, 4, true, make_if},
    {NODE_SWITCH, FEATURE_BRANCHES, 2, true, make_switch},
    {NODE_LOOP, FEATURE_LOOPS, 4, true, make_loop},
    {NODE_GRAPH, FEATURE_GOTOS, 2, true, make_graph},
    {NODE_BREAK, FEATURE_LOOPS, 3, false, make_jump},
    {NODE_CONTINUE, FEATURE_LOOPS, 2, false, make_jump},
    {NODE_RETURN, FEATURE_BRANCHES, 1, false, make_jump},
};

static struct node *statement(struct generator *generator, struct context context) {
  enum { HEAVIEST = 8 };
  for (generator->budget--;;) {
    const size_t i = below(generator, COUNT_OF(makers));
    if (below(generator, HEAVIEST) >= makers[i].weight || !has(generator, makers[i].feature) ||
        (makers[i].nests && (context.depth == PROGRAM_DEPTH || generator->budget <= 0)))
      continue;
    struct node *node = make(generator, makers[i].kind, word);
    if (makers[i].fill(generator, node, context))
      return node;
  }
}

static struct node *statements(struct generator *generator, unsigned most, struct context context) {
  struct node *first = NULL, **end = &first;
  for (uint64_t count = 1 + below(generator, most); count && generator->budget > 0; count--) {
    *end = statement(generator, context);
    end = &(*end)->next;
  }
  return first;
}

static void choose_types(struct generator *generator) {
  struct program *program = generator->program;
  for (size_t i = 0; i < PROGRAM_VARIABLES; i++)
    program->variables[i] = !i                     ? word
                            : one_in(generator, 4) ? program->variables[i - 1]
                                                   : any_type(generator);
  for (size_t i = 0; i < PROGRAM_FIELDS; i++) {
    // In memory, the elements of other vectors are packed bit by bit.
    struct value_type type = PICK(generator, program->variables);
    type.length = value_type_is_standard(type) ? type.length : 1;
    program->fields[i] = (struct program_field){type, 1 + (unsigned)below(generator, 5)};
  }
  program->packed = one_in(generator, 4);
  program->blocks_reversed = has(generator, FEATURE_GOTOS) && one_in(generator, 4);
}

// Shows each variable and field that a statement writes.
static void output_results(struct generator *generator, struct node **end) {
  const struct program *program = generator->program;
  const struct usage usage = node_usage(program->body);
  for (unsigned i = 0; i < PROGRAM_VARIABLES + PROGRAM_FIELDS; i++) {
    const bool is_field = i >= PROGRAM_VARIABLES;
    const unsigned index = is_field ? i - PROGRAM_VARIABLES : i;
    if (!((is_field ? usage.fields_written : usage.written) >> index & 1))
      continue;
    struct node *value = make(generator, is_field ? NODE_FIELD : NODE_VARIABLE,
                              is_field ? program->fields[index].type : program->variables[index]);
    value->index = index;
    if (is_field)
      choose_element(generator, value, (struct context){0});
    *end = output(generator, value);
    end = &(*end)->next;
  }
}

struct program *program_generate(struct arena *arena, struct dialect dialect, unsigned features,
                                 uint64_t seed) {
  struct program *program = ARENA_NEW(arena, struct program);
  *program = (struct program){arena, dialect, .has_random_output = true};
  struct generator generator = {program, {seed}, .budget = STATEMENTS};
  generator.features = features & ((unsigned)random_next(&generator.random) | FEATURE_PIPES |
                                   FEATURE_HALF | FEATURE_DOUBLE);
  if (is_llvm(&generator) || !dialect.has_pipes)
    generator.features &= ~(unsigned)FEATURE_PIPES;
  if (one_in(&generator, 2)) // diff cannot say where a program that freezes poison went wrong
    generator.features &= ~(unsigned)FEATURE_POISON;
  if (dialect.optimized_after) // the optimiser uses hints up
    generator.features &= ~(unsigned)FEATURE_LOOP_HINTS;
  if (!is_llvm(&generator))
    generator.features &= ~(unsigned)FEATURE_ODD_TYPES;
  generator.rules = is_llvm(&generator) ? rules_llvm : rules_opencl;
  while (generator.rules[generator.rule_count].names)
    generator.rule_count++;
  choose_types(&generator);
  // So that there is something to compare even if every work-item returns early.
  program->body =
      output(&generator, expression(&generator, any_type(&generator), 2, (struct context){0}));
  struct node **end = &program->body->next;
  for (; generator.budget > 0; end = &(*end)->next)
    *end = statement(&generator, (struct context){0});
  output_results(&generator, end);
  return program;
}
