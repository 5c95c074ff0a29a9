// Compares what two runs of one job left in memory, in pipes and on the output. Nothing is owned
// here.
#pragma once

#include "oracle/diff/tolerance.h"

enum { MAX_FILLS = 2, FAST_MATH_WAYS = 8 };

// Runs of the original that differ from `base` only in what the language leaves open. What changes
// between them is not compared. Each is NULL if there is none.
struct variants {
  const struct observation *base;
  const struct observation *marked;                  // with marks in place of NaNs
  const struct observation *filled[MAX_FILLS];       // with other undefined values
  const struct observation *moved;                   // with other addresses
  const struct observation *relaxed[FAST_MATH_WAYS]; // with other results that fast math allows
  size_t address_bytes;
  bool only_in_structs; // only their padding may change with the fill

  unsigned ulps;                     // how far any float may be off
  const struct tolerance *tolerance; // or NULL
  bool rounds_pixels_freely;         // a float may go to either neighbour in an image
};

struct difference {
  const struct job_object *expected, *found; // NULL for the printed text
  size_t object;
  size_t offset; // in bytes; for a pipe whose length differs, the shorter length
};

// With no `variants` it compares bits. Otherwise a float that is a NaN equals any other.
bool observations_differ(const struct observation *expected, const struct observation *found,
                         const struct variants *variants, struct difference *difference);

// Whether the run did anything that can be compared.
bool observation_shows_anything(const struct observation *observation, const struct job *job,
                                const struct variants *variants);
