// How far each number of a job's results may be from the original's, as runs that made other legal
// choices have shown. All zeros allows nothing. Its holder frees it.
#pragma once

#include "oracle/diff/observation.h"

// How a run's choices relate to those of a device.
enum run_choice {
  CHOICE_OF_ERRORS,    // went to the limits, so a device's result lies among those of such runs
  CHOICE_OF_ROUNDINGS, // are a sample of a device's, so its result may lie several times as far off
  CHOICE_OF_ORDER,     // were of the order of work-items, which says nothing of distance
  CHOICE_OF_VALUES,    // are all that a device has, so its integers are those of one such run
  CHOICE_OF_PADDING,   // changed only bytes in which a device may leave anything
};

struct tolerance {
  struct number_range **objects; // one range for each number of an object; NULL if none has moved
  size_t object_count;
  bool text_has_moved;
  struct text steady_text; // once it has: the original's, less the integers that some run lacks
  bool has_failed;         // memory ran out
};

// Notes where `run` differs from `base`. Returns whether it does anywhere.
bool tolerance_widen(struct tolerance *tolerance, const struct observation *base,
                     const struct observation *run, enum run_choice choice);

// For the number that the byte at `offset` belongs to.
bool tolerance_allows(const struct tolerance *tolerance, size_t index,
                      const struct job_object *found, size_t offset);

// For text that has moved: whether `found` has each integer that every run printed. If not, `line`
// counts the lines before the first that it lacks.
bool tolerance_allows_text(const struct tolerance *tolerance, const struct text *found,
                           size_t *line);

void tolerance_free(struct tolerance *tolerance);
