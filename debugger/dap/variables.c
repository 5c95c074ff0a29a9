// Scopes, variables and expressions.
#include "debugger/dap/adapter.h"

#include "interp/ir/operations.h"
#include "report/findings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNPAGED_LIMIT = 1 << 12, SUMMARY_LIMIT = 200 };

// One request's work under view_guard.
struct dap_listing {
  struct adapter *adapter;
  struct reference parent;
  struct debug_view view;
  uint64_t first, count; // of elements
  const char *only;      // the name of the one child that is wanted, or NULL
  json_t *variables;
  struct text text;
};

void adapter_forget_references(struct adapter *adapter) {
  arena_destroy(adapter->stop_arena);
  adapter->stop_arena = NULL;
  memset(&adapter->references, 0, sizeof adapter->references);
}

// 0, which means that there is nothing to expand, if memory runs out.
static json_int_t add_reference(struct adapter *adapter, struct reference reference) {
  if (!adapter->stop_arena)
    adapter->stop_arena = arena_create();
  struct arena *arena = adapter->stop_arena;
  reference.path = arena ? arena_try_string(arena, reference.path ? reference.path : "") : NULL;
  if (!reference.path || !VECTOR_TRY_PUSH(arena, &adapter->references, reference))
    return 0;
  return (json_int_t)adapter->references.count;
}

bool handle_scopes(struct adapter *adapter, json_t *arguments, json_t *body) {
  static const char *const NAMES[] = {[REFER_TO_LOCALS] = "Locals",
                                      [REFER_TO_GLOBALS] = "Program scope",
                                      [REFER_TO_ARGUMENTS] = "Kernel arguments"};
  struct reference scope = {0};
  if (!adapter_find_frame(adapter, arguments, &scope.item, &scope.frame))
    return false;
  json_t *scopes = json_array();
  for (; scope.kind < COUNT_OF(NAMES); scope.kind++)
    json_array_append_new(scopes,
                          json_pack("{sssIsb}", "name", NAMES[scope.kind], "variablesReference",
                                    add_reference(adapter, scope), "expensive", false));
  json_object_set_new(body, "scopes", scopes);
  return true;
}

// A pointer expands to the rest of its object.
static struct value expansion_of(const struct debug_view *view, const struct value *value) {
  const bool is_readable =
      value_is_known(value) && (value->form != VALUE_MEMORY || value_is_in_bounds(view, value));
  if (value->type->kind != SOURCE_POINTER || !is_readable)
    return *value;
  const struct value first = value_element(view, value, 0);
  if (!first.type->size || !value_is_in_bounds(view, &first))
    return *value;
  const uint64_t rest =
      view_object_at(view, first.bits).size - (uint64_t)pointer_offset(first.bits);
  return value_in_memory(
      source_sequence(&view->symbols->types, SOURCE_ARRAY, first.type, rest / first.type->size),
      first.bits);
}

// `key` is "value" for a variable, and "result" for an expression.
static void describe(struct dap_listing *listing, json_t *object, const char *key,
                     const struct value *value, const char *path) {
  struct text *text = &listing->text;
  text_clear(text);
  value_format(text, &listing->view, value, 0);
  if (text->size > SUMMARY_LIMIT) {
    text->size = SUMMARY_LIMIT;
    text_append_string(text, "...");
  }
  json_object_set_new(object, key, report_json_string(text_string(text)));
  text_clear(text);
  source_type_format(text, &listing->view.symbols->types, value->type);
  json_object_set_new(object, "type", report_json_string(text_string(text)));

  const struct reference inside = {REFER_TO_VALUE, listing->parent.item, listing->parent.frame,
                                   expansion_of(&listing->view, value), path};
  const struct source_type *type = inside.value.type;
  const bool has_parts = type->kind >= SOURCE_ARRAY && type->kind <= SOURCE_RECORD && type->count;
  json_object_set_new(object, "variablesReference",
                      json_integer(has_parts ? add_reference(listing->adapter, inside) : 0));
  if (has_parts && type->kind != SOURCE_RECORD)
    json_object_set_new(
        object, "indexedVariables",
        json_integer(type->count < INT32_MAX ? (json_int_t)type->count : INT32_MAX));
}

