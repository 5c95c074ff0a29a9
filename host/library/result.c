// What comes of a run, in the forms of the public header.
#include "base/vector.h"
#include "host/library/library.h"
#include "report/findings.h"
#include "report/profile.h"

#include <stdlib.h>
#include <string.h>

struct library_result *library_result_create(void) {
  struct library_result *result = ARENA_CREATE_OWNER(struct library_result);
  if (!result)
    return NULL;
  result->findings = findings_create();
  if (result->findings)
    return result;
  arena_destroy(result->arena);
  return NULL;
}

void lockstep_result_free(struct lockstep_result *result) {
  struct library_result *whole = (struct library_result *)result;
  if (!whole)
    return;
  findings_destroy(whole->findings);
  text_free(&whole->report);
  text_free(&whole->printed);
  text_free(&whole->notices);
  for (size_t i = 0; i < COUNT_OF(whole->outputs); i++)
    text_free(&whole->outputs[i]);
  arena_destroy(whole->arena);
}

static struct lockstep_site site_for(const struct finding_site *from) {
  struct lockstep_site site = {from->place.file, from->place.line, from->place.column,
                               from->message, from->has_work_item};
  memcpy(site.global_id, from->global_id, sizeof site.global_id);
  memcpy(site.local_id, from->local_id, sizeof site.local_id);
  memcpy(site.group_id, from->group_id, sizeof site.group_id);
  return site;
}

static void list_findings(void *context) {
  struct library_result *result = context;
  const size_t count = findings_count(result->findings);
  struct lockstep_finding *findings = ARENA_ARRAY(result->arena, struct lockstep_finding, count);
  for (size_t i = 0; i < count; i++) {
    const struct finding *from = findings_get(result->findings, i);
    struct lockstep_site *sites =
        ARENA_ARRAY(result->arena, struct lockstep_site, from->site_count);
    for (size_t j = 0; j < from->site_count; j++)
      sites[j] = site_for(&from->sites[j]);
    findings[i] = (struct lockstep_finding){.kind = finding_kind_name(from->kind),
                                            .kernel = from->kernel,
                                            .object = from->object,
                                            .advice = from->advice,
                                            .site = sites[0],
                                            .notes = sites + 1,
                                            .note_count = from->site_count - 1,
                                            .count = from->count ? from->count : 1};
  }
  result->visible.findings = findings;
  result->visible.finding_count = count;
}

// Takes the reference.
static void write_json(struct text *text, json_t *value) {
  char *dump = value ? json_dumps(value, 0) : NULL;
  if (dump)
    text_append_string(text, dump);
  else
    text->failed = true;
  free(dump);
  json_decref(value);
}

static void write_profile(struct text *outputs, struct profile *profile, struct sources *sources,
                          const struct run_options *options) {
  if (options->instruction_counts)
    profile_write_instruction_counts(profile, &outputs[LOCKSTEP_INSTRUCTION_COUNTS]);
  if (!options->profile)
    return;
  profile_write_table(profile, sources, &outputs[LOCKSTEP_PROFILE_TABLE]);
  profile_write_html(profile, sources, &outputs[LOCKSTEP_PROFILE_HTML]);
  write_json(&outputs[LOCKSTEP_PROFILE_JSON], profile_json(profile));
}

bool library_result_publish(struct library_result *result, struct profile *profile,
                            struct sources *sources, const struct run_options *options,
                            struct error *error) {
  if (!arena_guard(result->arena, list_findings, result, error))
    return false;
  const size_t limit = options->max_errors ? options->max_errors : SIZE_MAX;
  report_finding_list(&result->report, result->findings, limit, sources, false);
  for (size_t i = 0; i < findings_notice_count(result->findings); i++)
    report_notice(&result->notices, findings_get_notice(result->findings, i));
  write_profile(result->outputs, profile, sources, options);

  bool failed = result->report.failed || result->printed.failed || result->notices.failed;
  for (size_t i = 0; i < COUNT_OF(result->outputs); i++)
    failed |= result->outputs[i].failed;
  if (failed)
    return error_out_of_memory(error);
  result->visible.report = text_string(&result->report);
  result->visible.notices = text_string(&result->notices);
  result->visible.printed = text_string(&result->printed);
  return true;
}

const char *lockstep_result_output(const struct lockstep_result *result,
                                   enum lockstep_output output) {
  const struct library_result *whole = (const struct library_result *)result;
  return (size_t)output < COUNT_OF(whole->outputs) ? text_string(&whole->outputs[output]) : "";
}

bool lockstep_result_was_cancelled(const struct lockstep_result *result) {
  return ((const struct library_result *)result)->was_cancelled;
}
