#include "runtime/sources.h"

#include "base/file.h"
#include "base/map.h"
#include "base/vector.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SOURCE_SIZE_LIMIT = 64 << 20 };

struct source_file {
  VECTOR(const char *) lines;
};

struct sources {
  pthread_mutex_t lock;
  struct arena *arena;
  struct bytes_map files;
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

// Lines end as they do for clang: at LF, CRLF or CR.
static struct source_file *add_file(struct sources *sources, const char *name, const char *text,
                                    size_t size) {
  struct source_file *file = ARENA_NEW(sources->arena, struct source_file);
  uint64_t *slot = bytes_map_slot(sources->arena, &sources->files, name, strlen(name));
  char *next = arena_copy(sources->arena, text, size);
  if (!file || !slot || !next)
    return NULL;
  while (*next) {
    if (!VECTOR_PUSH(sources->arena, &file->lines, next))
      return NULL;
    char *end = next + strcspn(next, "\r\n");
    next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
  }
  *slot = (uintptr_t)file;
  return file;
}

bool sources_add(struct sources *sources, const char *file, const char *text, size_t size) {
  pthread_mutex_lock(&sources->lock);
  const bool added = add_file(sources, file, text, size) != NULL;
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
  struct source_file *file = add_file(sources, name, text_string(&contents), contents.size);
  text_free(&contents);
  return file;
}

const char *sources_line(struct sources *sources, const char *name, uint32_t line) {
  if (!sources || !name || line == 0)
    return NULL;
  pthread_mutex_lock(&sources->lock);
  const struct source_file *file =
      (const struct source_file *)(uintptr_t)bytes_map_get(&sources->files, name, strlen(name));
  if (!file)
    file = read_file(sources, name);
  const char *text = file && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
  pthread_mutex_unlock(&sources->lock);
  return text;
}
