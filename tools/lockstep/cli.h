// What the subcommands share: options, the job that they describe, and output.
//
// A subcommand is a function in its own file and a row in main.c. It calls cli_parse, does its
// work, and returns an exit status. For STATUS_BAD_INPUT it fills `error`, and main prints that.
// The `struct cli` owns everything that it points to.
#pragma once

#include "frontend/frontend.h"
#include "frontend/words.h"
#include "oracle/subject.h"
#include "report/findings.h"
#include "runner/executable.h"
#include "runner/job/job.h"
#include "runner/settings.h"

enum status { STATUS_CLEAN, STATUS_FINDINGS, STATUS_BAD_INPUT, STATUS_CANNOT_TELL };

// One of the four pointers, or else the setting, says where the value goes.
struct cli_option {
  const char *name;       // without its dashes
  const char *value_name; // NULL for a flag
  const char *help;
  bool *flag;
  uint64_t *number;
  const char **string;
  struct words *list; // the option may be repeated
  char letter;        // its short form, if it has one
  uint64_t limit;     // if not 0, the number must be from 1 to this
  const struct setting *setting;
};

// The options that several subcommands take. --help and --json are always there.
enum cli_group {
  CLI_LAUNCH = 1,     // --kernel --global --local --offset --spec
  CLI_BUILD = 2,      // --build-options -D -I --optimize --address-bits --no-cache
  CLI_TRANSLATOR = 4, // --translator --llvm --optimizer --driver --ulps and the like
};

struct cli_syntax {
  const char *usage;    // the lines of --help above the options
  const char *examples; // and those below
  unsigned groups;      // enum cli_group
  const struct cli_option *options;
  size_t option_count;
  unsigned settings;  // enum setting_user: which rows of the table of settings it takes
  bool stops_at_word; // all that follows the first word that is no option belongs to it
};

struct cli {
  struct arena *arena;
  int argc; // from the subcommand's name on
  char **argv;
  struct error error;

  struct words words; // what is not an option
  bool json;

  const char *kernel; // CLI_LAUNCH
  struct range range; // `dimensions` is 0 without --global
  struct words specializations;

  struct frontend_options frontend; // CLI_BUILD and CLI_TRANSLATOR
  struct subject subject;           // CLI_TRANSLATOR
  struct run_options options;       // from the table of settings
};

// On --help it prints the help and exits.
bool cli_parse(struct cli *cli, const struct cli_syntax *syntax);

// The job that a launch file describes, or the launch options with `file` and the ARGs. With
// neither --global nor ARGs it has a program and no launches. A launch file's build options are
// added to cli->frontend. The caller destroys the job.
struct job *cli_job(struct cli *cli, const char *file, const char *const *arguments, size_t count);

// Each is false, with `error` filled, if standard output cannot be written.
bool cli_print(struct cli *cli, const struct text *text);
bool cli_print_lines(struct cli *cli, const struct text *text); // that may hold the user's text
bool cli_print_json(struct cli *cli, json_t *object);           // takes the reference

// Loads the program of a job from cli_job, and prints the compiler's warnings. The caller frees the
// executable, and `contents`, which `source` points into.
bool cli_load(struct cli *cli, const struct job *job, struct text *contents, struct source *source,
              struct executable *executable);

// "8" or "8,4,2". Returns how many sizes there are, or 0 with `error` filled.
unsigned cli_parse_sizes(struct cli *cli, const char *option, const char *text, size_t sizes[3]);

// "I/N". Shards count from 0, and shard N is shard 0, so counting from 1 works too.
bool cli_parse_shard(struct cli *cli, const char *text, uint64_t *shard, uint64_t *count);

// One line on stderr that is overwritten in place. They do nothing unless it is a terminal.
bool cli_shows_progress(void);
void cli_progress(const char *format, ...) PRINTF_LIKE(1);
void cli_progress_clear(void);

enum status run_command(struct cli *cli);
enum status debug_command(struct cli *cli);
enum status inspect_command(struct cli *cli);
enum status diff_command(struct cli *cli);
enum status explore_command(struct cli *cli);
enum status fuzz_command(struct cli *cli);
enum status exec_command(struct cli *cli);
