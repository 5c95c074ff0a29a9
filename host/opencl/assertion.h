// A failed assert in a kernel from DPC++ only fills in a variable, and the kernel goes on. Unless
// the program was built with SYCL_FALLBACK_ASSERT, nothing else looks there.
#pragma once

#include "runner/executable.h"

// The variable's contents, or NULL if the module has none.
const uint8_t *assertion_find_record(const struct executable *executable);

// The record holds a program's first failure for good, so `is_reported` keeps it to one finding.
void assertion_report(const uint8_t *record, atomic_bool *is_reported, const struct launch *launch,
                      const char *kernel);
