#include "tools/lockstep-spirv/variants.h"

#include "base/file.h"
#include "spirv/variants.h"

#include <ctype.h>
#include <stdlib.h>

enum { LIST_LIMIT = 1024 };

// `room` is for `limit` numbers.
static bool parse_numbers(const char *flag, const char *text, uint32_t *room, size_t limit,
                          struct spirv_numbers *numbers, struct error *error) {
  *numbers = (struct spirv_numbers){room};
  for (const char *next = text; next;) {
    char *end;
    const unsigned long long number = strtoull(next, &end, 10);
    if (!isdigit((unsigned char)*next) || number > UINT32_MAX || (*end && *end != ',') ||
        numbers->count == limit)
      return limit == 1
                 ? error_set(error, "--fnvar-%s takes a number, not '%s'", flag, text)
                 : error_set(
                       error,
                       "--fnvar-%s takes up to %zu numbers with commas between them, not '%s'",
                       flag, limit, text);
    room[numbers->count++] = (uint32_t)number;
    next = *end ? end + 1 : NULL;
  }
  return true;
}

struct spirv_module *variants_choose(const struct spirv_module *module,
                                     const struct variant_flags *flags, struct error *error) {
  uint32_t category, family, architecture, target, features[LIST_LIMIT], capabilities[LIST_LIMIT];
  struct spirv_device device;
  if (!parse_numbers("category", flags->category, &category, 1, &device.category, error) ||
      !parse_numbers("family", flags->family, &family, 1, &device.family, error) ||
      !parse_numbers("arch", flags->architecture, &architecture, 1, &device.architecture, error) ||
      !parse_numbers("target", flags->target, &target, 1, &device.target, error) ||
      !parse_numbers("features", flags->features, features, LIST_LIMIT, &device.features, error) ||
      !parse_numbers("capabilities", flags->capabilities, capabilities, LIST_LIMIT,
                     &device.capabilities, error))
    return NULL;
  struct spirv_module *chosen = spirv_choose_variants(module, &device, error);
  if (chosen && flags->output &&
      !file_write(flags->output, chosen->words, chosen->word_count * sizeof *chosen->words,
                  error)) {
    spirv_module_destroy(chosen);
    return NULL;
  }
  return chosen;
}
