#include "debugger/session/search.h"

#include "base/printable.h"
#include "report/findings.h"

#include <string.h>

static bool is_active(const struct breakpoint *breakpoint) {
  return !breakpoint->is_deleted && !breakpoint->is_disabled;
}

static struct debug_view view_in(const struct stop_search *search, const struct probed_group *group,
                                 uint32_t item) {
  const struct debuggee *debuggee = search->session->debuggee;
  const struct debug_view program = {search->session->symbols, debuggee->job,
                                     debuggee->executable->signatures};
  return view_of_item(&program, group, item);
}

// The only work-item that a breakpoint stops in, or NULL.
static const size_t *work_item_of(const struct session *session,
                                  const struct breakpoint *breakpoint) {
  if (breakpoint->has_work_item)
    return breakpoint->work_item;
  return session->is_pinned && !breakpoint->condition ? session->focus : NULL;
}

// A run that starts with a work-item chosen passes conditions too, until that work-item's group.
static bool waits_for_pin(const struct stop_search *search, const struct breakpoint *breakpoint) {
  const struct session *session = search->session;
  return session->is_pinned && !session->has_met_pin && !search->until &&
         !breakpoint->has_work_item;
}

// Which groups need probes.

struct id_test {
  struct debug_view view;
  struct expression *condition;
  bool may_hold;
};

static void test_ids(void *context) {
  struct id_test *test = context;
  const size_t *size = test->view.group->size;
  for (; !test->may_hold && test->view.item < size[0] * size[1] * size[2]; test->view.item++)
    test->may_hold = expression_may_hold(&test->view, test->condition);
}

static bool may_stop_in(const struct stop_search *search, const struct breakpoint *breakpoint,
                        const struct launch *launch, const struct group *group) {
  if (breakpoint->kind == BREAK_AT_CHANGE)
    return target_is_in_reach(&breakpoint->target, debuggee_launch_number(launch),
                              group->linear_id);
  const size_t *only = work_item_of(search->session, breakpoint);
  if (only)
    return group_find_item(group, only) != PROBE_NO_ITEM;
  if (waits_for_pin(search, breakpoint))
    return group_find_item(group, search->session->focus) != PROBE_NO_ITEM;
  struct id_test test = {view_in(search, NULL, 0), breakpoint->condition, !breakpoint->condition};
  test.view.range = &launch->range;
  test.view.group = group;
  struct error ignored; // it is told when the breakpoint is reached
  return !view_guard(&test.view, test_ids, &test, &ignored) || test.may_hold;
}

static uint32_t stepped_item(const struct stop_search *search, uint64_t launch,
                             const struct group *group) {
  return search->step > STEP_ANYONE && (!search->launch || search->launch == launch)
             ? group_find_item(group, search->work_item)
             : PROBE_NO_ITEM;
}

static bool wants_probes(void *context, const struct launch *launch, const struct group *group) {
  const struct stop_search *search = context;
  const struct moment *until = search->until;
  if (search->session->is_interrupted || search->step == STEP_ANYONE ||
      stepped_item(search, debuggee_launch_number(launch), group) != PROBE_NO_ITEM ||
      (until && until->launch == debuggee_launch_number(launch) &&
       until->group == group->linear_id) ||
      (search->written &&
       target_is_in_reach(search->written, debuggee_launch_number(launch), group->linear_id)))
    return true;
  VECTOR_FOR_EACH (breakpoint, &search->session->breakpoints)
    if (search->heeds_breakpoints && is_active(*breakpoint) &&
        may_stop_in(search, *breakpoint, launch, group))
      return true;
  return false;
}

// Which events are stops.

static bool find(struct stop_search *search, enum stop_reason reason, const struct moment *moment,
                 const struct probed_group *group, uint32_t item) {
  search->found = (struct stop){reason, *moment, .has_work_item = group != NULL};
  if (group)
    group_global_id(probe_group(group), item, search->found.work_item);
  text_clear(&search->details);
  return true;
}

// The followed work-item, if it has just reached the site.
static uint32_t active_focus(const struct stop_search *search, const struct replay_event *event) {
  const struct session *session = search->session;
  const uint32_t item = session->has_focus
                            ? group_find_item(probe_group(event->group), session->focus)
                            : PROBE_NO_ITEM;
  return item != PROBE_NO_ITEM && probe_next_active(event->group, item) == item ? item
                                                                                : PROBE_NO_ITEM;
}

struct hit_test {
  const struct stop_search *search;
  const struct breakpoint *breakpoint;
  const struct replay_event *event;
  uint32_t item; // the one to try first, and then the one that is tried
  bool tries_all, is_hit;
};

