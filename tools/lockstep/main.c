// The lockstep program: finds the subcommand, and reports its failure.
#include "base/interruption.h"
#include "base/printable.h"
#include "base/process.h"
#include "tools/lockstep/cli.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
  const char *name, *summary;
  enum status (*run)(struct cli *cli);
} commands[] = {
    {"run", "run a kernel, and report what it does wrong", run_command},
    {"explore", "run a small launch in every order that the memory model allows", explore_command},
    {"diff", "check by execution that translations mean the same", diff_command},
    {"fuzz", "test a translator on generated kernels", fuzz_command},
    {"exec", "run an OpenCL program, unchanged, on Lockstep", exec_command},
    {"debug", "step through a kernel, forwards and backwards", debug_command},
    {"inspect", "list a module's kernels, arguments and capabilities", inspect_command},
};

static void format_help(struct text *text) {
  text_append_string(text, "usage: lockstep COMMAND [OPTION...]\n\n"
                           "Runs SPIR-V, OpenCL C and LLVM IR kernels on the CPU, with exact "
                           "semantics.\n\ncommands:\n");
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    text_format(text, "  %-9s %s\n", commands[i].name, commands[i].summary);
  text_append_string(
      text, "\nexamples:\n"
            "  lockstep run scale.cl --global 8 f32:8=iota f32=2\n"
            "  lockstep run sum.cl --global 64 --local 16 in.npy u32:4 --check all\n"
            "  lockstep explore lock.cl --global 3 --local 1 i32:2 i32:1\n"
            "  lockstep diff kernels.ll --translator llvm-spirv\n"
            "  lockstep exec --check races -- python3 program.py\n"
            "\nexit status:\n"
            "  0 clean, 1 findings or a difference, 2 bad usage or input, 3 it cannot tell\n"
            "\n`lockstep COMMAND --help` lists a command's options.\n");
}

static enum status print_about(struct cli *cli, bool version) {
  struct text text = {0};
  if (version)
    text_append_string(&text, "lockstep " LOCKSTEP_VERSION "\n");
  else
    format_help(&text);
  const bool printed = cli_print(cli, &text);
  text_free(&text);
  return printed ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

static enum status dispatch(struct cli *cli) {
  if (cli->argc == 2 && strcmp(cli->argv[0], "help") == 0) {
    cli->argv[0] = cli->argv[1];
    cli->argv[1] = (char *)"--help";
  }
  const char *name = cli->argc ? cli->argv[0] : NULL;
  if (!name) {
    struct text help = {0};
    format_help(&help);
    error_set(&cli->error, "no command was given\n\n%.*s", (int)help.size - 1, text_string(&help));
    text_free(&help);
    return STATUS_BAD_INPUT;
  }
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    if (strcmp(name, commands[i].name) == 0)
      return commands[i].run(cli);
  const bool version = strcmp(name, "--version") == 0;
  if (version || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
      strcmp(name, "help") == 0)
    return print_about(cli, version);
  error_set(&cli->error, "unknown command '%s'; `lockstep --help` lists them", name);
  return STATUS_BAD_INPUT;
}

// The options may have been wrong before --json was reached.
static bool asks_for_json(const struct cli *cli) {
  for (int i = 0; i < cli->argc && strcmp(cli->argv[i], "--") != 0; i++)
    if (strcmp(cli->argv[i], "--json") == 0)
      return true;
  return cli->json;
}

static void print_error(struct cli *cli) {
  const char *message = cli->error.message;
  cli_progress_clear();
  if (!strstr(message, "error: ")) // or it is in a compiler's own words
    fputs(report_wants_colour(STDERR_FILENO) ? "lockstep: \033[1;31merror:\033[0m "
                                             : "lockstep: error: ",
          stderr);
  printable_report("%s\n", message);
  if (asks_for_json(cli))
    cli_print_json(cli,
                   json_pack("{ssso}", "status", "error", "error", report_json_string(message)));
}

// The kernel ends our children when we end, but not theirs.
static void end_with_children(int number) {
  process_end_descendants(getpid()); // NOLINT(bugprone-signal-handler): it is written to be safe
  raise(number);
}

static void handle_signals(void) {
  const struct sigaction ending = {.sa_handler = end_with_children, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < INTERRUPTION_SIGNAL_COUNT; i++)
    if (!interruption_is_ignored(interruption_signals[i]))
      sigaction(interruption_signals[i], &ending, NULL);
  signal(SIGXFSZ, SIG_IGN); // a file-size limit is then an error, as a full disk is
}

int main(int argc, char **argv) {
  struct cli cli = {.arena = arena_create(), .argc = argc - 1, .argv = argv + 1};
  handle_signals();
  if (!cli.arena)
    error_out_of_memory(&cli.error);
  const enum status status = cli.arena ? dispatch(&cli) : STATUS_BAD_INPUT;
  if (status == STATUS_BAD_INPUT && cli.error.message[0])
    print_error(&cli);
  arena_destroy(cli.arena);
  return (int)status;
}
