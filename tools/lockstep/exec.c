// `lockstep exec`: runs an OpenCL program with the driver as its only platform. The driver prints
// findings itself, and leaves a record from which the exit status and --json are made.
#include "base/file.h"
#include "base/process.h"
#include "host/options.h"
#include "runtime/report.h"
#include "tools/lockstep/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, CAPTURE_LIMIT = 1 << 30 };

struct execution {
  struct cli *cli;
  struct words build_options, ignored_kernels;
  uint64_t global_bytes, local_bytes;
  int record, output; // files in memory; the program's output is kept only for --json
  int status, signal;
};

// A path that works in any descendant, even one that has closed what it inherited.
static const char *path_of(struct cli *cli, int descriptor) {
  return arena_format(cli->arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

// The program may change its folder.
static bool make_absolute(struct cli *cli, const char **path) {
  if (!*path || **path == '/')
    return true;
  char *folder = get_current_dir_name();
  *path = folder ? arena_format(cli->arena, "%s/%s", folder, *path) : NULL;
  free(folder);
  return *path || error_set(&cli->error, "cannot find the current folder: %m");
}

// The first variable is for Debian's loader, and the second for Khronos's.
static bool select_driver(struct error *error) {
  struct text path = {0};
  const bool ok = file_own_path("lib/liblockstep-opencl.so", &path, error) &&
                  (access(path.data, R_OK) == 0 ||
                   error_set(error, "%s: cannot find the OpenCL driver: %m", path.data)) &&
                  ((setenv("OCL_ICD_VENDORS", path.data, 1) == 0 &&
                    setenv("OCL_ICD_FILENAMES", path.data, 1) == 0) ||
                   error_out_of_memory(error));
  text_free(&path);
  return ok;
}

// NULL if there are no words.
static const char *join(struct cli *cli, const struct words *words, const char *separator) {
  const char *joined = NULL;
  VECTOR_FOR_EACH (word, words)
    joined = joined ? arena_format(cli->arena, "%s%s%s", joined, separator, *word) : *word;
  return joined;
}

static bool prepare(struct execution *execution) {
  struct cli *cli = execution->cli;
  struct error *error = &cli->error;
  struct driver_options options = {
      .settings = cli->settings,
      .build_options = join(cli, &execution->build_options, " "),
      .ignored_kernels = join(cli, &execution->ignored_kernels, ","),
      .log = cli->log,
      .profile_html = cli->profile_page,
      .max_errors = cli->max_errors,
      .global_bytes = execution->global_bytes,
      .local_bytes = execution->local_bytes,
      .check_api = cli->check_api,
      .instruction_counts = cli->instruction_counts,
      .profile = cli->profile,
      .any_device_type = true,
  };
  execution->record = process_memory_file("", 0, error);
  execution->output = cli->json ? process_memory_file("", 0, error) : -1;
  if (execution->record < 0 || (cli->json && execution->output < 0) ||
      !frontend_check_options(options.build_options, false, error))
    return false;
  options.record = path_of(cli, execution->record);
  struct driver_options inherited; // a bad variable is better refused here than by the driver
  return make_absolute(cli, &options.log) && make_absolute(cli, &options.profile_html) &&
         select_driver(error) && driver_options_export(&options, error) &&
         driver_options_import(&inherited, error) &&
         (!options.log || file_write(options.log, "", 0, error));
}

// Tells why it failed through `failures`, which otherwise closes as the program starts.
static _Noreturn void become_program(const struct execution *execution, const sigset_t *mask,
                                     int failures) {
  char *const *words = (char *const *)execution->cli->words.items;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGXFSZ, SIG_DFL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  if (execution->output < 0 || dup2(execution->output, STDOUT_FILENO) >= 0)
    execvp(words[0], words);
  const int cause = errno;
  _exit(write(failures, &cause, sizeof cause) < 0);
}

// The program decides what a signal means. One from the terminal has reached it already.
static void wait_for_program(struct execution *execution, pid_t child, const sigset_t *signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received;
    if (sigwaitinfo(signals, &received) > 0 && received.si_signo != SIGCHLD &&
        received.si_code != SI_KERNEL)
      kill(child, received.si_signo);
  }
  execution->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  execution->status =
      execution->signal ? SIGNAL_STATUS_BASE + execution->signal : WEXITSTATUS(status);
}

static bool run_program(struct execution *execution) {
  static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
  struct cli *cli = execution->cli;
  int failures[2], cause = 0;
  if (pipe2(failures, O_CLOEXEC) != 0)
    return error_set(&cli->error, "cannot make a pipe: %m");
  sigset_t signals, mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(watched); i++)
    sigaddset(&signals, watched[i]);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &mask);

  const pid_t child = fork();
  if (child == 0)
    become_program(execution, &mask, failures[1]);
  if (child < 0)
    cause = errno;
  close(failures[1]);
  if (read(failures[0], &cause, sizeof cause) < 0)
    cause = errno;
  close(failures[0]);
  if (child > 0)
    wait_for_program(execution, child, &signals);
  return !cause ||
         error_set(&cli->error, "%s: cannot run it: %s", cli->words.items[0], strerror(cause));
}