static bool tries(struct hit_test *test, uint32_t item) {
  const struct breakpoint *breakpoint = test->breakpoint;
  test->item = item;
  if (breakpoint->kind != BREAK_AT_CHANGE && !breakpoint_is_hit(breakpoint, test->event, item))
    return false;
  const struct debug_view view = view_in(test->search, test->event->group, item);
  return !breakpoint->condition || expression_holds(&view, breakpoint->condition);
}

static void test_hit(void *context) {
  struct hit_test *test = context;
  const struct probed_group *group = test->event->group;
  test->is_hit = test->item != PROBE_NO_ITEM && tries(test, test->item);
  for (uint32_t item = probe_next_active(group, 0);
       test->tries_all && !test->is_hit && item != PROBE_NO_ITEM;
       item = probe_next_active(group, item + 1))
    test->is_hit = tries(test, item);
}

// A condition that cannot be evaluated stops the run, as in gdb.
static bool passes(struct stop_search *search, struct hit_test *test, enum stop_reason reason,
                   const struct moment *moment) {
  struct error error;
  const bool is_evaluated = arena_guard(search->session->symbols->arena, test_hit, test, &error);
  if (is_evaluated && !test->is_hit)
    return false;
  find(search, reason, moment, test->event->group, test->item);
  search->found.breakpoint = test->breakpoint->number;
  if (!is_evaluated) {
    text_append_string(&search->details, "The condition cannot be evaluated: ");
    printable_append(&search->details, error.message);
    text_append_string(&search->details, "\n");
  }
  return true;
}

static bool hits_breakpoint(struct stop_search *search, const struct breakpoint *breakpoint,
                            const struct replay_event *event) {
  if (!breakpoint_is_near(breakpoint, search->session->symbols, event) ||
      waits_for_pin(search, breakpoint))
    return false;
  // Other work-items do not take a step over.
  const size_t *only = work_item_of(search->session, breakpoint);
  const bool is_stepping = search->step > STEP_ANYONE;
  struct hit_test test = {search, breakpoint, event, active_focus(search, event),
                          !only && !is_stepping};
  if (only) {
    const uint32_t item = group_find_item(probe_group(event->group), only);
    const bool is_here = item != PROBE_NO_ITEM && probe_next_active(event->group, item) == item;
    test.item = is_here ? item : PROBE_NO_ITEM;
  }
  return passes(search, &test, STOP_BREAKPOINT, &event->moment);
}

struct change {
  struct text *text;
  struct debug_view view;
  const struct breakpoint *watchpoint;
};

static void format_change(void *context) {
  const struct change *change = context;
  const struct breakpoint_target *target = &change->watchpoint->target;
  if (target->type->size <= VALUE_MAX_BYTES) {
    const struct value old =
        value_of_bytes(target->type, change->watchpoint->old_bytes, target->type->size);
    text_append_string(change->text, "Old value = ");
    value_format(change->text, &change->view, &old, 0);
    text_append_string(change->text, "\n");
  }
  const struct value now = target_value(&change->view, target);
  text_append_string(change->text, "New value = ");
  value_format(change->text, &change->view, &now, 0);
  text_append_string(change->text, "\n");
}

static void format_write(struct stop_search *search, const struct probe_site *site,
                         const char *before) {
  text_append_string(&search->details, before);
  site_format_place(&search->details, site);
  text_append_string(&search->details, "\n");
}

// Forwards it stops once the value has changed, and backwards just before the write.
static bool hits_watchpoint(struct stop_search *search, struct breakpoint *watchpoint,
                            const struct replay_event *event) {
  struct pending_write changed;
  bool is_hit = watchpoint_observe(watchpoint, event, &changed) && search->heeds_breakpoints &&
                is_active(watchpoint);
  if (is_hit) {
    struct hit_test test = {search, watchpoint, event, changed.write.item};
    is_hit =
        passes(search, &test, STOP_WATCHPOINT, search->until ? &changed.moment : &event->moment);
  }
  if (is_hit) {
    struct change change = {&search->details, view_in(search, event->group, changed.write.item),
                            watchpoint};
    view_guard(&change.view, format_change, &change, &(struct error){0});
    format_write(search, changed.site, "Written at ");
  }
  watchpoint_note_write(watchpoint, event);
  return is_hit;
}

static bool ends_step(const struct stop_search *search, const struct probe_site *site,
                      const struct probe_site *previous) {
  const struct probe_frame *frame = site->frame;
  if (search->step == STEP_OUT)
    return frame->depth < search->depth && (!search->until || site_starts_line(site, previous));
  if (!site_starts_line(site, previous))
    return false;
  if (search->step == STEP_TO_LINE)
    return site->line.line == search->line.line &&
           strcmp(site->line.file, search->line.file) == 0 &&
           (site->line.line || site->instruction == search->call);
  if (!search->enters_libraries && place_file_is_library(site->line.file))
    return false;
  return search->step != STEP_OVER || frame->depth < search->depth ||
         (frame->depth == search->depth &&
          (!frame->call || frame->call->instruction == search->call));
}

