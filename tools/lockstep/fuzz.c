// lockstep fuzz: tests a translator, an optimiser or a driver on generated kernels.
#include "oracle/fuzz/fuzz.h"
#include "base/file.h"

#include "oracle/parallel.h"
#include "report/junit.h"
#include "tools/lockstep/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_COUNT = 1000, DEFAULT_REDUCE_SECONDS = 60, SECONDS_BETWEEN_LOG_LINES = 60 };

#define DEFAULT_FOLDER "lockstep-fuzz"

static const char usage[] =
    "usage: lockstep fuzz [--seed S] [--count N] [--known FILE] [--out DIR] [OPTION...]\n"
    "\n"
    "Generates well-defined kernels in OpenCL C and LLVM IR, and compares each with its\n"
    "translations, or with what an optimiser or an OpenCL driver makes of it. Failures are\n"
    "grouped by cause, and each cause gets a small reproducer.\n"
    "After an interruption, the same command goes on from where it stopped.\n";

static const char examples[] =
    "features: branches loops gotos calls vectors odd-types floats structs intrinsics\n"
    "          barriers atomics pipes half-stores variables function-pointers poison\n"
    "          loop-hints optimizer half double\n"
    "\n"
    "examples:\n"
    "  lockstep fuzz --count 20000\n"
    "  lockstep fuzz --translator llvm-spirv-15 --without odd-types --out faults\n"
    "  lockstep fuzz --optimizer 'spirv-opt -O' --known known.txt\n"
    "  lockstep fuzz --driver /etc/OpenCL/vendors/pocl.icd --junit results.xml\n"
    "\n"
    "exit status: 0 no fault, 1 a fault, 2 bad usage, 3 no program reached a verdict\n";

struct fuzzing {
  struct cli *cli;
  struct fuzz_request request;
  const char *junit;
  bool show;
  bool started;
  time_t logged;
};

static bool read_features(struct cli *cli, const char *list, unsigned *features) {
  char *rest = arena_try_string(cli->arena, list);
  if (!rest)
    return error_out_of_memory(&cli->error);
  for (const char *name; (name = strsep(&rest, ","));) {
    unsigned bit = 0;
    while (fuzz_feature_names[bit] && strcmp(fuzz_feature_names[bit], name) != 0)
      bit++;
    if (!fuzz_feature_names[bit])
      return error_set(&cli->error,
                       "--without: '%s' is no feature; `lockstep fuzz --help` lists them", name);
    *features |= 1U << bit;
  }
  return true;
}

static bool parse(struct fuzzing *fuzzing) {
  struct cli *cli = fuzzing->cli;
  struct fuzz_request *request = &fuzzing->request;
  const char *shard = NULL, *language = NULL;
  uint64_t timeout = 0, jobs = 0, reduce_seconds = DEFAULT_REDUCE_SECONDS;
  struct words without = {0}, known = {0};
  const struct cli_option options[] = {
      {"seed", "S", "another seed gives other programs", .number = &request->seed},
      {"count", "N", "programs in all shards together; 1000 by default", .number = &request->count},
      {"first", "N", "the number of the first program", .number = &request->first},
      {"shard", "I/N", "take every Nth program, from the Ith", .string = &shard},
      {"jobs", "N", "modules to check at a time (default: one for each core)", .number = &jobs},
      {"known", "FILE", "skip the causes that it lists, and steer around them", .list = &known},
      {"out", "DIR", "where reproducers go; " DEFAULT_FOLDER " by default",
       .string = &request->folder},
      {"language", "cl|ll", "only OpenCL C, or only LLVM IR", .string = &language},
      {"without", "FEATURE,...", "leave these out of all programs", .list = &without},
      {"timeout", "SECONDS", "before a translator or a kernel counts as hung", .number = &timeout},
      {"reduce-time", "SECONDS", "the longest to reduce one failure; 60 by default",
       .number = &reduce_seconds},
      {"compile", NULL, "also compare the interpreter with compiled code",
       .flag = &request->compile},
      {"strict", NULL, "count a refusal, or no verdict, as a failure", .flag = &request->strict},
      {"junit", "FILE", "write the result as JUnit XML too", .string = &fuzzing->junit},
      {"show", NULL, "only print the first program", .flag = &fuzzing->show},
  };
  if (!cli_parse(cli,
                 &(struct cli_syntax){usage, examples, CLI_TRANSLATOR, options, COUNT_OF(options)}))
    return false;
  if (cli->words.count)
    return error_set(&cli->error, "fuzz takes only options, not '%s'", cli->words.items[0]);
  if (language && strcmp(language, "cl") != 0 && strcmp(language, "ll") != 0)
    return error_set(&cli->error, "--language takes cl or ll, not '%s'", language);
  if (!request->count || request->count > UINT32_MAX || request->first > UINT32_MAX)
    return error_set(&cli->error, "--count takes 1 to %u, and --first no more", UINT32_MAX);
  request->language = !language ? FUZZ_BOTH : *language == 'c' ? FUZZ_OPENCL : FUZZ_LLVM;
  if (jobs > PARALLEL_MAX_JOBS)
    return error_set(&cli->error, "--jobs takes 1 to %d", PARALLEL_MAX_JOBS);
  request->jobs = (unsigned)jobs;
  request->frontend = cli->frontend;
  request->subject = cli->subject;
  request->timeout_seconds = (double)timeout;
  request->reduce_seconds = reduce_seconds < UINT32_MAX ? (double)reduce_seconds : UINT32_MAX;
  VECTOR_FOR_EACH (list, &without)
    if (!read_features(cli, *list, &request->without))
      return false;
  VECTOR_FOR_EACH (path, &known)
    if (!known_read(cli->arena, *path, &request->known, &cli->error))
      return false;
  return fuzz_fit_subject(request, &cli->error) &&
         (!shard || cli_parse_shard(cli, shard, &request->shard, &request->shard_count)) &&
         (!fuzzing->junit || file_check_writable(fuzzing->junit, &cli->error));
}

