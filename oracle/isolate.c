#include "oracle/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 100 };

static _Noreturn void be_child(const struct isolate_request *request, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  const int status = request->work(request->context);
  fflush(NULL);
  _exit(status);
}

// Sleeps until the child ends, or for one tick.
static bool has_ended(const struct isolate_request *request, int lifeline) {
  struct pollfd end = {.fd = lifeline, .events = POLLIN};
  if (request->held_lock)
    pthread_mutex_unlock(request->held_lock);
  const bool ended = poll(&end, 1, TICK_MILLISECONDS) > 0;
  if (request->held_lock)
    pthread_mutex_lock(request->held_lock);
  return ended;
}

// The child holds the other end of `lifeline`, which closes when it ends. False if it hangs.
static bool watch(const struct isolate_request *request, int lifeline) {
  unsigned last_beat = 0, still_ticks = 0;
  while (!has_ended(request, lifeline)) {
    if (request->waiting)
      request->waiting(request->context);
    if (!request->heartbeat)
      continue;
    const unsigned beat = atomic_load(request->heartbeat);
    still_ticks = beat == last_beat ? still_ticks + 1 : 0;
    last_beat = beat;
    if (still_ticks * (TICK_MILLISECONDS / 1000.0) > request->timeout_seconds)
      return false;
  }
  return true;
}

bool isolate_run(const struct isolate_request *request, struct isolate_result *result,
                 struct error *error) {
  int lifeline[2];
  if (pipe2(lifeline, O_CLOEXEC) != 0)
    return error_set(error, "cannot start a child process: %s", strerror(errno));
  fflush(NULL); // or the child would write the buffers again
  const pid_t parent = getpid(), child = fork();
  if (child == 0)
    be_child(request, parent);
  const int cause = errno;
  close(lifeline[1]);
  const bool ended = child < 0 || watch(request, lifeline[0]);
  close(lifeline[0]);
  if (child < 0)
    return error_set(error, "cannot start a child process: %s", strerror(cause));

  if (!ended)
    kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!ended)
    *result = (struct isolate_result){PROCESS_TIMED_OUT, 0};
  else if (WIFSIGNALED(status))
    *result = (struct isolate_result){PROCESS_SIGNALLED, WTERMSIG(status)};
  else
    *result = (struct isolate_result){PROCESS_EXITED, WEXITSTATUS(status)};
  return true;
}

bool isolate_read_output(int file, struct text *output) {
  char block[1 << 14];
  for (off_t offset = 0; !output->failed;) {
    const ssize_t size = pread(file, block, sizeof block, offset);
    if (size <= 0)
      return size == 0;
    text_append(output, block, size);
    offset += size;
  }
  return false;
}

void *isolate_share(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void isolate_unshare(void *memory, size_t size) {
  if (memory)
    munmap(memory, size);
}
