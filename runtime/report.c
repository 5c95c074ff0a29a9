#include "runtime/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A longer line is cut to this many bytes around the caret.
enum { QUOTE_WIDTH = 160 };

struct palette {
  const char *bold, *error, *note, *caret, *plain;
};

bool report_wants_colour(int descriptor) {
  const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0) &&
         isatty(descriptor);
}

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xc0) == 0x80;
}

// Names and source lines are the user's text, and must not drive a terminal.
static void append_printable(struct text *text, const char *bytes, size_t size) {
  for (size_t i = 0; i < size && bytes[i]; i++) {
    const bool is_control = ((unsigned char)bytes[i] < ' ' && bytes[i] != '\t') || bytes[i] == 0x7f;
    text_append(text, is_control ? "?" : &bytes[i], 1);
  }
}

void report_printable(struct text *text, const char *string) {
  append_printable(text, string ? string : "", SIZE_MAX);
}

static void write_quote(struct text *text, const struct place *place, const char *line,
                        const struct palette *palette) {
  const size_t length = strlen(line);
  size_t caret = place->column ? place->column - 1 : 0;
  caret = caret < length ? caret : length;
  size_t start = text_byte_order_mark(line, length);
  if (length > QUOTE_WIDTH && caret > QUOTE_WIDTH / 2)
    start = caret - QUOTE_WIDTH / 2;
  size_t end = length - start > QUOTE_WIDTH ? start + QUOTE_WIDTH : length;
  while (continues_character(line[start]))
    start++;
  while (end < start || continues_character(line[end]))
    end++;
  const size_t margin_start = text->size;
  text_format(text, "%5" PRIu32, place->line);
  const int margin = (int)(text->size - margin_start);
  text_append_string(text, " | ");
  append_printable(text, line + start, end - start);
  text_append_string(text, "\n");
  if (place->column == 0)
    return;
  text_format(text, "%*s | ", margin, "");
  for (size_t i = start; i < caret; i++)
    if (!continues_character(line[i]))
      text_append_string(text, line[i] == '\t' ? "\t" : " ");
  text_format(text, "%s^%s\n", palette->caret, palette->plain);
}

// Trailing dimensions whose ids are all 0 say nothing.
static unsigned dimensions_shown(const struct finding *finding) {
  unsigned dimensions = 1;
  for (size_t i = 0; i < finding->site_count; i++)
    for (unsigned d = dimensions; d < 3 && finding->sites[i].has_work_item; d++)
      if (finding->sites[i].global_id[d] != 0)
        dimensions = d + 1;
  return dimensions;
}

static void write_id(struct text *text, const char *label, const uint64_t id[3],
                     unsigned dimensions) {
  text_append_string(text, label);
  for (unsigned d = 0; d < dimensions; d++)
    text_format(text, "%s%" PRIu64, d ? "," : "", id[d]);
}

static void write_work_item(struct text *text, const struct finding *finding,
                            const struct finding_site *site) {
  const unsigned dimensions = dimensions_shown(finding);
  write_id(text, "work-item ", site->global_id, dimensions);
  write_id(text, " (local ", site->local_id, dimensions);
  write_id(text, " of group ", site->group_id, dimensions);
  text_append_string(text, ")");
}

static void write_quoted(struct text *text, const char *label, const char *name) {
  text_format(text, "%s'", label);
  report_printable(text, name);
  text_append_string(text, "'");
}

static void write_context(struct text *text, const struct finding *finding) {
  const struct finding_site *site = &finding->sites[0];
  write_quoted(text, "  in kernel ", finding->kernel);
  if (site->place.line == 0 && site->place.function &&
      strcmp(site->place.function, finding->kernel) != 0)
    write_quoted(text, ", function ", site->place.function);
  if (finding->object && !(site->message && strstr(site->message, finding->object)))
    write_quoted(text, ", on ", finding->object);
  if (site->has_work_item) {
    text_append_string(text, ", ");
    write_work_item(text, finding, site);
  }
  if (finding->count > 1)
    text_format(text, "; %" PRIu64 " times in all", finding->count);
  text_append_string(text, "\n");
}

static void write_site(struct text *text, const struct finding *finding, size_t index,
                       struct sources *sources, const struct palette *palette) {
  const struct finding_site *site = &finding->sites[index];
  const struct place *place = &site->place;
  text_append_string(text, palette->bold);
  report_printable(text, place->file);
  text_format(text, ":%" PRIu32 ":%" PRIu32 ": ", place->line, place->column);
  if (index == 0)
    text_format(text, "%serror: %s%s%s: ", palette->error, palette->plain, palette->bold,
                finding_kind_name(finding->kind));
  else
    text_format(text, "%snote: %s", palette->note, palette->plain);
  report_printable(text, site->message);
  text_format(text, "%s\n", palette->plain);

  const char *line = sources_line(sources, place->file, place->line);
  if (line)
    write_quote(text, place, line, palette);
  if (index == 0 && finding->kernel) {
    write_context(text, finding);
  } else if (site->has_work_item) {
    text_append_string(text, "  in ");
    write_work_item(text, finding, site);
    text_append_string(text, "\n");
  }
}

void report_finding(struct text *text, const struct finding *finding, struct sources *sources,
                    bool colour) {
  static const struct palette none = {"", "", "", "", ""};
  static const struct palette ansi = {"\033[1m", "\033[1;31m", "\033[1;36m", "\033[1;32m",
                                      "\033[0m"};
  const struct palette *palette = colour ? &ansi : &none;
  for (size_t i = 0; i < finding->site_count; i++)
    write_site(text, finding, i, sources, palette);
  if (finding->advice) {
    text_format(text, "  %shelp:%s ", palette->note, palette->plain);
    report_printable(text, finding->advice);
    text_append_string(text, "\n");
  }
}

json_t *report_json_string(const char *string) {
  json_t *value = json_string(string);
  char *ascii = value || !string ? NULL : strdup(string);
  if (!ascii)
    return value;
  for (char *byte = ascii; *byte; byte++)
    if ((unsigned char)*byte >= 0x80)
      *byte = '?';
  value = json_string(ascii);
  free(ascii);
  return value;
}

static json_t *id_json(const uint64_t id[3]) {
  return json_pack("[III]", (json_int_t)id[0], (json_int_t)id[1], (json_int_t)id[2]);
}

static json_t *known_number(uint32_t number) {
  return number ? json_integer(number) : NULL;
}

static json_t *site_json(const struct finding_site *site) {
  json_t *work_item = site->has_work_item
                          ? json_pack("{sososo}", "global", id_json(site->global_id), "local",
                                      id_json(site->local_id), "group", id_json(site->group_id))
                          : NULL;
  return json_pack("{so*so*so*so*so*so*}", "message", report_json_string(site->message), "file",
                   report_json_string(site->place.file), "line", known_number(site->place.line),
                   "column", known_number(site->place.column), "function",
                   report_json_string(site->place.function), "work_item", work_item);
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
  json_object_update_new(object, site_json(&finding->sites[0]));
  return object;
}

json_t *report_findings_json(struct findings *findings) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings_count(findings); i++)
    json_array_append_new(array, report_finding_json(findings_get(findings, i)));
  return array;
}
