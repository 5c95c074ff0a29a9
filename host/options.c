#include "host/options.h"

#include "base/vector.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PATTERN_CAPACITY = 1024 };

static const char separators[] = ", "; // in a list

enum variable_type { FLAG, SMALL_NUMBER, NUMBER, STRING, CHECKS };

static const struct variable {
  const char *name;
  enum variable_type type;
  size_t offset;
  uint64_t maximum;
} variables[] = {
#define AT(member) offsetof(struct driver_options, member)
    {"LOCKSTEP_CHECK", CHECKS, AT(settings.checks)},
    {"LOCKSTEP_THREADS", SMALL_NUMBER, AT(settings.threads), OPTIONS_MAX_THREADS},
    {"LOCKSTEP_SUB_GROUP_SIZE", SMALL_NUMBER, AT(settings.sub_group_size),
     LAUNCH_MAX_SUB_GROUP_SIZE},
    {"LOCKSTEP_SEED", NUMBER, AT(settings.seed), UINT64_MAX},
    {"LOCKSTEP_WEAK", FLAG, AT(settings.weak), 1},
    {"LOCKSTEP_QUICK", FLAG, AT(settings.quick), 1},
    {"LOCKSTEP_MAX_STEPS", NUMBER, AT(settings.step_limit), UINT64_MAX},
    {"LOCKSTEP_BUILD_OPTIONS", STRING, AT(build_options)},
    {"LOCKSTEP_IGNORE_KERNELS", STRING, AT(ignored_kernels)},
    {"LOCKSTEP_LOG", STRING, AT(log)},
    {"LOCKSTEP_RECORD", STRING, AT(record)},
    {"LOCKSTEP_MAX_ERRORS", NUMBER, AT(max_errors), UINT64_MAX},
    {"LOCKSTEP_CHECK_API", FLAG, AT(check_api), 1},
    {"LOCKSTEP_INST_COUNTS", FLAG, AT(instruction_counts), 1},
    {"LOCKSTEP_PROFILE", FLAG, AT(profile), 1},
    {"LOCKSTEP_PROFILE_HTML", STRING, AT(profile_html)},
    {"LOCKSTEP_GLOBAL_MEM_SIZE", NUMBER, AT(global_bytes), PTRDIFF_MAX},
    {"LOCKSTEP_LOCAL_MEM_SIZE", NUMBER, AT(local_bytes), LAUNCH_MAX_LOCAL_BYTES},
    {"LOCKSTEP_ANY_DEVICE_TYPE", FLAG, AT(any_device_type), 1},
#undef AT
};

static const struct {
  const char *name;
  unsigned checks;
} check_names[] = {
    {"all", CHECK_RACES | CHECK_UNINITIALIZED},
    {"races", CHECK_RACES},
    {"uninit", CHECK_UNINITIALIZED},
    {"uniform-writes", CHECK_RACES | CHECK_UNIFORM_WRITES},
};

// 0 if there is none of that name.
static unsigned checks_named(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(check_names); i++)
    if (strlen(check_names[i].name) == length &&
        strncasecmp(check_names[i].name, name, length) == 0)
      return check_names[i].checks;
  return 0;
}

bool driver_options_parse_checks(const char *list, unsigned *checks, struct error *error) {
  list += strspn(list, separators);
  do {
    const size_t length = strcspn(list, separators);
    const unsigned named = checks_named(list, length);
    if (!named)
      return error_set(error, "'%.*s' is not all, races, uninit or uniform-writes", (int)length,
                       list);
    *checks |= named;
    list += length + strspn(list + length, separators);
  } while (*list);
  return true;
}

bool driver_options_ignore_kernel(const struct driver_options *options, const char *name) {
  for (const char *list = options->ignored_kernels; list && *list;
       list += strspn(list, separators)) {
    const size_t length = strcspn(list, separators);
    char pattern[PATTERN_CAPACITY];
    snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
    if (fnmatch(pattern, name, 0) == 0)
      return true;
    list += length;
  }
  return false;
}

static bool parse_variable(const struct variable *variable, const char *value, void *member,
                           struct error *error) {
  if (variable->type == CHECKS)
    return driver_options_parse_checks(value, member, error);
  if (variable->type == STRING) {
    *(const char **)member = value;
    return true;
  }
  char *end = NULL;
  errno = 0;
  const uint64_t number = strtoull(value, &end, 10);
  if (!isdigit((unsigned char)*value) || *end || errno || number > variable->maximum)
    return error_set(error, "'%s' is not a number from 0 to %" PRIu64, value, variable->maximum);
  if (variable->type == FLAG)
    *(bool *)member = number;
  else if (variable->type == SMALL_NUMBER)
    *(unsigned *)member = number;
  else
    *(uint64_t *)member = number;
  return true;
}

bool driver_options_import(struct driver_options *options, struct error *error) {
  *options = (struct driver_options){0};
  for (const struct variable *variable = variables; variable < variables + COUNT_OF(variables);
       variable++) {
    const char *value = getenv(variable->name);
    if (value && *value &&
        !parse_variable(variable, value, (char *)options + variable->offset, error))
      return error_prefix(error, "%s", variable->name);
  }
  return true;
}

// Appends nothing for a default.
static void format_variable(const struct variable *variable, const void *member,
                            struct text *value) {
  uint64_t number = 0;
  switch (variable->type) {
  case FLAG: number = *(const bool *)member; break;
  case SMALL_NUMBER: number = *(const unsigned *)member; break;
  case NUMBER: number = *(const uint64_t *)member; break;
  case STRING:
    if (*(const char *const *)member)
      text_append_string(value, *(const char *const *)member);
    break;
  case CHECKS:
    for (size_t i = 0; i < COUNT_OF(check_names); i++)
      if (!(check_names[i].checks & ~*(const unsigned *)member))
        text_format(value, "%s%s", value->size ? "," : "", check_names[i].name);
    break;
  }
  if (number)
    text_format(value, "%" PRIu64, number);
}

bool driver_options_export(const struct driver_options *options, struct error *error) {
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(variables); i++) {
    struct text value = {0};
    format_variable(&variables[i], (const char *)options + variables[i].offset, &value);
    ok = !value.failed && (!value.size || setenv(variables[i].name, value.data, 1) == 0);
    text_free(&value);
  }
  return ok || error_out_of_memory(error);
}
