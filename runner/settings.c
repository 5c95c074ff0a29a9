#include "runner/settings.h"

#include "base/vector.h"
#include "runtime/assumptions.h"
#include "runtime/demangle.h"
#include "runtime/scalar.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PATTERN_CAPACITY = 1024 };

static const char separators[] = ", "; // in a list

// A name for some bits of a set. A NULL name ends a table.
struct named_bits {
  const char *name;
  unsigned bits;
};

static const struct named_bits check_names[] = {
    {"all", CHECK_RACES | CHECK_UNINITIALIZED | CHECK_ARITHMETIC | CHECK_USAGE},
    {"races", CHECK_RACES},
    {"uninit", CHECK_UNINITIALIZED},
    {"arithmetic", CHECK_ARITHMETIC},
    {"usage", CHECK_USAGE},
    {"nan", CHECK_NAN},
    {"uniform-writes", CHECK_RACES | CHECK_UNIFORM_WRITES},
    {0},
};

static const struct named_bits device_type_names[] = {
    {"gpu", DEVICE_GPU}, {"cpu", DEVICE_CPU}, {"accelerator", DEVICE_ACCELERATOR}, {0}};

static bool refuse_name(const struct named_bits *table, const char *name, size_t length,
                        struct error *error) {
  struct text known = {0};
  for (const struct named_bits *row = table; row->name; row++)
    text_format(&known, "%s%s", row == table ? "" : row[1].name ? ", " : " or ", row->name);
  error_set(error, "'%.*s' is not %s", (int)length, name, text_string(&known));
  text_free(&known);
  return false;
}

static bool parse_set(const struct named_bits *table, const char *list, unsigned *set,
                      struct error *error) {
  list += strspn(list, separators);
  do {
    const size_t length = strcspn(list, separators);
    const struct named_bits *row = table;
    while (row->name && (strlen(row->name) != length || strncasecmp(row->name, list, length) != 0))
      row++;
    if (!row->name)
      return refuse_name(table, list, length, error);
    *set |= row->bits;
    list += length + strspn(list + length, separators);
  } while (*list);
  return true;
}

// Leaves out a name that adds nothing to those before it.
static void format_set(const struct named_bits *table, unsigned set, struct text *list) {
  unsigned named = 0;
  for (const struct named_bits *row = table; row->name; row++) {
    if (row->bits & ~set || !(row->bits & ~named))
      continue;
    text_format(list, "%s%s", named ? "," : "", row->name);
    named |= row->bits;
  }
}

static bool matches_any(const char *patterns, const char *name) {
  for (const char *list = patterns; *list; list += strspn(list, separators)) {
    const size_t length = strcspn(list, separators);
    char pattern[PATTERN_CAPACITY];
    snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
    if (fnmatch(pattern, name, 0) == 0)
      return true;
    list += length;
  }
  return false;
}

bool kernel_name_matches(const char *patterns, const char *name) {
  struct text demangled = {0};
  demangle_append(&demangled, name);
  const bool matches =
      matches_any(patterns, name) || matches_any(patterns, text_string(&demangled));
  text_free(&demangled);
  return matches;
}

bool run_options_ignore_kernel(const struct run_options *options, const char *name) {
  return options->ignored_kernels && kernel_name_matches(options->ignored_kernels, name);
}

bool run_options_want_profile(const struct run_options *options) {
  return options->profile || options->profile_html || options->instruction_counts;
}

const struct setting *setting_find(const char *name) {
  for (size_t i = 0; i < setting_count; i++)
    if (setting_table[i].name && strcmp(setting_table[i].name, name) == 0)
      return &setting_table[i];
  return NULL;
}

static bool set_number(const struct setting *setting, const char *label, const char *value,
                       void *member, struct error *error) {
  uint64_t maximum = setting->maximum ? setting->maximum : UINT64_MAX;
  if (setting->type == SETTING_FLAG)
    maximum = 1;
  else if (setting->type == SETTING_UNSIGNED && maximum > UINT_MAX)
    maximum = UINT_MAX;
  uint64_t number = 0;
  if (!scalar_parse(SCALAR_U64, value, &number, error))
    return error_set(error, "%s takes a whole number, not '%s'", label, value);
  if (number < setting->minimum || number > maximum)
    return error_set(error, "%s takes %" PRIu64 " to %" PRIu64 ", not %s", label, setting->minimum,
                     maximum, value);
  if (setting->type == SETTING_FLAG)
    *(bool *)member = number;
  else if (setting->type == SETTING_UNSIGNED)
    *(unsigned *)member = number;
  else
    *(uint64_t *)member = number;
  return true;
}

