// A second check of a module, with a harness (oracle/harness/harness.h). The module is always
// checked as it stands first, so a harness hides no fault, and one that fails costs no verdict.
#pragma once

#include "oracle/diff/child.h"
#include "oracle/harness/harness.h"

// All zeros is empty.
struct harnessed {
  enum harness_numbers numbers;
  const struct bytes_map
      *worth_varying;          // by name: with any but the first numbers, the kernels to check
  struct harness harnesses[2]; // for the file, and for the other file
  struct source sources[2];
  struct diff_request request; // for the second check
  struct bytes_map chosen;     // the kernels of that check, by name
  bool has_chosen;
};

// After the first check. If it leaves `has_chosen` false, there is nothing to run.
bool harnessed_prepare(struct harnessed *harnessed, struct diff_session *first,
                       struct error *error);

// Writes the module to the request's `harness_file`, if it has one.
bool harnessed_save(const struct harnessed *harnessed, struct error *error);

// Brings the verdicts of the second check into the first. If that could not be made at all,
// `second` is NULL and `obstacle` says why.
bool harnessed_merge(const struct harnessed *harnessed, struct diff_session *first,
                     const struct diff_session *second, const char *obstacle, struct error *error);

// The same for a check with other numbers, of which only differences count.
bool harnessed_merge_differences(const struct harnessed *harnessed, struct diff_session *first,
                                 const struct diff_session *second, bool *has_any,
                                 struct error *error);

// Lists the kernels that agree and rest on numbers that the harness made up. `second` may be NULL.
bool harnessed_list_worth_varying(const struct harnessed *harnessed,
                                  const struct diff_session *first,
                                  const struct diff_session *second, struct bytes_map *kernels,
                                  bool *has_any, struct error *error);

void harnessed_free(struct harnessed *harnessed);
