// The signals by which a user ends a program: SIGINT, SIGTERM and SIGHUP. Code that must clean up
// first blocks them, and asks whether one is waiting.
#pragma once

#include <stdbool.h>

enum { INTERRUPTION_SIGNAL_COUNT = 3 };

extern const int interruption_signals[INTERRUPTION_SIGNAL_COUNT];

bool interruption_is_ignored(int signal_number); // as under nohup
bool interruption_is_pending(void);              // one that is not ignored
