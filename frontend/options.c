// OpenCL's build options, and what each becomes for clang.
#include "frontend/clang.h"

#include <string.h>
#include <strings.h>

enum { COMPILING = 1, LINKING = 2 };

struct option_rule {
  const char *name;
  unsigned stages;
  const char *flag; // or NULL for none
};

// Options that only permit less exact arithmetic are accepted, and the permission is not used.
static const struct option_rule rules[] = {
    {"-cl-single-precision-constant", COMPILING, "-cl-single-precision-constant"},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING, NULL},
    {"-cl-denorms-are-zero", COMPILING | LINKING, NULL},
    {"-cl-opt-disable", COMPILING, "-O0"},
    {"-cl-strict-aliasing", COMPILING, NULL},
    {"-cl-uniform-work-group-size", COMPILING, "-cl-uniform-work-group-size"},
    {"-cl-no-subgroup-ifp", COMPILING | LINKING, NULL},
    {"-cl-mad-enable", COMPILING, NULL},
    {"-cl-no-signed-zeros", COMPILING | LINKING, NULL},
    {"-cl-no-signed-zeroes", LINKING, NULL},
    {"-cl-unsafe-math-optimizations", COMPILING | LINKING, NULL},
    {"-cl-finite-math-only", COMPILING | LINKING, NULL},
    {"-cl-fast-relaxed-math", COMPILING | LINKING, "-D__FAST_RELAXED_MATH__=1"},
    {"-cl-kernel-arg-info", COMPILING, NULL},
    {"-w", COMPILING, "-w"},
    {"-g", COMPILING, NULL},
    {"-O0", COMPILING, "-O0"},
    {"-O1", COMPILING, "-O1"},
    {"-O2", COMPILING, "-O2"},
    {"-O3", COMPILING, "-O3"},
    {"-create-library", LINKING, NULL},
    {"-enable-link-options", LINKING, NULL},
};

static const char *const standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",
                                        "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"};

static bool starts_with(const char *word, const char *start) {
  return strncmp(word, start, strlen(start)) == 0;
}

static const char *map_standard(struct arena *arena, const char *name) {
  for (size_t i = 0; i < COUNT_OF(standards); i++)
    if (strcasecmp(name, standards[i]) == 0)
      return arena_format(arena, "-cl-std=%s", standards[i]);
  arena_fail(arena,
             "-cl-std=%s: the versions are CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, "
             "CLC++, CLC++1.0 and CLC++2021",
             name);
}

static const char *map_by_rule(struct arena *arena, const char *word, unsigned stage) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (strcmp(word, rules[i].name) == 0 && (rules[i].stages & stage))
      return rules[i].flag;
  arena_fail(arena, "unknown %s option '%s'", stage == LINKING ? "link" : "build", word);
}

// Takes one word or two from `*next`.
static const char *map_compile_option(struct arena *arena, const char *const **next) {
  const char *word = *(*next)++;
  if (starts_with(word, "-D") || starts_with(word, "-I") || starts_with(word, "-U")) {
    const char *value = word[2] ? word + 2 : *(*next)++;
    if (!value || !*value)
      arena_fail(arena, "the build option %s needs a value", word);
    return arena_format(arena, "%.2s%s", word, value);
  }
  if (starts_with(word, "-cl-std="))
    return map_standard(arena, strchr(word, '=') + 1);
  if (starts_with(word, "-cl-ext=") || (starts_with(word, "-W") && !strchr(word, ',')))
    return word;
  return map_by_rule(arena, word, COMPILING);
}

void clang_map_options(struct arena *arena, const char *build_options, bool linking,
                       struct words *flags) {
  struct words given = {0};
  words_split(arena, &given, build_options ? build_options : "");
  for (const char *const *next = given.items; next && *next;) {
    const char *flag =
        linking ? map_by_rule(arena, *next++, LINKING) : map_compile_option(arena, &next);
    if (flag)
      words_add(arena, flags, flag);
  }
}
