#include "base/process.h"

#include "base/file.h"
#include "base/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, DEFAULT_OUTPUT_LIMIT = 1 << 30, CANNOT_START = 127 };

// Each pair is a pipe's reading and writing end.
struct channels {
  int input;
  int output[2], errors[2];
  int failure[2]; // carries errno if the program cannot be started
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void close_once(int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
  *descriptor = -1;
}

// A host may have closed its standard streams, and the child's must not land on our descriptors.
static bool move_above_streams(int *descriptor) {
  if (*descriptor >= 0 && *descriptor <= STDERR_FILENO) {
    const int moved = fcntl(*descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(*descriptor);
    *descriptor = moved;
  }
  return *descriptor >= 0;
}

static bool open_pipe(int ends[2]) {
  return pipe2(ends, O_CLOEXEC) == 0 && move_above_streams(&ends[0]) &&
         move_above_streams(&ends[1]);
}

int process_memory_file(const void *bytes, size_t size, struct error *error) {
  int file = memfd_create("lockstep", MFD_CLOEXEC);
  if (move_above_streams(&file) && file_write_descriptor(file, bytes, size) &&
      lseek(file, 0, SEEK_SET) == 0)
    return file;
  error_set(error, "cannot make a file in memory: %s", strerror(errno));
  close_once(&file);
  return -1;
}

// It shares the parent's memory until exec, so none of the parent's handlers may run in it.
static _Noreturn void become_program(const struct process_request *request,
                                     const struct channels *channels, pid_t parent) {
  const struct sigaction by_default = {.sa_handler = SIG_DFL};
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
        (action.sa_handler != SIG_IGN || number == SIGPIPE))
      sigaction(number, &by_default, NULL);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(CANNOT_START);
  dup2(channels->input, STDIN_FILENO);
  dup2(channels->output[1], STDOUT_FILENO);
  dup2(channels->errors[1], STDERR_FILENO);
  for (size_t i = 0; i < request->descriptor_count; i++)
    fcntl(request->descriptors[i], F_SETFD, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  execvp(request->arguments[0], (char *const *)request->arguments);
  const int cause = errno;
  _exit(write(channels->failure[1], &cause, sizeof cause) < 0 ? 1 : CANNOT_START);
}

// fork would copy the page tables of a host that may have gigabytes mapped, and posix_spawn cannot
// ask for the child to end with its parent.
static __attribute__((noinline)) pid_t spawn(const struct process_request *request,
                                             const struct channels *channels) {
  const pid_t parent = getpid();
  const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (child == 0)
    become_program(request, channels, parent);
  return child;
}

// Returns the child, or -1 with errno set.
static pid_t start(const struct process_request *request, struct channels *channels) {
  if (!open_pipe(channels->output) || !open_pipe(channels->errors) || !open_pipe(channels->failure))
    return -1;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pid_t child = spawn(request, channels);
  int cause = errno;
  close_once(&channels->output[1]);
  close_once(&channels->errors[1]);
  close_once(&channels->failure[1]);
  if (child > 0 && read(channels->failure[0], &cause, sizeof cause) > 0) {
    waitpid(child, NULL, 0);
    child = -1;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return child;
}

// False at the stream's end.
static bool read_some(int descriptor, struct text *text) {
  char piece[READ_SIZE];
  const ssize_t count = read(descriptor, piece, sizeof piece);
  if (count > 0)
    text_append(text, piece, (size_t)count);
  return count > 0 || (count < 0 && errno == EINTR);
}

static enum process_ending collect(const struct process_request *request,
                                   const struct channels *channels, double deadline,
                                   struct process_result *result) {
  const size_t limit = request->output_limit ? request->output_limit : DEFAULT_OUTPUT_LIMIT;
  struct pollfd streams[] = {{channels->output[0], POLLIN, 0}, {channels->errors[0], POLLIN, 0}};
  struct text *const texts[] = {&result->output, &result->errors};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (deadline && (now() > deadline || (request->interruptible && interruption_is_pending())))
      return PROCESS_TIMED_OUT;
    if (request->cancelled && atomic_load(request->cancelled))
      return PROCESS_TIMED_OUT;
    if (poll(streams, 2, request->cancelled ? 2 : deadline ? 50 : -1) <= 0)
      continue;
    for (size_t i = 0; i < 2; i++) {
      if (streams[i].revents && !read_some(streams[i].fd, texts[i]))
        streams[i].fd = -1;
      if (texts[i]->failed || texts[i]->size > limit)
        return PROCESS_FLOODED;
    }
  }
  return PROCESS_EXITED;
}

// False if the deadline came first. If the host reaps all children itself, the status stays 0.
static bool await(pid_t child, double deadline, int *status) {
  for (useconds_t pause = 50;; pause = pause < 20000 ? pause * 2 : pause) {
    const pid_t ended = waitpid(child, status, deadline ? WNOHANG : 0);
    if (ended > 0 || (ended < 0 && errno != EINTR))
      return true;
    if (deadline && now() > deadline)
      return false;
    usleep(pause);
  }
}

static char *put_number(char *end, int number) {
  if (number >= 10)
    end = put_number(end, number / 10);
  *end = (char)('0' + number % 10);
  return end + 1;
}

static void end_tree(int process) {
  kill(process, SIGSTOP); // so that it starts no more
  process_end_descendants(process);
  kill(process, SIGKILL);
}

void process_end_descendants(int process) {
  char path[64], list[4096];
  char *task = stpcpy(put_number(stpcpy(path, "/proc/"), process), "/task/");
  stpcpy(put_number(task, process), "/children");
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  const ssize_t size = read(file, list, sizeof list);
  close(file);
  int child = 0;
  for (ssize_t i = 0; i < size; i++) {
    if (list[i] == ' ' && child > 0)
      end_tree(child);
    child = list[i] == ' ' ? 0 : child * 10 + (list[i] - '0');
  }
}

static void finish(const struct process_request *request, const struct channels *channels,
                   pid_t child, struct process_result *result) {
  const double deadline = request->timeout_seconds > 0 ? now() + request->timeout_seconds : 0;
  int status = 0;
  result->ending = collect(request, channels, deadline, result);
  if (result->ending == PROCESS_EXITED && !await(child, deadline, &status))
    result->ending = PROCESS_TIMED_OUT;
  if (result->ending != PROCESS_EXITED) {
    end_tree(child);
    await(child, 0, &status);
  } else if (WIFSIGNALED(status)) {
    result->ending = PROCESS_SIGNALLED;
  }
  result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_run(const struct process_request *request, struct process_result *result,
                 struct error *error) {
  *result = (struct process_result){0};
  struct channels channels = {process_memory_file(request->input, request->input_size, error),
                              {-1, -1},
                              {-1, -1},
                              {-1, -1}};
  if (channels.input < 0)
    return false;
  const pid_t child = start(request, &channels);
  if (child < 0)
    error_set(error, "cannot run %s: %s", request->arguments[0], strerror(errno));
  else
    finish(request, &channels, child, result);
  close_once(&channels.input);
  for (size_t end = 0; end < 2; end++) {
    close_once(&channels.output[end]);
    close_once(&channels.errors[end]);
    close_once(&channels.failure[end]);
  }
  return child > 0;
}

void process_describe(const struct process_result *result, struct text *text) {
  const char *signal_name = sigabbrev_np(result->code);
  switch (result->ending) {
  case PROCESS_EXITED: text_format(text, "exited with status %d", result->code); break;
  case PROCESS_SIGNALLED:
    text_format(text, "was ended by SIG%s", signal_name ? signal_name : "RT");
    break;
  case PROCESS_TIMED_OUT: text_append_string(text, "did not end in time"); break;
  case PROCESS_FLOODED: text_append_string(text, "wrote too much"); break;
  }
}

void process_result_free(struct process_result *result) {
  text_free(&result->output);
  text_free(&result->errors);
}
