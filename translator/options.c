#include "translator/options.h"

#include <string.h>

static bool spells(const char *text, size_t length, const char *word) {
  return strlen(word) == length && memcmp(text, word, length) == 0;
}

bool options_allow_extension(const struct translator_options *options, const char *name,
                             bool otherwise) {
  bool allowed = otherwise;
  for (const char *item = options->extensions; item && *item; item += *item == ',') {
    const size_t length = strcspn(item, ",");
    if (length && (spells(item + 1, length - 1, name) || spells(item + 1, length - 1, "all")))
      allowed = *item == '+';
    item += length;
  }
  return allowed;
}

bool options_name_extension(const struct translator_options *options, const char *name) {
  return options_allow_extension(options, name, false) && strstr(options->extensions, name);
}

bool options_allow_intrinsic(const struct translator_options *options, const char *name) {
  for (const char *prefix = options->unknown_intrinsics; prefix; prefix++) {
    const size_t length = strcspn(prefix, ",");
    if (strncmp(name, prefix, length) == 0)
      return true;
    prefix += length;
    if (!*prefix)
      break;
  }
  return false;
}
