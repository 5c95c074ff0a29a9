#include "frontend/cache.h"

#include "base/file.h"
#include "base/map.h"
#include "base/random.h"
#include "base/vector.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FOLDER_LIMIT = 256 << 20,
  ENTRY_LIMIT = 32 << 20,
  BLOCK_SIZE = 4096,
  BYTES_BETWEEN_TRIMS = 4 << 20, // on average
  NAME_LENGTH = 16,
};

// An entry is this, then the key, the output and the log.
struct entry_header {
  uint64_t checksum; // of all that follows it
  uint64_t key_size, output_size, log_size;
};

struct entry_file {
  char name[NAME_LENGTH + 1];
  time_t used;
  size_t size;
};

// Several times as fast as hash_bytes, since the processor works on the chains side by side.
static uint64_t cache_hash(uint64_t seed, const void *bytes, size_t size) {
  uint64_t chains[8], words[COUNT_OF(chains)];
  const char *next = bytes;
  for (size_t i = 0; i < COUNT_OF(chains); i++)
    chains[i] = random_mix(seed + size) + i;
  for (; size >= sizeof words; next += sizeof words, size -= sizeof words) {
    memcpy(words, next, sizeof words);
    for (size_t i = 0; i < COUNT_OF(chains); i++)
      chains[i] = random_mix(chains[i] ^ words[i]);
  }
  return hash_bytes(hash_bytes(seed, chains, sizeof chains), next, size);
}

void cache_key_add(struct text *key, const void *bytes, size_t size) {
  text_append(key, &size, sizeof size);
  text_append(key, bytes, size);
}

void cache_key_add_digest(struct text *key, const void *bytes, size_t size) {
  const uint64_t hashes[] = {cache_hash(2, bytes, size), cache_hash(3, bytes, size)};
  cache_key_add(key, hashes, sizeof hashes);
}

void cache_key_add_program(struct text *key, const char *path) {
  struct stat status = {0};
  stat(path, &status);
  const int64_t identity[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                              status.st_ctim.tv_nsec};
  cache_key_add(key, identity, sizeof identity);
}

void cache_key_add_self(struct text *key, const char *purpose) {
  cache_key_add_program(key, file_own_image());
  cache_key_add(key, purpose, strlen(purpose));
}

bool cache_find_folder(char folder[PATH_MAX]) {
  const char *setting = getenv("LOCKSTEP_CACHE");
  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (setting && strcmp(setting, "0") == 0)
    return false;
  if (caches && caches[0] == '/')
    return snprintf(folder, PATH_MAX, "%s/lockstep", caches) < PATH_MAX;
  return home && home[0] == '/' &&
         snprintf(folder, PATH_MAX, "%s/.cache/lockstep", home) < PATH_MAX;
}

static bool find_entry(const struct text *key, char folder[PATH_MAX], char path[PATH_MAX]) {
  return !key->failed && key->size < ENTRY_LIMIT && cache_find_folder(folder) &&
         snprintf(path, PATH_MAX, "%s/%016" PRIx64, folder, cache_hash(0, key->data, key->size)) <
             PATH_MAX;
}

static uint64_t checksum_of(const struct text *entry) {
  return cache_hash(1, entry->data + sizeof(uint64_t), entry->size - sizeof(uint64_t));
}

static bool unpack(const struct text *entry, const struct text *key, struct text *output,
                   struct text *log) {
  struct entry_header header;
  if (entry->size < sizeof header)
    return false;
  memcpy(&header, entry->data, sizeof header);
  const char *body = entry->data + sizeof header;
  if (header.checksum != checksum_of(entry) || header.key_size != key->size ||
      header.output_size > ENTRY_LIMIT || header.log_size > ENTRY_LIMIT ||
      entry->size != sizeof header + key->size + header.output_size + header.log_size ||
      memcmp(body, key->data, key->size) != 0)
    return false;
  text_append(output, body + key->size, header.output_size);
  text_append(log, body + key->size + header.output_size, header.log_size);
  return true;
}

