// The folders that `--capture` makes: DIR/N-KERNEL, one for each launch. Each holds a marker file,
// and no folder without one is ever removed.
#pragma once

#include "base/text.h"

#include <stdint.h>

// Makes an empty capture, and appends its path. If another process has taken the name, a suffix
// such as ".2" sets this one apart.
bool captures_add(const char *parent, uint64_t number, const char *kernel, struct text *path,
                  struct error *error);

size_t captures_size(const char *path); // the bytes that it takes on the disk
bool captures_remove(const char *path, struct error *error);

// Makes the folder if it is missing, and removes the captures that are in it.
bool captures_clear(const char *parent, struct error *error);
