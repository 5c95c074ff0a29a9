// The requests that set breakpoints. Each replaces all that it set before.
#include "debugger/dap/adapter.h"

#include "report/findings.h"

#include <stdio.h>
#include <stdlib.h>

// Adds the one that `wanted` describes. `path` is NULL unless it is at a line.
typedef struct breakpoint *breakpoint_adder(struct adapter *adapter, json_t *wanted,
                                            const char *path, const char *condition);

static struct breakpoint *add_at(struct adapter *adapter, const char *place, const char *path,
                                 const char *condition) {
  struct session *session = adapter->console.session;
  struct breakpoint breakpoint = {0};
  struct error *error = &adapter->console.error;
  return breakpoint_locate(&breakpoint, session->symbols, place ? place : "", path, error)
             ? session_add_breakpoint(session, breakpoint, condition, error)
             : NULL;
}

static struct breakpoint *add_at_line(struct adapter *adapter, json_t *wanted, const char *path,
                                      const char *condition) {
  char line[32];
  snprintf(line, sizeof line, "%llu",
           (unsigned long long)json_integer_value(json_object_get(wanted, "line")) +
               adapter->counts_lines_from_0);
  return add_at(adapter, line, path, condition);
}

static struct breakpoint *add_at_function(struct adapter *adapter, json_t *wanted, const char *path,
                                          const char *condition) {
  (void)path;
  return add_at(adapter, json_string_value(json_object_get(wanted, "name")),
                session_file(adapter->console.session), condition);
}

// An editor sends all of its watchpoints each time, when their frames may be long gone.
static struct breakpoint *add_at_change(struct adapter *adapter, json_t *wanted, const char *path,
                                        const char *condition) {
  (void)path;
  struct session *session = adapter->console.session;
  const char *id = json_string_value(json_object_get(wanted, "dataId"));
  struct breakpoint *known = NULL;
  const uint64_t number =
      (uint64_t)json_integer_value(json_object_get(adapter->watchpoints, id ? id : ""));
  if (number) {
    known = session->breakpoints.items[number - 1];
    return session_add_breakpoint(session,
                                  (struct breakpoint){.kind = BREAK_AT_CHANGE,
                                                      .text = known->text,
                                                      .target = known->target,
                                                      .old_bytes = known->old_bytes},
                                  condition, &adapter->console.error);
  }
  char *rest = NULL;
  const uint32_t item = (uint32_t)strtoul(id ? id : "", &rest, 10),
                 frame = (uint32_t)strtoul(rest, &rest, 10);
  if (*rest != ' ' || (session->group && item >= probe_item_count(session->group))) {
    error_set(&adapter->console.error, "the dataId is not one that dataBreakpointInfo gave");
    return NULL;
  }
  const struct debug_view view = adapter_view(adapter, item, frame);
  known = session_add_watchpoint(session, &view, rest + 1, condition, &adapter->console.error);
  if (known)
    json_object_set_new(adapter->watchpoints, id, json_integer(known->number));
  return known;
}

static json_t *describe(const struct adapter *adapter, const struct breakpoint *breakpoint) {
  if (!breakpoint)
    return json_pack("{sbso}", "verified", false, "message",
                     report_json_string(adapter->console.error.message));
  json_t *described = json_pack("{sbsI}", "verified", true, "id", (json_int_t)breakpoint->number);
  if (breakpoint->line.line) {
    json_object_set_new(described, "source", adapter_source(breakpoint->line.file));
    json_object_set_new(
        described, "line",
        json_integer((json_int_t)breakpoint->line.line - adapter->counts_lines_from_0));
  }
  return described;
}

static bool replace_set(struct adapter *adapter, const char *key, const char *path,
                        breakpoint_adder *add, json_t *arguments, json_t *body) {
  size_t index;
  json_t *item, *numbers = json_array(), *answers = json_array();
  json_array_foreach(json_object_get(adapter->breakpoint_sets, key), index, item) {
    struct breakpoint *old =
        session_find_breakpoint(adapter->console.session, (unsigned)json_integer_value(item));
    if (old)
      old->is_deleted = true;
  }
  json_array_foreach(json_object_get(arguments, "breakpoints"), index, item) {
    const char *condition = json_string_value(json_object_get(item, "condition"));
    struct breakpoint *added = add(adapter, item, path, condition && *condition ? condition : NULL);
    json_array_append_new(answers, describe(adapter, added));
    if (!added)
      continue;
    added->is_disabled = adapter->runs_without_stops;
    json_array_append_new(numbers, json_integer(added->number));
  }
  json_object_set_new(adapter->breakpoint_sets, key, numbers);
  json_object_set_new(body, "breakpoints", answers);
  return true;
}

bool handle_set_breakpoints(struct adapter *adapter, json_t *arguments, json_t *body) {
  const char *path =
      json_string_value(json_object_get(json_object_get(arguments, "source"), "path"));
  if (!path)
    return error_set(&adapter->console.error, "the request names no source path");
  return replace_set(adapter, path, path, add_at_line, arguments, body);
}

bool handle_set_function_breakpoints(struct adapter *adapter, json_t *arguments, json_t *body) {
  return replace_set(adapter, "<functions>", NULL, add_at_function, arguments, body);
}

bool handle_set_data_breakpoints(struct adapter *adapter, json_t *arguments, json_t *body) {
  return replace_set(adapter, "<data>", NULL, add_at_change, arguments, body);
}
