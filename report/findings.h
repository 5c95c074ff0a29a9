// Findings as text for people and as JSON for programs. The caller owns what is returned.
#pragma once

#include "report/causes.h"
#include "runtime/sources.h"

#include <jansson.h>

// Appends `file:line:col: error: KIND: what happened`, the source line with a caret, the
// calls, the work-item, the notes, the advice and the launch. `sources` may be NULL. A report shows
// its first finding so, and the lines of the rest.
void report_write(struct text *text, const struct report *report, struct sources *sources,
                  bool colour);
void report_finding(struct text *text, const struct finding *finding, struct sources *sources,
                    bool colour);

// Appends the first `limit` reports, and says how many more there are.
void report_finding_list(struct text *text, struct findings *findings, size_t limit,
                         struct sources *sources, bool colour);

// Appends a note for each of the `positions` of a launch that was cancelled.
void report_positions(struct text *text, struct findings *positions, struct sources *sources,
                      bool colour);

// Appends `lockstep: note: assumed ...` or `lockstep: note: not checked: ...`.
void report_notice(struct text *text, const struct notice *notice);

// Whether to colour what goes to a file descriptor: it is a terminal, and NO_COLOR is not set.
bool report_wants_colour(int descriptor);

// {"kind", "kernel", "object", "message", "file", "line", "column", "function", "work_item":
// {"global", "local", "group"}, "callers": [{"file", ...}], "count", "advice", "cause", "launch",
// "notes": [{"message", "file", ...}]}. What is not known is left out. NULL when memory runs out.
json_t *report_finding_json(const struct finding *finding);
json_t *report_findings_json(struct findings *findings); // an array of them
json_t *report_cause_json(const struct finding *finding);

// Adds "path" beside each "file" of an array of findings that was saved somewhere else.
void report_add_paths(json_t *findings, struct sources *sources);

json_t *report_notices_json(struct findings *findings); // [{"kind", "message"}]

// A JSON string of any bytes: what is not UTF-8 becomes '?'.
json_t *report_json_string(const char *string);
