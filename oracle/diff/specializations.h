// Other values for a module's specialization constants. With only their defaults, the code that
// they switch off would never run.
#pragma once

#include "oracle/diff/child.h"

enum { SPECIALIZATION_ROUNDS = 2 };

// The request's job, with a value for each constant that the user has not set. NULL if there is no
// such constant. The caller destroys it.
struct job *specializations_vary(const struct diff_session *session, unsigned round);

// Takes the kernels whose results differ under the job's values from `varied` into `report`.
void specializations_merge(const struct job *job, const struct diff_report *varied,
                           struct diff_report *report);
