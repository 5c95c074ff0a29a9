// Reads an expression, by precedence climbing.
#include "debugger/values/expression.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_LIMIT = 200 };

struct expression_parser {
  struct symbols *symbols;
  const char *text, *next;
  unsigned depth;
  struct expression *result;
};

// A token comes before those that it starts with.
static const struct binary_rule {
  const char *token;
  enum expression_operation op;
  unsigned precedence;
} BINARY[] = {
    {"||", OP_LOGICAL_OR, 1},
    {"&&", OP_LOGICAL_AND, 2},
    {"|", OP_OR, 3},
    {"^", OP_XOR, 4},
    {"&", OP_AND, 5},
    {"==", OP_EQUAL, 6},
    {"!=", OP_UNEQUAL, 6},
    {"<<", OP_SHIFT_LEFT, 8},
    {">>", OP_SHIFT_RIGHT, 8},
    {"<=", OP_LESS_EQUAL, 7},
    {">=", OP_GREATER_EQUAL, 7},
    {"<", OP_LESS, 7},
    {">", OP_GREATER, 7},
    {"@", OP_REPEAT, 9},
    {"+", OP_ADD, 10},
    {"-", OP_SUBTRACT, 10},
    {"*", OP_MULTIPLY, 11},
    {"/", OP_DIVIDE, 11},
    {"%", OP_REMAINDER, 11},
};

static struct expression *parse_conditional(struct expression_parser *parser);
static struct expression *parse_unary(struct expression_parser *parser);

static char peek(struct expression_parser *parser) {
  while (isspace((unsigned char)*parser->next))
    parser->next++;
  return *parser->next;
}

static _Noreturn void fail_here(struct expression_parser *parser, const char *expected) {
  struct arena *arena = parser->symbols->arena;
  if (peek(parser) == '=')
    arena_fail(arena, "'%s' assigns, but the debugger only reads; == compares", parser->text);
  if (!*parser->next)
    arena_fail(arena, "expected %s at the end of '%s'", expected, parser->text);
  arena_fail(arena, "expected %s before '%s'", expected, parser->next);
}

static bool take(struct expression_parser *parser, const char *token) {
  peek(parser);
  return text_skip(&parser->next, token);
}

static void require(struct expression_parser *parser, const char *token) {
  if (!take(parser, token))
    fail_here(parser, arena_format(parser->symbols->arena, "'%s'", token));
}

// NULL if no name comes next. SPIR-V's ids are names too.
static const char *take_name(struct expression_parser *parser) {
  const char first = peek(parser), *start = parser->next;
  if (!isalpha((unsigned char)first) && first != '_' && first != '%' && !(first & 0x80))
    return NULL;
  do
    parser->next++;
  while (isalnum((unsigned char)*parser->next) || *parser->next == '_' || *parser->next & 0x80 ||
         (first == '%' && *parser->next == '.' && !isdigit((unsigned char)start[1])));
  const bool is_named_id = first == '%' && !isdigit((unsigned char)start[1]);
  start += is_named_id;
  return arena_copy(parser->symbols->arena, start, (size_t)(parser->next - start));
}

static struct expression *make(struct expression_parser *parser, struct expression node) {
  node.names_variable = node.op == OP_NAME;
  for (size_t index = 0; index < EXPRESSION_MAX_OPERANDS && node.operands[index]; index++) {
    node.names_variable |= node.operands[index]->names_variable;
    if (node.operands[index]->height >= node.height)
      node.height = node.operands[index]->height + 1;
  }
  if (node.height > DEPTH_LIMIT)
    arena_fail(parser->symbols->arena, "the expression nests more than %d deep", DEPTH_LIMIT);
  return arena_copy(parser->symbols->arena, &node, sizeof node);
}

static struct expression *literal(struct expression_parser *parser, struct value value) {
  return make(parser, (struct expression){OP_LITERAL, .type = value.type, .bits = value.bits});
}

