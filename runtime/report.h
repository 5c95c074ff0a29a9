// Findings as text for people and as JSON for programs. The caller owns what is returned.
#pragma once

#include "runtime/findings.h"
#include "runtime/sources.h"

#include <jansson.h>

// Appends `file:line:col: error: KIND: what happened`, the source line with a caret, the
// work-item, the notes and the advice. `sources` may be NULL.
void report_finding(struct text *text, const struct finding *finding, struct sources *sources,
                    bool colour);

// Whether to colour what goes to a file descriptor: it is a terminal, and NO_COLOR is not set.
bool report_wants_colour(int descriptor);

// {"kind", "kernel", "object", "message", "file", "line", "column", "function", "work_item":
// {"global", "local", "group"}, "count", "advice", "notes": [{"message", "file", ...}]}.
// What is not known is left out. NULL when memory runs out.
json_t *report_finding_json(const struct finding *finding);
json_t *report_findings_json(struct findings *findings); // an array of them

// A JSON string of any bytes: what is not UTF-8 becomes '?'.
json_t *report_json_string(const char *string);

// Appends the user's text, with '?' for each character that could drive a terminal.
void report_printable(struct text *text, const char *string);
