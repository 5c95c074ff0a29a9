// A file that the driver appends to inside the host's process. The host may close any descriptor
// and open a file of its own under that number, so each write first checks what it would reach.
#pragma once

#include "base/text.h"

#include <sys/types.h>

struct file_identity {
  dev_t device;
  ino_t inode; // 0 for no file
};

struct output {
  char *path; // owned and absolute; NULL if there is no such output
  int descriptor;
  struct file_identity identity;
};

// A NULL path gives no output.
bool output_open(struct output *output, const char *path, struct error *error);

// Opens the file again if need be, but never another that has taken its path. Sets errno.
bool output_write(struct output *output, const struct text *text);

// A copy of the path that holds after a chdir, for the caller to free. NULL sets errno.
char *output_absolute_path(const char *path);

struct file_identity output_identify(int descriptor);

// Whether standard error, which was `at_start`, has since been closed or has become a file that the
// host keeps for its own data.
bool output_has_lost_errors(struct file_identity at_start);