// Where stderr is a log, it gets a line now and then.
static void show_progress(void *context, const struct fuzz_report *report, int64_t reducing) {
  struct fuzzing *fuzzing = context;
  if (!fuzzing->started && report->resumed)
    fprintf(stderr, "resuming after %" PRIu64 " of %" PRIu64 " programs\n", report->resumed,
            report->total);
  fuzzing->started = true;
  struct text line = {0};
  text_format(&line, "%" PRIu64 " of %" PRIu64 " programs, %" PRIu64 " failed, %zu causes",
              report->programs, report->total, fuzz_report_count(report, FUZZ_FAILED),
              report->cause_count);
  if (reducing >= 0)
    text_format(&line, "; reducing program %" PRId64, reducing);
  cli_progress("%s", text_string(&line));
  if (!cli_shows_progress() && time(NULL) - fuzzing->logged >= SECONDS_BETWEEN_LOG_LINES) {
    fprintf(stderr, "%s\n", text_string(&line));
    fuzzing->logged = time(NULL);
  }
  text_free(&line);
}

static void format_cause(struct text *text, const struct fuzz_cause *cause, const char *folder) {
  text_append_string(text, diff_verdict_name(cause->verdict));
  if (cause->blame)
    text_format(text, " (%s)", diff_blame_name(cause->blame));
  if (cause->verdict == DIFF_DIFFER && *cause->key)
    text_format(text, " on %s", cause->key);
  text_format(text, ", in %" PRIu64 " program%s: %s/%s\n", cause->count,
              cause->count == 1 ? "" : "s", folder, cause->file);
  const char *line = cause->message;
  for (int shown = 0; shown < 2 && *line; shown++) {
    const size_t length = strcspn(line, "\n");
    text_format(text, "  %.*s\n", length < DIFF_NAME_SIZE ? (int)length : DIFF_NAME_SIZE, line);
    line += length + (line[length] != 0);
  }
  if (*cause->known_line)
    text_format(text, "  for --known: %s\n", cause->known_line);
}

// Lockstep's own translator has to take every program.
static bool is_failure(const struct fuzz_request *request, const struct fuzz_cause *cause) {
  const bool is_own = !request->frontend.translator && cause->blame < BLAME_OPTIMIZER;
  return cause->verdict != DIFF_REFUSED || request->strict || is_own;
}

static void format_causes(struct text *text, const struct fuzz_report *report, const char *folder) {
  const char *heading = "refusals:\n";
  for (size_t i = 0; i < report->cause_count; i++)
    if (report->causes[i].verdict != DIFF_REFUSED)
      format_cause(text, &report->causes[i], folder);
  for (size_t i = 0; i < report->cause_count; i++) {
    if (report->causes[i].verdict == DIFF_REFUSED) {
      text_append_string(text, heading);
      format_cause(text, &report->causes[i], folder);
      heading = "";
    }
  }
}

