// A campaign's report in a file, so that a later run can go on from it.
#pragma once

#include "oracle/fuzz/fuzz.h"

// NULL when memory runs out.
struct fuzz_cause *fuzz_report_add_cause(struct fuzz_report *report);

// `modules` is how many the campaign has been through.
bool fuzz_report_save(const struct fuzz_report *report, uint64_t modules, const char *path,
                      struct error *error);

// With no such file it changes nothing.
bool fuzz_report_restore(struct fuzz_report *report, uint64_t *modules, const char *path,
                         struct error *error);
