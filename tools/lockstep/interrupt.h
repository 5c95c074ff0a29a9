// Ctrl-C while kernels run: it cancels them, so that the command can say where they were.
#pragma once

#include <stdatomic.h>

// Until interrupt_release, SIGINT sets the flag that this returns and does not end the process.
// One that comes over a second after the first does end it.
const atomic_bool *interrupt_catch(void);
void interrupt_release(void);
