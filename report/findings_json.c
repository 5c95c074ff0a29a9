// Findings as JSON.
#include "report/findings.h"

#include "base/printable.h"
#include "runtime/demangle.h"

#include <inttypes.h>
#include <string.h>

json_t *report_json_string(const char *string) {
  if (!string)
    return NULL;
  struct text valid = {0};
  while (*string) {
    const struct character character = printable_character(string);
    text_append(&valid, character.is_valid ? string : "?", character.size);
    string += character.size;
  }
  json_t *value = valid.failed ? NULL : json_string(text_string(&valid));
  text_free(&valid);
  return value;
}

// Beside a member that may be a mangled name, adds "demangled_" and its key.
static void add_demangled(json_t *object, const char *key, const char *symbol) {
  struct text demangled = {0}, own_key = {0};
  demangle_append(&demangled, symbol);
  text_format(&own_key, "demangled_%s", key);
  if (symbol && !demangled.failed && strcmp(symbol, text_string(&demangled)) != 0)
    json_object_set_new(object, text_string(&own_key), report_json_string(demangled.data));
  text_free(&own_key);
  text_free(&demangled);
}

static json_t *id_json(const uint64_t id[3]) {
  return json_pack("[III]", (json_int_t)id[0], (json_int_t)id[1], (json_int_t)id[2]);
}

static json_t *known_number(uint32_t number) {
  return number ? json_integer(number) : NULL;
}

static json_t *place_json(const struct place *place) {
  json_t *object = json_pack("{so*so*so*so*}", "file", report_json_string(place->file), "line",
                             known_number(place->line), "column", known_number(place->column),
                             "function", report_json_string(place->function));
  add_demangled(object, "function", place->function);
  return object;
}

// NULL if there are none.
static json_t *callers_json(const struct place *place) {
  json_t *callers = place->caller ? json_array() : NULL;
  while ((place = place->caller))
    json_array_append_new(callers, place_json(place));
  return callers;
}

static json_t *sizes_json(const size_t sizes[3]) {
  return id_json((const uint64_t[]){sizes[0], sizes[1], sizes[2]});
}

static json_t *launch_json(const struct finding_launch *launch) {
  if (!launch->dimensions)
    return NULL;
  return json_pack("{so*sososososo*}", "number",
                   launch->number ? json_integer((json_int_t)launch->number) : NULL, "global",
                   sizes_json(launch->global), "local", sizes_json(launch->local), "offset",
                   sizes_json(launch->offset), "arguments", report_json_string(launch->arguments),
                   "replay", report_json_string(launch->replay));
}

json_t *report_cause_json(const struct finding *finding) {
  return json_sprintf("%016" PRIx64, report_cause(finding));
}

static json_t *site_json(const struct finding_site *site) {
  json_t *work_item = site->has_work_item
                          ? json_pack("{sososo}", "global", id_json(site->global_id), "local",
                                      id_json(site->local_id), "group", id_json(site->group_id))
                          : NULL;
  json_t *object = json_pack("{so*}", "message", report_json_string(site->message));
  json_object_update_new(object, place_json(&site->place));
  json_object_update_new(
      object, json_pack("{so*so*}", "work_item", work_item, "callers", callers_json(&site->place)));
  return object;
}

json_t *report_finding_json(const struct finding *finding) {
  json_t *notes = json_array();
  for (size_t i = 1; i < finding->site_count; i++)
    json_array_append_new(notes, site_json(&finding->sites[i]));
  json_t *object =
      json_pack("{ssso*so*sIso*so}", "kind", finding_kind_name(finding->kind), "kernel",
                report_json_string(finding->kernel), "object", report_json_string(finding->object),
                "count", (json_int_t)(finding->count ? finding->count : 1), "advice",
                report_json_string(finding->advice), "notes", notes);
  add_demangled(object, "kernel", finding->kernel);
  add_demangled(object, "object", finding->object);
  json_object_update_new(object, site_json(&finding->sites[0]));
  json_object_update_new(object, json_pack("{soso*}", "cause", report_cause_json(finding), "launch",
                                           launch_json(&finding->launch)));
  return object;
}

json_t *report_findings_json(struct findings *findings) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings_count(findings); i++)
    json_array_append_new(array, report_finding_json(findings_get(findings, i)));
  return array;
}

void report_add_paths(json_t *findings, struct sources *sources) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *site = json_array_get(findings, i);
    const char *file = json_string_value(json_object_get(site, "file"));
    const char *path = sources_path(sources, file);
    if (path != file)
      json_object_set_new(site, "path", report_json_string(path));
    report_add_paths(json_object_get(site, "notes"), sources);
    report_add_paths(json_object_get(site, "callers"), sources);
  }
}

json_t *report_notices_json(struct findings *findings) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings_notice_count(findings); i++) {
    const struct notice *notice = findings_get_notice(findings, i);
    json_array_append_new(array, json_pack("{ssso}", "kind", notice_kind_name(notice->kind),
                                           "message", report_json_string(notice->message)));
  }
  return array;
}
