// lockstep debug and run -i: hand a loaded job to the debugger.
#include "debugger/debugger.h"
#include "tools/lockstep/results.h"
#include "tools/lockstep/run.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: lockstep debug FILE [--kernel NAME] --global X[,Y[,Z]] [OPTION...] ARG...\n"
    "       lockstep debug LAUNCH.json|LAUNCH.sim [OPTION...]\n"
    "       lockstep debug --dap\n"
    "\n"
    "Steps through a launch, forwards and backwards. The launch is given as for `lockstep run`.\n"
    "Commands come from the terminal or from standard input, and `help` lists them:\n"
    "\n"
    "  break LINE [if EXPR]       stop there; also at a FUNCTION, or `watch EXPR`\n"
    "  run  continue  finish      go forwards; also step and next\n"
    "  reverse-step               go backwards; also reverse-continue\n"
    "  print EXPR  group EXPR     show a value in this work-item, or in all of its group\n"
    "  work-item X[,Y[,Z]]        follow another\n"
    "  writer EXPR  goto          say who last wrote there, and go back to that write\n";

static const char examples[] = "examples:\n"
                               "  lockstep debug scale.cl --global 8 f32:8=iota f32=2\n"
                               "  lockstep debug captures/3-blur/launch.json --check all\n"
                               "  printf 'run\\nwriter out[5]\\n' | lockstep debug launch.json\n"
                               "\n"
                               "exit status: 0 clean, 1 findings, 2 bad usage or input\n";

bool run_suits_debugger(struct run_command *run) {
  const struct run_options *options = &run->cli->options;
  if (run->cli->json || run->traced || run_options_want_profile(options) || options->log ||
      options->sarif || options->write_suppressions)
    return error_set(&run->cli->error, "the debugger takes no --json, --trace, --log, --sarif, "
                                       "--write-suppressions or profile; `lockstep run` does");
  if (strcmp(run->cli->words.items[0], "-") == 0)
    return error_set(&run->cli->error,
                     "standard input is for the debugger, so the program must be a file");
  run->cli->frontend.describes_variables = true;
  return true;
}

struct debuggee run_debuggee(struct run_command *run) {
  return (struct debuggee){run->job, &run->executable, run->sources, run->cli->options.settings,
                           run->suppressions};
}

bool run_interactively(struct run_command *run) {
  const struct debuggee debuggee = run_debuggee(run);
  struct debugging debugging = {.runs_once = true};
  if (!debugger_run_terminal(&debuggee, &debugging, &run->cli->error))
    return false;
  run->finished = debugging.has_finished;
  run->has_found_any = debugging.has_found_any;
  return run_find_kernels(run);
}

static void format_results(void *context, struct text *text) {
  struct run_command *run = context;
  bool *chosen = calloc(run->job->objects.count + 1, sizeof *chosen);
  if (chosen && run->fingerprints && run_find_kernels(run))
    results_choose(run->job, run->kernels, run->fingerprints, chosen);
  for (size_t i = 0; chosen && i < run->job->objects.count; i++)
    if (chosen[i])
      results_format_view(text, run->job, &run->job->objects.items[i]);
  job_format_dumps(text, run->job);
  free(chosen);
}

// One launch, from the command line or from an editor.
struct debug {
  struct cli cli;
  struct run_command run;
  struct debuggee debuggee;
};

static bool parse(struct cli *cli, bool *speaks_dap) {
  const struct cli_option options[] = {
      {"dap", NULL, "serve an editor on standard input and output", .flag = speaks_dap},
  };
  const struct cli_syntax syntax = {
      usage,   examples,          CLI_LAUNCH | CLI_BUILD | CLI_TRANSLATOR,
      options, COUNT_OF(options), FOR_RUN};
  return cli_parse(cli, &syntax);
}

static bool load(struct run_command *run, struct debuggee *debuggee) {
  if (!run->cli->words.count)
    return error_set(&run->cli->error, "debug needs a file; see `lockstep debug --help`");
  if (!run_suits_debugger(run) || !run_load(run))
    return false;
  *debuggee = run_debuggee(run);
  debuggee->format_results = format_results;
  debuggee->context = run;
  return true;
}

static void release(struct debug *debug) {
  run_release(&debug->run);
  arena_destroy(debug->cli.arena);
  *debug = (struct debug){0};
}

struct adapter_launch {
  const struct cli *command_line;
  struct debug debug;
};

// The editor's words follow those of the command line.
static bool join_words(struct cli *cli, const struct cli *command_line, const char *const *words,
                       size_t count) {
  cli->arena = arena_create();
  cli->argv = cli->arena
                  ? ARENA_TRY_ARRAY(cli->arena, char *, (size_t)command_line->argc + count + 1)
                  : NULL;
  if (!cli->argv)
    return error_out_of_memory(&cli->error);
  for (; cli->argc < command_line->argc; cli->argc++)
    cli->argv[cli->argc] = command_line->argv[cli->argc];
  for (size_t i = 0; i < count; i++) {
    cli->argv[cli->argc] = arena_try_string(cli->arena, words[i]);
    if (!cli->argv[cli->argc++])
      return error_out_of_memory(&cli->error);
  }
  return true;
}

static const struct debuggee *load_for_editor(void *context, const char *const *words, size_t count,
                                              struct error *error) {
  struct adapter_launch *launch = context;
  struct debug *debug = &launch->debug;
  release(debug);
  debug->run.cli = &debug->cli;
  optind = 0; // getopt starts afresh
  if (join_words(&debug->cli, launch->command_line, words, count) &&
      parse(&debug->cli, &(bool){false}) && load(&debug->run, &debug->debuggee))
    return &debug->debuggee;
  *error = debug->cli.error;
  return NULL;
}

enum status debug_command(struct cli *cli) {
  bool speaks_dap = false;
  if (!parse(cli, &speaks_dap))
    return STATUS_BAD_INPUT;
  if (speaks_dap) {
    struct adapter_launch launch = {cli};
    const bool has_served = debugger_run_adapter(load_for_editor, &launch, &cli->error);
    release(&launch.debug);
    return has_served ? STATUS_CLEAN : STATUS_BAD_INPUT;
  }
  struct run_command run = {cli};
  struct debuggee debuggee;
  struct debugging debugging = {0};
  const bool has_run =
      load(&run, &debuggee) && debugger_run_terminal(&debuggee, &debugging, &cli->error);
  run_release(&run);
  return !has_run ? STATUS_BAD_INPUT : debugging.has_found_any ? STATUS_FINDINGS : STATUS_CLEAN;
}
