// The steps that lead to a finding, as text and as JSON. The caller owns what is returned.
#pragma once

#include "runtime/execution/execution.h"

#include <jansson.h>

// Appends a numbered line for each step. Of a long story it shows only the end.
void report_story(struct text *text, struct story story);

// [{"kernel", "work_item", "file", "line", "column", "operation", "object", "offset", "read",
// "written", "order", "scope", "source", "stale", "message"}]. What does not apply is left out.
json_t *report_story_json(struct story story);
