// What diff found in a file, as text, JSON and JUnit XML.
#pragma once

#include "oracle/diff.h"
#include "report/junit.h"
#include "tools/lockstep/cli.h"

struct verdicts {
  const char *file;
  const char *command; // that checks the file again
  bool has_launch;     // in that command
  struct diff_report report;
  const char *error;      // why the file could not be checked, or NULL
  const char *reproducer; // the file that --reduce wrote, or NULL
};

// Carries the report or the error from one process to another. Unpacked, both point into `packed`.
void verdicts_pack(struct text *packed, const struct verdicts *verdicts);
void verdicts_unpack(struct verdicts *verdicts, const struct text *packed);

struct tally {
  size_t kernels, errors, counts[DIFF_VERDICT_COUNT];
  enum diff_verdict worst;
};

void tally_add(struct tally *tally, const struct verdicts *verdicts);
void tally_format(struct text *text, const struct tally *tally);
json_t *tally_json(const struct tally *tally);

// With `brief`, kernels that agree are left out and the others are named with their file.
void verdicts_format(struct text *text, const struct verdicts *verdicts, bool brief, bool colour);
json_t *verdicts_json(const struct verdicts *verdicts);

struct junit_cases {
  struct junit_case *items;
  size_t count, capacity;
};

// Under the arena's guard.
void verdicts_add_cases(struct arena *arena, struct junit_cases *cases,
                        const struct verdicts *verdicts);
