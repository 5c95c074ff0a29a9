// The commands that move the run, or say where it is to stop.
#include "debugger/console/console.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

// Tells one call from another, in any run.
struct whereabouts {
  size_t work_item[3];
  uint64_t launch;
  uint32_t depth, call;
};

static struct whereabouts whereabouts_of(const struct session *session) {
  const struct probe_site *site = session_site(session, session->item, 0);
  struct whereabouts where = {{session->focus[0], session->focus[1], session->focus[2]},
                              session->focus_launch,
                              site ? site->frame->depth : UINT32_MAX,
                              site && site->frame->call ? site->frame->call->instruction : 0};
  return where;
}

typedef bool mover(struct session *session, enum movement movement, struct error *error);

static bool repeat(struct console *console, const char *rest, mover *move, enum movement movement) {
  struct session *session = console->session;
  uint32_t count;
  if (!console_parse_count(console, rest, &count))
    return false;
  const struct whereabouts before = whereabouts_of(session);
  const enum stop_reason usual = movement == MOVE_CONTINUE ? STOP_BREAKPOINT : STOP_STEP;
  do {
    if (!move(session, movement, &console->error))
      return false;
  } while (count-- > 1 && session->stop.reason == usual);
  const struct whereabouts after = whereabouts_of(session);
  console_show_stop(console, memcmp(&before, &after, sizeof before) != 0);
  return true;
}

static bool run_afresh(struct console *console, const char *rest, enum movement movement) {
  if (*rest)
    return error_set(&console->error, "the launch and its arguments are given on the command line");
  session_restart(console->session);
  return repeat(console, "", session_move, movement);
}

bool command_run(struct console *console, char *rest) {
  return run_afresh(console, rest, MOVE_CONTINUE);
}

bool command_start(struct console *console, char *rest) {
  return run_afresh(console, rest, MOVE_STEP);
}

bool command_continue(struct console *console, char *rest) {
  return repeat(console, rest, session_move, MOVE_CONTINUE);
}

bool command_step(struct console *console, char *rest) {
  return repeat(console, rest, session_move, MOVE_STEP);
}

bool command_next(struct console *console, char *rest) {
  return repeat(console, rest, session_move, MOVE_NEXT);
}

struct returned {
  struct text *text;
  struct debug_view view; // in the function that has returned
};

static void format_returned(void *context) {
  const struct returned *returned = context;
  struct value result;
  if (!scope_find_result(&returned->view, &result))
    return;
  text_append_string(returned->text, "Value returned: ");
  value_format(returned->text, &returned->view, &result, 0);
  text_append_string(returned->text, "\n");
}

bool command_finish(struct console *console, char *rest) {
  struct returned returned = {&console->output, session_view(console->session)};
  if (*rest)
    return error_set(&console->error, "finish takes nothing after it");
  if (!repeat(console, rest, session_move, MOVE_FINISH))
    return false;
  return console->session->stop.reason != STOP_STEP ||
         console->session->group != returned.view.probed ||
         view_guard(&returned.view, format_returned, &returned, &console->error);
}

bool command_reverse_continue(struct console *console, char *rest) {
  return repeat(console, rest, session_move_back, MOVE_CONTINUE);
}

bool command_reverse_step(struct console *console, char *rest) {
  return repeat(console, rest, session_move_back, MOVE_STEP);
}

bool command_reverse_next(struct console *console, char *rest) {
  return repeat(console, rest, session_move_back, MOVE_NEXT);
}

bool command_reverse_finish(struct console *console, char *rest) {
  return repeat(console, rest, session_move_back, MOVE_FINISH);
}

// Oclgrind has spaces between the numbers.
static bool parse_id(struct console *console, char *text, size_t global_id[3]) {
  unsigned count = 0;
  memset(global_id, 0, 3 * sizeof *global_id);
  bool is_valid = true;
  for (const char *word; is_valid && (word = strsep(&text, "(, \t)"));) {
    if (!*word)
      continue;
    is_valid = count < 3 && scalar_parse(SCALAR_U64, word, &global_id[count], &console->error);
    count++;
  }
  if (!is_valid || !count)
    return error_set(&console->error,
                     "a work-item's id is one to three whole numbers, such as 5 or 5,2");
  return session_has_work_item(console->session, global_id, &console->error);
}

static void show_focus(struct console *console) {
  struct session *session = console->session;
  text_append_string(&console->output, "Following work-item ");
  console_format_id(&console->output, session, session->focus);
  if (session->group) {
    text_append_string(&console->output, ": ");
    console_format_standing(&console->output, session, session->item);
  }
  text_append_string(&console->output, "\n");
  const struct probe_site *site = session_site(session, session->item, 0);
  if (site && probe_state_of(session->group, session->item) != PROBE_ENDED)
    console_show_line(console, site);
}

