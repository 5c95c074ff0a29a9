// Runs one job on every leg, and gives the verdict.
#pragma once

#include "oracle/diff/leg.h"

#include <stdatomic.h>

// What the parent process can see of the child's work.
struct progress {
  atomic_uint heartbeat;
  size_t leg; // the one that is being loaded or run
};

// Legs whose `kernels` are set, of which the first is one.
struct bench {
  struct legs *legs;
  struct device *device;
  struct progress *progress;
  struct settings settings;
};

void bench_turn_to(struct bench *bench, const struct leg *leg);

// The first leg that runs the original on the native engine, or NULL if that cannot run.
struct leg *bench_native_leg(const struct bench *bench);

// For DIFF_UNDEFINED, `argument` is the object that was too small, if that was the cause.
void judge(struct bench *bench, const struct job *job, struct diff_result *result);

// annotations.c: gives a verdict if a buffer location or a loop control is lost.
bool annotations_differ(struct bench *bench, struct diff_result *result);

// explain.c: each gives the verdict DIFF_DIFFER.
struct difference;
void explain_difference(struct bench *bench, const struct job *job, const struct leg *leg,
                        const struct observation *expected, const struct observation *found,
                        const struct difference *difference, struct diff_result *result);
void explain_weakening(const struct bench *bench, const struct leg *leg,
                       const struct weakening *weakening, struct diff_result *result);

// For a run that was not clean. With `is_fault`, it is the leg's doing and not the kernel's.
void explain_trouble(const struct bench *bench, const struct leg *leg,
                     const struct observation *observation, bool is_fault,
                     struct diff_result *result);

// Adds the operations that only one of the two native legs has.
void explain_operations(const struct bench *bench, struct diff_result *result);
