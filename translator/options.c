#include "translator/options.h"

#include "base/text.h"

#include <string.h>

static bool spells(const char *text, size_t length, const char *word) {
  return strlen(word) == length && memcmp(text, word, length) == 0;
}

static bool skip_fpga_vendor(const char **name) {
  return text_skip(name, "SPV_INTEL_") || text_skip(name, "SPV_ALTERA_");
}

bool options_same_extension(const char *text, size_t length, const char *name) {
  if (spells(text, length, "SPV_INTEL_arithmetic_fence")) // its name as a draft
    return strcmp(name, "SPV_EXT_arithmetic_fence") == 0;
  const char *text_stem = text, *stem = name;
  if (skip_fpga_vendor(&text_stem) && skip_fpga_vendor(&stem) && text_stem <= text + length)
    return spells(text_stem, length - (text_stem - text), stem);
  return spells(text, length, name);
}

static bool is_allowed(const struct translator_options *options, const char *name, bool otherwise,
                       bool *is_named) {
  bool allowed = otherwise;
  for (const char *item = options->extensions; item && *item; item += *item == ',') {
    const size_t length = strcspn(item, ",");
    const bool names = length && options_same_extension(item + 1, length - 1, name);
    if (names || (length && spells(item + 1, length - 1, "all")))
      allowed = *item == '+';
    *is_named |= names && allowed;
    item += length;
  }
  return allowed;
}

bool options_allow_extension(const struct translator_options *options, const char *name,
                             bool otherwise) {
  bool is_named = false;
  return is_allowed(options, name, otherwise, &is_named);
}

bool options_name_extension(const struct translator_options *options, const char *name) {
  bool is_named = false;
  return is_allowed(options, name, false, &is_named) && is_named;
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
