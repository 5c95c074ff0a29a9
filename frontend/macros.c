#include "frontend/macros.h"

#include "base/map.h"
#include "frontend/clang.h"
#include "frontend/includes.h"
#include "frontend/scan.h"

#include <ctype.h>
#include <string.h>

static const char *const standard_macros[] = {
    "__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__IMAGE_SUPPORT__", "__ENDIAN_LITTLE__",
    "FP_FAST_FMA",        "FP_FAST_FMAF",         "FP_FAST_FMA_HALF",  NULL};

// The preprocessor's own words, which are the same everywhere.
static const char *const operators[] = {"defined",     "_Pragma",    "__LINE__", "__COUNTER__",
                                        "__VA_ARGS__", "__VA_OPT__", NULL};

static const struct {
  const char *start;
  enum macro_kind kind;
} kinds[] = {
    {"__FILE_", MACRO_OF_BUILD},      {"__BASE_FILE__", MACRO_OF_BUILD},
    {"__DATE__", MACRO_OF_BUILD},     {"__TIME", MACRO_OF_BUILD},
    {"__has_", MACRO_QUERY},          {"__is_", MACRO_QUERY},
    {"FP_ILOGB", MACRO_OF_LIBRARY},   {"FP_FAST_FMA", MACRO_OF_DEVICE},
    {"__opencl_c_", MACRO_OF_DEVICE}, {"__clang", MACRO_OF_DEVICE},
    {"cl_", MACRO_OF_DEVICE},         {"CL_", MACRO_OF_DEVICE},
};

enum macro_kind macros_kind_of(const char *name) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (strncmp(name, kinds[i].start, strlen(kinds[i].start)) == 0)
      return kinds[i].kind;
  return text_skip(&name, "__") && isupper((unsigned char)*name) ? MACRO_OF_DEVICE : MACRO_FIXED;
}

enum { NAME_LISTED = 1, NAME_EVALUATED = 2 }; // the second by an #if, which then reads its body too

struct macro_search {
  struct arena *arena;
  struct words *names;
  struct bytes_map marks;           // by name
  VECTOR(struct words) definitions; // each is a macro's name, and then those in its body
};

static bool is_among(const char *name, const char *const *list) {
  while (*list && strcmp(*list, name) != 0)
    list++;
  return *list != NULL;
}

static uint64_t *marks_of(struct macro_search *search, const char *name) {
  return bytes_map_slot(search->arena, &search->marks, name, strlen(name));
}

// Returns whether the name has gained a mark.
static bool add_name(struct macro_search *search, const char *name, bool is_evaluated) {
  if (is_among(name, operators))
    return false;
  uint64_t *marks = marks_of(search, name);
  const uint64_t before = *marks;
  if (!before)
    words_add(search->arena, search->names, name);
  *marks |= NAME_LISTED | (is_evaluated ? NAME_EVALUATED : 0);
  return *marks != before;
}

static bool is_in_name(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

static const char *after_literal(const char *quote) {
  const char *next = quote + 1;
  while (*next && *next != *quote && *next != '\n')
    next += next[0] == '\\' && next[1] ? 2 : 1;
  return *next == *quote ? next + 1 : next;
}

// Lists the names and each # of one line, outside comments and literals. Returns the next line.
static const char *split_line(struct arena *arena, const char *next, struct words *tokens) {
  while (*next && *next != '\n' && *next != '\r') {
    const char *start = next;
    if (text_skip(&next, "//")) {
      next += strcspn(next, "\r\n");
    } else if (text_skip(&next, "/*")) {
      const char *end = strstr(next, "*/");
      next = end ? end + strlen("*/") : strchr(next, '\0');
    } else if (*next == '"' || *next == '\'') {
      next = after_literal(next);
    } else if (is_in_name(*next)) {
      while (is_in_name(*next))
        next++;
      if (!isdigit((unsigned char)*start))
        words_add(arena, tokens, arena_copy(arena, start, (size_t)(next - start)));
    } else if (*next++ == '#') {
      words_add(arena, tokens, "#");
    }
  }
  return *next ? next + 1 : next;
}

static void read_names(struct macro_search *search, const struct words *tokens) {
  const bool is_directive = tokens->count > 1 && *tokens->items[0] == '#';
  const char *directive = is_directive ? tokens->items[1] : "";
  if (strcmp(directive, "pragma") == 0 || strcmp(directive, "include") == 0)
    return;
  const bool is_definition = strcmp(directive, "define") == 0;
  const bool is_condition = text_skip(&directive, "if") || text_skip(&directive, "elif");
  const bool evaluates = is_condition && !*directive; // unlike #ifdef
  struct words definition = {0};
  for (size_t i = is_directive ? 2 : 0; i < tokens->count; i++) {
    const char *name = tokens->items[i];
    if (*name == '#')
      continue;
    if (is_condition || macros_kind_of(name) != MACRO_FIXED)
      add_name(search, name, evaluates && strcmp(tokens->items[i - 1], "defined") != 0);
    if (is_definition)
      words_add(search->arena, &definition, name);
  }
  if (definition.count)
    VECTOR_PUSH(search->arena, &search->definitions, definition);
}

static void follow_definitions(struct macro_search *search) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    VECTOR_FOR_EACH (definition, &search->definitions) {
      const bool is_evaluated = *marks_of(search, definition->items[0]) & NAME_EVALUATED;
      for (size_t i = 1; is_evaluated && i < definition->count; i++)
        has_grown |= add_name(search, definition->items[i], true);
    }
  }
}

static void add_pasted_names(struct macro_search *search, const char *text) {
  const char *const *const lists[] = {standard_macros, frontend_extensions, frontend_features};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (const char *const *name = lists[i]; *name; name++)
      if (scan_can_spell(text, *name))
        add_name(search, *name, false);
}

static void add_header(void *visitor, const char *name, const char *text) {
  (void)name;
  text_format(visitor, "\n%s", text);
}

// Each -D becomes a line, so that its body is followed like any other.
static const char *options_as_lines(struct arena *arena, const struct words *flags) {
  const char *lines = "";
  VECTOR_FOR_EACH (flag, flags)
    if (strncmp(*flag, "-D", strlen("-D")) == 0)
      lines = arena_format(arena, "%s\n#define %s", lines, *flag + strlen("-D"));
  return lines;
}

bool macros_list_open(struct arena *arena, const struct source *source, const char *build_options,
                      struct words *names) {
  struct macro_search search = {arena, names};
  const char *own = scan_text(arena, source, NULL);
  struct words flags = {0};
  clang_map_options(arena, build_options, false, &flags);
  const char *options = options_as_lines(arena, &flags);
  struct text all = {0};
  text_format(&all, "%s%s", own, options);
  const bool is_complete = includes_visit(source->name, own, build_options, add_header, &all);
  const struct source joined = {
      .bytes = all.failed ? NULL : arena_try_string(arena, text_string(&all)), .size = all.size};
  text_free(&all);
  arena_require(arena, (void *)joined.bytes);
  const char *text = scan_text(arena, &joined, NULL);
  for (const char *line = text; *line;) {
    struct words tokens = {0};
    line = split_line(arena, line, &tokens);
    read_names(&search, &tokens);
  }
  follow_definitions(&search);
  if (strstr(text, "##"))
    add_pasted_names(&search, text);
  return is_complete;
}