static bool print_report(const struct fuzzing *fuzzing, const struct fuzz_report *report) {
  struct text text = {0};
  format_causes(&text, report, fuzzing->request.folder);
  text_format(&text, "%" PRIu64 " programs: %" PRIu64 " agree, %" PRIu64 " failed, ",
              report->programs, report->verdicts[DIFF_AGREE],
              fuzz_report_count(report, FUZZ_FAILED));
  if (report->verdicts[DIFF_REFUSED])
    text_format(&text, "%" PRIu64 " refused, ", report->verdicts[DIFF_REFUSED]);
  if (report->known)
    text_format(&text, "%" PRIu64 " of known causes, ", report->known);
  text_format(&text, "%" PRIu64 " without a verdict", fuzz_report_count(report, FUZZ_NO_VERDICT));
  for (enum diff_verdict verdict = DIFF_AGREE + 1; !diff_verdict_is_fault(verdict); verdict++)
    if (report->verdicts[verdict] && fuzz_outcome_of(report, verdict) == FUZZ_NO_VERDICT)
      text_format(&text, " (%" PRIu64 " %s)", report->verdicts[verdict],
                  diff_verdict_name(verdict));
  text_format(&text, "\n%.1f programs a second of processor time\n",
              report->programs ? (double)report->programs / report->cpu_seconds : 0);
  const bool printed = cli_print_lines(fuzzing->cli, &text);
  text_free(&text);
  return printed;
}

// A case for each cause, and one for the programs that agree.
static bool write_junit(const struct fuzzing *fuzzing, const struct fuzz_report *report) {
  struct cli *cli = fuzzing->cli;
  const struct fuzz_request *request = &fuzzing->request;
  struct junit_case *cases =
      ARENA_TRY_ARRAY(cli->arena, struct junit_case, report->cause_count + 1);
  if (!cases)
    return error_out_of_memory(&cli->error);
  const char *group = arena_try_format(cli->arena, "seed-%" PRIu64 ".shard-%" PRIu64, request->seed,
                                       request->shard);
  cases[0] = (struct junit_case){group, "programs that agree",
                                 report->verdicts[DIFF_AGREE] ? JUNIT_PASSED : JUNIT_SKIPPED};
  for (size_t i = 0; i < report->cause_count; i++) {
    const struct fuzz_cause *cause = &report->causes[i];
    const bool has_verdict = fuzz_outcome_of(report, cause->verdict) != FUZZ_NO_VERDICT;
    cases[i + 1] = (struct junit_case){
        group,
        cause->file,
        has_verdict && is_failure(request, cause) ? JUNIT_FAILED : JUNIT_SKIPPED,
        diff_verdict_name(cause->verdict),
        cause->message,
        arena_try_format(cli->arena, "%" PRIu64 " program%s; see %s/%s", cause->count,
                         cause->count == 1 ? "" : "s", request->folder, cause->file)};
  }
  return junit_save(fuzzing->junit, "lockstep fuzz", cases, report->cause_count + 1, &cli->error);
}

static enum status show_program(const struct fuzzing *fuzzing) {
  struct cli *cli = fuzzing->cli;
  struct text source = {0};
  const bool shown =
      fuzz_show(&fuzzing->request, &source, &cli->error) &&
      (cli->json ? cli_print_json(cli, json_pack("{ss}", "source", text_string(&source)))
                 : cli_print(cli, &source));
  text_free(&source);
  return shown ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

static enum status status_of(const struct fuzz_request *request, const struct fuzz_report *report) {
  for (size_t i = 0; i < report->cause_count; i++)
    if (is_failure(request, &report->causes[i]))
      return STATUS_FINDINGS;
  return report->programs && !report->verdicts[DIFF_AGREE] ? STATUS_CANNOT_TELL : STATUS_CLEAN;
}

// The state stays until the results are out, so a full disk loses none of the work.
static enum status run_campaign(const struct fuzzing *fuzzing) {
  struct cli *cli = fuzzing->cli;
  const struct fuzz_request *request = &fuzzing->request;
  struct fuzz_report report;
  bool complete = fuzz_run(request, &report, &cli->error);
  cli_progress_clear();
  complete = complete && (!fuzzing->junit || write_junit(fuzzing, &report)) &&
             (cli->json ? cli_print_json(cli, fuzz_report_json(&report, request->folder))
                        : print_report(fuzzing, &report));
  if (complete)
    fuzz_forget(request);
  const enum status status = complete ? status_of(request, &report) : STATUS_BAD_INPUT;
  fuzz_report_free(&report);
  return status;
}

enum status fuzz_command(struct cli *cli) {
  struct fuzzing fuzzing = {
      cli,
      {.count = DEFAULT_COUNT, .shard_count = 1, .progress = show_progress, .context = &fuzzing},
      .logged = time(NULL)};
  if (!parse(&fuzzing))
    return STATUS_BAD_INPUT;
  if (fuzzing.show)
    return show_program(&fuzzing);
  if (fuzzing.request.folder)
    return run_campaign(&fuzzing);
  fuzzing.request.folder = DEFAULT_FOLDER;
  const enum status status = run_campaign(&fuzzing);
  rmdir(DEFAULT_FOLDER); // if it is empty
  return status;
}
