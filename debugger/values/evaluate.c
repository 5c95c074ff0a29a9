// Evaluates an expression: names, members, subscripts, and the operators that choose.
#include "debugger/values/expression.h"

#include <string.h>

struct selection {
  size_t indexes[MAX_COMPONENTS], count;
};

// Reads .xyzw, .rgba, .s0123, .lo, .hi, .even or .odd. Its count is 0 if the name is none of them.
static struct selection select_components(const char *name, size_t width) {
  static const char *const HALVES[] = {"lo", "hi", "even", "odd"};
  struct selection selection = {0};
  const size_t half = (width + 1) / 2;
  for (size_t kind = 0; kind < COUNT_OF(HALVES) && half <= MAX_COMPONENTS; kind++) {
    if (strcmp(name, HALVES[kind]) != 0)
      continue;
    for (size_t index = 0; index < half; index++)
      selection.indexes[selection.count++] = kind < 2 ? kind * half + index : 2 * index + kind - 2;
    return selection;
  }
  const bool is_numbered = name[0] == 's' || name[0] == 'S';
  const char *letters = is_numbered               ? "0123456789abcdef"
                        : strchr("rgba", name[0]) ? "rgba"
                                                  : "xyzw";
  for (const char *next = name + is_numbered; *next; next++) {
    const char *found = strchr(letters, *next | 0x20);
    if (!found || (size_t)(found - letters) >= width || selection.count == MAX_COMPONENTS)
      return (struct selection){0};
    selection.indexes[selection.count++] = (size_t)(found - letters);
  }
  return selection;
}

static struct value swizzle(const struct debug_view *view, const struct value *vector,
                            const char *name) {
  const struct selection selection = select_components(name, vector->type->count);
  if (!selection.count)
    view_fail(view, "the vector has no component '%s'", name);
  struct value components[MAX_COMPONENTS];
  for (size_t index = 0; index < selection.count; index++)
    components[index] = value_part(vector, vector->type->element,
                                   selection.indexes[index] * vector->type->element->size);
  return selection.count == 1 ? components[0]
                              : arithmetic_vector(view, components, selection.count);
}

// As in gdb, `.` and `->` are the same.
static struct value member_of(const struct debug_view *view, struct value value, const char *name) {
  if (value.type->kind == SOURCE_POINTER || value.type->kind == SOURCE_ARRAY)
    value = value_element(view, &value, 0);
  if (value.type->kind == SOURCE_VECTOR)
    return swizzle(view, &value, name);
  struct value member;
  if (!value_find_member(&value, name, &member))
    view_fail(view, "there is no member '%s'", name);
  return value_referent(view, member);
}

static int64_t index_of(const struct debug_view *view, const struct value *value) {
  if (!value_is_integer(value))
    view_fail(view, "an index or a count must be an integer");
  return (int64_t)value_bits(view, value);
}

// The debugger calls no operator[], but knows where SYCL's accessors, ids and ranges keep their
// data.
static struct value subscript(const struct debug_view *view, struct value value,
                              struct value index) {
  struct value inner;
  if (value_is_integer(&value) && !value_is_integer(&index)) // as in 2[a]
    return subscript(view, index, value);
  if (value_find_member(&value, "MData", &inner) ||
      value_find_member(&value, "common_array", &inner))
    value = inner;
  if (value_find_member(&index, "common_array", &inner) && inner.type->count == 1)
    index = value_element(view, &inner, 0);
  return value_element(view, &value, index_of(view, &index));
}

static uint64_t address_of(const struct debug_view *view, const struct value *value) {
  if (value->form != VALUE_MEMORY || value->bit_width)
    view_fail(view, "that value is not in memory");
  return value->bits;
}

static struct value find_name(const struct debug_view *view, struct expression *name) {
  if (view->site && name->site == view->site)
    return value_in_memory(name->variable_type, name->variable_pointer);
  const struct value value = scope_find(view, name->name);
  if (!view->site || value.form != VALUE_MEMORY || !value.is_fixed)
    return value;
  name->site = view->site;
  name->variable_type = value.type;
  name->variable_pointer = value.bits;
  return value;
}

static struct value call(const struct debug_view *view, const struct expression *expression) {
  struct value arguments[EXPRESSION_MAX_OPERANDS];
  size_t count = 0;
  for (; count < EXPRESSION_MAX_OPERANDS && expression->operands[count]; count++)
    arguments[count] = expression_evaluate(view, expression->operands[count]);
  return functions_call(view, expression->name, arguments, count);
}

static struct value join(const struct debug_view *view, const struct source_type *element,
                         const struct value parts[2]) {
  struct value components[2 * MAX_COMPONENTS];
  size_t count = 0;
  for (const struct value *part = parts; part < parts + 2; part++) {
    const size_t width = arithmetic_width(view, part->type);
    for (size_t index = 0; index < (width ? width : 1); index++) {
      const struct value component = arithmetic_component(view, part, index);
      components[count++] = arithmetic_convert(view, &component, element);
    }
  }
  return arithmetic_vector(view, components, count);
}

