#include "report/suppressions.h"

#include "base/file.h"
#include "base/printable.h"
#include "base/vector.h"
#include "runtime/demangle.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct suppression_rule {
  const char *kind, *kernel, *file;
  uint32_t line, column; // 0 for any
};

struct suppressions {
  struct arena *arena;
  const char *path, *text;
  size_t size;
  VECTOR(struct suppression_rule) rules;
};

static const char blanks[] = " \t";

// Cuts the next word off the line, or gives NULL at its end or at a comment. Backslashes stay, for
// fnmatch.
static char *next_word(char **line) {
  char *word = *line + strspn(*line, blanks), *end = word;
  if (!*word || *word == '#')
    return NULL;
  while (*end && !strchr(blanks, *end))
    end += end[0] == '\\' && end[1] ? 2 : 1;
  *line = *end ? end + 1 : end;
  *end = 0;
  return word;
}

// Cuts ":NUMBER" off the end of the place, if it is there.
static bool cut_number(char *place, uint32_t *number) {
  char *colon = strrchr(place, ':');
  if (!colon || (colon > place && colon[-1] == '\\') || !colon[1] ||
      colon[1 + strspn(colon + 1, "0123456789")])
    return false;
  const unsigned long long value = strtoull(colon + 1, NULL, 10);
  *number = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
  *colon = 0;
  return true;
}

static void read_place(char *place, struct suppression_rule *rule) {
  uint32_t last = 0, before = 0;
  const bool has_two = cut_number(place, &last) && cut_number(place, &before);
  rule->file = place;
  rule->line = has_two ? before : last;
  rule->column = has_two ? last : 0;
}

static bool matches_kind(const char *pattern, enum finding_kind kind) {
  return fnmatch(pattern, finding_kind_name(kind), FNM_CASEFOLD) == 0;
}

static void require_kind(const struct suppressions *set, size_t line, const char *pattern) {
  const char *names = "";
  for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
    if (matches_kind(pattern, kind))
      return;
    names = arena_format(set->arena, "%s%s, ", names, finding_kind_name(kind));
  }
  arena_fail(set->arena, "%s:%zu: '%.64s' is no kind of finding; a rule starts with %sor *",
             set->path, line, pattern, names);
}

static void read_rule(struct suppressions *set, size_t number, char *line) {
  const char *kind = next_word(&line);
  if (!kind)
    return;
  require_kind(set, number, kind);
  const char *kernel = next_word(&line);
  char *place = next_word(&line);
  const char *extra = next_word(&line);
  if (extra)
    arena_fail(set->arena,
               "%s:%zu: '%.64s' follows the kind, kernel and place; start a comment with #, and "
               "put a backslash before a space in a name",
               set->path, number, extra);
  struct suppression_rule rule = {kind, kernel ? kernel : "*", "*"};
  if (place)
    read_place(place, &rule);
  VECTOR_PUSH(set->arena, &set->rules, rule);
}

static void read_rules(void *context) {
  struct suppressions *set = context;
  if (strlen(set->text) != set->size)
    arena_fail(set->arena, "%s: it has a zero byte; save it as UTF-8", set->path);
  char *next = arena_string(set->arena, set->text);
  for (size_t number = 1; *next; number++) {
    char *line = next, *end = next + strcspn(next, "\r\n");
    next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    read_rule(set, number, line);
  }
}

struct suppressions *suppressions_read(const char *path, struct error *error) {
  struct text contents = {0};
  struct suppressions *set = ARENA_CREATE_OWNER(struct suppressions);
  bool ok =
      set ? file_read(path, SUPPRESSIONS_SIZE_LIMIT, &contents, error) : error_out_of_memory(error);
  if (set && ok) {
    const size_t mark = text_byte_order_mark(text_string(&contents), contents.size);
    set->path = path;
    set->size = contents.size - mark;
    set->text = arena_try_copy(set->arena, text_string(&contents) + mark, set->size);
    ok = set->text ? arena_guard(set->arena, read_rules, set, error) : error_out_of_memory(error);
  }
  text_free(&contents);
  if (ok)
    return set;
  suppressions_destroy(set);
  return NULL;
}

void suppressions_destroy(struct suppressions *suppressions) {
  if (suppressions)
    arena_destroy(suppressions->arena);
}

const char *suppressions_text(const struct suppressions *suppressions) {
  return suppressions ? suppressions->text : "";
}

