// Findings that the user knows of and wants no report for. The file has a rule on each line:
//
//   KIND [KERNEL [FILE[:LINE[:COLUMN]]]]    # a comment
//
// The three names are shell patterns. A set owns copies of all that it read, and never changes.
#pragma once

#include "runtime/findings.h"

#include <jansson.h>

enum { SUPPRESSIONS_SIZE_LIMIT = 16 << 20 };

struct suppressions;

// NULL if the file cannot be read, or has a line that is no rule.
struct suppressions *suppressions_read(const char *path, struct error *error);
void suppressions_destroy(struct suppressions *suppressions); // accepts NULL

// The rest accept NULL for a set with no rules.
const char *suppressions_text(const struct suppressions *suppressions); // as it was read

// Moves the findings that match to `suppressed`. If a launch `has_stopped` early, one of them may
// be why, so a notice takes their place.
void suppressions_apply(const struct suppressions *suppressions, struct findings *findings,
                        struct findings *suppressed, bool has_stopped);

// Writes the rules of `kept`, then one for each line that has a finding. The findings are those of
// report_findings_json.
bool suppressions_save(const char *path, const struct suppressions *kept, const json_t *findings,
                       struct error *error);
