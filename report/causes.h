// Findings that have one cause make one report. A list owns its arrays, and points into the
// findings that it was gathered from, which must stay as they are meanwhile.
#pragma once

#include "base/vector.h"
#include "runtime/findings.h"

struct report {
  VECTOR(const struct finding *) findings; // the first is shown in full
};

struct report_list {
  struct arena *arena;
  VECTOR(struct report) reports; // in the order of their first findings
};

// The same for all the findings of one report, in any run.
uint64_t report_cause(const struct finding *finding);

// False when memory runs out. Either way the caller frees the list.
bool report_list_gather(struct report_list *list, struct findings *findings);
void report_list_free(struct report_list *list);
