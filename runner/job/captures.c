#include "runner/job/captures.h"

#include "base/file.h"
#include "runner/job/write.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER ".lockstep-capture"

enum { FOLDER_MODE = 0777, OPEN_FOLDERS = 8 };

static bool make_unique_folder(struct text *path, struct error *error) {
  const size_t stem = path->size;
  for (unsigned copy = 2; !path->failed && mkdir(path->data, FOLDER_MODE) != 0; copy++) {
    if (errno != EEXIST)
      return error_set(error, "%s: cannot make the folder: %m", path->data);
    path->size = stem;
    text_format(path, ".%u", copy);
  }
  return !path->failed || error_out_of_memory(error);
}

bool captures_add(const char *parent, uint64_t number, const char *kernel, struct text *path,
                  struct error *error) {
  text_format(path, "%s/%" PRIu64 "-", parent, number);
  job_format_file_name(path, kernel);
  if (!file_make_folders(parent, FOLDER_MODE, error) || !make_unique_folder(path, error))
    return false;
  struct text marker = {0};
  text_format(&marker, "%s/" MARKER, path->data);
  const bool is_marked =
      marker.failed ? error_out_of_memory(error) : file_write(marker.data, "", 0, error);
  if (!is_marked)
    rmdir(path->data);
  text_free(&marker);
  return is_marked;
}

size_t captures_size(const char *path) {
  char *const roots[] = {(char *)path, NULL};
  FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  size_t bytes = 0;
  for (const FTSENT *entry; walk && (entry = fts_read(walk));)
    if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
      bytes += MAX(entry->fts_statp->st_size, entry->fts_statp->st_blocks * S_BLKSIZE);
  if (walk)
    fts_close(walk);
  return bytes;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

bool captures_remove(const char *path, struct error *error) {
  return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 ||
         error_set(error, "%s: cannot remove it: %m", path);
}

static bool remove_if_marked(const char *parent, const char *name, struct error *error) {
  struct text path = {0}, marker = {0};
  text_format(&path, "%s/%s", parent, name);
  text_format(&marker, "%s/%s/" MARKER, parent, name);
  bool ok = !(path.failed || marker.failed) || error_out_of_memory(error);
  if (ok && access(marker.data, F_OK) == 0)
    ok = captures_remove(path.data, error);
  text_free(&path);
  text_free(&marker);
  return ok;
}

bool captures_clear(const char *parent, struct error *error) {
  if (!file_make_folders(parent, FOLDER_MODE, error))
    return false;
  DIR *folder = access(parent, W_OK) == 0 ? opendir(parent) : NULL;
  if (!folder)
    return error_set(error, "%s: cannot save captures there: %m", parent);
  bool ok = true;
  for (const struct dirent *entry; ok && (entry = readdir(folder));)
    if (isdigit((unsigned char)entry->d_name[0]))
      ok = remove_if_marked(parent, entry->d_name, error);
  closedir(folder);
  return ok;
}
