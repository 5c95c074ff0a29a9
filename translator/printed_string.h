// Strings as LLVM's assembly spells them, for what the C API gives only by printing.
#pragma once

#include "base/arena.h"

// Decodes the string whose opening quote is at the cursor, and moves the cursor past its end.
// The result lives in the arena, which is under a guard.
const char *printed_string(struct arena *arena, const char **cursor);
