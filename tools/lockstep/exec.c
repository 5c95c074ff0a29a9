// `lockstep exec`: runs an OpenCL program with the driver as its only platform. The driver prints
// findings itself, and leaves a record from which the summary, the files of findings, the exit
// status and --json are made.
#include "base/file.h"
#include "base/printable.h"
#include "base/process.h"
#include "report/findings.h"
#include "report/summary.h"
#include "runner/job/captures.h"
#include "runner/settings.h"
#include "tools/lockstep/compare_with.h"
#include "tools/lockstep/finding_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, CAPTURE_LIMIT = 1 << 30 };

struct exec_command {
  struct cli *cli;
  int record, output; // files in memory; the program's output is kept only for --json
  int status, signal;
  struct suppressions *suppressions; // or NULL
  struct compare_with comparison;
};

// A path that works in any descendant, even one that has closed what it inherited.
static const char *path_of(struct cli *cli, int descriptor) {
  return arena_try_format(cli->arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

// The program may change its folder.
static bool make_absolute(struct cli *cli, const char **path) {
  if (!*path || **path == '/')
    return true;
  char *folder = get_current_dir_name();
  *path = folder ? arena_try_format(cli->arena, "%s/%s", folder, *path) : NULL;
  free(folder);
  return *path || error_set(&cli->error, "cannot find the current folder: %m");
}

// The first variable is for Debian's loader, and the second for Khronos's. Without the third, DPC++
// hides the devices that it does not know.
static bool select_driver(struct error *error) {
  struct text path = {0};
  const bool ok = file_own_path("lib/liblockstep-opencl.so", &path, error) &&
                  (access(path.data, R_OK) == 0 ||
                   error_set(error, "%s: cannot find the OpenCL driver: %m", path.data)) &&
                  ((setenv("OCL_ICD_VENDORS", path.data, 1) == 0 &&
                    setenv("OCL_ICD_FILENAMES", path.data, 1) == 0 &&
                    setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", 0) == 0) ||
                   error_out_of_memory(error));
  text_free(&path);
  return ok;
}

// Pytest loads the plugin if it can import it, and any other program takes no notice.
static bool offer_pytest_plugin(struct error *error) {
  const char *others = getenv("PYTHONPATH");
  struct text path = {0};
  if (others && *others)
    text_format(&path, "%s:", others);
  const bool ok = file_own_path("share/lockstep/pytest", &path, error) &&
                  (setenv("PYTHONPATH", path.data, 1) == 0 || error_out_of_memory(error));
  text_free(&path);
  return ok;
}

// Every process gets the rules as they were read here, even if they came through a pipe.
static bool pass_suppressions(struct exec_command *execution, struct run_options *options) {
  struct cli *cli = execution->cli;
  if (!finding_files_prepare(cli, &execution->suppressions))
    return false;
  if (!execution->suppressions)
    return true;
  const char *text = suppressions_text(execution->suppressions);
  const int copy = process_memory_file(text, strlen(text), &cli->error);
  if (copy < 0)
    return false;
  options->suppress = path_of(cli, copy);
  return options->suppress || error_out_of_memory(&cli->error);
}

// `options` are those that the program will see, with the variables that it inherits.
static bool prepare_device(struct cli *cli, const struct run_options *options) {
  if (!options->capture && (options->captured_kernels || options->capture_limit))
    return error_set(&cli->error, "%s needs --capture DIR",
                     options->captured_kernels ? "--capture-kernel" : "--capture-limit");
  struct run_options added = {.capture = options->capture,
                              .device_types = options->device_types ? 0 : DEVICE_GPU};
  return make_absolute(cli, &added.capture) &&
         (!added.capture || captures_clear(added.capture, &cli->error)) &&
         run_options_export(&added, &cli->error);
}

static bool prepare(struct exec_command *execution) {
  struct cli *cli = execution->cli;
  struct error *error = &cli->error;
  struct run_options options = cli->options;
  options.any_device_type = true;
  execution->record = process_memory_file("", 0, error);
  execution->output = cli->json ? process_memory_file("", 0, error) : -1;
  if (execution->record < 0 || (cli->json && execution->output < 0) ||
      !frontend_check_options(options.build_options, false, error))
    return false;
  options.record = path_of(cli, execution->record);
  if (!options.record)
    return error_out_of_memory(error);
  struct run_options inherited; // a bad variable is better refused here than by the driver
  return make_absolute(cli, &options.log) && make_absolute(cli, &options.profile_html) &&
         pass_suppressions(execution, &options) && offer_pytest_plugin(error) &&
         select_driver(error) && run_options_export(&options, error) &&
         run_options_import(&inherited, error) && prepare_device(cli, &inherited) &&
         (!options.log || file_write(options.log, "", 0, error));
}

// Tells why it failed through `failures`, which otherwise closes as the program starts.
static _Noreturn void become_program(const struct exec_command *execution, const sigset_t *mask,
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
static void wait_for_program(struct exec_command *execution, pid_t child, const sigset_t *signals) {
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

static bool run_program(struct exec_command *execution) {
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

// `tests` has, for each cause, the names of the tests that it was found in.
static void note_test(json_t *tests, json_t *entry) {
  const char *cause = json_string_value(json_object_get(entry, "cause"));
  json_t *test = json_object_get(entry, "test");
  if (!cause || !test)
    return;
  if (!json_object_get(tests, cause))
    json_object_set_new(tests, cause, json_array());
  json_t *names = json_object_get(tests, cause);
  for (size_t i = 0; i < json_array_size(names); i++)
    if (json_equal(json_array_get(names, i), test))
      return;
  json_array_append(names, test);
}

static void name_tests(json_t *findings, json_t *tests) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *finding = json_array_get(findings, i);
    json_t *names = json_object_get(tests, json_string_value(json_object_get(finding, "cause")));
    if (names)
      json_object_set(finding, "tests", names);
  }
}

// One object for each process, by its name. A line that a crash cut short is left out. Prints
// what a process could not, having closed its standard error.
static json_t *read_records(const struct text *record, json_t *tests) {
  json_t *records = json_object();
  for (const char *line = text_string(record); *line;) {
    const size_t length = strcspn(line, "\n");
    json_t *entry = json_loadb(line, length, 0, NULL);
    const char *unshown = json_string_value(json_object_get(entry, "unshown"));
    if (unshown)
      fputs(unshown, stderr);
    note_test(tests, entry);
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

static json_t *all_notices(json_t *records) {
  json_t *notices = json_array();
  for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at))
    json_array_extend(notices, json_object_get(json_object_iter_value(at), "notices"));
  return notices;
}

static bool print_json(const struct exec_command *execution, json_t *records, json_t *findings,
                       json_t *profile) {
  struct cli *cli = execution->cli;
  const char *status = json_array_size(findings) || execution->comparison.report.has_fault
                           ? "findings"
                       : total(records, "failures") ? "failed"
                                                    : "clean";
  struct text output = {0};
  const bool printed =
      file_read(path_of(cli, execution->output), CAPTURE_LIMIT, &output, &cli->error) &&
      cli_print_json(cli, json_pack("{ss si so* sI sI sI sI sO so sO* so* so}", "status", status,
                                    "exit_status", execution->status, "signal",
                                    execution->signal ? json_integer(execution->signal) : NULL,
                                    "launches", total(records, "launches"), "failures",
                                    total(records, "failures"), "api_errors",
                                    total(records, "api_errors"), "suppressed",
                                    total(records, "suppressed"), "findings", findings, "notices",
                                    all_notices(records), "profile", profile, "comparison",
                                    compare_with_json(&execution->comparison), "output",
                                    report_json_string(text_string(&output))));
  text_free(&output);
  return printed;
}

// Under --log nothing about findings goes to stderr, and the driver has warned if the log is full.
static void print_summary(const struct cli *cli, json_t *records, const json_t *findings) {
  struct text text = {0};
  const uint64_t limit = cli->options.max_errors;
  summary_write(&text, findings, limit ? limit : OPTIONS_DEFAULT_MAX_ERRORS);
  summary_write_suppressed(&text, (size_t)total(records, "suppressed"));
  const char *log = cli->options.log;
  const int output =
      log ? open(log, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC) : dup(STDERR_FILENO);
  if (output >= 0) {
    file_write_descriptor(output, text.data, text.size);
    close(output);
  }
  text_free(&text);
}

static bool write_finding_files(const struct exec_command *execution, json_t *records,
                                const json_t *findings) {
  json_t *notices = all_notices(records);
  const bool is_complete = !execution->signal && !total(records, "failures");
  const bool written =
      finding_files_write(execution->cli, execution->suppressions, findings, notices, is_complete);
  json_decref(notices);
  return written;
}

static bool conclude(struct exec_command *execution) {
  struct cli *cli = execution->cli;
  struct text record = {0};
  bool ok = file_read(path_of(cli, execution->record), CAPTURE_LIMIT, &record, &cli->error);
  json_t *tests = json_object();
  json_t *records = read_records(&record, tests), *findings = json_array(), *profile = NULL;
  for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
    json_t *entry = json_object_iter_value(at), *own_profile = json_object_get(entry, "profile");
    json_array_extend(findings, json_object_get(entry, "findings"));
    profile = own_profile ? own_profile : profile;
  }
  name_tests(findings, tests);
  print_summary(cli, records, findings);
  ok = ok && compare_with_run(cli, &execution->comparison, (uint64_t)total(records, "launches")) &&
       write_finding_files(execution, records, findings) &&
       (!cli->json || print_json(execution, records, findings, profile));
  if (execution->signal && execution->signal != SIGINT && execution->signal != SIGPIPE)
    printable_report("lockstep: %s: %s\n", cli->words.items[0], strsignal(execution->signal));
  if (!execution->status && (json_array_size(findings) || total(records, "failures")))
    execution->status = STATUS_FINDINGS;
  if (!execution->status)
    execution->status = compare_with_status(&execution->comparison);
  if (!execution->status && !total(records, "launches")) // silence would pass for an all-clear
    fputs("lockstep: note: no kernel was launched on Lockstep, so nothing was checked\n", stderr);
  json_decref(findings);
  json_decref(records);
  json_decref(tests);
  text_free(&record);
  return ok;
}

enum status exec_command(struct cli *cli) {
  struct exec_command execution = {cli};
  const struct cli_option options[] = {
      {"compare-with", "FILE.icd", "check each launch on that driver too",
       .string = &execution.comparison.driver},
      {"ulps", "N", "there, let floats be off by N units in the last place",
       .number = &execution.comparison.ulps},
  };
  const struct cli_syntax syntax = {
      .usage = "usage: lockstep exec [OPTION...] -- PROGRAM [ARG...]\n\n"
               "Runs an OpenCL program, unchanged, with Lockstep as its only device. Findings go\n"
               "to stderr, with a summary at the end. The exit status is the program's, or 1 if\n"
               "that is 0 and there were findings.\n",
      .examples = "examples:\n"
                  "  lockstep exec -- ./simulation input.dat\n"
                  "  lockstep exec --check all -- python3 program.py\n"
                  "  lockstep exec --check all --suppress known.txt --sarif out.sarif -- pytest\n"
                  "  lockstep exec --capture launches -- ./simulation\n"
                  "  lockstep exec --compare-with /etc/OpenCL/vendors/pocl.icd -- ./simulation\n"
                  "  lockstep exec --check-api --log errors.txt -- ./simulation\n",
      .options = options,
      .option_count = COUNT_OF(options),
      .settings = FOR_EXEC,
      .stops_at_word = true,
  };
  const bool ok = cli_parse(cli, &syntax) &&
                  (cli->words.count ||
                   error_set(&cli->error, "no program was given: lockstep exec -- PROGRAM")) &&
                  compare_with_prepare(cli, &execution.comparison) && prepare(&execution) &&
                  run_program(&execution) && conclude(&execution);
  compare_with_finish(&execution.comparison);
  suppressions_destroy(execution.suppressions);
  return ok ? (enum status)execution.status : STATUS_BAD_INPUT;
}
