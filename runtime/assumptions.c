#include "runtime/assumptions.h"

#include "base/vector.h"

#include <string.h>

static const struct {
  const char *name;
  enum assumption assumption;
  unsigned excludes;
} rows[] = {
    {"unoptimized", ASSUME_UNOPTIMIZED, ASSUME_OPTIMIZED},
    {"optimized", ASSUME_OPTIMIZED, ASSUME_UNOPTIMIZED},
    {"legacy-atomics", ASSUME_LEGACY_ATOMICS, ASSUME_SCOPES_AS_WRITTEN},
    {"scopes-as-written", ASSUME_SCOPES_AS_WRITTEN, ASSUME_LEGACY_ATOMICS},
};

void assumptions_format(unsigned assumptions, struct text *list) {
  const size_t start = list->size;
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (assumptions & rows[i].assumption)
      text_format(list, "%s%s", list->size > start ? "," : "", rows[i].name);
}

static bool add_named(const char *name, size_t length, unsigned *assumptions, struct error *error) {
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (strlen(rows[i].name) != length || strncmp(rows[i].name, name, length) != 0)
      continue;
    *assumptions |= rows[i].assumption;
    return !(*assumptions & rows[i].excludes) ||
           error_set(error, "'%s' contradicts an earlier assumption", rows[i].name);
  }
  struct text names = {0};
  assumptions_format(~0u, &names);
  error_set(error, "'%.*s' is not one of %s", (int)length, name, text_string(&names));
  text_free(&names);
  return false;
}

bool assumptions_parse(const char *list, unsigned *assumptions, struct error *error) {
  do {
    const size_t length = strcspn(list, ",");
    if (!add_named(list, length, assumptions, error))
      return false;
    list += length + strspn(list + length, ", ");
  } while (*list);
  return true;
}