static bool is_step(struct stop_search *search, const struct replay_event *event) {
  if (search->step == STEP_NONE || !event->group || event->write || event->finding)
    return false;
  uint32_t item = stepped_item(search, event->moment.launch, probe_group(event->group));
  if (!event->site)
    return item != PROBE_NO_ITEM && !search->until &&
           find(search, STOP_WORK_ITEM_ENDED, &event->moment, event->group, item);
  if (search->step == STEP_ANYONE)
    item = probe_next_active(event->group, 0);
  return item != PROBE_NO_ITEM && probe_next_active(event->group, item) == item &&
         ends_step(search, event->site, probe_previous(event->group, item)) &&
         find(search, STOP_STEP, &event->moment, event->group, item);
}

static bool is_finding(struct stop_search *search, const struct replay_event *event) {
  if (!event->finding || !search->heeds_findings)
    return false;
  const struct finding_site *site = &event->finding->sites[0];
  find(search, STOP_FINDING, &event->moment, NULL, 0);
  search->found.has_work_item = site->has_work_item;
  for (size_t d = 0; d < 3; d++)
    search->found.work_item[d] = site->global_id[d];
  report_finding(&search->details, event->finding, search->session->debuggee->sources, false);
  return true;
}

static bool is_write(struct stop_search *search, const struct replay_event *event) {
  if (!search->written || !target_is_written(search->written, event) || event->write->is_tentative)
    return false;
  find(search, STOP_WRITE, &event->moment, event->group, event->write->item);
  format_write(search, probe_position(event->group, event->write->item), "");
  return true;
}

// Of two reasons to stop, the later one here is told.
static bool is_stop(struct stop_search *search, const struct replay_event *event) {
  bool is_found = is_step(search, event) || is_finding(search, event) || is_write(search, event);
  bool has_hit = false;
  VECTOR_FOR_EACH (breakpoint, &search->session->breakpoints)
    if (event->site && search->heeds_breakpoints && !has_hit && is_active(*breakpoint))
      has_hit = hits_breakpoint(search, *breakpoint, event);
  VECTOR_FOR_EACH (breakpoint, &search->session->breakpoints)
    if ((*breakpoint)->kind == BREAK_AT_CHANGE && !(*breakpoint)->is_deleted)
      has_hit |= hits_watchpoint(search, *breakpoint, event);
  return is_found || has_hit;
}

// The present is no stop of the past, but it may show what the write before it has changed.
static void reach_present(struct stop_search *search, const struct replay_event *event) {
  VECTOR_FOR_EACH (breakpoint, &search->session->breakpoints)
    if ((*breakpoint)->kind == BREAK_AT_CHANGE && !(*breakpoint)->is_deleted)
      hits_watchpoint(search, *breakpoint, event);
}

static bool stops_at(void *context, const struct replay_event *event) {
  struct stop_search *search = context;
  struct session *session = search->session;
  if (session->is_pinned && !session->has_met_pin && event->group)
    session->has_met_pin =
        group_find_item(probe_group(event->group), session->focus) != PROBE_NO_ITEM;
  if (search->until && moment_equals(search->until, &event->moment)) {
    reach_present(search, event);
    return true;
  }
  if (is_stop(search, event) && !search->until)
    return true;
  if (!event->site || !session->is_interrupted)
    return false;
  const uint32_t focus = active_focus(search, event);
  search->was_interrupted = true;
  return find(search, STOP_INTERRUPTED, &event->moment, event->group,
              focus != PROBE_NO_ITEM ? focus : probe_next_active(event->group, 0));
}

bool search_run(struct stop_search *search, struct error *error) {
  struct session *session = search->session;
  struct observer observer = {search, wants_probes, stops_at,
                              search->written ? target_spaces(search->written) : 0};
  if (search->until && search->until->kind == EVENT_WRITE)
    observer.watched_spaces = ~0U;
  VECTOR_FOR_EACH (breakpoint, &session->breakpoints)
    if ((*breakpoint)->kind == BREAK_AT_CHANGE && !(*breakpoint)->is_deleted)
      observer.watched_spaces |= target_spaces(&(*breakpoint)->target);
  session->group = NULL;
  session->event =
      replay_resume(session->replay, &observer, session->poll, session->poll_context, error);
  session->is_interrupted = false;
  if (session->event)
    return true;
  session->has_failed = !replay_has_diverged(session->replay);
  session_restart(session);
  return false;
}

void search_rewind(struct session *session, const struct moment *first) {
  replay_rewind(session->replay, first);
  session->event = NULL;
  session->group = NULL;
  session->has_met_pin = false;
  VECTOR_FOR_EACH (breakpoint, &session->breakpoints) {
    (*breakpoint)->pending.group = NULL;
    expression_forget((*breakpoint)->condition);
  }
}
