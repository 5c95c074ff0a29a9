#include "runtime/sources.h"

#include "base/file.h"
#include "base/map.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { SOURCE_SIZE_LIMIT = 64 << 20, SAVED_LINE_LIMIT = 1 << 22 };

struct source_file {
  const char *name;
  const char *path; // where it was saved, or NULL
  struct map lines; // by number
  uint32_t last_line;
  struct source_file *next; // of those that one text holds
};

struct sources {
  pthread_mutex_t lock;
  struct arena *arena;
  struct bytes_map files;
  struct map texts; // from the hash of a name and its text to the first of its files
};

struct sources *sources_create(void) {
  struct sources *sources = ARENA_CREATE_OWNER(struct sources);
  if (!sources)
    return NULL;
  pthread_mutex_init(&sources->lock, NULL);
  return sources;
}

void sources_destroy(struct sources *sources) {
  if (!sources)
    return;
  pthread_mutex_destroy(&sources->lock);
  arena_destroy(sources->arena);
}

// Stands for a line number that #line has given to two lines of code. Either could be meant.
static const char ambiguous[] = "";

static const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t");
}

static bool is_code(const char *line) {
  return *skip_blanks(line) && *skip_blanks(line) != '#';
}

static const char *line_of(const struct source_file *file, uint32_t number) {
  const char *line = (const char *)(uintptr_t)map_get(&file->lines, number);
  return line == ambiguous ? NULL : line;
}

static bool set_line(struct arena *arena, struct source_file *file, uint32_t number,
                     const char *line) {
  uint64_t *slot = map_try_slot(arena, &file->lines, number);
  if (!slot)
    return false;
  const char *earlier = (const char *)(uintptr_t)*slot;
  if (!earlier || (earlier != ambiguous && !is_code(earlier)))
    *slot = (uintptr_t)line;
  else if (is_code(line) && strcmp(line, earlier) != 0)
    *slot = (uintptr_t)ambiguous;
  file->last_line = MAX(file->last_line, number);
  return true;
}

// Reads `#line 12 "name"` or a preprocessor's `# 12 "name"`. The name may be left out.
static bool read_directive(const char *line, uint32_t *number, struct text *name) {
  line = skip_blanks(line);
  if (!text_skip(&line, "#"))
    return false;
  line = skip_blanks(line);
  text_skip(&line, "line");
  if (!isdigit((unsigned char)*skip_blanks(line)))
    return false;
  char *end;
  *number = (uint32_t)strtoul(line, &end, 10);
  line = skip_blanks(end);
  text_clear(name);
  if (!text_skip(&line, "\""))
    return true;
  for (; *line && *line != '"'; line++) {
    line += line[0] == '\\' && line[1];
    text_append(name, line, 1);
  }
  return true;
}

// Finds it in the list, or adds it at the end.
static struct source_file *file_named(struct arena *arena, struct source_file **list,
                                      const char *name) {
  while (*list && strcmp((*list)->name, name) != 0)
    list = &(*list)->next;
  if (*list)
    return *list;
  const struct source_file file = {arena_try_string(arena, name)};
  return *list = file.name ? arena_try_copy(arena, &file, sizeof file) : NULL;
}

// Lines end as they do for clang: at LF, CRLF or CR. NULL when memory runs out.
static struct source_file *split_lines(struct arena *arena, const char *name, const char *text,
                                       size_t size, bool obeys_directives) {
  struct source_file *first = NULL, *file = file_named(arena, &first, name);
  char *next = arena_try_copy(arena, text, size);
  struct text named = {0};
  for (uint32_t number = 1; file && next && *next;) {
    char *line = next, *end = next + strcspn(next, "\r\n");
    next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    const char *start = line + text_byte_order_mark(line, (size_t)(end - line));
    if (!set_line(arena, file, number++, line))
      file = NULL;
    else if (obeys_directives && read_directive(start, &number, &named) && named.size)
      file = file_named(arena, &first, named.data);
  }
  text_free(&named);
  return file && next ? first : NULL;
}

static bool enter_files(struct sources *sources, struct source_file *first) {
  for (struct source_file *file = first; file; file = file->next) {
    uint64_t *slot =
        bytes_map_try_slot(sources->arena, &sources->files, file->name, strlen(file->name));
    if (!slot)
      return false;
    *slot = (uintptr_t)file;
  }
  return first != NULL;
}

// The driver gives a program's text again at each launch, which must cost no memory.
bool sources_add(struct sources *sources, const char *file, const char *text, size_t size) {
  const uint64_t hash = hash_bytes(hash_bytes(0, file, strlen(file)), text, size);
  pthread_mutex_lock(&sources->lock);
  uint64_t *slot = map_try_slot(sources->arena, &sources->texts, hash);
  if (slot && !*slot)
    *slot = (uintptr_t)split_lines(sources->arena, file, text, size, true);
  const bool added = slot && enter_files(sources, (struct source_file *)(uintptr_t)*slot);
  pthread_mutex_unlock(&sources->lock);
  return added;
}

// The name comes from a module, so it may be anything. Reading a terminal or a FIFO would hang.
static struct source_file *read_file(struct sources *sources, const char *name) {
  struct stat status;
  struct text contents = {0};
  struct error ignored;
  if (strcmp(name, "-") == 0 || stat(name, &status) != 0 || !S_ISREG(status.st_mode) ||
      !file_read(name, SOURCE_SIZE_LIMIT, &contents, &ignored))
    text_clear(&contents);
  struct source_file *file =
      split_lines(sources->arena, name, text_string(&contents), contents.size, false);
  text_free(&contents);
  return enter_files(sources, file) ? file : NULL;
}

static struct source_file *find_file(const struct sources *sources, const char *name) {
  return (struct source_file *)(uintptr_t)bytes_map_get(&sources->files, name, strlen(name));
}

const char *sources_line(struct sources *sources, const char *name, uint32_t line) {
  if (!sources || !name || line == 0)
    return NULL;
  pthread_mutex_lock(&sources->lock);
  const struct source_file *file = find_file(sources, name);
  if (!file)
    file = read_file(sources, name);
  const char *text = file ? line_of(file, line) : NULL;
  pthread_mutex_unlock(&sources->lock);
  return text;
}

static bool write_file(const struct source_file *file, const char *path) {
  struct text text = {0};
  for (uint32_t number = 1; number <= file->last_line; number++) {
    const char *line = line_of(file, number);
    text_format(&text, "%s\n", line ? line : "");
  }
  struct error ignored;
  const bool is_written = !text.failed && file_write(path, text.data, text.size, &ignored);
  text_free(&text);
  return is_written;
}

bool sources_save(struct sources *sources, const char *name, const char *path) {
  pthread_mutex_lock(&sources->lock);
  struct source_file *file = find_file(sources, name);
  if (file && !file->path && file->last_line <= SAVED_LINE_LIMIT && write_file(file, path))
    file->path = arena_try_string(sources->arena, path);
  const bool is_saved = file && file->path;
  pthread_mutex_unlock(&sources->lock);
  return is_saved;
}

const char *sources_path(struct sources *sources, const char *name) {
  if (!sources || !name)
    return name;
  pthread_mutex_lock(&sources->lock);
  const struct source_file *file = find_file(sources, name);
  const char *path = file && file->path ? file->path : name;
  pthread_mutex_unlock(&sources->lock);
  return path;
}
