// The commands that show values and calls.
#include "debugger/console/console.h"

#include "interp/ir/operations.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_BYTES = 64, MOST_BYTES = 1 << 16, BYTES_IN_ROW = 16 };

// Work on one expression, which writes to `text`.
struct query {
  struct debug_view view;
  const char *source;
  struct expression *expression;
  char style;
  bool wants_parameters; // and not the other variables
  uint32_t count;
  struct text text;
};

static bool begin_query(struct console *console, char *rest, struct query *query) {
  *query = (struct query){session_view(console->session)};
  if (rest[0] == '/') {
    query->style = rest[1];
    if (!rest[1] || !strchr("xdutc", rest[1]) || (rest[2] != ' ' && rest[2] != '\t'))
      return error_set(&console->error,
                       "the formats are /x, /d, /u, /t and /c, with an expression after a space");
    rest += 2 + strspn(rest + 2, " \t");
  }
  if (!*rest)
    return error_set(&console->error, "the command needs an expression");
  query->source = rest;
  query->expression = expression_parse(console->session->symbols, rest, &console->error);
  return query->expression != NULL;
}

// Nothing is shown of a query that fails.
static bool answer(struct console *console, struct query *query, void (*work)(void *)) {
  const bool has_succeeded = view_guard(&query->view, work, query, &console->error);
  if (has_succeeded)
    text_format(&console->output, "%s\n", text_string(&query->text));
  text_free(&query->text);
  return has_succeeded;
}

static void format_value(void *context) {
  struct query *query = context;
  const struct value value = expression_evaluate(&query->view, query->expression);
  if (value.form == VALUE_MEMORY && value.type->kind < SOURCE_ARRAY)
    value_bits(&query->view, &value); // so that a bad address is explained
  value_format(&query->text, &query->view, &value, query->style);
}

static void format_equation(void *context) {
  struct query *query = context;
  text_format(&query->text, "%s = ", query->source);
  format_value(query);
}

bool command_print(struct console *console, char *rest) {
  struct query query;
  return begin_query(console, rest, &query) && answer(console, &query, format_equation);
}

static void format_type(void *context) {
  struct query *query = context;
  struct source_types *types = &query->view.symbols->types;
  const struct source_type *type = expression_evaluate(&query->view, query->expression).type;
  text_append_string(&query->text, "type = ");
  source_type_format(&query->text, types, type);
  for (size_t index = 0; type->kind == SOURCE_RECORD && index < type->count; index++) {
    const struct source_member *member = &type->members[index];
    text_append_string(&query->text, index ? " " : " { ");
    source_type_format(&query->text, types, member->type);
    text_format(&query->text, "%s%s;%s", *member->name ? " " : "", member->name,
                index + 1 == type->count ? " }" : "");
  }
}

bool command_whatis(struct console *console, char *rest) {
  struct query query;
  return begin_query(console, rest, &query) && answer(console, &query, format_type);
}

static void format_memory(void *context) {
  struct query *query = context;
  const struct value start = expression_evaluate(&query->view, query->expression);
  if (start.type->kind != SOURCE_POINTER && start.type->kind != SOURCE_ARRAY)
    view_fail(&query->view, "'%s' is not a pointer", query->source);
  const uint64_t pointer = value_bits(&query->view, &start);
  for (uint32_t index = 0; index < (query->count ? query->count : DEFAULT_BYTES); index++) {
    const struct value byte = value_in_memory(source_number(SOURCE_UNSIGNED, 1), pointer + index);
    if (index && !value_is_in_bounds(&query->view, &byte))
      break;
    const uint64_t bits = value_bits(&query->view, &byte);
    if (index % BYTES_IN_ROW == 0)
      text_format(&query->text, "%s%s+%" PRId64 ":", index ? "\n" : "",
                  view_object_at(&query->view, pointer).name, pointer_offset(byte.bits));
    text_format(&query->text, " %02x", (unsigned)bits);
  }
}

bool command_memory(struct console *console, char *rest) {
  char *comma = strrchr(rest, ',');
  uint32_t count = 0;
  if (comma && !strchr(comma, ')')) {
    *comma++ = 0;
    if (!console_parse_count(console, comma + strspn(comma, " "), &count))
      return false;
  }
  if (count > MOST_BYTES)
    return error_set(&console->error, "at most %d bytes are shown at once", MOST_BYTES);
  struct query query;
  if (!begin_query(console, rest, &query))
    return false;
  query.count = count;
  return answer(console, &query, format_memory);
}

static bool require_work_item(struct console *console) {
  return session_site(console->session, console->session->item, 0) ||
         error_set(&console->error, "no work-item is running");
}

typedef void item_formatter(struct text *text, const struct session *session, uint32_t item,
                            void *context);

static void format_item_id(struct console *console, uint32_t item) {
  size_t global_id[3];
  group_global_id(probe_group(console->session->group), item, global_id);
  console_format_id(&console->output, console->session, global_id);
}

// A line for each run of work-items that have the same text. A star marks the followed one's.
static void show_for_each_item(struct console *console, item_formatter *format, void *context) {
  const struct session *session = console->session;
  const uint32_t count = probe_item_count(session->group);
  struct text texts[2] = {0};
  format(&texts[0], session, 0, context);
  for (uint32_t first = 0, item = 1; item <= count; item++) {
    const struct text *last = &texts[(item - 1) % 2];
    text_clear(&texts[item % 2]);
    if (item < count)
      format(&texts[item % 2], session, item, context);
    if (item < count && strcmp(text_string(last), text_string(&texts[item % 2])) == 0)
      continue;
    text_format(&console->output, "%c work-item%s ",
                session->item - first < item - first ? '*' : ' ', item - first > 1 ? "s" : "");
    format_item_id(console, first);
    if (item - first > 1) {
      text_append_string(&console->output, " to ");
      format_item_id(console, item - 1);
    }
    text_format(&console->output, ": %s\n", text_string(last));
    first = item;
  }
  text_free(&texts[0]);
  text_free(&texts[1]);
}

