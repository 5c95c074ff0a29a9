// Follows the calls between a module's functions, to tell which need a kernel and what each
// kernel's verdict will rest on.
#include "oracle/harness/common.h"

#include "base/map.h"
#include "oracle/outline.h"

#include <string.h>

enum { MOST_FUNCTIONS_TO_WRAP_ALL = 32 };

bool harness_is_declared(const struct harness_options *options, const char *name) {
  const size_t length = strlen(name);
  for (const char *line = options->declared; *line; line = strchr(line, '\n') + 1)
    if (strncmp(line, name, length) == 0 && line[length] == '\n')
      return true;
  return false;
}

// The root comes first.
static struct harness_functions list_reached(struct arena *arena, struct harness_function *root) {
  struct harness_functions reached = {0};
  struct map listed = {0};
  VECTOR_PUSH(arena, &reached.all, root);
  *map_slot(arena, &listed, (uintptr_t)root) = true;
  for (size_t i = 0; i < reached.all.count; i++) {
    const struct harness_function *caller = reached.all.items[i];
    VECTOR_FOR_EACH (callee, &caller->callees) {
      uint64_t *is_listed = map_slot(arena, &listed, (uintptr_t)*callee);
      if (!*is_listed)
        VECTOR_PUSH(arena, &reached.all, *callee);
      *is_listed = true;
    }
  }
  return reached;
}

// llvm-spirv moves a kernel's body into a function of the same name, which needs no other call.
void harness_mark_reached(struct arena *arena, const struct harness_functions *functions) {
  VECTOR_FOR_EACH (function, &functions->all) {
    if (!(*function)->is_kernel)
      continue;
    const struct harness_functions reached = list_reached(arena, *function);
    VECTOR_FOR_EACH (callee, &reached.all)
      (*callee)->is_reached = true;
  }
  if (functions->all.count > MOST_FUNCTIONS_TO_WRAP_ALL)
    return;
  VECTOR_FOR_EACH (function, &functions->all) {
    bool is_body = false;
    VECTOR_FOR_EACH (kernel, &functions->all)
      is_body |= (*kernel)->is_kernel && strcmp((*kernel)->name, (*function)->name) == 0;
    (*function)->is_worth_a_call = !is_body;
  }
}

// Whether nothing else would run it.
static bool stands_alone(const struct harness_function *function,
                         const struct harness_options *options) {
  return !function->is_reached &&
         (function->is_exported || (!function->is_used && !options->is_one_of_two));
}

// A caller often gives a function only constants, so in a small module each gets other arguments
// too. Clang leaves a copy of each kernel's body, even when it has inlined that.
bool harness_wants_wrapper(const struct harness_function *function,
                           const struct harness_options *options) {
  const char *name = function->name;
  if (function->is_kernel)
    return function->has_private_pointer && !function->is_used;
  if (function->changes & HARNESS_DEFINES_FUNCTION || text_skip(&name, CLANG_KERNEL_BODY_PREFIX))
    return false;
  if (options->wraps_reached)
    return true;
  // An empty function may have a body in the other file.
  return (!function->is_empty || options->is_one_of_two) &&
         (stands_alone(function, options) || (function->is_worth_a_call && options->wraps_callees));
}

struct harness_function *harness_add_wrapper(struct arena *arena,
                                             struct harness_functions *functions,
                                             struct harness_function *function,
                                             const struct harness_options *options) {
  struct harness_function *wrapper = ARENA_NEW(arena, struct harness_function);
  const char *name = function ? function->name : HARNESS_VARIABLES;
  const bool replaces = function && function->is_kernel;
  wrapper->name = replaces ? name : arena_format(arena, HARNESS_KERNEL_PREFIX "%s", name);
  wrapper->is_kernel = true;
  wrapper->changes = replaces ? HARNESS_REPLACES_KERNEL : HARNESS_WRAPS;
  if (function && !replaces && !options->wraps_reached && !stands_alone(function, options))
    wrapper->changes |= HARNESS_WRAPS_CALLEE;
  if (function)
    VECTOR_PUSH(arena, &wrapper->callees, function);
  VECTOR_PUSH(arena, &functions->all, wrapper);
  return wrapper;
}

void harness_finish_wrapper(struct harness_function *wrapper, unsigned changes) {
  wrapper->changes |= changes;
  if (wrapper->changes & HARNESS_REPLACES_KERNEL) {
    const bool is_replaced = !(changes & HARNESS_CANNOT_WRAP);
    wrapper->is_kernel = is_replaced;
    wrapper->callees.items[0]->is_kernel = !is_replaced;
  }
}

// An entry is its changes, then its two strings.
void harness_list_entries(struct arena *arena, const struct harness_functions *functions,
                          struct text *entries) {
  VECTOR_FOR_EACH (function, &functions->all) {
    if (!(*function)->is_kernel)
      continue;
    const struct harness_functions reached = list_reached(arena, *function);
    struct harness_entry entry = {0, (*function)->name, ""};
    VECTOR_FOR_EACH (callee, &reached.all) {
      entry.changes |= (*callee)->changes;
      if ((*callee)->changes & HARNESS_DEFINES_FUNCTION && !*entry.declared)
        entry.declared = (*callee)->name;
    }
    if (!entry.changes)
      continue;
    text_append(entries, &entry.changes, sizeof entry.changes);
    text_append(entries, entry.kernel, strlen(entry.kernel) + 1);
    text_append(entries, entry.declared, strlen(entry.declared) + 1);
  }
}

bool harness_next_entry(const struct harness *harness, size_t *offset,
                        struct harness_entry *entry) {
  if (*offset >= harness->entries.size)
    return false;
  const char *start = harness->entries.data + *offset;
  memcpy(&entry->changes, start, sizeof entry->changes);
  entry->kernel = start + sizeof entry->changes;
  entry->declared = strchr(entry->kernel, '\0') + 1;
  *offset += strchr(entry->declared, '\0') + 1 - start;
  return true;
}
