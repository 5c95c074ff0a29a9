// What can be told of OpenCL C without preprocessing it. Use these only under arena_guard.
#pragma once

#include "frontend/frontend.h"

struct arena;

// The source with its continued lines joined, and then the build options, as one string.
const char *scan_text(struct arena *arena, const struct source *source, const char *build_options);

// Whether the names in that text can be put together to give `macro`, of at most 63 characters.
bool scan_can_spell(const char *text, const char *macro);

// False only if that text reads no other file.
bool scan_may_read_headers(const char *text);

// False only if it asks neither for the time nor about a file that it does not read.
bool scan_may_need_more_than_headers(const char *text);
