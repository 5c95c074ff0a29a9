// lockstep diff: checks a file, a pair of files or a folder, and shows the verdicts.
#include "base/file.h"
#include "oracle/campaign.h"
#include "oracle/parallel.h"
#include "oracle/reduce/file.h"
#include "oracle/replay.h"
#include "tools/lockstep/verdicts.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_REDUCE_SECONDS = 600 };

static const char usage[] =
    "usage: lockstep diff FILE [OTHER] [--kernel NAME] [--global X[,Y[,Z]] ARG...] [OPTION...]\n"
    "       lockstep diff LAUNCH.json|LAUNCH.sim [OTHER] [OPTION...]\n"
    "       lockstep diff FOLDER [--jobs N] [--shard I/N] [OPTION...]\n"
    "\n"
    "Runs a module, its translation and the round trip, and compares memory, pipes, printf,\n"
    "barriers, fences and atomics. With OTHER it compares the two files instead. It can also\n"
    "check an optimiser or an OpenCL driver. With no launch it checks every kernel, on\n"
    "inputs that it derives. ARGs are those of `run`.\n";

static const char examples[] =
    "examples:\n"
    "  lockstep diff kernels.cl\n"
    "  lockstep diff scale.ll --global 8 f32:8=iota f32=2\n"
    "  lockstep diff kernels.ll kernels.spv\n"
    "  lockstep diff kernels.cl --optimize --translator lockstep-llc\n"
    "  lockstep diff kernels.cl --driver /etc/OpenCL/vendors/pocl.icd\n"
    "  lockstep diff kernels.ll --optimizer 'opt -O3' --reduce faults\n"
    "  lockstep diff tests --translator llvm-spirv --shard 0/4 --junit results.xml\n"
    "\n"
    "exit status: 0 all agree, 1 a difference or a failed translation, 2 bad usage or input,\n"
    "3 it cannot tell: undefined behaviour, a race, the step limit, or nothing observable\n";

struct diff {
  struct cli *cli;
  struct diff_request request;
  const char *junit, *shard, *reduce;
  uint64_t trials, timeout, sub_group_size, jobs, reduce_seconds;

  struct job *job;
  const char *other;        // a path, or NULL
  struct campaign campaign; // the files to check
  bool is_folder;
  size_t current;
  time_t started;

  struct verdicts verdicts; // of the current file
  struct text contents, other_contents, scratch;
  struct tally tally;
  struct junit_cases cases;
  json_t *files;
};