static bool matches_kernel(const char *pattern, const char *kernel) {
  struct text demangled = {0};
  demangle_append(&demangled, kernel);
  const bool matches = fnmatch(pattern, kernel ? kernel : "", 0) == 0 ||
                       fnmatch(pattern, text_string(&demangled), 0) == 0;
  text_free(&demangled);
  return matches;
}

// Whether the pattern fits the path or its end, from some folder on.
static bool matches_path_end(const char *pattern, const char *path) {
  while (fnmatch(pattern, path, 0) != 0) {
    path = strchr(path, '/');
    if (!path)
      return false;
    path++;
  }
  return true;
}

// Either may name more folders than the other: a file has one path from the project's root and
// another from its own folder, and a generated source is shown with the folder that it is saved in.
static bool matches_file(const char *pattern, const char *file) {
  if (matches_path_end(pattern, file))
    return true;
  for (const char *slash = pattern; (slash = strchr(slash, '/')); slash++)
    if (!strpbrk(slash + 1, "*?[") && fnmatch(slash + 1, file, 0) == 0)
      return true;
  return false;
}

static bool matches_place(const struct suppression_rule *rule, const struct place *place) {
  return (!rule->line || rule->line == place->line) &&
         (!rule->column || rule->column == place->column) &&
         matches_file(rule->file, place->file ? place->file : "");
}

// Any site counts, since either access of a race may be the one that comes second.
static bool matches_rule(const struct suppression_rule *rule, const struct finding *finding) {
  if (!matches_kind(rule->kind, finding->kind))
    return false;
  for (size_t i = 0; i < finding->site_count; i++)
    for (const struct place *place = &finding->sites[i].place; place; place = place->caller)
      if (matches_place(rule, place))
        return matches_kernel(rule->kernel, finding->kernel);
  return false;
}

struct filter {
  const struct suppressions *suppressions;
  struct findings *suppressed;
};

static bool take_if_suppressed(const void *context, const struct finding *finding) {
  const struct filter *filter = context;
  VECTOR_FOR_EACH (rule, &filter->suppressions->rules)
    if (matches_rule(rule, finding)) {
      findings_add(filter->suppressed, finding);
      return true;
    }
  return false;
}

void suppressions_apply(const struct suppressions *suppressions, struct findings *findings,
                        struct findings *suppressed, bool has_stopped) {
  const struct filter filter = {suppressions, suppressed};
  if (suppressions && findings_remove(findings, take_if_suppressed, &filter) && has_stopped)
    findings_add_notice(findings, NOTICE_NOT_CHECKED,
                        "the rest of a launch that stopped early; a suppressed finding may be why");
}

// As a pattern that matches the name, and is one word. A byte that is not text becomes a `*`.
static void write_name(struct text *text, const char *name) {
  if (!name || !*name)
    text_append_string(text, "*");
  for (const char *at = name; at && *at;) {
    const struct character character = printable_character(at);
    if (strchr(" *[\\#:", *at))
      text_append_string(text, "\\");
    if (character.is_printable && *at != '?') // JSON has made a '?' of what was not UTF-8
      text_append(text, at, character.size);
    else
      text_append_string(text, "*");
    at += character.size;
  }
}

static const char *string_of(const json_t *finding, const char *key) {
  return json_string_value(json_object_get(finding, key));
}

static void write_rule(struct text *text, const json_t *finding) {
  const json_int_t line = json_integer_value(json_object_get(finding, "line"));
  write_name(text, string_of(finding, "kind"));
  text_append_string(text, " ");
  write_name(text, string_of(finding, "kernel"));
  text_append_string(text, " ");
  write_name(text, string_of(finding, "file"));
  if (line)
    text_format(text, ":%" JSON_INTEGER_FORMAT, line);
}

bool suppressions_save(const char *path, const struct suppressions *kept, const json_t *findings,
                       struct error *error) {
  struct text text = {0}, rule = {0};
  text_append_string(&text, kept ? kept->text : "# KIND KERNEL FILE:LINE, for --suppress\n");
  if (text.size && text.data[text.size - 1] != '\n')
    text_append_string(&text, "\n");
  json_t *written = json_object();
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    text_clear(&rule);
    write_rule(&rule, finding);
    if (json_object_get(written, text_string(&rule)))
      continue;
    json_object_set_new(written, text_string(&rule), json_true());
    text_format(&text, "%s  # ", text_string(&rule));
    printable_append(&text, string_of(finding, "message"));
    text_append_string(&text, "\n");
  }
  const bool ok = text.failed || rule.failed ? error_out_of_memory(error)
                                             : file_write(path, text.data, text.size, error);
  json_decref(written);
  text_free(&rule);
  text_free(&text);
  return ok;
}
