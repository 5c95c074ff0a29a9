// C expressions over a work-item's variables, with OpenCL C's vectors and gdb's `@`. They only
// read.
#pragma once

#include "debugger/values/value.h"

enum expression_operation {
  // clang-format off
  OP_LITERAL, OP_NAME, OP_CALL, OP_MEMBER, OP_INDEX, OP_CAST, OP_SIZEOF, OP_CONDITIONAL,
  OP_JOIN, // a comma in a vector literal
  OP_NEGATE, OP_NOT, OP_COMPLEMENT, OP_DEREFERENCE, OP_ADDRESS,
  OP_LOGICAL_OR, OP_LOGICAL_AND, OP_REPEAT,
  OP_EQUAL, OP_UNEQUAL, OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL,
  OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE,
  OP_REMAINDER, OP_AND, OP_OR, OP_XOR, OP_SHIFT_LEFT, OP_SHIFT_RIGHT,
  // clang-format on
};

enum { EXPRESSION_MAX_OPERANDS = 3 };

struct expression {
  enum expression_operation op;
  struct expression *operands[EXPRESSION_MAX_OPERANDS];
  const char *name;               // of a variable, a function or a member
  const struct source_type *type; // of a literal or a cast
  uint64_t bits;                  // of a literal
  unsigned height;
  bool names_variable; // it or an operand does

  // What the name meant at the last site where it was a variable in private memory. A condition
  // is tested very often at one site. Sites may be made anew, so `expression_forget` clears it.
  const struct probe_site *site;
  const struct source_type *variable_type;
  uint64_t variable_pointer;
};

// parse.c. The symbols' arena owns the result.
struct expression *expression_parse(struct symbols *symbols, const char *text, struct error *error);

// evaluate.c. The first two need view_guard.
struct value expression_evaluate(const struct debug_view *view, struct expression *expression);
bool expression_holds(const struct debug_view *view, struct expression *expression);
void expression_forget(struct expression *expression); // accepts NULL

// False only if the work-item's ids alone make it false, as in `get_global_id(0) == 5 && x > 0`.
bool expression_may_hold(const struct debug_view *view, struct expression *expression);

// arithmetic.c
struct value arithmetic_unary(const struct debug_view *view, enum expression_operation op,
                              const struct value *a);
struct value arithmetic_binary(const struct debug_view *view, enum expression_operation op,
                               const struct value *a, const struct value *b);
struct value arithmetic_convert(const struct debug_view *view, const struct value *value,
                                const struct source_type *type);
bool arithmetic_is_true(const struct debug_view *view, const struct value *value);
struct value arithmetic_truth(bool truth);

// What C's usual conversions make of two numbers or vectors. NULL for any other pair.
const struct source_type *arithmetic_common_type(const struct debug_view *view,
                                                 const struct value *a, const struct value *b);

enum { MAX_COMPONENTS = 16 };

// A scalar has the width 0, and serves for every component.
size_t arithmetic_width(const struct debug_view *view, const struct source_type *type);
struct value arithmetic_component(const struct debug_view *view, const struct value *value,
                                  size_t index);

// Makes a vector of `count` components.
struct value arithmetic_vector(const struct debug_view *view, const struct value *components,
                               size_t count);

// functions.c
struct value functions_call(const struct debug_view *view, const char *name,
                            const struct value *arguments, size_t count);
const struct source_type *functions_type_named(struct symbols *symbols,
                                               const char *name); // or NULL