static void add_variable(struct dap_listing *listing, const char *name, const struct value *value,
                         const char *path) {
  if (listing->only && strcmp(listing->only, name) != 0)
    return;
  json_t *variable = json_pack("{soso}", "name", report_json_string(name), "evaluateName",
                               report_json_string(path));
  if (json_array_append_new(listing->variables, variable) == 0)
    describe(listing, variable, "value", value, path);
}

static bool list_variable(void *listing, const struct source_variable *variable) {
  add_variable(listing, variable->name, &variable->value, variable->name);
  return false;
}

static void list_parts(struct dap_listing *listing) {
  const struct value *whole = &listing->parent.value;
  const struct source_type *type = whole->type;
  const uint64_t count =
      listing->count && listing->count < UNPAGED_LIMIT ? listing->count : UNPAGED_LIMIT;
  char name[32], path[ERROR_MESSAGE_CAPACITY];
  for (uint64_t index = listing->first; index < type->count && index - listing->first < count;
       index++) {
    if (type->kind == SOURCE_RECORD) {
      const struct source_member *member = &type->members[index];
      const struct value part = value_referent(&listing->view, value_member_at(whole, member));
      snprintf(path, sizeof path, "%s%s%s", listing->parent.path, *member->name ? "." : "",
               member->name);
      add_variable(listing,
                   *member->name        ? member->name
                   : member->type->name ? member->type->name
                                        : "(anonymous)",
                   &part, path);
    } else {
      const struct value part = value_element(&listing->view, whole, (int64_t)index);
      snprintf(name, sizeof name, "[%" PRIu64 "]", index);
      snprintf(path, sizeof path, "%s%s", listing->parent.path, name);
      add_variable(listing, name, &part, path);
    }
  }
}

static void list(void *context) {
  struct dap_listing *listing = context;
  switch (listing->parent.kind) {
  case REFER_TO_LOCALS: scope_visit(&listing->view, list_variable, listing); break;
  case REFER_TO_GLOBALS: scope_visit_globals(&listing->view, list_variable, listing); break;
  case REFER_TO_ARGUMENTS: scope_visit_arguments(&listing->view, list_variable, listing); break;
  case REFER_TO_VALUE: list_parts(listing); break;
  }
}

static bool list_children(struct dap_listing *listing, json_t *arguments) {
  struct adapter *adapter = listing->adapter;
  const uint64_t index =
      (uint64_t)json_integer_value(json_object_get(arguments, "variablesReference")) - 1;
  if (index >= adapter->references.count)
    return error_set(&adapter->console.error, "the variable is from an earlier stop");
  listing->parent = adapter->references.items[index];
  listing->view = adapter_view(adapter, listing->parent.item, listing->parent.frame);
  const char *filter = json_string_value(json_object_get(arguments, "filter"));
  const bool is_indexed =
      listing->parent.kind == REFER_TO_VALUE && listing->parent.value.type->kind != SOURCE_RECORD;
  const bool is_listed = (filter && (strcmp(filter, "indexed") == 0) != is_indexed) ||
                         view_guard(&listing->view, list, listing, &adapter->console.error);
  text_free(&listing->text);
  return is_listed;
}

bool handle_variables(struct adapter *adapter, json_t *arguments, json_t *body) {
  struct dap_listing listing = {
      adapter, .first = (uint64_t)json_integer_value(json_object_get(arguments, "start")),
      .count = (uint64_t)json_integer_value(json_object_get(arguments, "count")),
      .variables = json_array()};
  const bool is_listed = list_children(&listing, arguments);
  json_object_set_new(body, "variables", listing.variables);
  return is_listed;
}

