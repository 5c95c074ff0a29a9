// The profile as one page that loads nothing else. It is complete without its script, which only
// changes the measure that the heat shows.
#include "base/printable.h"
#include "report/profile.h"
#include "runtime/demangle.h"

#include <inttypes.h>
#include <string.h>

enum { CONTEXT_LINES = 4, HOTTEST_LINES = 5 };

enum measure { INSTRUCTIONS, IDLE_LANES, GLOBAL_BYTES, LOCAL_BYTES, MEASURE_COUNT };

static const struct {
  const char *key, *label;
} measures[MEASURE_COUNT] = {
    [INSTRUCTIONS] = {"instructions", "Instructions"},
    [IDLE_LANES] = {"idle", "Idle lanes"},
    [GLOBAL_BYTES] = {"global", "Global traffic"},
    [LOCAL_BYTES] = {"local", "Local traffic"},
};

static const char page_head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Lockstep profile</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    ":root { color-scheme: light dark; --ink: #1c2128; --dim: #59636e; --paper: #fff;\n"
    "  --rule: #d5dae0; --warm: 255 130 40; --link: #0550ae }\n"
    "@media (prefers-color-scheme: dark) { :root { --ink: #eef2f6; --dim: #a4aeb9;\n"
    "  --paper: #14181d; --rule: #39414b; --warm: 215 80 10; --link: #79c0ff } }\n"
    "body { margin: 0 auto; padding: 1rem 1.5rem; max-width: 90rem; color: var(--ink);\n"
    "  background: var(--paper); font: 15px/1.45 system-ui, sans-serif }\n"
    "h1 { font-size: 1.4rem } h2 { font-size: 1.05rem; margin: 1.5rem 0 .4rem;\n"
    "  overflow-wrap: anywhere } a { color: var(--link) }\n"
    "dl { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem } dd { margin: 0; font-size: 1.3rem }\n"
    "dt, th, .line, .cold, p { color: var(--dim) }\n"
    "ol { margin: 0 } li { white-space: nowrap } li code { margin-left: 1em }\n"
    "fieldset { border: 0; padding: 0; margin: 1.2rem 0 0 } legend { font-weight: 600 }\n"
    "label { margin-right: 1.2rem; white-space: nowrap; cursor: pointer }\n"
    ".scroll { overflow-x: auto }\n"
    "table { border-collapse: collapse; width: 100%; font: 13px/1.5 ui-monospace, monospace }\n"
    "th { font: 12px system-ui, sans-serif } thead { border-bottom: 1px solid var(--rule) }\n"
    "th, td { padding: 0 .55rem; text-align: right; white-space: pre }\n"
    "th[colspan] { text-align: center }\n"
    ".source { text-align: left; width: 100%; tab-size: 4; border-left: 1px solid var(--rule) }\n"
    "tr[id] { background: rgb(var(--warm) / calc(var(--heat) * .7)) }\n"
    "tr[id] .line { color: inherit }\n"
    "tr:target { outline: 2px solid var(--link); outline-offset: -2px }\n"
    "</style>\n<h1>Lockstep profile</h1>\n";

static const char table_head[] =
    "<div class=\"scroll\"><table>\n<thead><tr><th rowspan=\"2\">Line<th rowspan=\"2\">Instructions"
    "<th rowspan=\"2\">Lane use<th colspan=\"2\">Global bytes<th colspan=\"2\">Local bytes"
    "<th colspan=\"2\">Private bytes<th rowspan=\"2\" class=\"source\">Source\n"
    "<tr><th>read<th>written<th>read<th>written<th>read<th>written</thead>\n";

static const char page_end[] =
    "<p>Instructions are summed over work-items. Lane use is the share of a batch's work-items "
    "that took part; it falls where they branch apart. Point at a figure to see it in full.</p>\n"
    "<script>\n"
    "document.querySelector('fieldset').addEventListener('change', event => {\n"
    "  for (const row of document.querySelectorAll('tr[id]'))\n"
    "    row.style.setProperty('--heat', row.dataset[event.target.value]);\n"
    "});\n</script>\n</html>\n";

struct page {
  struct text *text;
  struct sources *sources;
  struct profile_row *const *rows;
  size_t row_count;
  uint64_t highest[MEASURE_COUNT];
};

static uint64_t measure_of(const struct profile_counts *counts, enum measure measure) {
  const enum profile_memory memory = measure == GLOBAL_BYTES ? PROFILE_GLOBAL : PROFILE_LOCAL;
  switch (measure) {
  case INSTRUCTIONS: return counts->instructions;
  case IDLE_LANES: return counts->lane_slots - counts->instructions;
  default: return counts->bytes_read[memory] + counts->bytes_written[memory];
  }
}