static bool parse(struct diff *diff) {
  struct cli *cli = diff->cli;
  struct diff_request *request = &diff->request;
  const struct cli_option options[] = {
      {"trials", "N", "launches to derive for each kernel", .number = &diff->trials},
      {"seed", "N", "derive other inputs", .number = &request->seed},
      {"sub-group-size", "1..64", "work-items in a sub-group", .number = &diff->sub_group_size},
      {"max-steps", "N", "loop iterations before a work-group counts as endless",
       .number = &request->settings.step_limit},
      {"timeout", "SECONDS", "for one translation, or one run", .number = &diff->timeout},
      {"optimize-round-trip", NULL, "run opt -O2 on the LLVM IR that comes back",
       .flag = &cli->frontend.optimizes_reverse},
      {"compile", NULL, "also compare the interpreter with compiled code",
       .flag = &request->settings.compile},
      {"reduce", "DIR", "make a failing file small, and write it there", .string = &diff->reduce},
      {"reduce-time", "SECONDS", "the longest to spend on that; 600 by default",
       .number = &diff->reduce_seconds},
      {"no-harness", NULL, "add no code to call plain functions or to print discarded values",
       .flag = &request->skips_harness},
      {"save-harness", "FILE", "write the module there with the code that diff added to it",
       .string = &request->harness_file},
      {"jobs", "N", "files to check at a time (default: one for each core)", .number = &diff->jobs},
      {"shard", "I/N", "check only this share of a folder's files", .string = &diff->shard},
      {"junit", "FILE", "write the verdicts there as JUnit XML", .string = &diff->junit},
  };
  const struct cli_syntax syntax = {usage, examples, CLI_LAUNCH | CLI_BUILD | CLI_TRANSLATOR,
                                    options, COUNT_OF(options)};
  if (!cli_parse(cli, &syntax))
    return false;
  if (!cli->words.count)
    return error_set(&cli->error, "diff needs a file or a folder; see `lockstep diff --help`");
  if (diff->sub_group_size > LAUNCH_MAX_SUB_GROUP_SIZE)
    return error_set(&cli->error, "--sub-group-size takes 1 to %d", LAUNCH_MAX_SUB_GROUP_SIZE);
  if (diff->jobs > PARALLEL_MAX_JOBS)
    return error_set(&cli->error, "--jobs takes 1 to %d", PARALLEL_MAX_JOBS);
  request->settings.sub_group_size = diff->sub_group_size;
  request->trials = diff->trials < UINT_MAX ? diff->trials : UINT_MAX;
  request->timeout_seconds = (double)diff->timeout;
  return !diff->junit || file_check_writable(diff->junit, &cli->error);
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool list_folder(struct diff *diff, const char *folder) {
  struct cli *cli = diff->cli;
  struct shard shard = {0, 1};
  if (diff->reduce)
    return error_set(&cli->error, "--reduce is for one file, and %s is a folder", folder);
  if (cli->kernel || cli->specializations.count)
    return error_set(&cli->error, "%s is for one file, and %s is a folder",
                     cli->kernel ? "--kernel" : "--spec", folder);
  if (diff->request.harness_file)
    return error_set(&cli->error, "--save-harness is for one file, and %s is a folder", folder);
  if (cli->words.count > 1 || cli->range.dimensions)
    return error_set(&cli->error, "%s is a folder, so it takes no launch and no other file",
                     folder);
  return (!diff->shard || cli_parse_shard(cli, diff->shard, &shard.index, &shard.count)) &&
         campaign_list(cli->arena, folder, shard, &diff->campaign, &cli->error);
}

static bool list_files(struct diff *diff) {
  struct cli *cli = diff->cli;
  const char *const *words = cli->words.items;
  diff->is_folder = is_folder(words[0]);
  if (diff->is_folder)
    return list_folder(diff, words[0]);
  if (cli->words.count > 2 && is_kernel_file(words[2]))
    return error_set(&cli->error,
                     "diff takes one file, or two to compare; to check many, give their folder");
  if (diff->shard)
    return error_set(&cli->error, "--shard splits a folder, and %s is none", words[0]);
  diff->other = cli->words.count > 1 && is_kernel_file(words[1]) ? words[1] : NULL;
  if (diff->other &&
      (cli->frontend.translator || cli->subject.optimizer || cli->subject.driver || diff->reduce))
    return error_set(&cli->error, "two files are compared as they are, with no --translator, "
                                  "--optimizer, --driver or --reduce");
  const size_t files = diff->other ? 2 : 1;
  diff->job = cli_job(cli, words[0], words + files, cli->words.count - files);
  if (!diff->job)
    return false;
  const bool is_added = VECTOR_TRY_PUSH(cli->arena, &diff->campaign.files, diff->job->program);
  return is_added || error_out_of_memory(&cli->error);
}

static void format_option(struct text *text, const char *option, const char *value) {
  if (!value)
    return;
  text_format(text, " %s", option);
  job_format_word(text, value);
}

static void format_number(struct text *text, const char *option, uint64_t value) {
  if (value)
    text_format(text, " %s %" PRIu64, option, value);
}

// The command that checks the current file again.
static void format_command(struct text *text, const struct diff *diff) {
  const struct frontend_options *frontend = &diff->cli->frontend;
  const bool has_launch_file = diff->job && diff->job->file;
  text_append_string(text, "lockstep diff");
  format_option(text, "", has_launch_file ? diff->job->file : diff->verdicts.file);
  format_option(text, "", diff->other);
  replay_format_translator(text, frontend);
  replay_format_subject(text, &diff->cli->subject);
  format_option(text, "--build-options=", frontend->build_options);
  text_append_string(text, frontend->optimize ? " --optimize" : "");
  text_append_string(text, diff->request.settings.compile ? " --compile" : "");
  text_append_string(text, diff->request.skips_harness ? " --no-harness" : "");
  format_number(text, "--address-bits", frontend->address_32 ? 32 : 0);
  format_number(text, "--sub-group-size", diff->sub_group_size);
  format_number(text, "--max-steps", diff->request.settings.step_limit);
  format_number(text, "--timeout", diff->timeout);
  format_number(text, "--trials", diff->trials);
  format_number(text, "--seed", diff->request.seed);
  if (diff->verdicts.has_launch && !has_launch_file) {
    text_append_string(text, " ");
    job_format_command(text, diff->job);
    return;
  }
  VECTOR_FOR_EACH (setting, &diff->cli->specializations)
    format_option(text, "--spec ", *setting);
}

// With no `progress`, the file is being translated.
static void show_progress(void *context, const struct diff_progress *progress) {
  const struct diff *diff = context;
  const long long seconds = time(NULL) - diff->started;
  if (!progress)
    cli_progress("translating");
  else if (progress->is_loading)
    cli_progress("%lld s, loading %s", seconds, progress->leg);
  else
    cli_progress("%lld s, kernel %zu of %zu, %" PRIu64 " work-groups of %s", seconds,
                 progress->kernels_done + 1, progress->kernel_count, progress->groups_done,
                 progress->leg);
}

static void show_reduction(void *context, size_t lines) {
  const struct diff *diff = context;
  cli_progress("%lld s, reducing: %zu lines", (long long)(time(NULL) - diff->started), lines);
}

// Of several faults it takes the first of the worst.
static bool reduce(struct diff *diff, const struct diff_request *request, struct error *error) {
  const struct diff_report *report = &diff->verdicts.report;
  const struct diff_result *fault = report->results;
  while (fault->verdict != report->verdict)
    fault++;
  const struct file_reduction reduction = {
      request, fault, diff->reduce, (double)diff->reduce_seconds, show_reduction, diff};
  struct text path = {0};
  const bool is_reduced = file_reduce(&reduction, &path, error);
  diff->verdicts.reproducer = arena_try_string(diff->cli->arena, text_string(&path));
  text_free(&path);
  return is_reduced;
}

static bool compare_file(struct diff *diff, struct error *error) {
  struct cli *cli = diff->cli;
  struct diff_request request = diff->request;
  struct source source, other;
  text_clear(&diff->contents);
  if (!frontend_read(diff->verdicts.file, &diff->contents, &source, error) ||
      (diff->other && !frontend_read(diff->other, &diff->other_contents, &other, error)))
    return false;
  request.source = &source;
  request.other = diff->other ? &other : NULL;
  request.frontend = cli->frontend;
  request.subject = cli->subject;
  request.job = diff->job;
  request.kernel = diff->verdicts.has_launch ? NULL : cli->kernel;
  request.progress = diff->is_folder ? NULL : show_progress;
  request.context = diff;
  struct diff_report *report = &diff->verdicts.report;
  if (!diff_run(&request, report, error))
    return false;
  // What Lockstep's own translator refuses to read is bad input, as it is to `run`.
  if (!cli->frontend.translator && report->count == 1 && report->verdict == DIFF_REFUSED &&
      report->results[0].blame < BLAME_OPTIMIZER) {
    error_set(error, "%s", report->results[0].message);
    diff_report_free(report);
    return false;
  }
  return !diff->reduce || !diff_verdict_is_fault(report->verdict) || reduce(diff, &request, error);
}

static void add_cases(void *context) {
  struct diff *diff = context;
  verdicts_add_cases(diff->cli->arena, &diff->cases, &diff->verdicts);
}

static bool record(struct diff *diff) {
  struct cli *cli = diff->cli;
  tally_add(&diff->tally, &diff->verdicts);
  if (diff->junit && !arena_guard(cli->arena, add_cases, diff, &cli->error))
    return false;
  if (cli->json)
    return json_array_append_new(diff->files, verdicts_json(&diff->verdicts)) == 0 ||
           error_out_of_memory(&cli->error);
  struct text text = {0};
  verdicts_format(&text, &diff->verdicts, diff->is_folder, report_wants_colour(STDOUT_FILENO));
  const bool printed = cli_print(cli, &text);
  text_free(&text);
  return printed;
}

static void begin_file(struct diff *diff, size_t index) {
  diff->verdicts = (struct verdicts){diff->campaign.files.items[index],
                                     .has_launch = diff->job && diff->job->launches.count};
  text_clear(&diff->scratch);
  format_command(&diff->scratch, diff);
  diff->verdicts.command = text_string(&diff->scratch);
}

static bool check_lone_file(struct diff *diff) {
  begin_file(diff, 0);
  show_progress(diff, NULL);
  const bool compared = compare_file(diff, &diff->cli->error);
  cli_progress_clear();
  const bool recorded = compared && record(diff);
  diff_report_free(&diff->verdicts.report);
  return recorded;
}

static void check_file_of_folder(void *context, size_t index, struct text *output) {
  struct diff *diff = context;
  struct error error;
  begin_file(diff, index);
  if (!compare_file(diff, &error))
    diff->verdicts.error = error.message;
  verdicts_pack(output, &diff->verdicts);
  diff_report_free(&diff->verdicts.report);
}

// A file that cannot be read is one more result.
static bool collect_file(void *context, size_t index, const struct text *output) {
  struct diff *diff = context;
  begin_file(diff, index);
  if (output)
    verdicts_unpack(&diff->verdicts, output);
  else
    diff->verdicts.error = "the process that checked it crashed";
  cli_progress_clear();
  if (!record(diff))
    return false;
  diff->current++;
  return true;
}

static void show_folder_progress(void *context) {
  const struct diff *diff = context;
  if (diff->current < diff->campaign.files.count)
    cli_progress("%lld s, file %zu of %zu: %s", (long long)(time(NULL) - diff->started),
                 diff->current + 1, diff->campaign.files.count,
                 diff->campaign.files.items[diff->current]);
}

static bool check_folder(struct diff *diff) {
  const struct parallel_loop loop = {
      .count = diff->campaign.files.count,
      .jobs = diff->jobs,
      .work = check_file_of_folder,
      .collect = collect_file,
      .context = diff,
      .waiting = show_folder_progress,
  };
  return parallel_run(&loop, &diff->cli->error) && diff->current == loop.count;
}

static bool print_summary(struct diff *diff) {
  struct cli *cli = diff->cli;
  const struct tally *tally = &diff->tally;
  if (cli->json && !diff->is_folder)
    return cli_print_json(cli, json_incref(json_array_get(diff->files, 0)));
  if (cli->json) {
    const bool has_error = tally->errors && !diff_verdict_is_fault(tally->worst);
    return cli_print_json(cli, json_pack("{ss so sO}", "status",
                                         has_error ? "error" : diff_verdict_name(tally->worst),
                                         "counts", tally_json(tally), "files", diff->files));
  }
  if (!diff->is_folder)
    return true;
  const size_t count = diff->campaign.files.count;
  text_clear(&diff->scratch);
  const size_t kernels = tally->kernels;
  text_format(&diff->scratch, "%zu kernel%s in %zu file%s%s", kernels, kernels == 1 ? "" : "s",
              count, count == 1 ? "" : "s", count ? ": " : "");
  tally_format(&diff->scratch, tally);
  return cli_print(cli, &diff->scratch);
}

static enum status check_files(struct diff *diff) {
  if (!(diff->is_folder ? check_folder(diff) : check_lone_file(diff)))
    return STATUS_BAD_INPUT;
  if (diff->junit && !junit_save(diff->junit, "lockstep diff", diff->cases.items, diff->cases.count,
                                 &diff->cli->error))
    return STATUS_BAD_INPUT;
  if (!print_summary(diff))
    return STATUS_BAD_INPUT;
  diff->cli->error.message[0] = '\0'; // what could not be read has been reported
  return diff_verdict_is_fault(diff->tally.worst) ? STATUS_FINDINGS
         : diff->tally.errors                     ? STATUS_BAD_INPUT
         : diff->tally.worst != DIFF_AGREE        ? STATUS_CANNOT_TELL
                                                  : STATUS_CLEAN;
}

enum status diff_command(struct cli *cli) {
  struct diff diff = {cli, .reduce_seconds = DEFAULT_REDUCE_SECONDS, .started = time(NULL),
                      .files = json_array()};
  const enum status status =
      parse(&diff) && list_files(&diff) ? check_files(&diff) : STATUS_BAD_INPUT;
  json_decref(diff.files);
  text_free(&diff.contents);
  text_free(&diff.other_contents);
  text_free(&diff.scratch);
  job_destroy(diff.job);
  return status;
}
