// The table of requests, and those that start, move and end a run.
#include "debugger/dap/adapter.h"

#include "report/findings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *command_of(json_t *request) {
  const char *command = json_string_value(json_object_get(request, "command"));
  return command ? command : "";
}

// While the kernel runs, requests wait, unless they are to stop it.
static void listen_meanwhile(void *context) {
  struct adapter *adapter = context;
  for (json_t *request; (request = adapter_receive(adapter, false));) {
    const char *command = command_of(request);
    const bool is_pause = strcmp(command, "pause") == 0;
    if (is_pause || strcmp(command, "disconnect") == 0 || strcmp(command, "terminate") == 0)
      adapter->console.session->is_interrupted = true;
    if (is_pause)
      adapter_respond(adapter, request, NULL, NULL);
    else if (strcmp(command, "threads") == 0)
      adapter_respond(adapter, request,
                      json_pack("{s[{siss}]}", "threads", "id", 1, "name", "kernel"), NULL);
    else
      json_array_append(adapter->waiting, request);
    json_decref(request);
  }
  if (adapter->is_closed)
    adapter->console.session->is_interrupted = true;
}

static bool handle_initialize(struct adapter *adapter, json_t *arguments, json_t *body) {
  static const char *const CAPABILITIES[] = {"supportsConfigurationDoneRequest",
                                             "supportsConditionalBreakpoints",
                                             "supportsFunctionBreakpoints",
                                             "supportsDataBreakpoints",
                                             "supportsStepBack",
                                             "supportsEvaluateForHovers",
                                             "supportsExceptionInfoRequest",
                                             "supportsTerminateRequest",
                                             "supportsDelayedStackTraceLoading"};
  adapter->counts_lines_from_0 = json_is_false(json_object_get(arguments, "linesStartAt1"));
  adapter->counts_columns_from_0 = json_is_false(json_object_get(arguments, "columnsStartAt1"));
  for (size_t index = 0; index < COUNT_OF(CAPABILITIES); index++)
    json_object_set_new(body, CAPABILITIES[index], json_true());
  return true;
}

static const struct debuggee *load(struct adapter *adapter, json_t *arguments) {
  struct error *error = &adapter->console.error;
  const char *program = json_string_value(json_object_get(arguments, "program"));
  json_t *rest = json_object_get(arguments, "args"), *word;
  const char **words = calloc(json_array_size(rest) + 1, sizeof *words);
  if (!words) {
    error_out_of_memory(error);
    return NULL;
  }
  size_t count = 0, index;
  bool is_valid = !rest || json_is_array(rest);
  if (program)
    words[count++] = program;
  json_array_foreach(rest, index, word) {
    is_valid &= json_is_string(word);
    words[count++] = json_string_value(word);
  }
  if (!is_valid)
    error_set(error, "\"args\" must be an array of strings");
  const struct debuggee *debuggee =
      is_valid ? adapter->load(adapter->context, words, count, error) : NULL;
  free((void *)words);
  return debuggee;
}

// Breakpoints need the program, so the editor is asked for them only now.
static bool handle_launch(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)body;
  struct error *error = &adapter->console.error;
  const char *folder = json_string_value(json_object_get(arguments, "cwd"));
  if (adapter->console.session)
    return error_set(error, "a program has been launched already");
  if (folder && chdir(folder) != 0)
    return error_set(error, "\"cwd\": %s: %s", folder, strerror(errno));
  const struct debuggee *debuggee = load(adapter, arguments);
  struct session *session = adapter->console.session =
      debuggee ? session_create(debuggee, error) : NULL;
  if (!session)
    return false;
  session->poll = listen_meanwhile;
  session->poll_context = adapter;
  adapter->runs_without_stops = json_is_true(json_object_get(arguments, "noDebug"));
  const bool stops_on_entry = json_is_true(json_object_get(arguments, "stopOnEntry"));
  adapter->movement = stops_on_entry && !adapter->runs_without_stops ? MOVE_STEP : MOVE_CONTINUE;
  adapter->then = adapter->is_configured ? THEN_MOVE : THEN_ASK_CONFIGURATION;
  return true;
}

static bool handle_configuration_done(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)arguments;
  (void)body;
  if (adapter->console.session && !adapter->is_configured)
    adapter->then = THEN_MOVE;
  adapter->is_configured = true;
  return true;
}

