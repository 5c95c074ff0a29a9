#include "frontend/headers.h"

#include "base/file.h"
#include "base/map.h"
#include "frontend/cache.h"
#include "frontend/scan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_SIZE_LIMIT = 16 << 20, CANDIDATE_LIMIT = 1 << 16, COARSEST_TIMESTAMP_SECONDS = 2 };

struct header_survey {
  const struct build *build;
  struct text *key;
  const struct timespec *started; // NULL unless the compile has just run
  struct words paths, folders, names;
  struct bytes_map known_folders, known_names;
  struct bytes_map files; // from a device and an inode, to the size of the key at their first use
  struct words texts;     // of the headers, if `started`
};

static void add_once(struct arena *arena, struct words *words, struct bytes_map *known,
                     const char *start, size_t length) {
  uint64_t *slot = bytes_map_slot(arena, known, start, length);
  if (!*slot)
    words_add(arena, words, arena_copy(arena, start, length));
  *slot = true;
}

// A quoted name is looked for beside the file that has it.
static void add_folder_of(struct header_survey *self, const char *path) {
  const char *slash = strrchr(path, '/');
  add_once(self->build->arena, &self->folders, &self->known_folders, slash ? path : ".",
           slash ? (size_t)(slash - path) : 1);
}

// Clang does not say how the #include spelled the name, but that is some tail of the path.
static void add_names_of(struct header_survey *self, const char *path) {
  for (const char *name = path; *name; name += strcspn(name, "/")) {
    name += strspn(name, "/");
    add_once(self->build->arena, &self->names, &self->known_names, name, strlen(name));
  }
}

static bool changed_since(const struct stat *status, const struct timespec *start) {
  struct timespec changed = status->st_ctim;
  changed.tv_sec += changed.tv_nsec ? 0 : COARSEST_TIMESTAMP_SECONDS;
  return changed.tv_sec > start->tv_sec ||
         (changed.tv_sec == start->tv_sec && changed.tv_nsec >= start->tv_nsec);
}

// Whether no link or folder on the way has been exchanged. A folder that has only gained or lost an
// entry, as /tmp does all the time, has its two timestamps equal.
static bool is_way_settled(char *path, const struct timespec *start) {
  for (char *end = path; *end;) {
    end += 1 + strcspn(end + 1, "/");
    const char separator = *end;
    struct stat status;
    *end = '\0';
    const bool exists = lstat(path, &status) == 0;
    *end = separator;
    if (!exists)
      return false;
    const bool only_entries_changed = S_ISDIR(status.st_mode) &&
                                      status.st_ctim.tv_sec == status.st_mtim.tv_sec &&
                                      status.st_ctim.tv_nsec == status.st_mtim.tv_nsec;
    if (changed_since(&status, start) && !only_entries_changed)
      return false;
  }
  return true;
}

// A file that changed or moved while clang ran may not be what clang saw.
static bool is_settled(const struct header_survey *self, const char *path) {
  char resolved[PATH_MAX];
  return !self->started || (is_way_settled(arena_string(self->build->arena, path), self->started) &&
                            realpath(path, resolved) && is_way_settled(resolved, self->started));
}

// `#pragma once` goes by the file, whatever its name.
static void add_identity(struct header_survey *self, const struct stat *status) {
  const uint64_t identity[] = {status->st_dev, status->st_ino};
  uint64_t *first = bytes_map_slot(self->build->arena, &self->files, identity, sizeof identity);
  *first = *first ? *first : self->key->size;
  cache_key_add(self->key, first, sizeof *first);
}

static bool add_contents(struct header_survey *self, const char *path) {
  struct text *contents = self->build->scratch;
  struct stat status;
  struct error ignored;
  text_clear(contents);
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      !file_read(path, HEADER_SIZE_LIMIT, contents, &ignored) || !is_settled(self, path))
    return false;
  add_identity(self, &status);
  cache_key_add(self->key, text_string(contents), contents->size);
  const struct source header = {.bytes = text_string(contents), .size = contents->size};
  if (self->started)
    words_add(self->build->arena, &self->texts, scan_text(self->build->arena, &header, NULL));
  return true;
}