// An operand that C does not evaluate, but whose type counts.
struct untaken {
  const struct debug_view *view;
  struct expression *expression;
  struct value value;
};

static void evaluate_untaken(void *context) {
  struct untaken *untaken = context;
  untaken->value = expression_evaluate(untaken->view, untaken->expression);
}

// A vector chooses for each component, by its highest bit.
static struct value choose_components(const struct debug_view *view, const struct value *condition,
                                      struct expression *const operands[2]) {
  const struct value sides[] = {expression_evaluate(view, operands[0]),
                                expression_evaluate(view, operands[1])};
  const struct source_type *type = arithmetic_common_type(view, &sides[0], &sides[1]);
  const size_t width = arithmetic_width(view, condition->type);
  if (!type || (type->kind == SOURCE_VECTOR && type->count != width))
    view_fail(view, "the operator does not take these operands");
  struct value components[MAX_COMPONENTS];
  for (size_t index = 0; index < width; index++) {
    const struct value test = arithmetic_component(view, condition, index);
    const bool is_set = value_bits(view, &test) >> (test.type->size * 8 - 1) & 1;
    const struct value side = arithmetic_convert(view, &sides[is_set ? 0 : 1], type);
    components[index] = arithmetic_component(view, &side, index);
  }
  return arithmetic_vector(view, components, width);
}

static struct value choose(const struct debug_view *view, struct expression *const operands[3]) {
  const struct value condition = expression_evaluate(view, operands[0]);
  if (condition.type->kind == SOURCE_VECTOR)
    return choose_components(view, &condition, operands + 1);
  const bool holds = arithmetic_is_true(view, &condition);
  const struct value taken = expression_evaluate(view, operands[holds ? 1 : 2]);
  struct untaken other = {view, operands[holds ? 2 : 1]};
  struct error ignored; // the condition may be there to guard against it
  const bool has_other = view_guard(view, evaluate_untaken, &other, &ignored);
  const struct source_type *type = has_other && other.value.type != taken.type
                                       ? arithmetic_common_type(view, &taken, &other.value)
                                       : NULL;
  return type ? arithmetic_convert(view, &taken, type) : taken;
}

static struct value apply(const struct debug_view *view, const struct expression *expression) {
  struct source_types *types = &view->symbols->types;
  const struct value a = expression_evaluate(view, expression->operands[0]);
  switch (expression->op) {
  case OP_MEMBER: return member_of(view, a, expression->name);
  case OP_CAST: return arithmetic_convert(view, &a, expression->type);
  case OP_SIZEOF: return value_integer(source_number(SOURCE_UNSIGNED, 8), a.type->size);
  case OP_DEREFERENCE: return value_element(view, &a, 0);
  case OP_ADDRESS: return value_integer(source_pointer_to(types, a.type), address_of(view, &a));
  case OP_NEGATE:
  case OP_NOT:
  case OP_COMPLEMENT: return arithmetic_unary(view, expression->op, &a);
  default: break;
  }
  const bool is_or = expression->op == OP_LOGICAL_OR;
  if ((is_or || expression->op == OP_LOGICAL_AND) && a.type->kind != SOURCE_VECTOR &&
      arithmetic_is_true(view, &a) == is_or)
    return arithmetic_truth(is_or);
  const struct value b = expression_evaluate(view, expression->operands[1]);
  if (expression->op == OP_JOIN)
    return join(view, expression->type, (struct value[]){a, b});
  if (expression->op == OP_INDEX)
    return subscript(view, a, b);
  if (expression->op != OP_REPEAT)
    return arithmetic_binary(view, expression->op, &a, &b);
  const int64_t count = index_of(view, &b);
  if (count < 1 || count > INT32_MAX)
    view_fail(view, "the count after @ must be from 1 to %d", INT32_MAX);
  return value_in_memory(source_sequence(types, SOURCE_ARRAY, a.type, (uint64_t)count),
                         address_of(view, &a));
}

struct value expression_evaluate(const struct debug_view *view, struct expression *expression) {
  switch (expression->op) {
  case OP_LITERAL: return value_integer(expression->type, expression->bits);
  case OP_NAME: return find_name(view, expression);
  case OP_CALL: return call(view, expression);
  case OP_CONDITIONAL: return choose(view, expression->operands);
  default: return apply(view, expression);
  }
}

bool expression_holds(const struct debug_view *view, struct expression *expression) {
  const struct value value = expression_evaluate(view, expression);
  return arithmetic_is_true(view, &value);
}

bool expression_may_hold(const struct debug_view *view, struct expression *expression) {
  if (!expression->names_variable)
    return expression_holds(view, expression);
  return expression->op != OP_LOGICAL_AND || (expression_may_hold(view, expression->operands[0]) &&
                                              expression_may_hold(view, expression->operands[1]));
}

void expression_forget(struct expression *expression) {
  if (!expression)
    return;
  expression->site = NULL;
  for (size_t index = 0; index < EXPRESSION_MAX_OPERANDS; index++)
    expression_forget(expression->operands[index]);
}
