// A profile as text, HTML and JSON. Use these only while no launch is adding to it.
#pragma once

#include "runtime/profile.h"
#include "runtime/sources.h"

#include <jansson.h>

// `sources` may be NULL.
void profile_write_table(struct profile *profile, struct sources *sources, struct text *text);
void profile_write_html(struct profile *profile, struct sources *sources, struct text *text);
void profile_write_instruction_counts(struct profile *profile, struct text *text); // --inst-counts
json_t *profile_json(struct profile *profile); // {"lines", "operations", "kernels"}

// A way in which a line can cost a GPU's memory more than it need.
struct profile_waste {
  const char *title, *unit, *model;
  size_t member;    // its struct profile_transactions, in struct profile_counts
  double threshold; // a line is listed if it makes over this many times the fewest
};

enum { PROFILE_WASTE_COUNT = 2 };

extern const struct profile_waste profile_wastes[PROFILE_WASTE_COUNT];

// Zeros if the line is not to be listed.
struct profile_transactions profile_waste_of(const struct profile_waste *waste,
                                             const struct profile_counts *counts);

// Three digits and a prefix, as in "16.8M".
struct short_number {
  char text[16];
};
struct short_number profile_short_number(uint64_t number);
