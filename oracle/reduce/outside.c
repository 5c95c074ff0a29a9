// llvm-reduce and spirv-reduce ask a test program about each candidate. Ours is a line of shell
// that passes the file's name over a socket, so that the judge stays in this process with its
// request.
#include "base/file.h"
#include "base/process.h"
#include "frontend/tool.h"
#include "oracle/reduce/candidates.h"
#include "spirv/module.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEST_SOCKET = 9, OPEN_FOLDERS = 8, CANNOT_START = 127 };

static const char test_script[] =
    "#!/bin/sh\nprintf '%s\\n' \"$1\" >&9\nread -r status <&9\nexit \"${status:-1}\"\n";

// The passes that keep calling conventions, attributes and the target. Without those a module may
// be wrong in ways that no engine sees.
static const char *const llvm_passes[] = {"function-bodies",
                                          "functions",
                                          "strip-debug-info",
                                          "global-variables",
                                          "basic-blocks",
                                          "simplify-conditionals-true",
                                          "simplify-conditionals-false",
                                          "simplify-cfg",
                                          "instructions",
                                          "operands-zero",
                                          "operands-one",
                                          "operands-skip",
                                          "simplify-instructions",
                                          "arguments",
                                          "metadata"};

struct outside {
  struct judge *judge;
  const struct frontend_options *options; // for llvm-reduce, or NULL
  const struct text *input;
  struct arena *arena;
  const char *folder;
};

static _Noreturn void become_reducer(const char *folder, const char *const *command, int socket) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nothing = open("/dev/null", O_RDWR);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    dup2(nothing, stream);
  if (dup2(socket, TEST_SOCKET) >= 0 && fcntl(TEST_SOCKET, F_SETFD, 0) == 0 && chdir(folder) == 0 &&
      setenv("TMPDIR", ".", true) == 0)
    execvp(command[0], (char *const *)command);
  _exit(CANNOT_START);
}

// Until the reducer ends or the judge stops.
static void answer_tests(const struct outside *outside, int socket) {
  struct judge *judge = outside->judge;
  char name[PATH_MAX], path[2 * PATH_MAX];
  for (ssize_t size; !judge->has_stopped && (size = read(socket, name, sizeof name)) > 0;) {
    struct text candidate = {0};
    struct error ignored;
    snprintf(path, sizeof path, "%s/%.*s", *name == '/' ? "" : outside->folder, (int)size - 1,
             name);
    const bool is_kept =
        file_read(path, SPIRV_SIZE_LIMIT, &candidate, &ignored) && judge->keeps(judge, &candidate);
    text_free(&candidate);
    send(socket, is_kept ? "0\n" : "1\n", 2, MSG_NOSIGNAL);
  }
}

static void run_reducer(const struct outside *outside, const char *const *command) {
  int ends[2], status = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    arena_fail(outside->arena, "cannot run %s: %s", command[0], strerror(errno));
  const pid_t child = fork();
  if (child == 0)
    become_reducer(outside->folder, command, ends[1]);
  close(ends[1]);
  if (child > 0) {
    answer_tests(outside, ends[0]);
    if (outside->judge->has_stopped)
      kill(child, SIGKILL);
  }
  close(ends[0]);
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (child < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_START))
    arena_fail(outside->arena, "cannot run %s", command[0]);
  if (status && !outside->judge->has_stopped)
    arena_fail(outside->arena, "%s failed", command[0]);
}

// Each version of llvm-reduce has some of them.
static const char *choose_llvm_passes(struct arena *arena, const char *reducer) {
  const struct process_request request = {
      (const char *const[]){reducer, "--print-delta-passes", NULL}};
  struct process_result result;
  struct error ignored; // running it will fail too
  bool is_known[COUNT_OF(llvm_passes)];
  process_run(&request, &result, &ignored);
  text_append_string(&result.errors, text_string(&result.output));
  for (size_t i = 0; i < COUNT_OF(llvm_passes); i++) {
    char line[NAME_MAX];
    snprintf(line, sizeof line, " %s\n", llvm_passes[i]);
    is_known[i] = strstr(text_string(&result.errors), line);
    snprintf(line, sizeof line, " %s ", llvm_passes[i]);
    is_known[i] |= strstr(text_string(&result.errors), line) != NULL;
  }
  process_result_free(&result);
  const char *list = "";
  for (size_t i = 0; i < COUNT_OF(llvm_passes); i++)
    if (is_known[i])
      list = arena_format(arena, "%s%s%s", list, *list ? "," : "", llvm_passes[i]);
  return arena_format(arena, "--delta-passes=%s", list);
}

static const char *write_file(const struct outside *outside, const char *name, const void *bytes,
                              size_t size) {
  const char *path = arena_format(outside->arena, "%s/%s", outside->folder, name);
  struct error error;
  if (!file_write(path, bytes, size, &error))
    arena_fail(outside->arena, "%s", error.message);
  return path;
}

static void reduce(void *context) {
  struct outside *outside = context;
  struct arena *arena = outside->arena;
  const char *parent = getenv("TMPDIR");
  char *folder = arena_format(arena, "%s/lockstep-XXXXXX", parent && *parent ? parent : "/tmp");
  outside->folder = mkdtemp(folder);
  if (!outside->folder)
    arena_fail(arena, "%s: cannot make the folder: %s", folder, strerror(errno));
  chmod(write_file(outside, "test", test_script, strlen(test_script)), S_IRWXU);
  const char *input = outside->options ? "input.ll" : "input.spv";
  write_file(outside, input, outside->input->data, outside->input->size);
  struct words command = {0};
  if (outside->options) {
    const char *reducer =
        tool_llvm_program(&(struct build){arena, outside->options}, "llvm-reduce");
    WORDS_ADD(arena, &command, reducer, "--test=./test", choose_llvm_passes(arena, reducer), input);
  } else {
    WORDS_ADD(arena, &command, "spirv-reduce", "--step-limit=100000", input, "-o", "output.spv",
              "--", "./test");
  }
  run_reducer(outside, command.items);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static bool reduce_in_folder(struct outside outside, struct error *error) {
  outside.arena = arena_create();
  const bool is_done = outside.arena ? arena_guard(outside.arena, reduce, &outside, error)
                                     : error_out_of_memory(error);
  if (outside.folder)
    nftw(outside.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  arena_destroy(outside.arena);
  return is_done;
}

bool outside_reduce_llvm(struct judge *judge, const struct frontend_options *options,
                         struct error *error) {
  return reduce_in_folder((struct outside){judge, options, &judge->best}, error);
}

bool outside_reduce_spirv(struct judge *judge, const struct text *binary, struct error *error) {
  return reduce_in_folder((struct outside){judge, NULL, binary}, error);
}
