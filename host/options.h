// The settings of the OpenCL driver. A host program runs unchanged, so they travel in environment
// variables: `lockstep exec` exports them, or a user sets them, and the driver imports them.
#pragma once

#include "runtime/launch.h"

enum { OPTIONS_MAX_THREADS = 1024, OPTIONS_DEFAULT_MAX_ERRORS = 1000 };

struct driver_options {
  struct settings settings;
  const char *build_options;   // added to those of every build
  const char *ignored_kernels; // shell patterns between commas
  const char *log;             // takes findings in place of stderr
  const char *record;          // takes a line of JSON whenever there is more to tell
  const char *profile_html;
  uint64_t max_errors;
  uint64_t global_bytes, local_bytes; // the device's memory
  bool check_api, instruction_counts, profile;
  bool any_device_type; // be a GPU and an accelerator as well as a CPU
};

// The strings point into the environment.
bool driver_options_import(struct driver_options *options, struct error *error);

// Sets a variable for each option that is not at its default.
bool driver_options_export(const struct driver_options *options, struct error *error);

// Adds to `checks` those in a list such as "races,uninit".
bool driver_options_parse_checks(const char *list, unsigned *checks, struct error *error);

bool driver_options_ignore_kernel(const struct driver_options *options, const char *name);
