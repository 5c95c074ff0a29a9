// The builtins that an expression may call, and the names of OpenCL C's types.
#include "debugger/values/expression.h"

#include <math.h>
#include <string.h>

const struct source_type *functions_type_named(struct symbols *symbols, const char *name) {
  if (strcmp(name, "size_t") == 0 || strcmp(name, "uintptr_t") == 0)
    return source_number(SOURCE_UNSIGNED, symbols->module->address_bits / 8);
  if (strcmp(name, "ptrdiff_t") == 0 || strcmp(name, "intptr_t") == 0)
    return source_number(SOURCE_SIGNED, symbols->module->address_bits / 8);
  if (strcmp(name, "bool") == 0)
    return source_number(SOURCE_BOOL, 1);
  const struct element_type element = element_from_opencl(name, strlen(name));
  return element.scalar == SCALAR_NONE ? NULL : symbols_element_type(symbols, element);
}

// False if there is no such function. `name` follows "get_".
static bool work_item_function(const struct debug_view *view, const char *name, uint64_t dimension,
                               uint64_t *result) {
  const struct range *range = view->range;
  const struct group *group = view->group;
  const unsigned d = dimension < 3 ? (unsigned)dimension : 0;
  const size_t below = d == 0 ? 1 : d == 1 ? group->size[0] : group->size[0] * group->size[1];
  const size_t local_id = view->item / below % group->size[d];
  if (strcmp(name, "global_id") == 0) { // the usual one, in a condition that is tested very often
    *result = dimension < 3 ? group->first_item[d] + local_id : 0;
    return true;
  }
  const struct {
    const char *name;
    uint64_t value, otherwise; // the second for a dimension that there is not
  } rows[] = {
      {"local_id", local_id},
      {"group_id", group->id[d]},
      {"global_size", range->global[d], 1},
      {"local_size", group->size[d], 1},
      {"enqueued_local_size", range->local[d], 1},
      {"num_groups", range_groups_in(range, d), 1},
      {"global_offset", range->offset[d]},
      {"work_dim", range->dimensions},
      {"local_linear_id", view->item},
      {"global_linear_id", range_work_item(range, group, view->item)},
  };
  for (size_t index = 0; index < COUNT_OF(rows); index++) {
    *result = dimension < 3 ? rows[index].value : rows[index].otherwise;
    if (strcmp(name, rows[index].name) == 0)
      return true;
  }
  const bool is_id = strcmp(name, "sub_group_id") == 0;
  if (!view->probed || (!is_id && strcmp(name, "sub_group_local_id") != 0))
    return false;
  const uint32_t size = probe_sub_group_size(view->probed);
  *result = is_id ? view->item / size : view->item % size;
  return true;
}

static struct value reinterpret(const struct debug_view *view, const struct value *value,
                                const struct source_type *type) {
  uint8_t bytes[VALUE_MAX_BYTES] = {0};
  if (type->size != value->type->size)
    view_fail(view, "the types have different sizes");
  value_read(view, value, bytes);
  return value_of_bytes(type, bytes, type->size);
}

static bool real_function(const struct debug_view *view, const char *name,
                          const struct value *argument, struct value *result) {
  static const struct {
    const char *name;
    double (*apply)(double);
  } REAL[] = {{"fabs", fabs}, {"sqrt", sqrt}, {"exp", exp},     {"log", log},
              {"sin", sin},   {"cos", cos},   {"floor", floor}, {"ceil", ceil}};
  const double x = value_to_double(view, argument);
  const bool is_real = argument->type->kind == SOURCE_FLOAT;
  if (strcmp(name, "isnan") == 0 || strcmp(name, "isinf") == 0 || strcmp(name, "isfinite") == 0) {
    *result = arithmetic_truth(name[2] == 'n' ? isnan(x) : name[2] == 'i' ? isinf(x) : isfinite(x));
    return true;
  }
  if (strcmp(name, "abs") == 0) {
    const uint64_t bits = value_bits(view, argument);
    *result = is_real ? value_real(argument->type, fabs(x))
                      : value_integer(source_number(SOURCE_UNSIGNED, argument->type->size),
                                      x < 0 ? -bits : bits);
    return true;
  }
  for (size_t index = 0; index < COUNT_OF(REAL); index++) {
    if (strcmp(name, REAL[index].name) == 0) {
      *result = value_real(is_real ? argument->type : source_number(SOURCE_FLOAT, 8),
                           REAL[index].apply(x));
      return true;
    }
  }
  return false;
}

static struct value extreme(const struct debug_view *view, const struct value *pair,
                            bool is_minimum) {
  const struct value is_first =
      arithmetic_binary(view, is_minimum ? OP_LESS : OP_GREATER, &pair[0], &pair[1]);
  const bool takes_first =
      arithmetic_is_true(view, &is_first) || isnan(value_to_double(view, &pair[1]));
  return pair[takes_first ? 0 : 1];
}

// Applies a function of numbers to each component. A test gives all ones for true, as a comparison
// does.
static struct value call_on_vectors(const struct debug_view *view, const char *name,
                                    const struct value *arguments, size_t count) {
  const struct source_type *type = arguments[0].type;
  const size_t width = arithmetic_width(view, type);
  const struct value last = arithmetic_convert(view, &arguments[count - 1], type);
  struct value components[MAX_COMPONENTS];
  for (size_t index = 0; index < width; index++) {
    const struct value pair[] = {arithmetic_component(view, arguments, index),
                                 arithmetic_component(view, &last, index)};
    components[index] = functions_call(view, name, pair, count);
    if (strncmp(name, "is", 2) == 0)
      components[index] =
          value_integer(source_number(SOURCE_SIGNED, type->element->size), -components[index].bits);
  }
  return arithmetic_vector(view, components, width);
}

struct value functions_call(const struct debug_view *view, const char *name,
                            const struct value *arguments, size_t count) {
  const char *rest = name;
  struct value result;
  if (count <= 1 && text_skip(&rest, "get_")) {
    uint64_t id;
    const bool is_uint = strcmp(rest, "work_dim") == 0 || strncmp(rest, "sub_", 4) == 0;
    if (!view->range)
      view_fail(view, "no work-item is running");
    if (work_item_function(view, rest, count ? value_bits(view, arguments) : 0, &id))
      return value_integer(functions_type_named(view->symbols, is_uint ? "uint" : "size_t"), id);
  } else if (count == 1 && (text_skip(&rest, "as_") || text_skip(&rest, "convert_"))) {
    const struct source_type *type = functions_type_named(view->symbols, rest);
    if (type)
      return name[0] == 'a' ? reinterpret(view, arguments, type)
                            : arithmetic_convert(view, arguments, type);
  } else if ((count == 1 || count == 2) && arguments[0].type->kind == SOURCE_VECTOR) {
    return call_on_vectors(view, name, arguments, count);
  } else if (count == 1 && real_function(view, name, arguments, &result)) {
    return result;
  } else if (count == 2) {
    text_skip(&rest, "f");
    if (strcmp(rest, "min") == 0 || strcmp(rest, "max") == 0)
      return extreme(view, arguments, rest[1] == 'i');
  }
  view_fail(view, "the debugger has no function '%s' of %zu argument%s", name, count,
            count == 1 ? "" : "s");
}