static struct expression *parse_number(struct expression_parser *parser) {
  char *integer_end, *real_end;
  errno = 0;
  const uint64_t bits = strtoull(parser->next, &integer_end, 0);
  const bool overflows = errno != 0, is_decimal = *parser->next != '0';
  const double real = strtod(parser->next, &real_end);
  if (real_end > integer_end && strchr(".eEpP", *integer_end)) {
    const int suffix = tolower((unsigned char)*real_end);
    const size_t size = suffix == 'f' ? 4 : suffix == 'h' ? 2 : 8;
    const double number = size == 4 ? strtof(parser->next, NULL) : real;
    parser->next = real_end + (size < 8);
    return literal(parser, value_real(source_number(SOURCE_FLOAT, size), number));
  }
  if (overflows)
    arena_fail(parser->symbols->arena, "the number at '%s' does not fit 64 bits", parser->next);
  const size_t suffix = strspn(integer_end, "uUlL");
  const bool says_unsigned = strcspn(integer_end, "uU") < suffix;
  const bool is_long = strcspn(integer_end, "lL") < suffix ||
                       bits > (says_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX);
  const bool is_unsigned = says_unsigned || bits > (is_long ? (uint64_t)INT64_MAX : INT32_MAX);
  parser->next = integer_end + suffix;
  return literal(parser, value_integer(source_number(is_unsigned ? SOURCE_UNSIGNED : SOURCE_SIGNED,
                                                     is_long ? 8 : 4),
                                       bits));
}

static struct expression *parse_character(struct expression_parser *parser) {
  static const char LETTERS[] = "abfnrtv", CODES[] = "\a\b\f\n\r\t\v";
  const char *next = parser->next + 1;
  const bool is_escaped = text_skip(&next, "\\");
  const char *letter = is_escaped && *next ? strchr(LETTERS, *next) : NULL;
  long code = letter ? CODES[letter - LETTERS] : *next;
  parser->next = next + (*next != 0);
  if (is_escaped && (*next == 'x' || isdigit((unsigned char)*next))) {
    char *end;
    code = strtol(next + (*next == 'x'), &end, *next == 'x' ? 16 : 8);
    parser->next = end;
  }
  require(parser, "'");
  return literal(parser, value_integer(source_number(SOURCE_SIGNED, 4), (uint64_t)(int8_t)code));
}

// OpenCL C's macros that a condition is likely to need.
static const struct constant {
  const char *name;
  enum source_kind kind;
  size_t size;
  uint64_t bits;
  double real;
} CONSTANTS[] = {
    {"true", SOURCE_BOOL, 1, 1},
    {"false", SOURCE_BOOL, 1, 0},
    {"NULL", SOURCE_SIGNED, 4, 0},
    {"INT_MIN", SOURCE_SIGNED, 4, (uint64_t)INT32_MIN},
    {"INT_MAX", SOURCE_SIGNED, 4, INT32_MAX},
    {"UINT_MAX", SOURCE_UNSIGNED, 4, UINT32_MAX},
    {"LONG_MIN", SOURCE_SIGNED, 8, (uint64_t)INT64_MIN},
    {"LONG_MAX", SOURCE_SIGNED, 8, INT64_MAX},
    {"ULONG_MAX", SOURCE_UNSIGNED, 8, UINT64_MAX},
    {"INFINITY", SOURCE_FLOAT, 4, .real = INFINITY},
    {"NAN", SOURCE_FLOAT, 4, .real = NAN},
    {"FLT_MIN", SOURCE_FLOAT, 4, .real = FLT_MIN},
    {"FLT_MAX", SOURCE_FLOAT, 4, .real = FLT_MAX},
    {"FLT_EPSILON", SOURCE_FLOAT, 4, .real = FLT_EPSILON},
    {"M_PI_F", SOURCE_FLOAT, 4, .real = M_PI},
    {"M_PI", SOURCE_FLOAT, 8, .real = M_PI},
};

