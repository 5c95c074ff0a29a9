// Compares what two runs of one job left in memory, in pipes and on the output.
#pragma once

#include "oracle/diff/leg.h"

enum { MAX_VARIANTS = 3 };

// Runs of the original that differ only in what the language leaves open. What changes between
// them is not compared.
struct variants {
  const struct observation *base; // NULL if there are none
  struct observation others[MAX_VARIANTS];
  size_t count;
  bool moves_addresses; // the last of them does
  bool only_in_structs; // only their padding may be ignored
};

struct difference {
  const struct job_object *expected, *found; // NULL for the printed text
  size_t object;
  size_t offset; // in bytes; for a pipe whose length differs, the shorter length
};

// Any NaN equals any other.
bool observations_differ(const struct observation *expected, const struct observation *found,
                         const struct variants *variants, struct difference *difference);

// Whether the run did anything that can be compared.
bool observation_shows_anything(const struct observation *observation, const struct job *job,
                                const struct variants *variants);
