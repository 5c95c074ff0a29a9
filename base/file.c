#include "base/file.h"

#include "base/interruption.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

static bool fail(const char *path, const char *action, struct error *error) {
  return error_set(error, "%s: cannot %s: %s", path, action, strerror(errno));
}

static bool read_all(int file, const char *path, size_t limit, struct text *contents,
                     struct error *error) {
  struct stat status;
  const size_t start = contents->size;
  const size_t expected = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
  while (expected <= limit && contents->size - start <= limit) {
    const size_t so_far = contents->size - start;
    const size_t wanted = so_far < expected              ? expected - so_far + 1
                          : so_far == expected && so_far ? 1
                                                         : READ_SIZE;
    char *end = text_reserve(contents, wanted);
    if (!end)
      return error_set(error, "%s: out of memory", path);
    const ssize_t count = read(file, end, wanted);
    if (count == 0)
      return true;
    if (count < 0 && errno != EINTR)
      return fail(path, "read", error);
    contents->size += count > 0 ? (size_t)count : 0;
    contents->data[contents->size] = 0;
  }
  return error_set(error, "%s: larger than the limit of %zu bytes", path, limit);
}

bool file_read(const char *path, size_t limit, struct text *contents, struct error *error) {
  if (strcmp(path, "-") == 0)
    return read_all(STDIN_FILENO, "standard input", limit, contents, error);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return fail(path, "open", error);
  const bool complete = read_all(file, path, limit, contents, error);
  close(file);
  return complete;
}

static bool write_all(int file, const char *bytes, size_t size) {
  while (size) {
    const ssize_t count = write(file, bytes, size);
    if (count < 0 && errno != EINTR)
      return false;
    if (count > 0) {
      bytes += count;
      size -= (size_t)count;
    }
  }
  return true;
}

bool file_write_descriptor(int descriptor, const void *bytes, size_t size) {
  sigset_t too_large, before;
  sigemptyset(&too_large);
  sigaddset(&too_large, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &too_large, &before);
  const bool written = write_all(descriptor, bytes, size);
  const int cause = errno;
  if (!written && cause == EFBIG)
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return written;
}

static bool write_parts(int file, const struct file_part *parts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!file_write_descriptor(file, parts[i].bytes, parts[i].size))
      return false;
  return true;
}

static bool write_and_close(int file, const struct file_part *parts, size_t count) {
  if (file < 0)
    return false;
  const bool written = write_parts(file, parts, count);
  return close(file) == 0 && written;
}

static bool give_name(int file, const char *path) {
  char handle[sizeof "/proc/thread-self/fd/2147483647"];
  snprintf(handle, sizeof handle, "/proc/thread-self/fd/%d", file);
  return linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// The file gets its name only once it is whole, so that not even SIGKILL leaves a part of it. Some
// file systems, such as NFS, have no files without names.
static bool write_new(const char *folder, const char *path, const struct stat *old,
                      const struct file_part *parts, size_t count) {
  const int unnamed = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  const int file =
      unnamed >= 0 ? unnamed : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0)
    return false;
  if (old)
    fchmod(file, old->st_mode & 0777);
  const bool written = write_parts(file, parts, count) && (unnamed < 0 || give_name(file, path));
  return close(file) == 0 && written;
}

static bool replace(const char *path, const struct stat *old, const struct file_part *parts,
                    size_t count, struct error *error) {
  char resolved[PATH_MAX], folder[PATH_MAX], temporary[PATH_MAX + 32];
  const char *target = realpath(path, resolved) ? resolved : path; // a link keeps pointing at it
  const char *slash = strrchr(target, '/');
  snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - target) + 1 : 0, target);
  snprintf(temporary, sizeof temporary, "%s/.lockstep-%d", folder, (int)gettid());
  unlink(temporary);
  if (write_new(folder, temporary, old, parts, count)) {
    if (interruption_is_pending())
      errno = EINTR;
    else if (rename(temporary, target) == 0)
      return true;
  }
  fail(path, "write", error);
  unlink(temporary);
  return false;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error) {
  return file_write_parts(path, &(struct file_part){bytes, size}, 1, error);
}

bool file_write_parts(const char *path, const struct file_part *parts, size_t count,
                      struct error *error) {
  if (strcmp(path, "-") == 0)
    return (fflush(stdout) == 0 && write_parts(STDOUT_FILENO, parts, count)) ||
           fail("standard output", "write", error);
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), parts, count) ||
           fail(path, "write", error);

  // Signals wait until the temporary is gone.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const bool replaced = replace(path, exists ? &old : NULL, parts, count, error);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return replaced;
}

bool file_make_folders(const char *path, unsigned mode, struct error *error) {
  char above[PATH_MAX];
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
    mkdir(above, mode);
  }
  struct stat status;
  return mkdir(path, mode) == 0 ||
         (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
         fail(path, "make the folder", error);
}

const char *file_suffix(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && !strchr(dot, '/') ? dot : "";
}

const char *file_own_image(void) {
  static const char anchor = 0;
  Dl_info symbol;
  struct link_map *image = NULL;
  dladdr1(&anchor, &symbol, (void **)&image, RTLD_DL_LINKMAP);
  return image && image->l_name[0] ? image->l_name : "/proc/self/exe";
}

bool file_own_path(const char *relative, struct text *path, struct error *error) {
  const char *name = file_own_image();
  char own[PATH_MAX];
  if (!realpath(name, own))
    return fail(name, "find Lockstep's own files from it", error);
  for (int level = 0; level < 2; level++) {
    char *slash = strrchr(own, '/');
    if (slash)
      *slash = 0;
  }
  text_format(path, "%s/%s", own, relative);
  return !path->failed || error_out_of_memory(error);
}

bool file_check_writable(const char *path, struct error *error) {
  const char *slash = strrchr(path, '/');
  struct text folder = {0};
  text_format(&folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
  const bool is_writable =
      strcmp(path, "-") == 0 || access(path, W_OK) == 0 || access(text_string(&folder), W_OK) == 0;
  if (!is_writable)
    error_set(error, "%s: cannot write: %s", path, strerror(errno));
  text_free(&folder);
  return is_writable;
}