// Each work-item has its own copy of the variables that the followed one can name.
static void format_item_value(struct text *text, const struct session *session, uint32_t item,
                              void *context) {
  struct query *query = context;
  struct error error;
  query->view.item = item;
  text_clear(&query->text);
  if (!probe_position(session->group, item))
    text_append_string(text, "<not started>");
  else if (view_guard(&query->view, format_equation, query, &error))
    text_append_string(text, text_string(&query->text));
  else
    text_format(text, "<%s>", error.message);
}

bool command_group(struct console *console, char *rest) {
  struct query query;
  if (!require_work_item(console) || !begin_query(console, rest, &query))
    return false;
  show_for_each_item(console, format_item_value, &query);
  text_free(&query.text);
  return true;
}

static void show_numbered_frame(struct console *console, uint32_t frame) {
  text_format(&console->output, "#%-2u ", frame);
  console_show_frame(console, frame);
  text_append_string(&console->output, "\n");
}

bool command_backtrace(struct console *console, char *rest) {
  uint32_t count = UINT32_MAX;
  if (!require_work_item(console) || (*rest && !console_parse_count(console, rest, &count)))
    return false;
  for (uint32_t frame = 0;
       frame < count && session_site(console->session, console->session->item, frame); frame++)
    show_numbered_frame(console, frame);
  return true;
}

static bool select_frame(struct console *console, const char *rest, int64_t base,
                         int64_t direction) {
  struct session *session = console->session;
  uint32_t count;
  if (!require_work_item(console) || !console_parse_count(console, rest, &count))
    return false;
  const int64_t frame = base + direction * count;
  if (frame < 0 || frame > session_site(session, session->item, 0)->frame->depth)
    return error_set(&console->error, "there is no frame %" PRId64, frame);
  session->frame = (uint32_t)frame;
  show_numbered_frame(console, session->frame);
  console_show_line(console, session_site(session, session->item, session->frame));
  return true;
}

bool command_frame(struct console *console, char *rest) {
  return *rest ? select_frame(console, rest, 0, 1)
               : select_frame(console, rest, console->session->frame, 0);
}

bool command_up(struct console *console, char *rest) {
  return select_frame(console, rest, console->session->frame, 1);
}

bool command_down(struct console *console, char *rest) {
  return select_frame(console, rest, console->session->frame, -1);
}

static bool format_variable(void *context, const struct source_variable *variable) {
  struct query *query = context;
  if (variable->is_parameter != query->wants_parameters)
    return false;
  text_format(&query->text, "%s%s = ", query->count++ ? "\n" : "", variable->name);
  value_format(&query->text, &query->view, &variable->value, 0);
  return false;
}

static void format_variables(void *context) {
  struct query *query = context;
  scope_visit(&query->view, format_variable, query);
  if (!query->count)
    text_append_string(&query->text, query->wants_parameters ? "No arguments." : "No locals.");
}

static void show_breakpoints(struct console *console) {
  const size_t start = console->output.size;
  VECTOR_FOR_EACH (breakpoint, &console->session->breakpoints) {
    if ((*breakpoint)->is_deleted)
      continue;
    text_format(&console->output, "%s %u ",
                (*breakpoint)->kind == BREAK_AT_CHANGE ? "Watchpoint" : "Breakpoint",
                (*breakpoint)->number);
    console_format_breakpoint(&console->output, console->session, *breakpoint);
  }
  if (console->output.size == start)
    text_append_string(&console->output, "No breakpoints or watchpoints.\n");
}

static void format_standing(struct text *text, const struct session *session, uint32_t item,
                            void *context) {
  (void)context;
  console_format_standing(text, session, item);
}

static void show_launch(struct console *console) {
  const struct session *session = console->session;
  const struct range *range = &probe_launch(session->group)->range;
  const struct {
    const char *label;
    const size_t *sizes;
  } rows[] = {{"global size", range->global},
              {"local size", range->local},
              {"global offset", range->offset},
              {"work-group", probe_group(session->group)->id},
              {"work-item", session->focus}};
  text_format(&console->output, "kernel %s\n", probe_signature(session->group)->name);
  for (size_t index = 0; index < COUNT_OF(rows); index++) {
    text_format(&console->output, "%s ", rows[index].label);
    console_format_id(&console->output, session, rows[index].sizes);
    text_append_string(&console->output, "\n");
  }
}

static bool abbreviates(const char *word, const char *name) {
  return *word && strncasecmp(word, name, strlen(word)) == 0;
}

bool command_info(struct console *console, char *rest) {
  if (abbreviates(rest, "breakpoints") || strcasecmp(rest, "watchpoints") == 0) {
    show_breakpoints(console);
    return true;
  }
  const bool wants_arguments = abbreviates(rest, "args");
  const bool wants_items = abbreviates(rest, "work-items") || abbreviates(rest, "threads");
  if (*rest && !wants_arguments && !wants_items && !abbreviates(rest, "locals"))
    return error_set(&console->error,
                     "info takes locals, args, breakpoints or work-items, not '%s'", rest);
  if (!require_work_item(console))
    return false;
  if (!*rest)
    show_launch(console);
  else if (wants_items)
    show_for_each_item(console, format_standing, NULL);
  else
    return answer(
        console,
        &(struct query){session_view(console->session), .wants_parameters = wants_arguments},
        format_variables);
  return true;
}