static void write_summary(const struct page *page, const struct profile_counts *total) {
  text_format(page->text,
              "<dl><div><dt>Instructions<dd>%s</div><div><dt>Lane use<dd>%.0f%%</div>"
              "<div><dt>Global traffic<dd>%sB</div><div><dt>Local traffic<dd>%sB</div></dl>\n",
              profile_short_number(total->instructions).text, 100 * profile_lane_use(total),
              profile_short_number(measure_of(total, GLOBAL_BYTES)).text,
              profile_short_number(measure_of(total, LOCAL_BYTES)).text);
}

static bool is_hotter(const struct page *page, size_t left, size_t right) {
  const uint64_t left_count = page->rows[left]->counts.instructions;
  const uint64_t right_count = page->rows[right]->counts.instructions;
  return left_count != right_count ? left_count > right_count : left < right;
}

static double share(const struct profile_row *row, uint64_t total) {
  return total ? 100.0 * (double)row->counts.instructions / (double)total : 0;
}

// An item of a list is a link to a line, a figure, and the line's source.
static void begin_item(const struct page *page, size_t index) {
  const struct profile_row *row = page->rows[index];
  const char *slash = strrchr(row->owner, '/');
  text_format(page->text, "<li><a href=\"#row%zu\">", index);
  printable_append_markup(page->text, slash ? slash + 1 : row->owner);
  text_format(page->text, ":%" PRIu32 "</a> ", row->line);
}

static void end_item(const struct page *page, size_t index) {
  const struct profile_row *row = page->rows[index];
  text_append_string(page->text, "<code>");
  printable_append_markup(page->text, sources_line(page->sources, row->owner, row->line));
  text_append_string(page->text, "</code>\n");
}

static void write_kernels(struct text *text, struct profile *profile) {
  size_t count;
  struct profile_row *const *rows = profile_kernels(profile, &count);
  text_append_string(text, "<h2>Hottest kernels</h2>\n<div class=\"scroll\"><ol>\n");
  for (size_t i = 0; i < count; i++) {
    const struct profile_counts *counts = &rows[i]->counts;
    struct text name = {0};
    demangle_append(&name, rows[i]->owner);
    text_append_string(text, "<li>");
    printable_append_markup(text, text_string(&name));
    text_format(text, " %.1f%%: %s instructions in %" PRIu64 " launch%s\n",
                share(rows[i], profile_total(profile).instructions),
                profile_short_number(counts->instructions).text, counts->launches,
                counts->launches == 1 ? "" : "es");
    text_free(&name);
  }
  text_append_string(text, "</ol></div>\n");
}

static void write_waste(const struct page *page, const struct profile_waste *waste) {
  bool has_heading = false;
  for (size_t i = 0; i < page->row_count; i++) {
    const struct profile_transactions found = profile_waste_of(waste, &page->rows[i]->counts);
    if (!found.made)
      continue;
    if (!has_heading)
      text_format(page->text,
                  "<h2>Lines with %s</h2>\n<p>The model: %s.</p>\n<div class=\"scroll\"><ol>\n",
                  waste->title, waste->model);
    has_heading = true;
    begin_item(page, i);
    text_format(page->text, "%s %s where %s would do", profile_short_number(found.made).text,
                waste->unit, profile_short_number(found.fewest).text);
    end_item(page, i);
  }
  if (has_heading)
    text_append_string(page->text, "</ol></div>\n");
}

static void write_hottest(const struct page *page, uint64_t total) {
  text_append_string(page->text, "<h2>Hottest lines</h2>\n<div class=\"scroll\"><ol>\n");
  size_t previous = SIZE_MAX;
  for (size_t rank = 0; rank < HOTTEST_LINES && rank < page->row_count; rank++) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < page->row_count; i++)
      if ((rank == 0 || is_hotter(page, previous, i)) &&
          (best == SIZE_MAX || is_hotter(page, i, best)))
        best = i;
    begin_item(page, best);
    text_format(page->text, "%.1f%%", share(page->rows[best], total));
    end_item(page, best);
    previous = best;
  }
  text_append_string(page->text, "</ol></div>\n");
}

