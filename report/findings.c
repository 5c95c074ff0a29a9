#include "report/findings.h"

#include "base/printable.h"
#include "runtime/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A longer line is cut to this many bytes around the caret.
enum { QUOTE_WIDTH = 160 };

enum { ALIKE_LINES_SHOWN = 12 };

struct palette {
  const char *bold, *error, *note, *caret, *plain;
};

static const struct palette *palette_for(bool colour) {
  static const struct palette none = {"", "", "", "", ""};
  static const struct palette ansi = {"\033[1m", "\033[1;31m", "\033[1;36m", "\033[1;32m",
                                      "\033[0m"};
  return colour ? &ansi : &none;
}

bool report_wants_colour(int descriptor) {
  const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0) &&
         isatty(descriptor);
}

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xc0) == 0x80;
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
  printable_append_bytes(text, line + start, end - start);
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

static void write_demangled(struct text *text, const char *string) {
  struct text demangled = {0};
  demangle_append(&demangled, string);
  printable_append(text, demangled.failed ? string : text_string(&demangled));
  text_free(&demangled);
}

static void write_quoted(struct text *text, const char *label, const char *name) {
  text_format(text, "%s'", label);
  write_demangled(text, name);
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

// A SYCL access takes the line of the user's call, which then need not be shown again.
static const struct place *next_call(const struct place *place) {
  const struct place *call = place->caller;
  while (call && (place_file_is_library(call->file) || place_compare(call, place) == 0))
    call = call->caller;
  return call;
}

static void write_calls(struct text *text, const struct place *place, struct sources *sources,
                        const struct palette *palette) {
  for (const struct place *call; (call = next_call(place)); place = call) {
    if (!call->line && !call->caller) // the kernel has been named already
      break;
    text_append_string(text, "  called from ");
    if (call->line) {
      printable_append(text, sources_path(sources, call->file));
      text_format(text, ":%" PRIu32, call->line);
      if (call->column) // debug information gives none for a call that the compiler inlined
        text_format(text, ":%" PRIu32, call->column);
      text_append_string(text, ", ");
    }
    write_quoted(text, call->line ? "in " : "", call->function ? call->function : "?");
    text_append_string(text, "\n");
    const char *line = sources_line(sources, call->file, call->line);
    if (line)
      write_quote(text, call, line, palette);
  }
}

static void write_sizes(struct text *text, const char *label, const size_t sizes[3],
                        unsigned dimensions) {
  write_id(text, label, (const uint64_t[]){sizes[0], sizes[1], sizes[2]}, dimensions);
}

static void write_launch(struct text *text, const struct finding_launch *launch) {
  text_format(text, "  in launch %" PRIu64, launch->number);
  write_sizes(text, ": global ", launch->global, launch->dimensions);
  write_sizes(text, ", local ", launch->local, launch->dimensions);
  if (launch->offset[0] || launch->offset[1] || launch->offset[2])
    write_sizes(text, ", offset ", launch->offset, launch->dimensions);
  text_append_string(text, *launch->arguments ? "; " : "");
  printable_append(text, launch->arguments);
  text_append_string(text, "\n");
  if (launch->replay) {
    text_append_string(text, "  replay: ");
    printable_append(text, launch->replay);
    text_append_string(text, "\n");
  }
}

static void write_site(struct text *text, const struct finding *finding, size_t index,
                       struct sources *sources, const struct palette *palette) {
  const struct finding_site *site = &finding->sites[index];
  const struct place *place = &site->place;
  text_append_string(text, palette->bold);
  printable_append(text, sources_path(sources, place->file));
  text_format(text, ":%" PRIu32 ":%" PRIu32 ": ", place->line, place->column);
  if (index == 0)
    text_format(text, "%serror: %s%s%s: ", palette->error, palette->plain, palette->bold,
                finding_kind_name(finding->kind));
  else
    text_format(text, "%snote: %s", palette->note, palette->plain);
  write_demangled(text, site->message);
  text_format(text, "%s\n", palette->plain);

  const char *line = sources_line(sources, place->file, place->line);
  if (line)
    write_quote(text, place, line, palette);
  write_calls(text, place, sources, palette);
  if (index == 0 && finding->kernel) {
    write_context(text, finding);
  } else if (site->has_work_item) {
    text_append_string(text, "  in ");
    write_work_item(text, finding, site);
    text_append_string(text, "\n");
  }
}

static int compare_lines(const struct place *left, const struct place *right) {
  return place_compare(&(struct place){left->file, left->line},
                       &(struct place){right->file, right->line});
}

// The first line after `previous`, which may be NULL, that a report has folded away.
static const struct place *next_alike_line(const struct report *report,
                                           const struct place *previous) {
  const struct place *next = NULL;
  for (size_t i = 1; i < report->findings.count; i++) {
    const struct finding *finding = report->findings.items[i];
    for (size_t site = 0; site < finding->site_count; site++) {
      const struct place *place = &finding->sites[site].place;
      if (finding->sites[site].has_work_item && place->line &&
          (!previous || compare_lines(place, previous) > 0) &&
          (!next || compare_lines(place, next) < 0))
        next = place;
    }
  }
  return next;
}

static void write_alike(struct text *text, const struct report *report, struct sources *sources) {
  const char *file = report->findings.items[0]->sites[0].place.file;
  text_format(text, "  %zu more like it %s the same cause", report->findings.count - 1,
              report->findings.count == 2 ? "has" : "have");
  const struct place *line = next_alike_line(report, NULL);
  if (line)
    text_append_string(text, next_alike_line(report, line) ? ", at lines " : ", at line ");
  for (size_t shown = 0; line && shown < ALIKE_LINES_SHOWN; shown++) {
    if (strcmp(line->file, file) != 0) {
      printable_append(text, sources_path(sources, line->file));
      text_append_string(text, ":");
    }
    text_format(text, "%" PRIu32, line->line);
    line = next_alike_line(report, line);
    text_append_string(text, line ? ", " : "");
  }
  text_append_string(text, line ? "...\n" : "\n");
}

void report_write(struct text *text, const struct report *report, struct sources *sources,
                  bool colour) {
  const struct palette *palette = palette_for(colour);
  const struct finding *finding = report->findings.items[0];
  for (size_t i = 0; i < finding->site_count; i++)
    write_site(text, finding, i, sources, palette);
  if (finding->advice) {
    text_format(text, "  %shelp:%s ", palette->note, palette->plain);
    write_demangled(text, finding->advice);
    text_append_string(text, "\n");
  }
  if (report->findings.count > 1)
    write_alike(text, report, sources);
  if (finding->launch.number)
    write_launch(text, &finding->launch);
}

void report_finding(struct text *text, const struct finding *finding, struct sources *sources,
                    bool colour) {
  report_write(text, &(struct report){{&finding, 1}}, sources, colour);
}

void report_finding_list(struct text *text, struct findings *findings, size_t limit,
                         struct sources *sources, bool colour) {
  struct report_list list;
  text->failed |= !report_list_gather(&list, findings);
  const size_t count = text->failed ? 0 : list.reports.count;
  for (size_t i = 0; i < count && i < limit; i++)
    report_write(text, &list.reports.items[i], sources, colour);
  if (count > limit)
    text_format(text, "%zu more not shown; see --max-errors\n", count - limit);
  report_list_free(&list);
}

void report_positions(struct text *text, struct findings *positions, struct sources *sources,
                      bool colour) {
  for (size_t i = 0; i < findings_count(positions); i++) {
    const struct finding *position = findings_get(positions, i);
    struct text message = {0};
    text_format(&message, "%" PRIu64 " work-item%s of '%s' %s %s", position->count,
                position->count == 1 ? "" : "s", position->kernel,
                position->count == 1 ? "is" : "are", position->sites[0].message);
    struct finding note = {.sites = {[1] = position->sites[0]}, .site_count = 2};
    note.sites[1].message = text_string(&message);
    write_site(text, &note, 1, sources, palette_for(colour));
    text_free(&message);
  }
}

void report_notice(struct text *text, const struct notice *notice) {
  text_append_string(text, "lockstep: note: ");
  if (notice->kind == NOTICE_ASSUMED)
    text_append_string(text, "assumed ");
  else if (notice->kind == NOTICE_NOT_CHECKED)
    text_append_string(text, "not checked: ");
  write_demangled(text, notice->message);
  text_append_string(text, "\n");
}
