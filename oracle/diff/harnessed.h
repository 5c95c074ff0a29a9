// A second check of a module, with a harness (oracle/harness/harness.h). The module is always
// checked as it stands first, so a harness hides no fault, and one that fails costs no verdict.
#pragma once

#include "oracle/diff/child.h"
#include "oracle/harness/harness.h"

// All zeros is empty.
struct harnessed {
  struct harness harnesses[2]; // for the file, and for the other file
  struct source sources[2];
  struct diff_request request; // for the second check
  struct bytes_map chosen;     // the kernels of that check, by name
  bool has_chosen;
};

// After the first check. If it leaves `has_chosen` false, there is nothing to run.
bool harnessed_prepare(struct harnessed *harnessed, struct diff_session *first,
                       struct error *error);

// Brings the verdicts of the second check into the first. If that could not be made at all,
// `second` is NULL and `obstacle` says why.
bool harnessed_merge(const struct harnessed *harnessed, struct diff_session *first,
                     const struct diff_session *second, const char *obstacle, struct error *error);

void harnessed_free(struct harnessed *harnessed);
