#include "report/sarif.h"

#include "base/file.h"
#include "report/summary.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *string_of(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

// Sites match results to a checkout by relative paths, so a file below the current folder gets one.
static const char *relative_path(const char *path) {
  char *folder = get_current_dir_name();
  const char *rest = path;
  const bool is_below = folder && text_skip(&rest, folder) && text_skip(&rest, "/");
  free(folder);
  path = is_below ? rest : path;
  text_skip(&path, "./");
  return path;
}

static json_t *uri_of(const json_t *site) {
  const char *path = string_of(site, json_object_get(site, "path") ? "path" : "file");
  path = relative_path(path ? path : "");
  struct text uri = {0};
  text_append_string(&uri, *path == '/' ? "file://" : "");
  for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
    text_format(&uri, (*byte < 0x80 && isalnum(*byte)) || strchr("/-._~", *byte) ? "%c" : "%%%02X",
                *byte);
  json_t *string = json_string(text_string(&uri));
  text_free(&uri);
  return string;
}

// `message` may be NULL.
static json_t *location_of(const json_t *site, const char *message) {
  json_t *line = json_object_get(site, "line");
  json_t *region =
      line ? json_pack("{sOsO*}", "startLine", line, "startColumn", json_object_get(site, "column"))
           : NULL;
  return json_pack("{s{s{so}so*}so*}", "physicalLocation", "artifactLocation", "uri", uri_of(site),
                   "region", region, "message",
                   message ? json_pack("{ss}", "text", message) : NULL);
}

// The ids keep the entries distinct, as the schema requires.
static void add_related(json_t *related, const json_t *site) {
  json_t *location = location_of(site, string_of(site, "message"));
  json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
  json_array_append_new(related, location);
}

static json_t *related_locations(const json_t *finding) {
  json_t *related = json_array();
  const json_t *notes = json_object_get(finding, "notes"),
               *alike = json_object_get(finding, "alike");
  for (size_t i = 0; i < json_array_size(notes); i++)
    add_related(related, json_array_get(notes, i));
  for (size_t i = 0; i < json_array_size(alike); i++)
    add_related(related, json_array_get(alike, i));
  return related;
}

static json_t *stacks_of(const json_t *finding) {
  const json_t *callers = json_object_get(finding, "callers");
  if (!callers)
    return NULL;
  json_t *frames = json_pack("[{so}]", "location", location_of(finding, NULL));
  for (size_t i = 0; i < json_array_size(callers); i++)
    json_array_append_new(
        frames, json_pack("{so}", "location", location_of(json_array_get(callers, i), NULL)));
  return json_pack("[{so}]", "frames", frames);
}

static json_t *message_of(const json_t *finding) {
  const char *kernel = string_of(finding, "demangled_kernel");
  const char *advice = string_of(finding, "advice");
  kernel = kernel ? kernel : string_of(finding, "kernel");
  struct text text = {0};
  text_append_string(&text, string_of(finding, "message") ? string_of(finding, "message") : "");
  if (kernel)
    text_format(&text, ", in kernel '%s'", kernel);
  if (advice)
    text_format(&text, "\nhelp: %s", advice);
  json_t *message = json_pack("{ss}", "text", text_string(&text));
  text_free(&text);
  return message;
}

static json_t *result_of(const json_t *finding) {
  return json_pack("{sO ss so s[o] so so* sO s{sO*sO*sO*}}", "ruleId",
                   json_object_get(finding, "kind"), "level", "error", "message",
                   message_of(finding), "locations", location_of(finding, NULL), "relatedLocations",
                   related_locations(finding), "stacks", stacks_of(finding), "occurrenceCount",
                   json_object_get(finding, "count"), "properties", "workItem",
                   json_object_get(finding, "work_item"), "launch",
                   json_object_get(finding, "launch"), "tests", json_object_get(finding, "tests"));
}

static void add_rule(json_t *rules, json_t *kind) {
  for (size_t i = 0; i < json_array_size(rules); i++)
    if (json_equal(json_object_get(json_array_get(rules, i), "id"), kind))
      return;
  json_array_append_new(rules, json_pack("{sO}", "id", kind));
}

static json_t *notifications_of(const json_t *notices) {
  json_t *notifications = json_array();
  for (size_t i = 0; i < json_array_size(notices); i++) {
    const json_t *notice = json_array_get(notices, i);
    json_t *text = json_sprintf("%s: %s", string_of(notice, "kind"), string_of(notice, "message"));
    json_array_append_new(notifications,
                          json_pack("{sss{so}}", "level", "note", "message", "text", text));
  }
  return notifications;
}

bool sarif_save(const char *path, const json_t *findings, const json_t *notices, bool is_complete,
                struct error *error) {
  json_t *causes = summary_by_cause(findings), *results = json_array(), *rules = json_array();
  bool has_all = causes != NULL;
  for (size_t i = 0; i < json_array_size(causes); i++) {
    const json_t *finding = json_array_get(causes, i);
    add_rule(rules, json_object_get(finding, "kind"));
    has_all &= json_array_append_new(results, result_of(finding)) == 0;
  }
  json_t *log =
      json_pack("{ss ss s[{s{s{ss ss so}} s[{sb so}] so}]}", "$schema",
                "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                "driver", "name", "Lockstep", "version", LOCKSTEP_VERSION, "rules", rules,
                "invocations", "executionSuccessful", is_complete, "toolExecutionNotifications",
                notifications_of(notices), "results", results);
  char *text = has_all ? json_dumps(log, JSON_INDENT(2)) : NULL;
  const struct file_part parts[] = {{text, text ? strlen(text) : 0}, {"\n", 1}};
  const bool ok = text ? file_write_parts(path, parts, 2, error) : error_out_of_memory(error);
  free(text);
  json_decref(log);
  json_decref(causes);
  return ok;
}
