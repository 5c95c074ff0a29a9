#include "runner/kernel_names.h"

#include "runner/executable.h"
#include "runtime/demangle.h"

#include <string.h>

enum { LISTED_KERNELS = 20 };

static bool has_part(const struct signature *signature, const char *part) {
  struct text demangled = {0};
  demangle_append(&demangled, signature->name);
  const bool is_found = strstr(signature->name, part) || strstr(text_string(&demangled), part);
  text_free(&demangled);
  return is_found && *part && signature->role == ROLE_KERNEL;
}

// `position` counts from 0.
static void add_to_list(struct text *list, size_t position, const char *separator,
                        const char *symbol) {
  if (position > LISTED_KERNELS)
    return;
  text_append_string(list, position ? separator : "");
  demangle_append(list, position < LISTED_KERNELS ? symbol : "...");
}

static void refuse(const struct signature *signatures, size_t count, struct kernel_choice choice,
                   struct error *error) {
  struct text list = {0};
  for (size_t i = 0; i < count; i++)
    add_to_list(&list, i, ", ", signatures[i].name);
  if (choice.name)
    error_set(error, "%s has no kernel named '%s'%s%s", choice.program, choice.name,
              count ? "; it has " : "", text_string(&list));
  else if (count)
    error_set(error, "%s has %zu kernels; choose one with %s: %s", choice.program, count,
              choice.option, text_string(&list));
  else
    error_set(error, "%s has no kernels", choice.program);
  text_free(&list);
}

// A C++ name may have commas, so each candidate gets a line.
static const struct signature *find_by_part(const struct signature *signatures, size_t count,
                                            struct kernel_choice choice, struct error *error) {
  const struct signature *found = NULL;
  struct text list = {0};
  size_t matches = 0;
  for (size_t i = 0; i < count; i++) {
    if (!has_part(&signatures[i], choice.name))
      continue;
    found = &signatures[i];
    add_to_list(&list, matches++, "\n  ", found->name);
  }
  if (!matches)
    refuse(signatures, count, choice, error);
  if (matches > 1)
    error_set(error, "%s has %zu kernels with '%s' in their names; choose one:\n  %s",
              choice.program, matches, choice.name, text_string(&list));
  text_free(&list);
  return matches == 1 ? found : NULL;
}

const struct signature *kernel_names_find(const struct signature *signatures, size_t count,
                                          struct kernel_choice choice, struct error *error) {
  const size_t lone = signatures_lone_kernel(signatures, count);
  if (!choice.name && lone < count)
    return &signatures[lone];
  for (size_t i = 0; choice.name && i < count; i++)
    if (demangle_is_name_of(choice.name, signatures[i].name))
      return &signatures[i];
  if (choice.name && choice.may_be_part)
    return find_by_part(signatures, count, choice, error);
  refuse(signatures, count, choice, error);
  return NULL;
}
