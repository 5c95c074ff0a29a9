#include "host/opencl/interrupt.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum {
  GRACE_MILLISECONDS = 1000, // for a program that handles the signal, and may want to finish
  STOP_MILLISECONDS = 2000,  // for kernels to stop and report
};

// A signal handler has no other way to reach these.
static struct {
  struct reporter *reporter;
  struct sigaction program_action;
  pid_t process;
  sem_t arrived;
  atomic_bool is_fatal;
} watch;

static void handle(int number, siginfo_t *information, void *context) {
  const int saved_errno = errno;
  const struct sigaction *action = &watch.program_action;
  const bool stops_kernels = getpid() == watch.process && watch.reporter->running;
  if (stops_kernels) {
    watch.is_fatal = action->sa_handler == SIG_DFL;
    sem_post(&watch.arrived);
  }
  errno = saved_errno;
  if (action->sa_handler != SIG_DFL && (action->sa_flags & SA_SIGINFO)) {
    action->sa_sigaction(number, information, context);
  } else if (action->sa_handler != SIG_DFL) {
    action->sa_handler(number);
  } else if (!stops_kernels && !watch.is_fatal) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

// Whether a launch is still running after that long, with no new one begun.
static bool launch_outlasts(const struct reporter *reporter, int milliseconds) {
  const uint64_t launches = reporter->launches;
  for (int waited = 0; waited < milliseconds; waited++) {
    if (!reporter->running || reporter->launches != launches)
      return false;
    usleep(1000);
  }
  return true;
}

static void *stop_kernels(void *context) {
  struct reporter *reporter = context;
  for (;;) {
    if (sem_wait(&watch.arrived) != 0 ||
        (!watch.is_fatal && !launch_outlasts(reporter, GRACE_MILLISECONDS)))
      continue;
    reporter->cancels_launches = true;
    for (int waited = 0; reporter->running && waited < STOP_MILLISECONDS; waited++)
      usleep(1000);
    if (watch.is_fatal) {
      signal(SIGINT, SIG_DFL);
      sigset_t interrupt;
      sigemptyset(&interrupt);
      sigaddset(&interrupt, SIGINT);
      pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
      raise(SIGINT);
    }
    reporter->cancels_launches = reporter->exiting;
  }
  return NULL;
}

// Signals are the host's to take.
static bool start_thread(struct reporter *reporter) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  const bool has_started = pthread_create(&thread, NULL, stop_kernels, reporter) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (has_started)
    pthread_detach(thread);
  return has_started;
}

void interrupt_watch(struct reporter *reporter) {
  static atomic_flag is_watching = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_watching) ||
      sigaction(SIGINT, NULL, &watch.program_action) != 0 ||
      watch.program_action.sa_handler == SIG_IGN)
    return;
  watch.reporter = reporter;
  watch.process = getpid();
  struct sigaction action = watch.program_action;
  action.sa_flags |= action.sa_handler == SIG_DFL ? SA_SIGINFO | SA_RESTART : SA_SIGINFO;
  action.sa_sigaction = handle;
  if (sem_init(&watch.arrived, 0, 0) == 0 && start_thread(reporter))
    sigaction(SIGINT, &action, NULL);
}

void interrupt_wait_if_fatal(void) {
  while (watch.is_fatal && getpid() == watch.process)
    pause();
}