static struct expression *parse_name(struct expression_parser *parser, const char *name) {
  for (const struct constant *row = CONSTANTS; row < CONSTANTS + COUNT_OF(CONSTANTS); row++) {
    if (strcmp(name, row->name) != 0)
      continue;
    const struct source_type *type = source_number(row->kind, row->size);
    return literal(parser, row->kind == SOURCE_FLOAT ? value_real(type, row->real)
                                                     : value_integer(type, row->bits));
  }
  if (!take(parser, "("))
    return make(parser, (struct expression){OP_NAME, .name = name});
  struct expression call = {OP_CALL, .name = name};
  for (size_t count = 0; !take(parser, ")"); count++) {
    if (count == EXPRESSION_MAX_OPERANDS || (count && !take(parser, ",")))
      fail_here(parser, "')'");
    call.operands[count] = parse_conditional(parser);
  }
  return make(parser, call);
}

static struct expression *parse_primary(struct expression_parser *parser) {
  const char first = peek(parser), *next = parser->next;
  if (isdigit((unsigned char)first) || (first == '.' && isdigit((unsigned char)next[1])))
    return parse_number(parser);
  if (first == '\'')
    return parse_character(parser);
  if (take(parser, "(")) {
    struct expression *inner = parse_conditional(parser);
    require(parser, ")");
    return inner;
  }
  const char *name = take_name(parser);
  if (!name)
    fail_here(parser, "a value");
  return parse_name(parser, name);
}

static void refuse_increment(struct expression_parser *parser) {
  if (take(parser, "++") || take(parser, "--"))
    arena_fail(parser->symbols->arena, "'%s' assigns, but the debugger only reads", parser->text);
}

static struct expression *parse_postfix(struct expression_parser *parser, struct expression *left) {
  for (;;) {
    refuse_increment(parser);
    if (take(parser, "[")) {
      left = make(parser, (struct expression){OP_INDEX, {left, parse_conditional(parser)}});
      require(parser, "]");
    } else if (take(parser, ".") || take(parser, "->")) {
      const char *name = take_name(parser);
      if (!name)
        fail_here(parser, "a member's name");
      left = make(parser, (struct expression){OP_MEMBER, {left}, name});
    } else {
      return left;
    }
  }
}

static bool is_qualifier(const char *word) {
  static const char *const QUALIFIERS[] = {"const",    "volatile", "global",  "local",
                                           "constant", "private",  "generic", "struct",
                                           "union",    "enum",     "restrict"};
  text_skip(&word, "__");
  for (size_t index = 0; index < COUNT_OF(QUALIFIERS); index++)
    if (strcmp(word, QUALIFIERS[index]) == 0)
      return true;
  return false;
}

// Reads words such as `const unsigned long int`, and gives OpenCL C's one word for them, or NULL.
static const char *take_type_name(struct expression_parser *parser) {
  const char *name = NULL;
  bool has_int = false, is_unsigned = false;
  for (const char *word; peek(parser) != '%' && (word = take_name(parser));) {
    is_unsigned |= strcmp(word, "unsigned") == 0;
    if (strcmp(word, "int") == 0 || strcmp(word, "signed") == 0 || strcmp(word, "unsigned") == 0)
      has_int = true;
    else if (is_qualifier(word))
      continue;
    else if (name && strcmp(name, word) != 0) // `long` may come twice
      return NULL;
    else
      name = word;
  }
  if (!name && has_int)
    name = "int";
  return is_unsigned ? arena_format(parser->symbols->arena, "u%s", name) : name;
}

// Whether an operand follows the parenthesis that comes next, which must then close a cast.
static bool closes_cast(struct expression_parser *parser) {
  if (peek(parser) != ')')
    return false;
  const char first = parser->next[1 + strspn(parser->next + 1, " \t")];
  return isalnum((unsigned char)first) || first == '_' || first == '(';
}

// A type in parentheses, or else NULL with nothing taken. A variable may have the same name as one
// of the program's own types, so those count only in a sizeof, or where a variable could not stand.
static const struct source_type *take_type(struct expression_parser *parser, bool is_measured) {
  const char *start = parser->next, *word = take(parser, "(") ? take_type_name(parser) : NULL;
  const struct source_type *type = word ? functions_type_named(parser->symbols, word) : NULL;
  if (word && !type && (is_measured || peek(parser) == '*' || closes_cast(parser)))
    type = symbols_find_type(parser->symbols, word);
  while (type && take(parser, "*"))
    type = source_pointer_to(&parser->symbols->types, type);
  if (type && take(parser, ")"))
    return type;
  parser->next = start;
  return NULL;
}

