// A child that was cloned with no exit signal is hidden from its parent's wait(), but only until it
// calls exec. So a supervisor stands between the host and the program. It shares the host's memory,
// and takes the place of the calling thread, which sleeps meanwhile.
#include "base/background.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 256 * 1024 };

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern void __tsan_init(void) __attribute__((weak));

struct supervision {
  const struct process_request *request;
  struct process_result *result;
  struct error *error;
  pid_t host;
  bool has_run;
};

static int supervise(void *context) {
  struct supervision *supervision = context;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervision->host)
    return 0;
  close_range(0, UINT_MAX, 0);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  supervision->has_run = process_run(supervision->request, supervision->result, supervision->error);
  return 0;
}

bool background_run(const struct process_request *request, struct process_result *result,
                    struct error *error) {
  if (__tsan_init) // ThreadSanitizer takes every clone for a fork
    return process_run(request, result, error);
  *result = (struct process_result){0};
  error_set(error, "cannot run %s in the background", request->arguments[0]);
  struct supervision supervision = {request, result, error, getpid()};
  _Alignas(16) char stack[STACK_SIZE];
  const pid_t supervisor =
      clone(supervise, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &supervision);
  if (supervisor > 0)
    waitpid(supervisor, NULL, __WCLONE);
  return supervision.has_run;
}
