// What went wrong in a kernel. Repeats from one place are folded into a count. A collection owns
// copies of everything added to it, and any thread may add.
#pragma once

#include "base/text.h"

#include <stdint.h>

enum finding_kind {
  FINDING_OUT_OF_BOUNDS,
  FINDING_MISALIGNED,
  FINDING_INVALID_ACCESS,
  FINDING_BARRIER_DIVERGENCE,
  FINDING_PIPE_MISUSE,
  FINDING_NON_TERMINATION,
  FINDING_DATA_RACE,
  FINDING_UNINITIALIZED,
  FINDING_KIND_COUNT,
};

struct place {
  const char *file;      // never NULL: without line information it is the module's own file
  uint32_t line, column; // 0 if not known
  const char *function;  // the function that the instruction is in, or NULL
  uint32_t instruction;  // tells instructions apart where there are no lines
};

// One side of a finding: the access itself, the other access of a race, the origin of a value.
struct finding_site {
  struct place place;
  const char *message;
  bool has_work_item;
  uint64_t global_id[3], local_id[3], group_id[3];
};

enum { FINDING_MAX_SITES = 3 };

struct finding {
  enum finding_kind kind;
  const char *kernel; // NULL if only commands of the host are involved
  const char *object; // the argument or variable involved, or NULL
  const char *advice; // what is missing, or NULL
  struct finding_site sites[FINDING_MAX_SITES];
  size_t site_count; // the first is the error, the rest are notes
  uint64_t count;    // how often it happened; 0 counts as 1
};

struct findings;

struct findings *findings_create(void);
void findings_destroy(struct findings *findings);

// Folds by kind, kernel, object and the places of the sites. Of the repeats it keeps the one with
// the lowest work-item, so that a report does not depend on the threads.
void findings_add(struct findings *findings, const struct finding *finding);

// False if memory ran out and one was lost. Both accept NULL, which keeps nothing.
bool findings_are_complete(const struct findings *findings);

// In the order of their places. Read them only while no launch is adding.
size_t findings_count(const struct findings *findings);
const struct finding *findings_get(struct findings *findings, size_t index);
void findings_clear(struct findings *findings);

const char *finding_kind_name(enum finding_kind kind); // "out-of-bounds"
