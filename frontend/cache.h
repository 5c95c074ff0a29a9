// What a program wrote, kept on disk under everything that it was given.
//
// An entry holds its whole key and a checksum, so a collision or a damaged file is only a miss.
// Entries are replaced in one step, and the least recently used go when the folder is too large.
// A cache that cannot be used is no error. The caller owns the texts.
#pragma once

#include "base/text.h"

#include <limits.h>

// It may not exist yet. False if there is to be no cache.
bool cache_find_folder(char folder[PATH_MAX]);

// Adds a piece to a key, so that no two lists of pieces give the same key.
void cache_key_add(struct text *key, const void *bytes, size_t size);

// Adds 128 bits of hash in place of a large piece, for an entry that is small beside it.
void cache_key_add_digest(struct text *key, const void *bytes, size_t size);

// Adds what tells one build of a program from another.
void cache_key_add_program(struct text *key, const char *path);

// Starts the key of something that this build of Lockstep works out itself.
void cache_key_add_self(struct text *key, const char *purpose);

// Appends to `output` and `log` if there is an entry.
bool cache_find(const struct text *key, struct text *output, struct text *log);
// The same for machine code or a verdict, which have no log. It takes only an entry that no other
// user can have written.
bool cache_find_private(const struct text *key, struct text *output);

void cache_store(const struct text *key, const struct text *output, const struct text *log);