// A string is kept as it is, and not copied.
static bool set_member(const struct setting *setting, const char *label, const char *value,
                       struct run_options *options, struct error *error) {
  void *member = (char *)options + setting->offset;
  switch (setting->type) {
  case SETTING_STRING: *(const char **)member = value; return true;
  case SETTING_CHECKS:
    return parse_set(check_names, value, member, error) || error_prefix(error, "%s", label);
  case SETTING_DEVICE_TYPES:
    return parse_set(device_type_names, value, member, error) || error_prefix(error, "%s", label);
  case SETTING_ASSUMPTIONS:
    return assumptions_parse(value, member, error) || error_prefix(error, "%s", label);
  default: return set_number(setting, label, value, member, error);
  }
}

static const char *copy_string(struct arena *arena, const struct setting *setting,
                               const char *value, const struct run_options *options) {
  const char *earlier = *(const char *const *)((const char *)options + setting->offset);
  if (earlier && setting->separator)
    return arena_try_format(arena, "%s%s%s", earlier, setting->separator, value);
  return arena_try_string(arena, value);
}

bool setting_apply(struct arena *arena, const struct setting *setting, const char *label,
                   const char *value, struct run_options *options, struct error *error) {
  if (!value && setting->value_name)
    return error_set(error, "%s needs a value", label);
  if (value && setting->implied)
    return error_set(error, "%s takes no value", label);
  if (!value)
    value = setting->implied ? setting->implied : "1";
  if (setting->type == SETTING_STRING)
    value = copy_string(arena, setting, value, options);
  if (!value)
    return error_out_of_memory(error);
  if (setting->implied_checks &&
      !parse_set(check_names, setting->implied_checks, &options->settings.checks, error))
    return false;
  return set_member(setting, label, value, options, error);
}

bool run_options_import(struct run_options *options, struct error *error) {
  *options = (struct run_options){0};
  for (size_t i = 0; i < setting_count; i++) {
    struct setting setting = setting_table[i];
    setting.minimum = 0; // a variable may ask for the default so
    const char *value = setting.variable ? getenv(setting.variable) : NULL;
    if (value && *value && !set_member(&setting, setting.variable, value, options, error))
      return false;
  }
  return true;
}

// Appends nothing for a default.
static void format_member(const struct setting *setting, const void *member, struct text *value) {
  uint64_t number = 0;
  switch (setting->type) {
  case SETTING_FLAG: number = *(const bool *)member; break;
  case SETTING_UNSIGNED: number = *(const unsigned *)member; break;
  case SETTING_NUMBER: number = *(const uint64_t *)member; break;
  case SETTING_STRING:
    if (*(const char *const *)member)
      text_append_string(value, *(const char *const *)member);
    break;
  case SETTING_ASSUMPTIONS: assumptions_format(*(const unsigned *)member, value); break;
  case SETTING_CHECKS: format_set(check_names, *(const unsigned *)member, value); break;
  case SETTING_DEVICE_TYPES: format_set(device_type_names, *(const unsigned *)member, value); break;
  }
  if (number)
    text_format(value, "%" PRIu64, number);
}

bool run_options_export(const struct run_options *options, struct error *error) {
  for (size_t i = 0; i < setting_count; i++) {
    const struct setting *setting = &setting_table[i];
    if (!setting->variable)
      continue;
    struct text value = {0};
    format_member(setting, (const char *)options + setting->offset, &value);
    bool failed = value.failed;
    if (!failed && value.size)
      failed = setenv(setting->variable, value.data, true) != 0;
    text_free(&value);
    if (failed)
      return error_out_of_memory(error);
  }
  return true;
}

// Their values are numbers and lists of names, which need no quotes.
void run_options_format_flags(const struct run_options *options, struct text *command) {
  for (size_t i = 0; i < setting_count; i++) {
    const struct setting *setting = &setting_table[i];
    const size_t place = setting->offset - offsetof(struct run_options, settings);
    if (!setting->variable || !(setting->users & FOR_RUN) || place >= sizeof(struct settings))
      continue;
    struct text value = {0};
    format_member(setting, (const char *)options + setting->offset, &value);
    if (value.size)
      text_format(command, " --%s", setting->name);
    if (value.size && setting->value_name)
      text_format(command, " %s", value.data);
    command->failed |= value.failed;
    text_free(&value);
  }
}
