// Moves a session forwards and backwards, as one search or several.
#include "debugger/session/search.h"

#include <string.h>

static void drop_prints(struct session *session) {
  struct text repeated = {0};
  replay_take_prints(session->replay, &repeated);
  text_free(&repeated);
}

static void focus_on(struct session *session, uint64_t launch, const size_t global_id[3]) {
  session->has_focus = true;
  memmove(session->focus, global_id, sizeof session->focus);
  session->focus_launch = launch;
  session->group = replay_find_group(session->replay, launch, session->focus);
  session->item = session->group ? group_find_item(probe_group(session->group), session->focus) : 0;
  session->frame = 0;
}

// A stop inside a library selects the user's call of it.
static void select_own_frame(struct session *session) {
  const struct probe_site *site;
  for (uint32_t frame = 0; (site = session_site(session, session->item, frame)); frame++) {
    if (!place_file_is_library(site->line.file)) {
      session->frame = frame;
      return;
    }
  }
}

// Makes what a search has found the session's stop. The session must stand there.
static void settle(struct stop_search *search) {
  struct session *session = search->session;
  const bool is_end = session->event->moment.kind == EVENT_END;
  session->stop = is_end ? (struct stop){STOP_END, session->event->moment} : search->found;
  text_clear(&session->details);
  if (!is_end)
    text_append(&session->details, search->details.data, search->details.size);
  if (session->stop.has_work_item)
    focus_on(session, session->stop.moment.launch, session->stop.work_item);
  const enum stop_reason reason = session->stop.reason;
  if (reason != STOP_STEP && reason != STOP_BREAKPOINT)
    select_own_frame(session);
  struct breakpoint *breakpoint = session_find_breakpoint(session, session->stop.breakpoint);
  if (breakpoint && breakpoint->is_temporary)
    breakpoint->is_deleted = true;
}

// Replays up to what the search has found. An interruption on the way takes its place.
static bool revisit(struct stop_search *search, struct error *error) {
  struct session *session = search->session;
  const struct moment moment = search->found.moment;
  struct stop_search replay = {session, .until = &moment};
  search_rewind(session, &moment);
  const bool has_run = search_run(&replay, error);
  drop_prints(session);
  if (replay.was_interrupted) {
    search->found = replay.found;
    search->was_interrupted = true;
    text_clear(&search->details);
  }
  text_free(&replay.details);
  if (!has_run || replay.was_interrupted || moment_equals(&session->event->moment, &moment))
    return has_run;
  session->stop = (struct stop){STOP_END, session->event->moment};
  return error_set(error,
                   "the run did not repeat itself, and has ended; `--check races` may say why");
}

// Frees the search.
static bool conclude(struct stop_search *search, bool has_succeeded) {
  if (has_succeeded)
    settle(search);
  text_free(&search->details);
  return has_succeeded;
}

static struct stop_search plan_step(struct session *session, enum movement movement) {
  static const enum stepping STEPS[] = {[MOVE_CONTINUE] = STEP_NONE,
                                        [MOVE_STEP] = STEP_INTO,
                                        [MOVE_NEXT] = STEP_OVER,
                                        [MOVE_FINISH] = STEP_OUT};
  struct stop_search search = {session, STEPS[movement], .launch = session->focus_launch};
  memcpy(search.work_item, session->focus, sizeof search.work_item);
  const struct probe_site *site = session_site(session, session->item, session->frame);
  if (site) {
    search.depth = site->frame->depth;
    search.call = site->frame->call ? site->frame->call->instruction : 0;
    search.enters_libraries = place_file_is_library(site->line.file);
  } else if (search.step != STEP_NONE) {
    search.step = session->has_focus ? STEP_INTO : STEP_ANYONE;
  }
  return search;
}

static bool has_caller(const struct session *session, enum movement movement, struct error *error) {
  return movement != MOVE_FINISH || session_site(session, session->item, session->frame + 1) ||
         error_set(error, "there is no caller to return to from here");
}

bool session_move(struct session *session, enum movement movement, struct error *error) {
  if (session->stop.reason == STOP_END)
    return error_set(error,
                     "the run has ended; `run` starts it again, and `reverse-continue` goes back");
  if (!has_caller(session, movement, error))
    return false;
  struct stop_search search = plan_step(session, movement);
  search.heeds_breakpoints = search.heeds_findings = true;
  const bool has_ended =
      session->event && (!session->group || session->event->moment.kind == EVENT_GROUP_END);
  if (has_ended && search.step != STEP_NONE) {
    search.step = STEP_ANYONE;
    search.enters_libraries = false;
  }
  if (!search_run(&search, error))
    return conclude(&search, false);
  replay_take_prints(session->replay, &session->printed);
  const bool lacks_probes = session->event->finding && !session->event->group &&
                            search.found.has_work_item && search.found.moment.launch;
  return conclude(&search, !lacks_probes || revisit(&search, error));
}

// Runs from the start to the present, so that the search finds the last of what it looks for.
static bool search_past(struct stop_search *search, const struct moment *first,
                        struct error *error) {
  const struct moment present = search->session->event->moment;
  search->until = &present;
  search_rewind(search->session, first);
  const bool has_run = search_run(search, error);
  drop_prints(search->session);
  search->until = NULL;
  return has_run;
}

