// From a subcommand's words and options to its job and its module.
#include "base/printable.h"
#include "tools/lockstep/cli.h"

#include <stdio.h>
#include <string.h>

static bool add_specialization(struct cli *cli, struct job *job, const char *setting) {
  char *value = arena_try_string(job->arena, setting);
  const char *id = strsep(&value, "=");
  struct specialization constant = {.value = value};
  if (!value || !scalar_parse(SCALAR_U32, id, &constant.id, &cli->error))
    return error_set(&cli->error, "--spec takes ID=VALUE, such as 1=16, not '%s'", setting);
  VECTOR_FOR_EACH (earlier, &job->specializations) {
    if (earlier->id == constant.id) {
      *earlier = constant;
      return true;
    }
  }
  const bool added = VECTOR_TRY_PUSH(job->arena, &job->specializations, constant);
  return added || error_out_of_memory(&cli->error);
}

static bool add_launch(struct cli *cli, struct job *job, const char *const *arguments,
                       size_t count) {
  if (!cli->range.dimensions)
    return !count || error_set(&cli->error, "a launch needs --global, such as --global 64");
  if (!job_add_launch(job, cli->kernel, cli->range, &cli->error))
    return false;
  for (size_t i = 0; i < count; i++)
    if (!job_parse_argument(job, arguments[i], &cli->error))
      return false;
  return true;
}

// The command line's options come last, so that they win.
static bool adopt_launch_file(struct cli *cli, const struct job *job, size_t argument_count) {
  const char *given = cli->frontend.build_options;
  if (argument_count || cli->kernel || cli->range.dimensions)
    return error_set(&cli->error,
                     "%s describes its own launches, so it takes no --kernel, --global or ARG",
                     job->file);
  if (!cli->options.settings.sub_group_size)
    cli->options.settings.sub_group_size = job->sub_group_size;
  if (!job->build_options)
    return true;
  cli->frontend.build_options =
      arena_try_format(cli->arena, "%s %s", job->build_options, given ? given : "");
  return cli->frontend.build_options || error_out_of_memory(&cli->error);
}

struct job *cli_job(struct cli *cli, const char *file, const char *const *arguments, size_t count) {
  const bool described = job_is_launch_file(file);
  struct job *job = described ? job_read(file, &cli->error) : job_create(file, &cli->error);
  bool complete = job && (described ? adopt_launch_file(cli, job, count)
                                    : add_launch(cli, job, arguments, count));
  for (size_t i = 0; complete && i < cli->specializations.count; i++)
    complete = add_specialization(cli, job, cli->specializations.items[i]);
  if (complete)
    return job;
  job_destroy(job);
  return NULL;
}

bool cli_load(struct cli *cli, const struct job *job, struct text *contents, struct source *source,
              struct executable *executable) {
  if (!frontend_read(job->program, contents, source, &cli->error)) {
    if (job->file)
      error_prefix(&cli->error, "%s", job->file);
    return false;
  }
  struct text log = {0};
  struct frontend_options options = cli->frontend;
  options.log = &log;
  const bool loaded = executable_load(executable, source, &options, job->specializations.items,
                                      job->specializations.count, &cli->error);
  if (loaded) // otherwise the error repeats it
    printable_report("%s", text_string(&log));
  text_free(&log);
  return loaded;
}
