// Finds a plain access that a translation has moved past a release, or ahead of an acquire.
//
// A translation may drop an access, add one, or split and merge them. So a byte counts as moved
// only if one of its accesses is gone from everywhere that it may legally be, and another has
// appeared where none of the original's may go.
#pragma once

#include "oracle/diff/trace.h"

// One of a work-item's events, and the indexes of the translation's events that may stand for it.
struct match {
  const struct sync_event *event;
  unsigned order; // enum sync_order; relaxed if nothing need stand for it
  size_t earliest, latest;
};

struct reordering {
  const struct sync_event *event; // NULL if nothing has moved
  struct word_access access;      // the original's, with only the byte that moved
  bool is_later;
};

// Memory for the search, kept from one work-item to the next. The arena owns it.
struct reordering_scratch {
  struct arena *arena;
  VECTOR(struct window) windows;
};

// There is a match for each of the original's events. Sorts the accesses. Under the arena's guard.
struct reordering reordering_find(struct reordering_scratch *scratch, const struct match *matches,
                                  size_t match_count, struct word_accesses *original,
                                  struct word_accesses *translation);