static bool handle_exception_info(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)arguments;
  const struct session *session = adapter->console.session;
  const struct finding *finding = session->event ? session->event->finding : NULL;
  if (!finding)
    return error_set(&adapter->console.error, "the run has not stopped at a finding");
  json_object_set_new(body, "exceptionId", json_string(finding_kind_name(finding->kind)));
  json_object_set_new(body, "description", report_json_string(finding->sites[0].message));
  json_object_set_new(body, "breakMode", json_string("always"));
  return true;
}

static bool handle_disconnect(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)arguments;
  (void)body;
  adapter->console.has_quit = true;
  return true;
}

static bool handle_terminate(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)arguments;
  (void)body;
  adapter->then = THEN_TERMINATE;
  return true;
}

// Findings always stop the run, and a run that stands still needs no pause.
static bool handle_nothing(struct adapter *adapter, json_t *arguments, json_t *body) {
  (void)adapter;
  (void)arguments;
  (void)body;
  return true;
}

static const struct request_rule {
  const char *command;
  request_handler *handle; // NULL for one that moves the run
  bool needs_no_launch, is_backwards;
  enum movement movement;
} RULES[] = {
    {"initialize", handle_initialize, true},
    {"launch", handle_launch, true},
    {"configurationDone", handle_configuration_done, true},
    {"disconnect", handle_disconnect, true},
    {"terminate", handle_terminate, true},
    {"setExceptionBreakpoints", handle_nothing, true},
    {"pause", handle_nothing, true},
    {"threads", handle_threads, true},
    {"setBreakpoints", handle_set_breakpoints},
    {"setFunctionBreakpoints", handle_set_function_breakpoints},
    {"dataBreakpointInfo", handle_data_breakpoint_info},
    {"setDataBreakpoints", handle_set_data_breakpoints},
    {"stackTrace", handle_stack_trace},
    {"scopes", handle_scopes},
    {"variables", handle_variables},
    {"evaluate", handle_evaluate},
    {"exceptionInfo", handle_exception_info},
    {"continue", .movement = MOVE_CONTINUE},
    {"next", .movement = MOVE_NEXT},
    {"stepIn", .movement = MOVE_STEP},
    {"stepOut", .movement = MOVE_FINISH},
    {"stepBack", .is_backwards = true, .movement = MOVE_NEXT},
    {"reverseContinue", .is_backwards = true, .movement = MOVE_CONTINUE},
};

// The thread that the user steps becomes the work-item that is followed.
static bool plan_movement(struct adapter *adapter, const struct request_rule *rule,
                          json_t *arguments, json_t *body) {
  struct session *session = adapter->console.session;
  uint32_t item;
  if (session->group && adapter_find_thread(adapter, arguments, &item))
    session_select(session, item, item == session->item ? session->frame : 0);
  adapter->then = rule->is_backwards ? THEN_MOVE_BACK : THEN_MOVE;
  adapter->movement = rule->movement;
  if (rule->movement == MOVE_FINISH && !session_site(session, session->item, session->frame + 1))
    adapter->movement = MOVE_CONTINUE;
  if (rule->movement == MOVE_CONTINUE && !rule->is_backwards)
    json_object_set_new(body, "allThreadsContinued", json_true());
  return true;
}

static bool dispatch(struct adapter *adapter, json_t *request, json_t *body) {
  json_t *arguments = json_object_get(request, "arguments");
  for (const struct request_rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++) {
    if (strcmp(rule->command, command_of(request)) != 0)
      continue;
    if (!rule->needs_no_launch && !adapter->console.session)
      return error_set(&adapter->console.error, "%s needs a launched program", rule->command);
    return rule->handle ? rule->handle(adapter, arguments, body)
                        : plan_movement(adapter, rule, arguments, body);
  }
  return error_set(&adapter->console.error, "Lockstep does not support the request '%s'",
                   command_of(request));
}

static void tell_end(struct adapter *adapter, int status) {
  adapter_send_event(adapter, "exited", json_pack("{si}", "exitCode", status));
  adapter_send_event(adapter, "terminated", NULL);
}

