#include "report/profile.h"

#include "base/printable.h"
#include "base/vector.h"
#include "report/findings.h"
#include "runtime/demangle.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct short_number profile_short_number(uint64_t number) {
  struct short_number result;
  if (number < 10000) {
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64, number);
    return result;
  }
  const char *prefix = "kMGTPE";
  double value = (double)number / 1000;
  for (; value >= 999.5; prefix++)
    value /= 1000;
  (void)snprintf(result.text, sizeof result.text, "%.*f%c", (value < 9.995) + (value < 99.95),
                 value, *prefix);
  return result;
}

static void write_counts(struct text *text, const struct profile_counts *counts, uint64_t total) {
  text_format(text, " %7s %5.1f%% %4.0f%%", profile_short_number(counts->instructions).text,
              total ? 100.0 * (double)counts->instructions / (double)total : 0,
              100 * profile_lane_use(counts));
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
    const uint64_t bytes[] = {counts->bytes_read[memory], counts->bytes_written[memory]};
    for (size_t i = 0; i < COUNT_OF(bytes); i++)
      text_format(text, " %*s", i ? 5 : 6, bytes[i] ? profile_short_number(bytes[i]).text : "-");
  }
}

const struct profile_waste profile_wastes[PROFILE_WASTE_COUNT] = {
    {"uncoalesced global accesses", "sectors",
     "a sub-group's load or store moves each 32-byte sector that it touches",
     offsetof(struct profile_counts, sectors), .threshold = 1.5},
    {"local bank conflicts", "passes",
     "in each pass, each of 32 banks gives a sub-group one 4-byte word",
     offsetof(struct profile_counts, bank_passes), .threshold = 1},
};

struct profile_transactions profile_waste_of(const struct profile_waste *waste,
                                             const struct profile_counts *counts) {
  struct profile_transactions found;
  memcpy(&found, (const char *)counts + waste->member, sizeof found);
  const bool is_wasteful = (double)found.made > waste->threshold * (double)found.fewest;
  return is_wasteful ? found : (struct profile_transactions){0};
}

static void write_source(struct text *text, const struct profile_row *row,
                         struct sources *sources) {
  const char *line = row->line ? sources_line(sources, row->owner, row->line) : "(no line)";
  if (line) {
    text_append_string(text, "  ");
    printable_append(text, line + strspn(line, " \t"));
  }
  text_append_string(text, "\n");
}

static void write_waste(struct profile *profile, const struct profile_waste *waste,
                        struct sources *sources, struct text *text) {
  size_t count;
  struct profile_row *const *rows = profile_lines(profile, &count);
  bool has_heading = false;
  for (size_t i = 0; i < count; i++) {
    const struct profile_transactions found = profile_waste_of(waste, &rows[i]->counts);
    if (!found.made)
      continue;
    if (!has_heading)
      text_format(text, "\n%s (%s)\n%8s %7s %6s\n", waste->title, waste->model, waste->unit,
                  "fewest", "ratio");
    has_heading = true;
    text_format(text, "%8s %7s %5.1fx  ", profile_short_number(found.made).text,
                profile_short_number(found.fewest).text, (double)found.made / (double)found.fewest);
    printable_append(text, rows[i]->owner);
    text_format(text, ":%" PRIu32, rows[i]->line);
    write_source(text, rows[i], sources);
  }
}

static void write_kernels(struct profile *profile, struct text *text) {
  size_t count;
  struct profile_row *const *rows = profile_kernels(profile, &count);
  text_append_string(text, "\nby kernel, hottest first\n");
  for (size_t i = 0; i < count; i++) {
    const uint64_t launches = rows[i]->counts.launches;
    struct text name = {0};
    demangle_append(&name, rows[i]->owner);
    text_format(text, "%5s", "");
    write_counts(text, &rows[i]->counts, profile_total(profile).instructions);
    text_append_string(text, "  ");
    printable_append(text, text_string(&name));
    text_format(text, ", %" PRIu64 " launch%s\n", launches, launches == 1 ? "" : "es");
    text_free(&name);
  }
}

