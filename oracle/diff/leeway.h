// Whether a mismatch lies within what a device or an optimiser is allowed. The original runs again
// and again with other legal errors, roundings and orders, until those explain the mismatch.
#pragma once

#include "oracle/diff/reruns.h"

// For a run of `leg` that reruns_differ has found to differ. Returns true if it has given a
// verdict, and false if the run is allowed.
bool leeway_check(struct reruns *reruns, const struct leg *leg, const struct observation *found,
                  struct diff_result *result);
