// Buffer locations and loop controls change no result, so they are compared as written.
#pragma once

#include "oracle/diff/executor.h"

// Gives a verdict if a leg that can run has lost or moved one, or a translation has made one up.
bool annotations_differ(const struct executor *executor, struct diff_result *result);
