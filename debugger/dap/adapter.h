// The Debug Adapter Protocol. The work-items of the current work-group are its threads.
#pragma once

#include "debugger/console/console.h"
#include "debugger/debugger.h"

#include <jansson.h>

// What a variablesReference stands for, until the run moves.
struct reference {
  enum { REFER_TO_LOCALS, REFER_TO_GLOBALS, REFER_TO_ARGUMENTS, REFER_TO_VALUE } kind;
  uint32_t item, frame;
  struct value value;
  const char *path; // an expression for the value
};

struct adapter {
  debuggee_loader *load;
  void *context;
  struct text input; // read, and not yet taken
  json_t *waiting;   // requests that came while the kernel ran
  json_int_t sequence;
  bool is_closed;
  struct error failure; // of the connection

  bool counts_lines_from_0, counts_columns_from_0;
  bool is_configured, runs_without_stops;
  struct console console;  // its session is NULL until the launch
  json_t *breakpoint_sets; // the numbers that each request last set, by source path or by kind
  json_t *watchpoints;     // the number that each dataId first had

  struct arena *stop_arena; // owns the references
  VECTOR(struct reference) references;

  // What a request leaves for after its response.
  enum {
    THEN_NOTHING,
    THEN_ASK_CONFIGURATION,
    THEN_MOVE,
    THEN_MOVE_BACK,
    THEN_TELL_STOP,
    THEN_TERMINATE
  } then;
  enum movement movement;
};

// Fills in the response's body, or else the console's error.
typedef bool request_handler(struct adapter *adapter, json_t *arguments, json_t *body);

// messages.c

// NULL once the connection has ended, or if nothing has come and `waits` is false.
json_t *adapter_receive(struct adapter *adapter, bool waits);

// These take the reference to the body. `problem` is NULL for success.
void adapter_respond(struct adapter *adapter, json_t *request, json_t *body, const char *problem);
void adapter_send_event(struct adapter *adapter, const char *name, json_t *body);
void adapter_send_output(struct adapter *adapter, const char *category, const struct text *text);

// Takes the text, and frees it.
json_t *adapter_string(struct text *text);

// stack.c
request_handler handle_threads, handle_stack_trace;
json_int_t adapter_thread_id(const struct session *session, uint32_t item);
bool adapter_find_thread(struct adapter *adapter, json_t *arguments, uint32_t *item);
json_t *adapter_source(const char *file);

// The view of a frameId, or the session's own without one.
bool adapter_find_frame(struct adapter *adapter, json_t *arguments, uint32_t *item,
                        uint32_t *frame);
struct debug_view adapter_view(const struct adapter *adapter, uint32_t item, uint32_t frame);

// variables.c
request_handler handle_scopes, handle_variables, handle_evaluate, handle_data_breakpoint_info;
void adapter_forget_references(struct adapter *adapter);

// breakpoints.c
request_handler handle_set_breakpoints, handle_set_function_breakpoints,
    handle_set_data_breakpoints;