// A watchpoint's dataId is its expression, after the work-item and the frame that it is meant in.
bool handle_data_breakpoint_info(struct adapter *adapter, json_t *arguments, json_t *body) {
  const char *name = json_string_value(json_object_get(arguments, "name")), *path = name;
  struct dap_listing listing = {adapter, .only = name ? name : "", .variables = json_array()};
  const bool is_child = json_integer_value(json_object_get(arguments, "variablesReference")) != 0;
  if (name && name[0] == '[')
    listing.first = strtoull(name + 1, NULL, 10);
  bool is_possible = is_child ? list_children(&listing, arguments)
                              : adapter_find_frame(adapter, arguments, &listing.parent.item,
                                                   &listing.parent.frame);
  if (is_child)
    path = json_string_value(json_object_get(json_array_get(listing.variables, 0), "evaluateName"));
  if (is_possible) {
    const struct debug_view view = adapter_view(adapter, listing.parent.item, listing.parent.frame);
    is_possible = session_evaluate_target(&view, path ? path : "", &(struct breakpoint_target){0},
                                          &adapter->console.error);
  }
  json_object_set_new(
      body, "dataId",
      is_possible ? json_sprintf("%u %u %s", listing.parent.item, listing.parent.frame, path)
                  : json_null());
  json_object_set_new(body, "description",
                      report_json_string(is_possible ? path : adapter->console.error.message));
  json_object_set_new(body, "accessTypes", json_pack("[s]", "write"));
  json_decref(listing.variables);
  return true;
}

struct dap_evaluation {
  struct dap_listing listing;
  struct expression *expression;
  json_t *body;
};

static void evaluate(void *context) {
  struct dap_evaluation *evaluation = context;
  struct dap_listing *listing = &evaluation->listing;
  const struct value value = expression_evaluate(&listing->view, evaluation->expression);
  describe(listing, evaluation->body, "result", &value, listing->parent.path);
}

// The editor's console takes the terminal's commands too, such as `writer`.
static bool run_command(struct adapter *adapter, const char *line, const struct reference *where,
                        json_t *body) {
  struct console *console = &adapter->console;
  struct session *session = console->session;
  const struct stop before = session->stop;
  if (session->group)
    session_select(session, where->item, where->frame);
  const bool has_succeeded = console_execute(console, line);
  const bool has_moved = !moment_equals(&before.moment, &session->stop.moment) ||
                         before.reason != session->stop.reason ||
                         (session->group && session->item != where->item);
  if (has_moved)
    adapter->then = THEN_TELL_STOP;
  if (console->output.size)
    console->output.data[--console->output.size] = 0; // the last newline
  json_object_set_new(body, "result", adapter_string(&console->output));
  json_object_set_new(body, "variablesReference", json_integer(0));
  return has_succeeded;
}

bool handle_evaluate(struct adapter *adapter, json_t *arguments, json_t *body) {
  struct error *error = &adapter->console.error;
  const char *source = json_string_value(json_object_get(arguments, "expression"));
  const char *context = json_string_value(json_object_get(arguments, "context"));
  struct dap_evaluation evaluation = {{adapter, {.path = source}}, .body = body};
  struct reference *where = &evaluation.listing.parent;
  if (!source)
    return error_set(error, "the request has no expression");
  if (!adapter_find_frame(adapter, arguments, &where->item, &where->frame))
    return false;
  evaluation.listing.view = adapter_view(adapter, where->item, where->frame);
  evaluation.expression = expression_parse(evaluation.listing.view.symbols, source, error);
  const bool is_evaluated =
      evaluation.expression && view_guard(&evaluation.listing.view, evaluate, &evaluation, error);
  text_free(&evaluation.listing.text);
  if (is_evaluated || !context || strcmp(context, "repl") != 0 || !console_names_command(source))
    return is_evaluated;
  return run_command(adapter, source, where, body);
}
