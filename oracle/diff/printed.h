// A device may print the lines of its work-items in any order.
#pragma once

#include "base/text.h"

// Puts each line of `found` where `expected` has it, and the lines that `expected` lacks in the
// places that are left. Work-items that print a line in several calls may mix their parts, so if
// the two have the same characters in other lines, `found` becomes a copy and the result is false.
bool printed_put_in_order(struct text *found, const struct text *expected);

// Overwrites with spaces each decimal integer of `text` that `other` does not have as many times,
// wherever it stands. False if memory ran out.
bool printed_blank_missing(struct text *text, const struct text *other);
