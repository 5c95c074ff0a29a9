// The settings that a user can give, in one table. A row makes the flag of `lockstep run` and
// `lockstep exec`, its help, the driver's environment variable, the name that the C API takes, and
// the row in docs/settings.md.
#pragma once

#include "base/arena.h"
#include "runtime/launch.h"

enum { OPTIONS_MAX_THREADS = 1024, OPTIONS_DEFAULT_MAX_ERRORS = 1000 };

enum device_type { DEVICE_CPU = 1, DEVICE_GPU = 2, DEVICE_ACCELERATOR = 4 };

// What the settings set. Zero always means the default.
struct run_options {
  struct settings settings;
  const char *build_options;   // added to those of every build
  const char *ignored_kernels; // shell patterns between commas
  const char *log;             // takes findings in place of stderr
  const char *record;          // takes a line of JSON whenever there is more to tell
  const char *profile_html;
  const char *suppress, *write_suppressions, *sarif; // files
  bool abort_on_finding;
  uint64_t max_errors;
  uint64_t global_bytes, local_bytes, constant_bytes; // the device's memory
  unsigned max_group_size, compute_units;
  unsigned device_types; // enum device_type
  bool check_api, instruction_counts, profile;
  bool any_device_type; // a request for any type finds the device

  const char *capture;          // the folder that takes launches
  const char *captured_kernels; // shell patterns between commas
  uint64_t capture_limit;       // in bytes
  bool is_capture_temporary;    // exec removes the folder, so no message names it
};

// The C type of the member that a setting sets, and how its value is read.
enum setting_type {
  SETTING_FLAG,         // bool
  SETTING_UNSIGNED,     // unsigned
  SETTING_NUMBER,       // uint64_t
  SETTING_STRING,       // const char *
  SETTING_CHECKS,       // unsigned: a set of enum check, to which each value adds
  SETTING_ASSUMPTIONS,  // unsigned: a set of enum assumption, likewise
  SETTING_DEVICE_TYPES, // unsigned: a set of enum device_type, likewise
};

// Who takes a setting by its name.
enum setting_user {
  FOR_RUN = 1,
  FOR_EXEC = 2,
  FOR_LIBRARY = 4,
  FOR_COMMANDS = FOR_RUN | FOR_EXEC,
  FOR_ALL = FOR_COMMANDS | FOR_LIBRARY,
};

struct setting {
  const char *name;       // the flag without its dashes, or NULL if there is only a variable
  const char *value_name; // NULL if the flag takes no value
  const char *variable;   // or NULL
  unsigned users;         // enum setting_user
  enum setting_type type;
  size_t offset;    // in struct run_options
  const char *help; // NULL keeps it out of the manual

  uint64_t minimum, maximum;  // of a number; a maximum of 0 means that there is none
  const char *implied;        // the value that a flag without one stands for, if not "1"
  const char *implied_checks; // that it turns on as well, or NULL
  const char *separator;      // joins the values of a string that may be given several times
  char letter;                // the flag's short form
};

extern const struct setting setting_table[];
extern const size_t setting_count;

const struct setting *setting_find(const char *name); // NULL if there is none

// `value` is NULL for a flag that takes none. Messages call the setting `label`. Strings are copied
// into the arena.
bool setting_apply(struct arena *arena, const struct setting *setting, const char *label,
                   const char *value, struct run_options *options, struct error *error);

// A program under the driver runs unchanged, so its options travel in the environment. Importing
// starts from the defaults, and its strings point into the environment. Exporting sets a variable
// for each option that is not at its default.
bool run_options_import(struct run_options *options, struct error *error);
bool run_options_export(const struct run_options *options, struct error *error);

// Appends the flags of `lockstep run` that give these settings to a launch, each after a space.
void run_options_format_flags(const struct run_options *options, struct text *command);

bool run_options_want_profile(const struct run_options *options);
bool run_options_ignore_kernel(const struct run_options *options, const char *name);

// Whether a kernel's name, as it is or demangled, fits one of the shell patterns between commas.
bool kernel_name_matches(const char *patterns, const char *name);
