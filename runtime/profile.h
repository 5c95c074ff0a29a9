// What kernels executed, by source line and by kind of instruction. A profile sums over all the
// launches that point at it. It owns copies of everything added, and any thread may add.
#pragma once

#include "runtime/findings.h"
#include "runtime/sources.h"

#include <jansson.h>

enum profile_memory { PROFILE_GLOBAL, PROFILE_LOCAL, PROFILE_PRIVATE, PROFILE_MEMORY_COUNT };

struct profile_counts {
  uint64_t instructions; // summed over work-items
  uint64_t lane_slots;   // the same, had every work-item of each batch taken part
  uint64_t bytes_read[PROFILE_MEMORY_COUNT], bytes_written[PROFILE_MEMORY_COUNT];
};

struct profile;

struct profile *profile_create(void);
void profile_destroy(struct profile *profile); // accepts NULL
void profile_clear(struct profile *profile);

// For an engine. `operation` is a name such as "fadd" or "load global".
void profile_add(struct profile *profile, const char *kernel, const struct place *place,
                 const char *operation, const struct profile_counts *counts);

// Use these only while no launch is adding. `sources` may be NULL.
void profile_write_table(struct profile *profile, struct sources *sources, struct text *text);
void profile_write_html(struct profile *profile, struct sources *sources, struct text *text);
void profile_write_instruction_counts(struct profile *profile, struct text *text); // --inst-counts
json_t *profile_json(struct profile *profile); // {"lines": [...], "operations": [...]}
