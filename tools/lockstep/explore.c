// lockstep explore: runs a job in every way that the memory model allows.
#include "tools/lockstep/explore.h"

#include "base/file.h"
#include "base/printable.h"
#include "tools/lockstep/finding_files.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: lockstep explore FILE [OTHER] [--kernel NAME] --global X[,Y[,Z]] [OPTION...] ARG...\n"
    "       lockstep explore LAUNCH.json|LAUNCH.sim [OTHER] [OPTION...]\n"
    "\n"
    "Runs a small launch in every way that the OpenCL memory model allows, with all checks on,\n"
    "and shows the distinct outcomes. Each finding comes with the steps that lead to it, and a\n"
    "--schedule that `lockstep run` replays. With OTHER or --translator it checks that the other\n"
    "file, or the translation and the round trip, add no outcome. ARGs are those of `run`.\n";

static const char examples[] =
    "examples:\n"
    "  lockstep explore lock.cl --global 3 --local 1 i32:2 i32:1\n"
    "  lockstep explore pipeline.json --print result\n"
    "  lockstep explore lock.cl optimised.spv --global 2 --local 1 i32:2 i32:1\n"
    "  lockstep explore lock.cl --translator llvm-spirv --global 2 --local 1 i32:2 i32:1\n"
    "\n"
    "exit status: 0 it covered every execution and found nothing, 1 a finding or an added\n"
    "outcome, 2 bad usage or input, 3 it stopped early\n";

static struct cli_option setting_option(const char *name, const char *help) {
  const struct setting *setting = setting_find(name);
  return (struct cli_option){setting->name, setting->value_name, help ? help : setting->help,
                             .setting = setting};
}

static bool parse(struct explore_command *command) {
  struct cli *cli = command->cli;
  struct explore_request *request = &command->request;
  const struct cli_option options[] = {
      {"print", "N|NAME", "put only this argument's numbers on stdout, for each outcome",
       .list = &command->print_keys},
      {"max-executions", "N", "stop after this many", .number = &request->max_executions,
       .limit = INT64_MAX},
      {"max-seconds", "N", "stop after this long; 60 if neither limit is given",
       .number = &request->max_seconds, .limit = INT32_MAX},
      {"max-repeats", "N", "times that a busy loop may read the same values; 8 by default",
       .number = &command->max_repeats, .limit = EXECUTION_MAX_REPEATS},
      {"shard", "I/N", "explore only this share of the executions", .string = &command->shard},
      {"keep", "FOLDER", "with --translator, write its modules there",
       .string = &command->kept_folder},
      setting_option("check", "add a check that is not part of all"),
      setting_option("uniform-writes", NULL),
      setting_option("assume", NULL),
      setting_option("suppress", NULL),
      setting_option("sub-group-size", NULL),
      setting_option("max-steps", NULL),
  };
  const struct cli_syntax syntax = {usage, examples, CLI_LAUNCH | CLI_BUILD | CLI_TRANSLATOR,
                                    options, COUNT_OF(options)};
  if (!setting_apply(cli->arena, setting_find("check"), "--check", "all", &cli->options,
                     &cli->error) ||
      !cli_parse(cli, &syntax))
    return false;
  if (!cli->words.count)
    return error_set(&cli->error, "explore needs a file; see `lockstep explore --help`");
  if (cli->words.count > 1 && is_kernel_file(cli->words.items[1]))
    command->other = cli->words.items[1];
  if (command->other && cli->frontend.translator)
    return error_set(&cli->error, "two files are compared as they are, with no --translator");
  if (command->kept_folder && !cli->frontend.translator)
    return error_set(&cli->error, "--keep needs --translator");
  if (!finding_files_prepare(cli, &command->suppressions))
    return false;
  request->suppressions = command->suppressions;
  request->settings = cli->options.settings;
  request->max_repeats = (uint32_t)command->max_repeats;
  if (!request->max_executions && !request->max_seconds)
    request->max_seconds = EXPLORE_DEFAULT_SECONDS;
  return !command->shard ||
         cli_parse_shard(cli, command->shard, &request->shard.index, &request->shard.count);
}

static struct explored_program *add_program(struct explore_command *command, const char *label,
                                            const char *file) {
  struct explored_program *program = &command->programs[command->program_count++];
  program->label = label;
  program->file = file;
  return program;
}

// Lockstep's own translator reads every program here. --translator is the one under test.
static bool load_source(struct explore_command *command, struct explored_program *program) {
  struct cli *cli = command->cli;
  const struct job *job = command->job;
  struct text log = {0};
  struct frontend_options options = cli->frontend;
  options.translator = NULL;
  options.log = &log;
  const bool is_loaded =
      executable_load(&program->executable, &program->source, &options, job->specializations.items,
                      job->specializations.count, &cli->error);
  if (is_loaded) // otherwise the error repeats it
    printable_report("%s", text_string(&log));
  text_free(&log);
  return is_loaded && executable_start(&program->executable, &cli->error);
}

static bool load_file(struct explore_command *command, const char *path, const char *replayed) {
  struct explored_program *program = add_program(command, path, replayed);
  return frontend_read(path, &program->contents, &program->source, &command->cli->error) &&
         load_source(command, program);
}

