// The debugger's front ends, for the command line.
#pragma once

#include "debugger/session/debuggee.h"

struct debugging {
  // Set by the caller. As Oclgrind does, it then starts at the first line and leaves at the end.
  bool runs_once;

  bool has_finished; // the last run reached its end
  bool has_found_any;
};

// Takes commands from standard input until that ends, with line editing if it is a terminal.
bool debugger_run_terminal(const struct debuggee *debuggee, struct debugging *debugging,
                           struct error *error);

// Loads what an editor's launch request names. `words` are as they would follow `lockstep debug`.
// The debuggee must last until the next call, or the end.
typedef const struct debuggee *debuggee_loader(void *context, const char *const *words,
                                               size_t count, struct error *error);

// Speaks the Debug Adapter Protocol on standard input and output, until the editor disconnects.
bool debugger_run_adapter(debuggee_loader *load, void *context, struct error *error);
