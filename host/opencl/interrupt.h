// Ctrl-C under `lockstep exec`. It stops the running kernels, so that each can tell where its
// work-items are and what they printed, and the program still gets the signal as it asked for it.
#pragma once

#include "host/opencl/reporter.h"

// Only the first call does anything. It does nothing if the program ignores SIGINT.
void interrupt_watch(struct reporter *reporter);

// Does not return if a SIGINT is about to end the process. The host would otherwise go on with the
// results of a kernel that was cut short.
void interrupt_wait_if_fatal(void);