static bool keep_translation(struct explore_command *command, struct explored_program *program,
                             const struct translation *translation) {
  struct cli *cli = command->cli;
  if (mkdir(command->kept_folder, ACCESSPERMS) != 0 && errno != EEXIST)
    return error_set(&cli->error, "--keep: %s: %s", command->kept_folder, strerror(errno));
  program->file = arena_try_format(cli->arena, "%s/%s", command->kept_folder, translation->file);
  if (!program->file)
    return error_out_of_memory(&cli->error);
  return file_write(program->file, translation->spirv.data, translation->spirv.size, &cli->error);
}

static bool load_translations(struct explore_command *command) {
  struct cli *cli = command->cli;
  const struct source *original = &command->programs[0].source;
  if (!translations_make(original, &cli->frontend, command->translations, &cli->error))
    return false;
  for (size_t i = 0; i < TRANSLATION_COUNT; i++) {
    const struct translation *translation = &command->translations[i];
    struct explored_program *program = add_program(command, translation->label, NULL);
    program->is_translation = true;
    program->source = (struct source){FORMAT_SPIRV_BINARY, original->name,
                                      text_string(&translation->spirv), translation->spirv.size};
    if (command->kept_folder && !keep_translation(command, program, translation))
      return false;
    if (!load_source(command, program))
      return error_prefix(&cli->error, "%s", program->label);
  }
  return true;
}

static bool bind(struct explore_command *command, const struct explored_program *program) {
  struct error *error = &command->cli->error;
  if (job_bind(command->job, program->executable.signatures, program->executable.kernel_count,
               error))
    return true;
  return command->program_count > 1 ? error_prefix(error, "%s", program->label) : false;
}

static void choose_printed_objects(void *context) {
  struct explore_command *command = context;
  struct arena *arena = command->cli->arena;
  bool *is_observed = ARENA_ARRAY(arena, bool, command->job->objects.count);
  VECTOR_FOR_EACH (key, &command->print_keys) {
    struct error error;
    const struct job_object *object = job_find_object(command->job, *key, &error);
    if (!object)
      arena_fail(arena, "--print %s: %s", *key, error.message);
    if (!object->data)
      arena_fail(arena, "--print %s: %s has no contents to show", *key,
                 object->text ? object->text : "the argument");
    const size_t index = (size_t)(object - command->job->objects.items);
    is_observed[index] = true;
    VECTOR_PUSH(arena, &command->shown, index);
    command->request.is_observed = is_observed;
  }
}

static bool load(struct explore_command *command) {
  struct cli *cli = command->cli;
  const size_t file_count = command->other ? 2 : 1;
  const char *const *words = cli->words.items;
  command->job = cli_job(cli, words[0], words + file_count, cli->words.count - file_count);
  const struct job *job = command->job;
  if (!job || !load_file(command, job->program, words[0]))
    return false;
  if (!job->launches.count)
    return error_set(&cli->error,
                     "explore needs a launch, such as --global 2; `lockstep inspect %s` shows the "
                     "kernels and their arguments",
                     job->program);
  if (!bind(command, &command->programs[0]))
    return false;
  printable_report("%s", text_string(&job->warnings));
  if (command->other && !load_file(command, command->other, command->other))
    return false;
  if (cli->frontend.translator && !load_translations(command))
    return false;
  return arena_guard(cli->arena, choose_printed_objects, command, &cli->error);
}

static void show_progress(const struct exploration *exploration) {
  cli_progress("%" PRIu64 " executions so far, %zu outcomes, %zu findings",
               exploration->execution_count, exploration->outcomes.count,
               exploration->witnesses.count);
}

// Each run allocates and frees the same few hundred kilobytes, and the allocator would spend more
// time returning them to the system than the run takes.
static void keep_freed_memory(void) {
  enum { KEPT_BYTES = 32 << 20 };
  mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
  mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
}

// A reference with a finding has no defined outcomes to compare with.
static bool explore_programs(struct explore_command *command) {
  keep_freed_memory();
  for (size_t i = 0; i < command->program_count; i++) {
    struct explored_program *program = &command->programs[i];
    struct explore_request request = command->request;
    request.job = command->job;
    request.executable = &program->executable;
    request.show_progress = cli_shows_progress() ? show_progress : NULL;
    if (i == 0 && command->program_count > 1) // each shard needs all of the reference's outcomes
      request.shard = (struct shard){0};
    if (!bind(command, program))
      return false;
    program->exploration = explore(&request, &command->cli->error);
    cli_progress_clear();
    if (!program->exploration)
      return false;
    if (i == 0 && program->exploration->witnesses.count > 0)
      break;
    if (i == 0 && command->program_count > 1 && program->exploration->has_suppressed_race)
      program->exploration->limit = "with a suppressed race, its outcomes are not all known";
  }
  return true;
}

static void release(struct explore_command *command) {
  for (size_t i = 0; i < command->program_count; i++) {
    exploration_destroy(command->programs[i].exploration);
    executable_free(&command->programs[i].executable);
    text_free(&command->programs[i].contents);
  }
  for (size_t i = 0; i < TRANSLATION_COUNT; i++)
    text_free(&command->translations[i].spirv);
  job_destroy(command->job);
  suppressions_destroy(command->suppressions);
}

enum status explore_command(struct cli *cli) {
  struct explore_command command = {cli};
  const bool has_explored = parse(&command) && load(&command) && explore_programs(&command);
  const enum status status = has_explored ? explore_write_output(&command) : STATUS_BAD_INPUT;
  release(&command);
  return status;
}