static void tell_stop(struct adapter *adapter, bool is_entry) {
  static const char *const REASONS[] = {[STOP_STEP] = "step",
                                        [STOP_BREAKPOINT] = "breakpoint",
                                        [STOP_WATCHPOINT] = "data breakpoint",
                                        [STOP_FINDING] = "exception",
                                        [STOP_WRITE] = "goto",
                                        [STOP_WORK_ITEM_ENDED] = "step",
                                        [STOP_NO_HISTORY] = "entry",
                                        [STOP_INTERRUPTED] = "pause"};
  const struct session *session = adapter->console.session;
  const struct stop *stop = &session->stop;
  adapter_forget_references(adapter);
  if (stop->reason == STOP_END || stop->reason == STOP_NOT_STARTED) {
    tell_end(adapter, stop->reason == STOP_END ? replay_has_found_any(session->replay) : 2);
    return;
  }
  json_t *body = json_pack(
      "{sssIsb}", "reason", is_entry && stop->reason == STOP_STEP ? "entry" : REASONS[stop->reason],
      "threadId", adapter_thread_id(session, session->item), "allThreadsStopped", true);
  if (stop->breakpoint)
    json_object_set_new(body, "hitBreakpointIds", json_pack("[I]", (json_int_t)stop->breakpoint));
  if (stop->reason == STOP_FINDING)
    json_object_set_new(body, "text",
                        json_string(finding_kind_name(session->event->finding->kind)));
  adapter_send_event(adapter, "stopped", body);
}

static bool move_once(struct adapter *adapter) {
  struct console *console = &adapter->console;
  struct session *session = console->session;
  const bool has_moved = adapter->then == THEN_MOVE
                             ? session_move(session, adapter->movement, &console->error)
                             : session_move_back(session, adapter->movement, &console->error);
  adapter_send_output(adapter, "stdout", &session->printed);
  text_clear(&session->printed);
  if (!has_moved)
    text_format(&console->output, "error: %s\n", console->error.message);
  else if (session->stop.reason == STOP_END)
    console_show_stop(console, false);
  else if (session->stop.reason != STOP_WRITE)
    text_append(&console->output, session->details.data, session->details.size);
  adapter_send_output(adapter, has_moved ? "console" : "stderr", &console->output);
  text_clear(&console->output);
  return has_moved;
}

static void follow_up(struct adapter *adapter) {
  const struct session *session = adapter->console.session;
  const bool is_entry = session && session->stop.reason == STOP_NOT_STARTED;
  switch (adapter->then) {
  case THEN_NOTHING: break;
  case THEN_ASK_CONFIGURATION: adapter_send_event(adapter, "initialized", NULL); break;
  case THEN_TERMINATE: adapter_send_event(adapter, "terminated", NULL); break;
  case THEN_TELL_STOP: tell_stop(adapter, false); break;
  case THEN_MOVE:
  case THEN_MOVE_BACK:
    while (move_once(adapter) && adapter->runs_without_stops &&
           session->stop.reason == STOP_FINDING)
      continue;
    tell_stop(adapter, is_entry);
    break;
  }
  adapter->then = THEN_NOTHING;
}

static json_t *next_request(struct adapter *adapter) {
  json_t *request = json_incref(json_array_get(adapter->waiting, 0));
  if (!request)
    return adapter_receive(adapter, true);
  json_array_remove(adapter->waiting, 0);
  return request;
}

bool debugger_run_adapter(debuggee_loader *load_program, void *context, struct error *error) {
  struct adapter adapter = {load_program, context, .waiting = json_array(),
                            .breakpoint_sets = json_object(), .watchpoints = json_object()};
  signal(SIGPIPE, SIG_IGN);
  for (json_t *request; !adapter.console.has_quit && (request = next_request(&adapter));) {
    json_t *body = json_object();
    const bool has_succeeded = dispatch(&adapter, request, body);
    adapter_respond(&adapter, request, body, has_succeeded ? NULL : adapter.console.error.message);
    json_decref(request);
    follow_up(&adapter);
  }
  adapter_forget_references(&adapter);
  session_destroy(adapter.console.session);
  text_free(&adapter.console.output);
  text_free(&adapter.input);
  json_decref(adapter.waiting);
  json_decref(adapter.breakpoint_sets);
  json_decref(adapter.watchpoints);
  *error = adapter.failure;
  return !adapter.failure.message[0];
}
