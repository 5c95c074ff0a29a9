// Gives a verdict in words: what differs, and where in the source that comes from.
#pragma once

#include "oracle/diff/bench.h"
#include "oracle/diff/compare.h"
#include "oracle/diff/weakening.h"

// These two give DIFF_DIFFER.
void explain_difference(struct bench *bench, const struct job *job, const struct leg *leg,
                        const struct observation *expected, const struct observation *found,
                        const struct difference *difference, struct diff_result *result);
void explain_weakening(const struct bench *bench, const struct leg *leg,
                       const struct sync_trace *original, const struct weakening *weakening,
                       struct diff_result *result);

// For a run that was not clean. With `is_fault`, it is the leg's doing and not the kernel's.
void explain_trouble(const struct bench *bench, const struct leg *leg,
                     const struct observation *observation, bool is_fault,
                     struct diff_result *result);
