// The files of kernels below a folder, and the share of them that one of several machines takes.
#pragma once

#include "base/vector.h"

#include <stdint.h>

// Shard I of N takes every file whose position is I modulo N.
struct shard {
  uint64_t index, count;
};

struct campaign {
  VECTOR(const char *) files; // sorted by their bytes; the arena owns them
};

// Hidden files and folders are left out, and links to folders are not followed.
bool campaign_list(struct arena *arena, const char *folder, struct shard shard,
                   struct campaign *campaign, struct error *error);

bool is_kernel_file(const char *path); // by its suffix
