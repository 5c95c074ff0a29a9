#include "oracle/campaign.h"

#include "base/file.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>

bool is_kernel_file(const char *path) {
  static const char *const suffixes[] = {".cl", ".clcpp", ".ll", ".bc", ".spv", ".spvasm", ".spt"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (strcasecmp(file_suffix(path), suffixes[i]) == 0)
      return true;
  return false;
}

static int compare_names(const FTSENT **first, const FTSENT **second) {
  return strcmp((*first)->fts_name, (*second)->fts_name);
}

bool campaign_list(struct arena *arena, const char *folder, struct shard shard,
                   struct campaign *campaign, struct error *error) {
  char *const roots[] = {(char *)folder, NULL};
  FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
  if (!walk)
    return error_set(error, "%s: %s", folder, strerror(errno));
  bool listed = true;
  uint64_t position = 0;
  for (FTSENT *entry; listed && (entry = fts_read(walk));) {
    if (entry->fts_level && entry->fts_name[0] == '.') {
      fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_errno) {
      listed = error_set(error, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
    } else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
               is_kernel_file(entry->fts_name) && position++ % shard.count == shard.index) {
      const char *path = arena_try_string(arena, entry->fts_path);
      const bool is_added = VECTOR_TRY_PUSH(arena, &campaign->files, path);
      if (!path || !is_added)
        listed = error_out_of_memory(error);
    }
  }
  fts_close(walk);
  return listed && (position || error_set(error, "%s holds no files of kernels", folder));
}
