// The inside of a profile, for the files that print it.
#pragma once

#include "runtime/profile.h"

// The sum for one source line, or for one operation in one kernel.
struct profile_row {
  const char *owner;     // the file, or the kernel
  const char *operation; // "" for a line
  uint32_t line;
  struct profile_counts counts;
};

// By file and line. The rows last until the profile is next changed.
struct profile_row *const *profile_lines(struct profile *profile, size_t *count);
struct profile_counts profile_total(const struct profile *profile);

// The share of lanes that took part, from 0 to 1.
double profile_lane_use(const struct profile_counts *counts);

// Three digits and a prefix, as in "16.8M".
struct short_number {
  char text[16];
};
struct short_number profile_short_number(uint64_t number);
