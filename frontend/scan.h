// What can be told of OpenCL C without preprocessing it. Use these only under arena_guard.
#pragma once

#include "frontend/frontend.h"

struct arena;

// The source with its continued lines joined, and then the build options, as one string.
const char *scan_text(struct arena *arena, const struct source *source, const char *build_options);

// False only if that text reads no other file.
bool scan_may_read_headers(const char *text);

// False only if it asks neither for the time nor about a file that it does not read.
bool scan_may_need_more_than_headers(const char *text);
