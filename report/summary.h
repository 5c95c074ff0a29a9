// What a whole run found, made from the JSON of its findings, which may come from many processes.
// The caller owns what is returned.
#pragma once

#include "base/text.h"

#include <jansson.h>

// One object for each cause: its first finding, with the "count" of all and their "tests", and the
// others as "alike". NULL when memory runs out.
json_t *summary_by_cause(const json_t *findings);

// Appends a heading and a line for each of the first `limit` causes; nothing if there are none.
void summary_write(struct text *text, const json_t *findings, size_t limit);

// Appends the note that says how many findings were suppressed, if any were.
void summary_write_suppressed(struct text *text, size_t count);
