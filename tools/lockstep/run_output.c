// What `lockstep run` prints and saves.
#include "base/file.h"
#include "oracle/native.h"
#include "report/profile.h"
#include "report/summary.h"
#include "runner/job/npy.h"
#include "runner/settings.h"
#include "tools/lockstep/finding_files.h"
#include "tools/lockstep/results.h"
#include "tools/lockstep/run.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct job_object *find_output(struct run_command *run, const char *option,
                                            const char *key) {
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
  struct run_command *run = context;
  struct arena *arena = run->cli->arena;
  require_folder(arena, "--log", run->cli->options.log);
  require_folder(arena, "--profile-html", run->cli->options.profile_html);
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

bool run_plan_output(struct run_command *run) {
  return arena_guard(run->cli->arena, plan_outputs, run, &run->cli->error) &&
         finding_files_prepare(run->cli, &run->suppressions);
}

static void choose_outputs(void *context) {
  struct run_command *run = context;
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

static bool write_findings(struct run_command *run) {
  struct cli *cli = run->cli;
  const size_t limit =
      cli->options.max_errors ? cli->options.max_errors : OPTIONS_DEFAULT_MAX_ERRORS;
  struct text text = {0};
  const bool colour = !cli->options.log && report_wants_colour(STDERR_FILENO);
  report_finding_list(&text, run->model.findings, limit, run->sources, colour);
  for (size_t i = 0; i < findings_notice_count(run->model.findings); i++)
    report_notice(&text, findings_get_notice(run->model.findings, i));
  summary_write_suppressed(&text, findings_count(run->suppressed));
  const struct native_probe *probe = run->native ? run->native->probe(run->native_program) : NULL;
  if (probe && probe->undefined)
    text_format(&text, "warning: the result is not defined: %s\n", probe->undefined);
  return write_text(cli, cli->options.log, &text);
}

static bool write_finding_files(struct run_command *run) {
  json_t *findings = report_findings_json(run->model.findings);
  json_t *notices = report_notices_json(run->model.findings);
  const bool written = finding_files_write(run->cli, run->suppressions, findings, notices, true);
  json_decref(notices);
  json_decref(findings);
  return written;
}

static bool write_files(struct run_command *run) {
  struct cli *cli = run->cli;
  VECTOR_FOR_EACH (save, &run->saves)
    if (!npy_write(save->object, save->path, &cli->error))
      return false;
  if (!write_finding_files(run))
    return false;
  if (!cli->options.profile_html)
    return true;
  struct text page = {0};
  profile_write_html(run->model.profile, run->sources, &page);
  return write_text(cli, cli->options.profile_html, &page);
}

static bool print_json(struct run_command *run) {
  json_t *kernels = json_array(), *objects = json_array();
  VECTOR_FOR_EACH (launch, &run->job->launches)
    json_array_append_new(kernels, report_json_string(launch->kernel));
  VECTOR_FOR_EACH (object, &run->shown)
    json_array_append_new(objects, results_json(run->job, *object, !run->fingerprints));
  return cli_print_json(
      run->cli, json_pack("{sssbsosososIsososo*}", "status",
                          findings_count(run->model.findings) ? "findings" : "clean", "finished",
                          run->finished, "kernels", kernels, "findings",
                          report_findings_json(run->model.findings), "notices",
                          report_notices_json(run->model.findings), "suppressed",
                          (json_int_t)findings_count(run->suppressed), "arguments", objects,
                          "printf", report_json_string(text_string(&run->printed)), "profile",
                          run->model.profile ? profile_json(run->model.profile) : NULL));
}

// With --print, standard output holds those numbers and nothing else.
static bool print_text(struct run_command *run) {
  struct cli *cli = run->cli;
  struct text output = {0}, aside = {0};
  struct text *remarks = run->print_keys.count ? &aside : &output;
  text_append(remarks, run->printed.data, run->printed.size);
  if (cli->options.instruction_counts)
    profile_write_instruction_counts(run->model.profile, remarks);
  if (cli->options.profile)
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

void run_write_interruption(struct run_command *run) {
  const bool keeps_stdout_clear = run->cli->json || run->print_keys.count;
  write_text(run->cli, keeps_stdout_clear ? NULL : "-", &run->printed);
  run->cli->options.log = NULL; // an interrupted run leaves every file as it was
  write_findings(run);
  struct text text = {0};
  text_append_string(&text, "lockstep: interrupted\n");
  report_positions(&text, run->model.positions, run->sources, report_wants_colour(STDERR_FILENO));
  write_text(run->cli, NULL, &text);
}

bool run_write_output(struct run_command *run) {
  struct cli *cli = run->cli;
  if (!run->finished)
    run->shown.count = run->saves.count = 0;
  if (run->finished && run->fingerprints &&
      !arena_guard(cli->arena, choose_outputs, run, &cli->error))
    return false;
  return write_findings(run) && write_files(run) && (cli->json ? print_json(run) : print_text(run));
}
