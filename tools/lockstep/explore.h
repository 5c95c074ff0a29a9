// One `lockstep explore`. explore.c loads and explores its programs, and owns all that it points
// to; explore_output.c prints what comes of it.
#pragma once

#include "oracle/explore/explore.h"
#include "oracle/explore/translations.h"
#include "tools/lockstep/cli.h"

// The first is the reference, and any others are compared with it.
struct explored_program {
  const char *label;
  const char *file; // for `lockstep run`, or NULL if there is none
  bool is_translation;
  struct text contents;
  struct source source;
  struct executable executable;
  struct exploration *exploration;
};

struct explore_command {
  struct cli *cli;
  struct words print_keys;
  const char *shard, *kept_folder, *other;
  uint64_t max_repeats;
  struct suppressions *suppressions;
  struct explore_request request;

  struct job *job;
  VECTOR(size_t) shown; // the objects to print
  struct translation translations[TRANSLATION_COUNT];
  struct explored_program programs[1 + TRANSLATION_COUNT];
  size_t program_count;
};

// STATUS_BAD_INPUT, with the cli's error filled, if it cannot be written.
enum status explore_write_output(struct explore_command *command);
