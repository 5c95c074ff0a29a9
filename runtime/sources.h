// The source text that findings, profiles and traces quote. A file is read when first needed,
// unless its text was given. The collection owns copies, and any thread may use it.
#pragma once

#include "base/text.h"

#include <stdint.h>

struct sources;

struct sources *sources_create(void);
void sources_destroy(struct sources *sources); // accepts NULL

// Gives the text of `file`, which then need not exist. Lines that follow a #line directive become
// those of the file that it names. They replace any earlier text of these files.
bool sources_add(struct sources *sources, const char *file, const char *text, size_t size);

// A line, counted from 1, without its ending; it lasts as long as `sources`. NULL if there is no
// such line, or `sources` is NULL.
const char *sources_line(struct sources *sources, const char *name, uint32_t line);

// Writes a file that was given to `path`, with each line where its number says. False if that
// fails.
bool sources_save(struct sources *sources, const char *name, const char *path);

// Where the file can be opened: where it was saved, or else `name`. Accepts NULL for `sources`.
const char *sources_path(struct sources *sources, const char *name);
