// Whole files in and out. The path "-" is standard input or output. Errors name the path.
#pragma once

#include "base/text.h"

// Appends the file to `contents`, refusing one larger than `limit` bytes.
bool file_read(const char *path, size_t limit, struct text *contents, struct error *error);

// Replaces the file in one step: after a full disk or Ctrl-C the old one is untouched, and no
// temporary is left behind. A device or a pipe is written in place.
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

// The same, for contents in several parts.
struct file_part {
  const void *bytes;
  size_t size;
};
bool file_write_parts(const char *path, const struct file_part *parts, size_t count,
                      struct error *error);

// Writes it all, or gives false with errno set. A limit on the size of files is an error like any
// other, where a plain write would end the process with SIGXFSZ.
bool file_write_descriptor(int descriptor, const void *bytes, size_t size);

// For refusing a path before the long work whose result is to go there.
bool file_check_writable(const char *path, struct error *error);

// Makes a folder, and those above it that are missing.
bool file_make_folders(const char *path, unsigned mode, struct error *error);

// The last suffix of the file's name with its dot, or "".
const char *file_suffix(const char *path);

// Appends the path of one of Lockstep's own files, given as in "bin/lockstep-spirv". It is found
// from the running program or library, so an installed tree can move.
bool file_own_path(const char *relative, struct text *path, struct error *error);

const char *file_own_image(void); // the program or library that holds this code