static void write_choices(struct text *text) {
  text_append_string(text, "<fieldset><legend>Heat shows</legend>\n");
  for (size_t i = 0; i < MEASURE_COUNT; i++)
    text_format(text,
                "<label><input type=\"radio\" name=\"heat\" autocomplete=\"off\" value=\"%s\"%s> "
                "%s</label>\n",
                measures[i].key, i == INSTRUCTIONS ? " checked" : "", measures[i].label);
  text_append_string(text, "</fieldset>\n");
}

static void write_number(struct text *text, uint64_t number) {
  if (number == 0)
    text_append_string(text, "<td>");
  else
    text_format(text, "<td title=\"%" PRIu64 "\">%s", number, profile_short_number(number).text);
}

// As a whole number of thousandths, which no locale writes with a comma.
static unsigned heat(const struct page *page, const struct profile_row *row, enum measure measure) {
  const double highest = page->highest[measure] ? (double)page->highest[measure] : 1;
  return (unsigned)(1000 * (double)measure_of(&row->counts, measure) / highest);
}

static void write_row(const struct page *page, size_t index) {
  struct text *text = page->text;
  const struct profile_row *row = page->rows[index];
  text_format(text, "<tr id=\"row%zu\" style=\"--heat:%ue-3\"", index,
              heat(page, row, INSTRUCTIONS));
  for (size_t i = 0; i < MEASURE_COUNT; i++)
    text_format(text, " data-%s=\"%ue-3\"", measures[i].key, heat(page, row, i));
  text_format(text, "><td class=\"line\">%" PRIu32, row->line);
  write_number(text, row->counts.instructions);
  text_format(text, "<td>%.0f%%", 100 * profile_lane_use(&row->counts));
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
    write_number(text, row->counts.bytes_read[memory]);
    write_number(text, row->counts.bytes_written[memory]);
  }
  text_append_string(text, "<td class=\"source\">");
  printable_append_markup(text, row->line ? sources_line(page->sources, row->owner, row->line)
                                          : "(no line)");
  text_append_string(text, "</tr>\n");
}

// The lines strictly between two that ran, less the middle of a long stretch. 0 stands for none.
static void write_lines_between(const struct page *page, const char *file, uint32_t above,
                                uint32_t below) {
  for (uint32_t number = above + 1; below == 0 || number < below; number++) {
    const char *line = sources_line(page->sources, file, number);
    if (!line)
      return;
    const bool is_near = (above != 0 && number - above <= CONTEXT_LINES) ||
                         (below != 0 && below - number <= CONTEXT_LINES);
    if (is_near) {
      text_format(page->text, "<tr class=\"cold\"><td>%" PRIu32 "<td colspan=\"8\">", number);
      text_append_string(page->text, "<td class=\"source\">");
      printable_append_markup(page->text, line);
      text_append_string(page->text, "</tr>\n");
      continue;
    }
    text_append_string(
        page->text, "<tr class=\"cold\"><td>&#8942;<td colspan=\"8\"><td class=\"source\"></tr>\n");
    if (below == 0)
      return;
    number = below - CONTEXT_LINES - 1;
  }
}

// Returns the index of the next file's first row.
static size_t write_file(const struct page *page, size_t index) {
  const char *file = page->rows[index]->owner;
  text_append_string(page->text, "<h2>");
  printable_append_markup(page->text, file);
  text_format(page->text, "</h2>\n%s", table_head);
  uint32_t above = 0;
  for (; index < page->row_count && strcmp(page->rows[index]->owner, file) == 0; index++) {
    const uint32_t line = page->rows[index]->line;
    if (line != 0)
      write_lines_between(page, file, above, line);
    write_row(page, index);
    above = line;
  }
  if (above != 0)
    write_lines_between(page, file, above, 0);
  text_append_string(page->text, "</table></div>\n");
  return index;
}

void profile_write_html(struct profile *profile, struct sources *sources, struct text *text) {
  struct page page = {.text = text, .sources = sources};
  page.rows = profile_lines(profile, &page.row_count);
  for (size_t i = 0; i < page.row_count; i++)
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
      const uint64_t value = measure_of(&page.rows[i]->counts, measure);
      page.highest[measure] = value > page.highest[measure] ? value : page.highest[measure];
    }
  const struct profile_counts total = profile_total(profile);
  text_append_string(text, page_head);
  write_summary(&page, &total);
  write_kernels(text, profile);
  write_hottest(&page, total.instructions);
  for (size_t i = 0; i < PROFILE_WASTE_COUNT; i++)
    write_waste(&page, &profile_wastes[i]);
  write_choices(text);
  for (size_t index = 0; index < page.row_count;)
    index = write_file(&page, index);
  text_append_string(text, page_end);
}
