// What `lockstep run` prints and saves.
#include "base/file.h"
#include "host/options.h"
#include "oracle/native.h"
#include "runtime/job/npy.h"
#include "runtime/profile.h"
#include "tools/lockstep/results.h"
#include "tools/lockstep/run.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct job_object *find_output(struct run *run, const char *option, const char *key) {
  struct error error;
  const struct job_object *object = job_find_object(run->job, key, &error);
  if (!object)
    arena_fail(run->cli->arena, "%s %s: %s", option, key, error.message);
  if (!object->data)
    arena_fail(run->cli->arena, "%s %s: %s has no contents to show", option, key,
               object->text ? object->text : "the argument");
  return object;
}

static void require_folder(struct arena *arena, const char *option, const char *path) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  if (slash && access(arena_copy(arena, path, (size_t)(slash - path) + 1), F_OK) != 0)
    arena_fail(arena, "%s: %s: there is no folder %.*s", option, path, (int)(slash - path), path);
}

static void plan_outputs(void *context) {
  struct run *run = context;
  struct arena *arena = run->cli->arena;
  require_folder(arena, "--log", run->cli->log);
  require_folder(arena, "--profile-html", run->cli->profile_page);
  VECTOR_FOR_EACH (key, &run->print_keys)
    VECTOR_PUSH(arena, &run->shown, find_output(run, "--print", *key));
  VECTOR_FOR_EACH (setting, &run->save_settings) {
    char *path = arena_string(arena, *setting);
    const char *key = strsep(&path, "=");
    if (!path || !*path)
      arena_fail(arena, "--save takes N=FILE.npy, such as 1=out.npy, not '%s'", *setting);
    require_folder(arena, "--save", path);
    VECTOR_PUSH(arena, &run->saves, (struct save){find_output(run, "--save", key), path});
  }
  if (run->shown.count || (job_is_simulation(run->job->file) && !run->cli->json))
    return;
  run->fingerprints = ARENA_ARRAY(arena, uint64_t, run->job->objects.count);
  for (size_t i = 0; i < run->job->objects.count; i++)
    run->fingerprints[i] = results_fingerprint(&run->job->objects.items[i]);
}

bool run_plan_output(struct run *run) {
  return arena_guard(run->cli->arena, plan_outputs, run, &run->cli->error);
}

static void choose_outputs(void *context) {
  struct run *run = context;
  bool *chosen = ARENA_ARRAY(run->cli->arena, bool, run->job->objects.count);
  results_choose(run->job, run->kernels, run->fingerprints, chosen);
  for (size_t i = 0; i < run->job->objects.count; i++)
    if (chosen[i])
      VECTOR_PUSH(run->cli->arena, &run->shown, &run->job->objects.items[i]);
}

// To standard error if there is no path. Frees the text.
static bool write_text(struct cli *cli, const char *path, struct text *text) {
  bool written = !text->failed || error_out_of_memory(&cli->error);
  if (written && path)
    written = file_write(path, text->data, text->size, &cli->error);
  else if (written)
    fputs(text_string(text), stderr);
  text_free(text);
  return written;
}

static bool write_findings(struct run *run) {
  struct cli *cli = run->cli;
  const size_t count = findings_count(run->model.findings);
  const size_t limit = cli->max_errors ? cli->max_errors : OPTIONS_DEFAULT_MAX_ERRORS;
  struct text text = {0};
  for (size_t i = 0; i < count && i < limit; i++)
    report_finding(&text, findings_get(run->model.findings, i), run->sources,
                   !cli->log && report_wants_colour(STDERR_FILENO));
  if (count > limit)
    text_format(&text, "%zu more not shown; see --max-errors\n", count - limit);
  const struct native_probe *probe = run->native ? run->native->probe(run->native_program) : NULL;
  if (probe && probe->undefined)
    text_format(&text, "warning: the result is not defined: %s\n", probe->undefined);
  return write_text(cli, cli->log, &text);
}

static bool write_files(struct run *run) {
  struct cli *cli = run->cli;
  VECTOR_FOR_EACH (save, &run->saves)
    if (!npy_write(save->object, save->path, &cli->error))
      return false;
  if (!cli->profile_page)
    return true;
  struct text page = {0};
  profile_write_html(run->model.profile, run->sources, &page);
  return write_text(cli, cli->profile_page, &page);
}

static bool print_json(struct run *run) {
  json_t *kernels = json_array(), *objects = json_array();
  VECTOR_FOR_EACH (launch, &run->job->launches)
    json_array_append_new(kernels, report_json_string(launch->kernel));
  VECTOR_FOR_EACH (object, &run->shown)
    json_array_append_new(objects, results_json(run->job, *object, !run->fingerprints));
  return cli_print_json(
      run->cli, json_pack("{sssbsososososo*}", "status",
                          findings_count(run->model.findings) ? "findings" : "clean", "finished",
                          run->finished, "kernels", kernels, "findings",
                          report_findings_json(run->model.findings), "arguments", objects, "printf",
                          report_json_string(text_string(&run->printed)), "profile",
                          run->model.profile ? profile_json(run->model.profile) : NULL));
}

// With --print, standard output holds those numbers and nothing else.
static bool print_text(struct run *run) {
  struct cli *cli = run->cli;
  struct text output = {0}, aside = {0};
  struct text *remarks = run->print_keys.count ? &aside : &output;
  text_append(remarks, run->printed.data, run->printed.size);
  if (cli->instruction_counts)
    profile_write_instruction_counts(run->model.profile, remarks);
  if (cli->profile)
    profile_write_table(run->model.profile, run->sources, remarks);
  VECTOR_FOR_EACH (object, &run->shown) {
    if (run->print_keys.count) {
      job_format_values(&output, *object);
      text_append_string(&output, "\n");
    } else {
      results_format_view(&output, run->job, *object);
    }
  }
  if (run->finished && !run->print_keys.count)
    job_format_dumps(&output, run->job);
  write_text(cli, NULL, &aside);
  return write_text(cli, "-", &output);
}

bool run_write_output(struct run *run) {
  struct cli *cli = run->cli;
  if (!run->finished)
    run->shown.count = run->saves.count = 0;
  if (run->finished && run->fingerprints &&
      !arena_guard(cli->arena, choose_outputs, run, &cli->error))
    return false;
  return write_findings(run) && write_files(run) && (cli->json ? print_json(run) : print_text(run));
}
