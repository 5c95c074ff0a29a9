// Finds the cause of a program's failure. Used under arena_guard.
#pragma once

#include "oracle/fuzz/fuzz.h"

// Counts the failure towards its cause in the report. If the cause is new, the program is reduced
// and written as its reproducer. False if the request knows the cause.
bool triage(struct arena *arena, const struct fuzz_request *request, struct fuzz_report *report,
            uint64_t number, const struct diff_result *result);