bool command_work_item(struct console *console, char *rest) {
  struct session *session = console->session;
  size_t global_id[3];
  if (strcasecmp(rest, "any") == 0) {
    session->is_pinned = false;
    session->has_focus &= session->event != NULL;
    text_append_string(&console->output, "Breakpoints stop in any work-item.\n");
    return true;
  }
  if (*rest) {
    text_clear(&session->details);
    if (!parse_id(console, rest, global_id) || !session_follow(session, global_id, &console->error))
      return false;
    text_append(&console->output, session->details.data, session->details.size);
    if (session->stop.reason == STOP_END)
      return error_set(&console->error, "the run ends before that work-item starts");
  }
  if (!session->has_focus)
    return error_set(&console->error, "no work-item is followed yet");
  show_focus(console);
  return true;
}

bool command_writer(struct console *console, char *rest) {
  struct session *session = console->session;
  const struct debug_view view = session_view(session);
  struct breakpoint_target target;
  struct text place = {0};
  const bool is_found = session_evaluate_target(&view, rest, &target, &console->error) &&
                        session_find_writer(session, &target, &place, &console->error);
  if (is_found && session->last_write.reason == STOP_WRITE) {
    text_format(&console->output, "%s was last written by work-item ", rest);
    console_format_id(&console->output, session, session->last_write.work_item);
    if (session->debuggee->job->launches.count > 1)
      text_format(&console->output, " of launch %u", (unsigned)session->last_write.moment.launch);
    text_format(&console->output, " at %s", text_string(&place));
  } else if (is_found) {
    text_format(&console->output, "No work-item has written %s.\n", rest);
  }
  text_free(&place);
  return is_found;
}

bool command_goto(struct console *console, char *rest) {
  struct session *session = console->session;
  char *expression = console_split_at(rest, "writer");
  if (*rest)
    return error_set(&console->error, "goto takes `writer EXPR`, or nothing after a `writer`");
  if (expression && *expression && !command_writer(console, expression))
    return false;
  if (session->last_write.reason != STOP_WRITE)
    return error_set(&console->error, "`writer` has found no write to go to");
  if (!session_go_to(session, &session->last_write, &console->error))
    return false;
  console_show_stop(console, true);
  return true;
}

static bool locate(struct console *console, struct breakpoint *breakpoint, const char *place) {
  struct session *session = console->session;
  const struct probe_site *site = session_site(session, session->item, session->frame);
  char line[16];
  if (!*place && (!site || !site->line.line))
    return error_set(&console->error, "break needs a line or a function");
  if (!*place)
    snprintf(line, sizeof line, "%u", site->line.line);
  return breakpoint_locate(breakpoint, session->symbols, *place ? place : line,
                           session_file(session), &console->error);
}

static bool add_breakpoint(struct console *console, char *rest, bool is_temporary) {
  struct breakpoint breakpoint = {.is_temporary = is_temporary};
  const char *condition = console_split_at(rest, "if");
  char *id = console_split_at(rest, "work-item");
  breakpoint.has_work_item = id != NULL;
  if ((id && !parse_id(console, id, breakpoint.work_item)) || !locate(console, &breakpoint, rest))
    return false;
  const struct breakpoint *added =
      session_add_breakpoint(console->session, breakpoint, condition, &console->error);
  if (added) {
    text_format(&console->output, "Breakpoint %u ", added->number);
    console_format_breakpoint(&console->output, console->session, added);
  }
  return added;
}

bool command_break(struct console *console, char *rest) {
  return add_breakpoint(console, rest, false);
}

bool command_tbreak(struct console *console, char *rest) {
  return add_breakpoint(console, rest, true);
}

bool command_watch(struct console *console, char *rest) {
  const char *condition = console_split_at(rest, "if");
  const struct debug_view view = session_view(console->session);
  const struct breakpoint *added =
      session_add_watchpoint(console->session, &view, rest, condition, &console->error);
  if (added)
    text_format(&console->output, "Watchpoint %u: %s\n", added->number, added->text);
  return added;
}

static bool change_breakpoints(struct console *console, char *rest, bool deletes, bool disables) {
  const struct session *session = console->session;
  for (size_t index = 0; !*rest && index < session->breakpoints.count; index++) {
    session->breakpoints.items[index]->is_deleted |= deletes;
    session->breakpoints.items[index]->is_disabled = disables;
  }
  for (const char *word; (word = strsep(&rest, " \t,"));) {
    uint32_t number;
    if (!*word)
      continue;
    if (!console_parse_count(console, word, &number))
      return false;
    struct breakpoint *breakpoint = session_find_breakpoint(session, number);
    if (!breakpoint)
      return error_set(&console->error, "there is no breakpoint %u", number);
    breakpoint->is_deleted = deletes;
    breakpoint->is_disabled = disables;
  }
  return true;
}

bool command_delete(struct console *console, char *rest) {
  return change_breakpoints(console, rest, true, true);
}

bool command_disable(struct console *console, char *rest) {
  return change_breakpoints(console, rest, false, true);
}

bool command_enable(struct console *console, char *rest) {
  return change_breakpoints(console, rest, false, false);
}
