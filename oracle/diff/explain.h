// Gives a verdict in words: what differs, and where in the source that comes from.
#pragma once

#include "oracle/diff/compare.h"
#include "oracle/diff/executor.h"
#include "oracle/diff/weakening.h"

// These two give DIFF_DIFFER.
void explain_difference(struct executor *executor, const struct job *job, const struct leg *leg,
                        const struct observation *expected, const struct observation *found,
                        const struct difference *difference, struct diff_result *result);
void explain_weakening(const struct executor *executor, const struct leg *leg,
                       const struct sync_trace *original, const struct weakening *weakening,
                       struct diff_result *result);

// Other launches may yet agree, so a note says that this one did not.
void explain_open_value(const struct leg *leg, struct diff_result *result);

// If the executor has a file for it, writes there a C program that makes the job's launches and
// checks the number that differs. Either of those may be NULL.
void explain_with_host_program(const struct executor *executor, const struct job *job,
                               const struct difference *difference, struct diff_result *result);

// For a run that was not clean. With `is_fault`, it is the leg's doing and not the kernel's.
void explain_unclean_run(const struct executor *executor, const struct leg *leg,
                         const struct observation *observation, bool is_fault,
                         struct diff_result *result);