// A process's last line has its totals, but only a final one repeats the findings before it.
static void merge_record(json_t *records, json_t *entry) {
  const char *process = json_string_value(json_object_get(entry, "process"));
  if (!process)
    return;
  json_t *earlier = json_object_get(json_object_get(records, process), "findings");
  if (earlier && !json_is_true(json_object_get(entry, "final"))) {
    json_array_extend(earlier, json_object_get(entry, "findings"));
    json_object_set(entry, "findings", earlier);
  }
  json_object_set(records, process, entry);
}

// One object for each process, by its name. A line that a crash cut short is left out.
static json_t *read_records(const struct text *record) {
  json_t *records = json_object();
  for (const char *line = text_string(record); *line;) {
    const size_t length = strcspn(line, "\n");
    json_t *entry = json_loadb(line, length, 0, NULL);
    merge_record(records, entry);
    json_decref(entry);
    line += length + (line[length] != 0);
  }
  return records;
}

static json_int_t total(json_t *records, const char *key) {
  json_int_t sum = 0;
  for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at))
    sum += json_integer_value(json_object_get(json_object_iter_value(at), key));
  return sum;
}

static bool print_json(const struct execution *execution, json_t *records, json_t *findings,
                       json_t *profile) {
  struct cli *cli = execution->cli;
  const char *status = json_array_size(findings)    ? "findings"
                       : total(records, "failures") ? "failed"
                                                    : "clean";
  struct text output = {0};
  const bool printed =
      file_read(path_of(cli, execution->output), CAPTURE_LIMIT, &output, &cli->error) &&
      cli_print_json(cli, json_pack("{ss si so* sI sI sI sO sO* so}", "status", status,
                                    "exit_status", execution->status, "signal",
                                    execution->signal ? json_integer(execution->signal) : NULL,
                                    "launches", total(records, "launches"), "failures",
                                    total(records, "failures"), "api_errors",
                                    total(records, "api_errors"), "findings", findings, "profile",
                                    profile, "output", report_json_string(text_string(&output))));
  text_free(&output);
  return printed;
}

static bool conclude(struct execution *execution) {
  struct cli *cli = execution->cli;
  struct text record = {0};
  bool ok = file_read(path_of(cli, execution->record), CAPTURE_LIMIT, &record, &cli->error);
  json_t *records = read_records(&record), *findings = json_array(), *profile = NULL;
  for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
    json_t *entry = json_object_iter_value(at), *own_profile = json_object_get(entry, "profile");
    json_array_extend(findings, json_object_get(entry, "findings"));
    profile = own_profile ? own_profile : profile;
  }
  ok = ok && (!cli->json || print_json(execution, records, findings, profile));
  if (execution->signal && execution->signal != SIGINT && execution->signal != SIGPIPE)
    fprintf(stderr, "lockstep: %s: %s\n", cli->words.items[0], strsignal(execution->signal));
  if (!execution->status && (json_array_size(findings) || total(records, "failures")))
    execution->status = STATUS_FINDINGS;
  if (!execution->status && !total(records, "launches")) // silence would pass for an all-clear
    fputs("lockstep: note: no kernel was launched on Lockstep, so nothing was checked\n", stderr);
  json_decref(findings);
  json_decref(records);
  text_free(&record);
  return ok;
}

enum status exec_command(struct cli *cli) {
  struct execution execution = {cli};
  const struct cli_option options[] = {
      {"build-options", "OPTIONS", "added to those of every build",
       .list = &execution.build_options},
      {"ignore-kernel", "PATTERN", "report nothing in kernels with such a name, as in scan_*",
       .list = &execution.ignored_kernels},
      {"global-mem-size", "BYTES", "the device's memory; by default up to 4 GiB",
       .number = &execution.global_bytes},
      {"local-mem-size", "BYTES", "a work-group's; by default 64 KiB",
       .number = &execution.local_bytes},
  };
  const struct cli_syntax syntax = {
      .usage = "usage: lockstep exec [OPTION...] -- PROGRAM [ARG...]\n\n"
               "Runs an OpenCL program, unchanged, with Lockstep as its only device. Findings go\n"
               "to stderr. The exit status is the program's, or 1 if that is 0 and there were\n"
               "findings.\n",
      .examples = "examples:\n"
                  "  lockstep exec -- ./simulation input.dat\n"
                  "  lockstep exec --check all -- python3 program.py\n"
                  "  lockstep exec --check-api --log errors.txt -- ./simulation\n",
      .groups = CLI_SCHEDULE | CLI_CHECKS,
      .options = options,
      .option_count = COUNT_OF(options),
      .stops_at_word = true,
  };
  const bool ok = cli_parse(cli, &syntax) &&
                  (cli->words.count ||
                   error_set(&cli->error, "no program was given: lockstep exec -- PROGRAM")) &&
                  prepare(&execution) && run_program(&execution) && conclude(&execution);
  return ok ? (enum status)execution.status : STATUS_BAD_INPUT;
}
