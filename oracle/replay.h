// Parts of the commands that show a verdict again. The caller owns the text.
#pragma once

#include "frontend/frontend.h"

// Appends " --translator COMMAND" and its LLVM, quoted for a shell; nothing for Lockstep's own.
void replay_format_translator(struct text *text, const struct frontend_options *frontend);