bool cache_find(const struct text *key, struct text *output, struct text *log) {
  char folder[PATH_MAX], path[PATH_MAX];
  struct text entry = {0};
  struct error ignored;
  const bool found = find_entry(key, folder, path) &&
                     file_read(path, ENTRY_LIMIT, &entry, &ignored) &&
                     unpack(&entry, key, output, log);
  if (found)
    utimensat(AT_FDCWD, path, NULL, 0);
  text_free(&entry);
  return found;
}

// A file that others may write is safe only in a folder of this user's that they cannot enter.
static bool is_private(int folder, int file) {
  struct stat around, status;
  if (fstat(folder, &around) != 0 || fstat(file, &status) != 0)
    return false;
  const bool is_hidden = around.st_uid == geteuid() && !(around.st_mode & (S_IRWXG | S_IRWXO));
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() && status.st_size <= ENTRY_LIMIT &&
         (is_hidden || !(status.st_mode & (S_IWGRP | S_IWOTH)));
}

static void read_to_end(int file, struct text *contents) {
  char block[4 * BLOCK_SIZE];
  for (ssize_t count; (count = read(file, block, sizeof block)) > 0;)
    text_append(contents, block, (size_t)count);
}

bool cache_find_private(const struct text *key, struct text *output) {
  char folder_path[PATH_MAX], path[PATH_MAX];
  if (!find_entry(key, folder_path, path))
    return false;
  const int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return false;
  const int file =
      openat(folder, strrchr(path, '/') + 1, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct text entry = {0}, log = {0};
  if (file >= 0 && is_private(folder, file))
    read_to_end(file, &entry);
  const bool found = !entry.failed && unpack(&entry, key, output, &log);
  if (found)
    futimens(file, NULL);
  if (file >= 0)
    close(file);
  close(folder);
  text_free(&entry);
  text_free(&log);
  return found;
}

static int newest_first(const void *left, const void *right) {
  const struct entry_file *a = left, *b = right;
  return (a->used < b->used) - (a->used > b->used);
}

static void trim_listed(struct arena *arena, DIR *listing) {
  VECTOR(struct entry_file) files = {0};
  for (const struct dirent *item; (item = readdir(listing));) {
    struct stat status;
    if (strlen(item->d_name) != NAME_LENGTH ||
        strspn(item->d_name, "0123456789abcdef") != NAME_LENGTH ||
        fstatat(dirfd(listing), item->d_name, &status, 0) != 0)
      continue;
    struct entry_file file = {.used = status.st_mtime, .size = (size_t)status.st_size + BLOCK_SIZE};
    memcpy(file.name, item->d_name, NAME_LENGTH);
    VECTOR_PUSH(arena, &files, file);
  }
  if (files.count)
    qsort(files.items, files.count, sizeof *files.items, newest_first);
  size_t total = 0;
  VECTOR_FOR_EACH (file, &files) {
    total += file->size;
    if (total > FOLDER_LIMIT)
      unlinkat(dirfd(listing), file->name, 0);
  }
}

static void trim(const char *folder) {
  struct arena *arena = arena_create();
  DIR *listing = opendir(folder);
  if (arena && listing)
    trim_listed(arena, listing);
  if (listing)
    closedir(listing);
  arena_destroy(arena);
}

void cache_store(const struct text *key, const struct text *output, const struct text *log) {
  char folder[PATH_MAX], path[PATH_MAX];
  struct entry_header header = {0, key->size, output->size, log->size};
  if (sizeof header + key->size + output->size + log->size > ENTRY_LIMIT ||
      !find_entry(key, folder, path))
    return;
  struct text entry = {0};
  text_append(&entry, &header, sizeof header);
  text_append(&entry, key->data, key->size);
  text_append(&entry, output->data, output->size);
  text_append(&entry, log->data, log->size);
  if (!entry.failed) {
    header.checksum = checksum_of(&entry);
    memcpy(entry.data, &header, sizeof header);
    struct error ignored;
    file_make_folders(folder, 0700, &ignored);
    file_write(path, entry.data, entry.size, &ignored);
    // The checksum serves as a die, so that processes need share no count.
    if (header.checksum % BYTES_BETWEEN_TRIMS < entry.size + BLOCK_SIZE)
      trim(folder);
  }
  text_free(&entry);
}
