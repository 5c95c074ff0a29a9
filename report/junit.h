// Results as a file of JUnit XML, which CI systems show. The caller owns the cases.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum junit_outcome { JUNIT_PASSED, JUNIT_FAILED, JUNIT_ERROR, JUNIT_SKIPPED };

// The strings may hold any bytes, and those after `outcome` may be NULL.
struct junit_case {
  const char *group, *name;
  enum junit_outcome outcome;
  const char *type, *message, *details;
};

bool junit_save(const char *path, const char *suite, const struct junit_case *cases, size_t count,
                struct error *error);
