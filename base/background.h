// Runs another program at a time that the host cannot foresee, so that the host does not notice it.
#pragma once

#include "base/process.h"

// As process_run, but the host gets no SIGCHLD, its wait() sees no child, and neither has any of
// the other's descriptors. Call it on a thread of our own that has all signals blocked.
bool background_run(const struct process_request *request, struct process_result *result,
                    struct error *error);
