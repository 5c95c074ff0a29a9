// Parts of the commands that show a verdict again. The caller owns the text.
#pragma once

#include "frontend/frontend.h"
#include "oracle/subject.h"

// Appends the options that say how to translate, quoted for a shell; nothing for the defaults.
void replay_format_translator(struct text *text, const struct frontend_options *frontend);

// The same for the optimiser, the driver and the tolerance.
void replay_format_subject(struct text *text, const struct subject *subject);
