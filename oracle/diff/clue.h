// A hint at the cause of a difference: the operations that one LLVM module has more of than the
// other.
#pragma once

#include "oracle/diff/leg.h"

// Adds nothing unless two native legs can run.
void clue_add(const struct legs *legs, struct diff_result *result);