// After the type. A vector's may be followed by its components, as in `(int4)(1, v.xy, 4)`.
static struct expression *parse_cast(struct expression_parser *parser,
                                     const struct source_type *type) {
  if (type->kind != SOURCE_VECTOR || !take(parser, "("))
    return make(parser, (struct expression){OP_CAST, {parse_unary(parser)}, .type = type});
  struct expression *parts = parse_conditional(parser);
  while (take(parser, ","))
    parts = make(parser, (struct expression){
                             OP_JOIN, {parts, parse_conditional(parser)}, .type = type->element});
  require(parser, ")");
  return parse_postfix(parser, make(parser, (struct expression){OP_CAST, {parts}, .type = type}));
}

static struct expression *parse_prefixed(struct expression_parser *parser) {
  static const struct binary_rule PREFIXES[] = {{"-", OP_NEGATE},
                                                {"!", OP_NOT},
                                                {"~", OP_COMPLEMENT},
                                                {"*", OP_DEREFERENCE},
                                                {"&", OP_ADDRESS}};
  refuse_increment(parser);
  for (size_t index = 0; index < COUNT_OF(PREFIXES); index++)
    if (take(parser, PREFIXES[index].token))
      return make(parser, (struct expression){PREFIXES[index].op, {parse_unary(parser)}});
  if (take(parser, "+")) // which promotes, as a product does
    return make(parser,
                (struct expression){
                    OP_MULTIPLY, {parse_unary(parser), literal(parser, arithmetic_truth(true))}});
  const char *start = parser->next, *word = take_name(parser);
  if (word && strcmp(word, "sizeof") == 0) {
    const struct source_type *type = take_type(parser, true);
    return type ? literal(parser, value_integer(source_number(SOURCE_UNSIGNED, 8), type->size))
                : make(parser, (struct expression){OP_SIZEOF, {parse_unary(parser)}});
  }
  parser->next = start;
  const struct source_type *type = take_type(parser, false);
  return type ? parse_cast(parser, type) : parse_postfix(parser, parse_primary(parser));
}

static void descend(struct expression_parser *parser) {
  if (++parser->depth > DEPTH_LIMIT)
    arena_fail(parser->symbols->arena, "the expression nests more than %d deep", DEPTH_LIMIT);
}

static struct expression *parse_unary(struct expression_parser *parser) {
  descend(parser);
  struct expression *expression = parse_prefixed(parser);
  parser->depth--;
  return expression;
}

static const struct binary_rule *peek_binary(struct expression_parser *parser) {
  peek(parser);
  for (size_t index = 0; index < COUNT_OF(BINARY); index++)
    if (strncmp(parser->next, BINARY[index].token, strlen(BINARY[index].token)) == 0)
      return &BINARY[index];
  return NULL;
}

static struct expression *parse_binary(struct expression_parser *parser, unsigned lowest) {
  struct expression *left = parse_unary(parser);
  for (const struct binary_rule *rule;
       (rule = peek_binary(parser)) && rule->precedence >= lowest;) {
    take(parser, rule->token);
    left = make(parser,
                (struct expression){rule->op, {left, parse_binary(parser, rule->precedence + 1)}});
  }
  return left;
}

static struct expression *parse_conditional(struct expression_parser *parser) {
  struct expression *condition = parse_binary(parser, 1);
  if (!take(parser, "?"))
    return condition;
  descend(parser);
  struct expression *if_true = parse_conditional(parser);
  require(parser, ":");
  struct expression *if_false = parse_conditional(parser);
  parser->depth--;
  return make(parser, (struct expression){OP_CONDITIONAL, {condition, if_true, if_false}});
}

static void parse_all(void *context) {
  struct expression_parser *parser = context;
  struct expression *expression = parse_conditional(parser);
  if (peek(parser))
    fail_here(parser, "an operator");
  parser->result = expression;
}

struct expression *expression_parse(struct symbols *symbols, const char *text,
                                    struct error *error) {
  struct expression_parser parser = {symbols, text, text};
  arena_guard(symbols->arena, parse_all, &parser, error);
  return parser.result;
}
