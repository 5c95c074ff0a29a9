// Buffer locations and loop controls change no result, so they are compared as written.
#pragma once

#include "oracle/diff/leg.h"

// Gives a verdict if a leg that can run has lost one.
bool annotations_differ(const struct legs *legs, struct diff_result *result);
