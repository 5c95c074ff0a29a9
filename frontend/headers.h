// Caches a compile that reads headers.
//
// One entry lists the files that clang read the last time. The output is kept under their contents,
// and under which files exist that could be found in their place. So a header that changes is a
// miss, and so is a new one earlier in the search. Use these only under arena_guard.
#pragma once

#include "frontend/tool.h"

#include <time.h>

// `key` is that of the command and its input. Both leave it as it was.
bool headers_find(const struct build *build, const struct tool *clang, struct text *key,
                  struct text *output, struct text *log);

// `rule` is what clang wrote as its dependency file, in a compile that began at `started`.
void headers_store(const struct build *build, const struct tool *clang, struct text *key,
                   const char *rule, struct timespec started, const struct text *output,
                   const struct text *log);
