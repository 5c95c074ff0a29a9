// What kernels executed, by source line and by kind of instruction. A profile sums over all the
// launches that point at it. It owns copies of everything added, and any thread may add.
#pragma once

#include "runtime/findings.h"

enum profile_memory { PROFILE_GLOBAL, PROFILE_LOCAL, PROFILE_PRIVATE, PROFILE_MEMORY_COUNT };

enum { PROFILE_SECTOR_BYTES = 32, PROFILE_BANK_COUNT = 32, PROFILE_BANK_BYTES = 4 };

// What loads and stores would cost a GPU: sectors of global memory, or passes over the banks of
// local memory. `fewest` is the cost if the same bytes lay side by side.
struct profile_transactions {
  uint64_t made, fewest;
};

struct profile_counts {
  uint64_t instructions; // summed over work-items
  uint64_t lane_slots;   // the same, had every work-item of each batch taken part
  uint64_t bytes_read[PROFILE_MEMORY_COUNT], bytes_written[PROFILE_MEMORY_COUNT];
  struct profile_transactions sectors, bank_passes;
  uint64_t launches; // only of a kernel
};

struct profile;

struct profile *profile_create(void);
void profile_destroy(struct profile *profile); // accepts NULL
void profile_clear(struct profile *profile);

// For an engine. `operation` is a name such as "fadd" or "load global".
void profile_add(struct profile *profile, const char *kernel, const struct place *place,
                 const char *operation, const struct profile_counts *counts);
void profile_add_launch(struct profile *profile, const char *kernel);

// The sum for one source line, for one kernel, or for one operation in one kernel.
struct profile_row {
  const char *owner;     // the file, or the kernel
  const char *operation; // "" for a line or a kernel
  uint32_t line;
  struct profile_counts counts;
};

// Use these only while no launch is adding. The rows last until the profile is next changed.
// Lines are sorted by file and line, and operations by kernel and then from the most frequent.
// Kernels are sorted from the one with the most instructions.
struct profile_row *const *profile_lines(struct profile *profile, size_t *count);
struct profile_row *const *profile_operations(struct profile *profile, size_t *count);
struct profile_row *const *profile_kernels(struct profile *profile, size_t *count);
struct profile_counts profile_total(const struct profile *profile);

// The share of lanes that took part, from 0 to 1.
double profile_lane_use(const struct profile_counts *counts);