static bool go_to_start(struct stop_search *search, struct error *error) {
  struct session *session = search->session;
  search->step = session->is_pinned ? STEP_INTO : STEP_ANYONE;
  search->launch = 0;
  search->heeds_breakpoints = search->heeds_findings = false;
  search_rewind(session, NULL);
  const bool has_run = search_run(search, error);
  drop_prints(session);
  search->found.reason = STOP_NO_HISTORY;
  return has_run;
}

bool session_move_back(struct session *session, enum movement movement, struct error *error) {
  if (!session->event)
    return error_set(error, "the run has not started; `run` starts it");
  if (!has_caller(session, movement, error))
    return false;
  struct stop_search search = plan_step(session, movement);
  search.heeds_breakpoints = search.heeds_findings = movement == MOVE_CONTINUE;
  // A work-item's steps all lie in its own group.
  struct stop present = session->stop;
  const struct moment first = {.launch = session->focus_launch,
                               .group =
                                   session->group ? probe_group(session->group)->linear_id : 0};
  if (!search_past(&search, movement != MOVE_CONTINUE && session->group ? &first : NULL, error))
    return conclude(&search, false);
  if (search.was_interrupted)
    return conclude(&search, true);
  if (search.found.reason != STOP_NOT_STARTED)
    return conclude(&search, revisit(&search, error));
  if (movement == MOVE_CONTINUE)
    return conclude(&search, go_to_start(&search, error));
  search.found =
      (struct stop){STOP_NO_HISTORY, present.moment, .has_work_item = session->has_focus};
  memcpy(search.found.work_item, session->focus, sizeof session->focus);
  return conclude(&search, true);
}

void session_restart(struct session *session) {
  search_rewind(session, NULL);
  replay_forget(session->replay);
  session->stop = (struct stop){STOP_NOT_STARTED};
  session->has_focus = session->is_pinned;
  session->focus_launch = 0;
  session->frame = 0;
  text_clear(&session->details);
}

bool session_go_to(struct session *session, const struct stop *stop, struct error *error) {
  struct stop_search search = {session, .found = *stop};
  return conclude(&search, revisit(&search, error));
}

// From the start, since the work-item may have had its turn.
static bool seek(struct stop_search *search, struct error *error) {
  search_rewind(search->session, NULL);
  const bool has_run = search_run(search, error);
  drop_prints(search->session);
  return has_run;
}

// The work-item's group may have run without probes. A run up to the present shows whether it does
// the same with them, before any of it is shown.
static bool check_past(const struct stop_search *search, struct error *error) {
  if (!replay_has_skipped_probes(search->session->replay))
    return true;
  struct stop_search past = *search;
  const bool has_run = search_past(&past, NULL, error);
  text_free(&past.details);
  return has_run;
}

bool session_follow(struct session *session, const size_t global_id[3], struct error *error) {
  if (!session_has_work_item(session, global_id, error))
    return false;
  const struct job *job = session->debuggee->job;
  const uint64_t number = session->focus_launch;
  const uint64_t launch =
      number && range_holds(&job->launches.items[number - 1].range, global_id) ? number : 0;
  const struct probe_site *site = session_site(session, session->item, 0);
  struct stop_search search = {session, site ? STEP_TO_LINE : STEP_INTO, .launch = launch};
  memcpy(search.work_item, global_id, sizeof search.work_item);
  if (site) { // whose file lasts only as long as the program
    search.line =
        (struct spirv_line){arena_try_string(session->arena, site->line.file), site->line.line};
    search.call = site->instruction;
    if (!search.line.file)
      return error_out_of_memory(error);
  }
  session->is_pinned = true;
  focus_on(session, launch, global_id);
  if (!session->event)
    return true;
  if (session_site(session, session->item, 0)) {
    session->has_met_pin = true;
    session->focus_launch = debuggee_launch_number(probe_launch(session->group));
    return true;
  }
  bool has_run = check_past(&search, error) && seek(&search, error);
  if (has_run && search.step == STEP_TO_LINE && search.found.reason == STOP_WORK_ITEM_ENDED) {
    search.step = STEP_INTO;
    has_run = seek(&search, error);
    text_append_string(&search.details, "It never reaches the same line, so this is its first.\n");
  }
  return conclude(&search, has_run);
}

bool session_find_writer(struct session *session, const struct breakpoint_target *target,
                         struct text *place, struct error *error) {
  session->last_write = (struct stop){STOP_NOT_STARTED};
  if (!session->event)
    return true;
  struct stop_search search = {session, .written = target};
  const struct moment first = {.launch = target->launch, .group = target->group};
  const bool is_in_group = target->space == SPACE_LOCAL || target->space == SPACE_PRIVATE;
  const uint32_t frame = session->frame;
  if (!search_past(&search, is_in_group ? &first : NULL, error))
    return conclude(&search, false);
  if (search.was_interrupted) {
    conclude(&search, true);
    return error_set(error, "interrupted, at an earlier point of the run");
  }
  session->last_write = search.found;
  text_append(place, search.details.data, search.details.size);
  text_free(&search.details);
  if (session->has_focus)
    focus_on(session, session->focus_launch, session->focus);
  session->frame = frame;
  return true;
}
