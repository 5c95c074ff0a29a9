// `--trace`: the source lines that one work-item reaches, and under each what it writes there.
#pragma once

#include "debugger/session/debuggee.h"

struct source_trace;

// Takes the work-item, the lines and the writer from `settings`, which it borrows like the
// debuggee.
struct source_trace *source_trace_create(const struct debuggee *debuggee,
                                         const struct trace *settings, struct error *error);
void source_trace_destroy(struct source_trace *trace); // accepts NULL

// For launch.probes, or NULL if the module has no source variables to show.
const struct probes *source_trace_probes(const struct source_trace *trace);
