#include "debugger/session/session.h"

#include <string.h>

enum { WATCHED_BYTES_LIMIT = 1 << 26 };

struct session *session_create(const struct debuggee *debuggee, struct error *error) {
  struct session *session = ARENA_CREATE_OWNER(struct session);
  if (!session) {
    error_out_of_memory(error);
    return NULL;
  }
  session->debuggee = debuggee;
  session->symbols = symbols_create(debuggee->executable->module, error);
  session->replay = session->symbols ? replay_create(debuggee, error) : NULL;
  if (session->replay)
    return session;
  session_destroy(session);
  return NULL;
}

void session_destroy(struct session *session) {
  if (!session)
    return;
  replay_destroy(session->replay);
  symbols_destroy(session->symbols);
  text_free(&session->details);
  text_free(&session->printed);
  arena_destroy(session->arena);
}

const struct probe_site *session_site(const struct session *session, uint32_t item,
                                      uint32_t frame) {
  const struct probe_site *site = session->group ? probe_position(session->group, item) : NULL;
  for (; site && frame > 0; frame--)
    site = site->frame->call;
  return site;
}

struct debug_view session_view(const struct session *session) {
  const struct debuggee *debuggee = session->debuggee;
  const struct debug_view program = {session->symbols, debuggee->job,
                                     debuggee->executable->signatures};
  struct debug_view view = view_of_item(&program, session->group, session->item);
  view.site = session_site(session, session->item, session->frame);
  return view;
}

void session_select(struct session *session, uint32_t item, uint32_t frame) {
  group_global_id(probe_group(session->group), item, session->focus);
  session->item = item;
  session->frame = frame;
}

const char *session_file(const struct session *session) {
  const struct probe_site *site = session_site(session, session->item, session->frame);
  if (site && site->line.line)
    return site->line.file;
  return symbols_main_file(session->symbols, session->debuggee->job->launches.items[0].kernel);
}

struct breakpoint *session_add_breakpoint(struct session *session, struct breakpoint breakpoint,
                                          const char *condition, struct error *error) {
  if (condition) {
    breakpoint.condition_text = arena_try_string(session->arena, condition);
    breakpoint.condition = expression_parse(session->symbols, condition, error);
    if (!breakpoint.condition)
      return NULL;
  }
  breakpoint.number = (unsigned)session->breakpoints.count + 1;
  struct breakpoint *added = arena_try_copy(session->arena, &breakpoint, sizeof breakpoint);
  if (added && VECTOR_TRY_PUSH(session->arena, &session->breakpoints, added))
    return added;
  error_out_of_memory(error);
  return NULL;
}

struct target_query {
  const struct debug_view *view;
  struct expression *expression;
  struct breakpoint_target *target;
};

static void evaluate_target(void *context) {
  const struct target_query *query = context;
  const struct value value = expression_evaluate(query->view, query->expression);
  *query->target = target_of(query->view, &value);
}

bool session_evaluate_target(const struct debug_view *view, const char *expression,
                             struct breakpoint_target *target, struct error *error) {
  struct target_query query = {view, expression_parse(view->symbols, expression, error), target};
  return query.expression && view_guard(view, evaluate_target, &query, error);
}

struct breakpoint *session_add_watchpoint(struct session *session, const struct debug_view *view,
                                          const char *expression, const char *condition,
                                          struct error *error) {
  struct breakpoint watchpoint = {.kind = BREAK_AT_CHANGE};
  if (!session_evaluate_target(view, expression, &watchpoint.target, error))
    return NULL;
  if (watchpoint.target.type->size > WATCHED_BYTES_LIMIT) {
    error_set(error, "a watchpoint covers at most %d bytes", WATCHED_BYTES_LIMIT);
    return NULL;
  }
  watchpoint.text = arena_try_string(session->arena, expression);
  watchpoint.old_bytes = arena_try_allocate(session->arena, watchpoint.target.type->size, 1);
  if (watchpoint.text && watchpoint.old_bytes)
    return session_add_breakpoint(session, watchpoint, condition, error);
  error_out_of_memory(error);
  return NULL;
}

struct breakpoint *session_find_breakpoint(const struct session *session, unsigned number) {
  struct breakpoint *found =
      number - 1 < session->breakpoints.count ? session->breakpoints.items[number - 1] : NULL;
  return found && !found->is_deleted ? found : NULL;
}

bool session_has_work_item(const struct session *session, const size_t global_id[3],
                           struct error *error) {
  VECTOR_FOR_EACH (launch, &session->debuggee->job->launches)
    if (range_holds(&launch->range, global_id))
      return true;
  return error_set(error, "there is no work-item with the global id %zu,%zu,%zu", global_id[0],
                   global_id[1], global_id[2]);
}