static bool add_candidates(struct header_survey *self) {
  if (self->folders.count * self->names.count > CANDIDATE_LIMIT)
    return false;
  struct text *path = self->build->scratch;
  VECTOR_FOR_EACH (folder, &self->folders)
    VECTOR_FOR_EACH (name, &self->names) {
      text_clear(path);
      text_format(path, "%s/%s", *folder, *name);
      struct stat status;
      const bool exists = stat(text_string(path), &status) == 0 && !S_ISDIR(status.st_mode);
      if (path->failed || (exists && !is_settled(self, text_string(path))))
        return false;
      text_append(self->key, &exists, sizeof exists);
    }
  return true;
}

// Clang leaves these out of the paths that it lists.
static const char *without_dots(const char *path) {
  while (text_skip(&path, "./"))
    path += strspn(path, "/");
  return path;
}

// Adds to the key all that the listed files and their search depend on. False if it cannot.
static bool add_headers(struct header_survey *self, const struct header_search *search,
                        const char *list) {
  struct arena *arena = self->build->arena;
  cache_key_add(self->key, list, strlen(list));
  VECTOR_FOR_EACH (folder, &search->folders)
    add_once(arena, &self->folders, &self->known_folders, *folder, strlen(*folder));
  add_folder_of(self, search->source_path);
  while (*list) {
    const size_t length = strcspn(list, "\n");
    const char *path = arena_copy(arena, list, length);
    list += length + (list[length] != 0);
    if (strcmp(without_dots(path), without_dots(search->source_path)) == 0)
      continue;
    add_folder_of(self, path);
    add_names_of(self, path);
    const bool is_given = strncmp(path, search->given_prefix, strlen(search->given_prefix)) == 0 &&
                          access(path, F_OK) != 0; // a real folder may have such a name too
    if (!is_given && !add_contents(self, path))
      return false;
  }
  return add_candidates(self);
}

static void restore(struct text *key, size_t size) {
  key->size = key->failed ? key->size : size;
}

// No key of a command and its input ends in this, since each piece of those has its size before it.
static void add_list_mark(struct text *key) {
  text_append_string(key, "headers");
}

bool headers_find(const struct build *build, const struct tool *clang, struct text *key,
                  struct text *output, struct text *log) {
  const size_t size = key->size;
  text_clear(build->scratch);
  add_list_mark(key);
  bool found = cache_find(key, build->scratch, log) && !build->scratch->failed;
  struct header_survey survey = {build, key};
  found = found &&
          add_headers(&survey, clang->search,
                      arena_string(build->arena, text_string(build->scratch))) &&
          cache_find(key, output, log);
  restore(key, size);
  return found;
}

// From a rule in make's syntax to one path on each line. NULL if it has something else.
static const char *list_paths(struct arena *arena, const char *rule) {
  const char *next = strchr(rule, ':');
  if (!next)
    return NULL;
  char *list = arena_allocate(arena, strlen(next), 1), *end = list;
  for (next++; *next;) {
    if (text_skip(&next, " ") || text_skip(&next, "\n") || text_skip(&next, "\\\n")) {
      if (end > list && end[-1] != '\n')
        *end++ = '\n';
      continue;
    }
    if (*next == '\\' && next[1] != ' ' && next[1] != '#')
      return NULL;
    next += *next == '\\' || (next[0] == '$' && next[1] == '$');
    *end++ = *next++;
  }
  return list;
}

// A macro's name may be pasted together from pieces in several files.
static bool needs_more_than_headers(const struct header_survey *self, const struct tool *clang) {
  struct text *all = self->build->scratch;
  text_clear(all);
  text_append_string(all, clang->search->source_text);
  for (size_t i = 0; i < clang->file_count; i++)
    text_append_string(all, scan_text(self->build->arena, &clang->files[i], NULL));
  VECTOR_FOR_EACH (text, &self->texts)
    text_append_string(all, *text);
  return all->failed || scan_may_need_more_than_headers(text_string(all));
}

void headers_store(const struct build *build, const struct tool *clang, struct text *key,
                   const char *rule, struct timespec started, const struct text *output,
                   const struct text *log) {
  const size_t size = key->size;
  const char *list = list_paths(build->arena, rule);
  struct header_survey survey = {build, key, &started};
  add_list_mark(key);
  const size_t list_key_size = key->size;
  if (list && add_headers(&survey, clang->search, list) &&
      !needs_more_than_headers(&survey, clang)) {
    cache_store(key, output, log);
    restore(key, list_key_size);
    cache_store(key, &(struct text){(char *)list, strlen(list)}, &(struct text){0});
  }
  restore(key, size);
}
