#include "frontend/includes.h"

#include "base/file.h"
#include "base/map.h"
#include "frontend/clang.h"
#include "frontend/scan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HEADER_SIZE_LIMIT = 16 << 20, HEADER_COUNT_LIMIT = 4096 };

struct included_header {
  const char *name, *path, *text;
};

struct gathering {
  struct arena *arena;
  const char *build_options;
  struct words folders;
  VECTOR(struct included_header) headers; // the first is the source itself
  struct bytes_map numbers;               // from names, to positions in `headers`
  struct included_header source;
  bool is_for_one_folder; // otherwise a header may lie anywhere, and its name is its real path
  struct text contents;
};

static bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *beside(struct arena *arena, const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  return arena_format(arena, "%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name);
}

// As clang looks for it. The path is NULL for one that is clang's own, or is nowhere.
static struct included_header locate(struct gathering *self, struct included_header from,
                                     const char *name, bool is_quoted) {
  const char *neighbour = *name == '/' ? name : beside(self->arena, from.path, name);
  if ((is_quoted || *name == '/') && is_file(neighbour))
    return (struct included_header){beside(self->arena, from.name, name), neighbour};
  VECTOR_FOR_EACH (folder, &self->folders) {
    const char *path = arena_format(self->arena, "%s/%s", *folder, name);
    if (is_file(path))
      return (struct included_header){name, path};
  }
  return (struct included_header){name};
}

static void add_header(struct gathering *self, struct included_header header) {
  struct error error;
  text_clear(&self->contents);
  if (!file_read(header.path, HEADER_SIZE_LIMIT, &self->contents, &error))
    arena_fail(self->arena, "%s", error.message);
  const char *text = text_string(&self->contents);
  uint64_t *number = bytes_map_slot(self->arena, &self->numbers, header.name, strlen(header.name));
  if (strlen(text) != self->contents.size || self->headers.count > HEADER_COUNT_LIMIT ||
      (*number && strcmp(self->headers.items[*number].text, text) != 0))
    arena_fail(self->arena, "%s cannot be kept", header.path);
  if (*number)
    return;
  *number = self->headers.count;
  header.text = arena_string(self->arena, text);
  VECTOR_PUSH(self->arena, &self->headers, header);
}

static void read_line(struct gathering *self, struct included_header from, const char *line) {
  line += strspn(line, " \t");
  if (!text_skip(&line, "#"))
    return;
  line += strspn(line, " \t");
  if (!text_skip(&line, "include") && !text_skip(&line, "import") && !text_skip(&line, "embed"))
    return;
  line += strspn(line, " \t");
  const bool is_quoted = text_skip(&line, "\"");
  if (!is_quoted && !text_skip(&line, "<"))
    arena_fail(self->arena, "a macro names a header");
  while (text_skip(&line, "./"))
    ;
  const char *name = arena_copy(self->arena, line, strcspn(line, "\">\r\n"));
  if (self->is_for_one_folder && (*name == '/' || strstr(name, "../")))
    arena_fail(self->arena, "%s lies outside the folders that are searched", name);
  struct included_header header = locate(self, from, name, is_quoted);
  char real_path[PATH_MAX];
  if (header.path && !self->is_for_one_folder && realpath(header.path, real_path))
    header.name = arena_string(self->arena, real_path);
  if (header.path)
    add_header(self, header);
}

static void gather(void *context) {
  struct gathering *self = context;
  struct words flags = {0};
  clang_map_options(self->arena, self->build_options, false, &flags);
  VECTOR_FOR_EACH (flag, &flags)
    if (strncmp(*flag, "-I", 2) == 0)
      words_add(self->arena, &self->folders, *flag + 2);
  words_add(self->arena, &self->folders, ".");
  VECTOR_PUSH(self->arena, &self->headers, self->source);
  for (size_t i = 0; i < self->headers.count; i++) {
    const struct included_header from = self->headers.items[i];
    const size_t size = strlen(from.text), mark = text_byte_order_mark(from.text, size);
    const struct source source = {.bytes = from.text + mark, .size = size - mark};
    for (const char *line = scan_text(self->arena, &source, NULL); *line;) {
      read_line(self, from, line);
      line += strcspn(line, "\r\n");
      line += strspn(line, "\r\n");
    }
  }
}

static bool visit_headers(struct gathering self, include_visitor *visit, void *visitor) {
  self.arena = arena_create();
  struct error ignored;
  const bool is_complete = self.arena && arena_guard(self.arena, gather, &self, &ignored);
  for (size_t i = 1; is_complete && i < self.headers.count; i++)
    visit(visitor, self.headers.items[i].name, self.headers.items[i].text);
  text_free(&self.contents);
  arena_destroy(self.arena);
  return is_complete;
}

bool includes_gather(const char *text, const char *build_options, include_visitor *visit,
                     void *visitor) {
  const struct gathering gathering = {
      .build_options = build_options, .source = {"", "./", text}, .is_for_one_folder = true};
  return visit_headers(gathering, visit, visitor);
}

bool includes_visit(const char *path, const char *text, const char *build_options,
                    include_visitor *visit, void *visitor) {
  const struct gathering gathering = {.build_options = build_options, .source = {"", path, text}};
  return visit_headers(gathering, visit, visitor);
}