void profile_write_table(struct profile *profile, struct sources *sources, struct text *text) {
  size_t count;
  struct profile_row *const *rows = profile_lines(profile, &count);
  const struct profile_counts total = profile_total(profile);
  text_format(text, "%26s %12s %12s %12s\n", "", "global bytes", "local bytes", "private");
  text_format(text, "%5s %14s %5s", "line", "instructions", "lanes");
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++)
    text_format(text, " %6s %5s", "read", "write");
  text_append_string(text, "\n");
  for (size_t i = 0; i < count; i++) {
    const struct profile_row *row = rows[i];
    if (i == 0 || strcmp(row->owner, rows[i - 1]->owner) != 0) {
      printable_append(text, row->owner);
      text_append_string(text, "\n");
    }
    text_format(text, "%5" PRIu32, row->line);
    write_counts(text, &row->counts, total.instructions);
    write_source(text, row, sources);
  }
  text_append_string(text, "total");
  write_counts(text, &total, total.instructions);
  text_append_string(text, "\n");
  write_kernels(profile, text);
  for (size_t i = 0; i < PROFILE_WASTE_COUNT; i++)
    write_waste(profile, &profile_wastes[i], sources, text);
}

void profile_write_instruction_counts(struct profile *profile, struct text *text) {
  size_t count;
  struct profile_row *const *rows = profile_operations(profile, &count);
  for (size_t i = 0; i < count; i++) {
    const struct profile_row *row = rows[i];
    if (i == 0 || strcmp(row->owner, rows[i - 1]->owner) != 0) {
      text_append_string(text, "Instructions executed for kernel '");
      printable_append(text, row->owner);
      text_append_string(text, "':\n");
    }
    uint64_t bytes = 0;
    for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++)
      bytes += row->counts.bytes_read[memory] + row->counts.bytes_written[memory];
    text_format(text, "%16" PRIu64 " - %s", row->counts.instructions, row->operation);
    if (bytes > 0)
      text_format(text, " (%" PRIu64 " bytes)", bytes);
    const bool is_last = i + 1 == count || strcmp(row->owner, rows[i + 1]->owner) != 0;
    text_append_string(text, is_last ? "\n\n" : "\n");
  }
}

static json_t *bytes_json(const uint64_t bytes[PROFILE_MEMORY_COUNT]) {
  return json_pack("{sIsIsI}", "global", (json_int_t)bytes[PROFILE_GLOBAL], "local",
                   (json_int_t)bytes[PROFILE_LOCAL], "private", (json_int_t)bytes[PROFILE_PRIVATE]);
}

static json_t *transactions_json(struct profile_transactions transactions) {
  return json_pack("{sIsI}", "made", (json_int_t)transactions.made, "fewest",
                   (json_int_t)transactions.fewest);
}

static json_t *label_json(const struct profile_row *row) {
  json_t *owner = report_json_string(row->owner);
  if (row->counts.launches)
    return json_pack("{sosI}", "kernel", owner, "launches", (json_int_t)row->counts.launches);
  if (*row->operation)
    return json_pack("{soss}", "kernel", owner, "operation", row->operation);
  return json_pack("{sosI}", "file", owner, "line", (json_int_t)row->line);
}

static json_t *rows_json(struct profile *profile,
                         struct profile_row *const *(*rows_of)(struct profile *, size_t *)) {
  size_t count;
  struct profile_row *const *rows = rows_of(profile, &count);
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++) {
    const struct profile_counts *counts = &rows[i]->counts;
    json_t *object = label_json(rows[i]);
    json_object_update_new(object, json_pack("{sIsfsosososo}", "instructions",
                                             (json_int_t)counts->instructions, "lane_use",
                                             profile_lane_use(counts), "bytes_read",
                                             bytes_json(counts->bytes_read), "bytes_written",
                                             bytes_json(counts->bytes_written), "sectors",
                                             transactions_json(counts->sectors), "bank_passes",
                                             transactions_json(counts->bank_passes)));
    json_array_append_new(array, object);
  }
  return array;
}

json_t *profile_json(struct profile *profile) {
  return json_pack("{sososo}", "lines", rows_json(profile, profile_lines), "operations",
                   rows_json(profile, profile_operations), "kernels",
                   rows_json(profile, profile_kernels));
}
