// For each distinct finding, the execution that shows it best. Both run under the arena's guard.
#pragma once

#include "oracle/explore/replayer.h"

// Looks at the findings of the replayer's latest run.
void witnesses_note(struct exploration *exploration, const struct replayer *replayer);

// Runs each one's execution again, up to the step that brings the finding about, for its story.
void witnesses_tell(struct exploration *exploration, struct replayer *replayer,
                    struct execution_options options);
