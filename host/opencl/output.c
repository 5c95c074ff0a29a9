#include "host/opencl/output.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_identity output_identify(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return (struct file_identity){0};
  return (struct file_identity){status.st_dev, status.st_ino};
}

static bool leads_to(int descriptor, struct file_identity identity) {
  const struct file_identity found = output_identify(descriptor);
  return found.inode && found.inode == identity.inode && found.device == identity.device;
}

char *output_absolute_path(const char *path) {
  if (*path == '/')
    return strdup(path);
  char *folder = get_current_dir_name(), *absolute = NULL;
  if (folder && asprintf(&absolute, "%s/%s", folder, path) < 0)
    absolute = NULL;
  free(folder);
  return absolute;
}

// The number of a standard stream that the host has closed must stay free.
static int open_to_append(const char *path, int flags) {
  const int opened = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
  if (opened < 0 || opened > STDERR_FILENO)
    return opened;
  const int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(opened);
  return moved;
}

bool output_open(struct output *output, const char *path, struct error *error) {
  *output = (struct output){.descriptor = -1};
  if (!path)
    return true;
  output->path = output_absolute_path(path);
  if (output->path)
    output->descriptor = open_to_append(output->path, O_CREAT);
  if (output->descriptor < 0)
    return error_set(error, "%s: cannot write it: %m", path);
  output->identity = output_identify(output->descriptor);
  return true;
}

// The old number is the host's now, so it is not closed.
static bool open_again(struct output *output) {
  const int descriptor = open_to_append(output->path, 0);
  if (descriptor < 0)
    return false;
  if (!leads_to(descriptor, output->identity)) {
    close(descriptor);
    errno = ESTALE;
    return false;
  }
  output->descriptor = descriptor;
  return true;
}

// One write where it can be, so that several processes do not mix their lines.
bool output_write(struct output *output, const struct text *text) {
  return !text->size || ((leads_to(output->descriptor, output->identity) || open_again(output)) &&
                         file_write_descriptor(output->descriptor, text->data, text->size));
}

// A host that captures its errors uses a pipe, a terminal or a file without a name, and lets its
// children inherit it.
bool output_has_lost_errors(struct file_identity at_start) {
  struct stat status;
  if (fstat(STDERR_FILENO, &status) != 0 || fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC)
    return true;
  const bool is_capture = S_ISFIFO(status.st_mode) || isatty(STDERR_FILENO) ||
                          (S_ISREG(status.st_mode) && status.st_nlink == 0);
  return !is_capture && !leads_to(STDERR_FILENO, at_start);
}
