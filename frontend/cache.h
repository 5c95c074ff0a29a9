// What a program wrote, kept on disk under everything that it was given.
//
// An entry holds its whole key and a checksum, so a collision or a damaged file is only a miss.
// Entries are replaced in one step, and the least recently used go when the folder is too large.
// A cache that cannot be used is no error. The caller owns the texts.
#pragma once

#include "base/text.h"

// Adds a piece to a key, so that no two lists of pieces give the same key.
void cache_key_add(struct text *key, const void *bytes, size_t size);

// Adds what tells one build of a program from another.
void cache_key_add_program(struct text *key, const char *path);

// Appends to `output` and `log` if there is an entry.
bool cache_find(const struct text *key, struct text *output, struct text *log);
void cache_store(const struct text *key, const struct text *output, const struct text *log);
