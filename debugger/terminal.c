// Reads commands from a terminal or a script, and prints their answers.
#include "debugger/debugger.h"

#include "base/file.h"
#include "base/printable.h"
#include "debugger/console/console.h"

#include <dlfcn.h>
#include <editline/readline.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char PROMPT[] = "(lockstep) ";

// libedit is loaded only for a terminal, since linking it would slow the start of every run.
struct editor {
  __typeof__(readline) *read_line;
  __typeof__(add_history) *remember;
};

// A signal handler has no other way to reach it.
static _Atomic(struct session *) running_session;

static void interrupt(int number) {
  (void)number;
  struct session *session = running_session;
  if (session)
    session->is_interrupted = true;
}

static char *complete(const char *prefix, int index) {
  const char *name = console_complete(prefix, (size_t)index);
  return name ? strdup(name) : NULL;
}

static struct editor load_editor(void) {
  void *library = dlopen("libedit.so.2", RTLD_NOW);
  if (!library)
    library = dlopen("libedit.so.0", RTLD_NOW); // its name outside Debian
  if (!library)
    return (struct editor){0};
  (void)setlocale(LC_CTYPE, "");
  __typeof__(rl_completion_entry_function) *completer =
      dlsym(library, "rl_completion_entry_function");
  if (completer)
    *completer = (__typeof__(*completer))complete;
  return (struct editor){(__typeof__(readline) *)dlsym(library, "readline"),
                         (__typeof__(add_history) *)dlsym(library, "add_history")};
}

// NULL at the end of the input. The caller frees the line.
static char *read_command(const struct editor *editor, bool is_terminal) {
  if (editor->read_line && editor->remember) {
    char *line = editor->read_line(PROMPT);
    if (line && *line)
      editor->remember(line);
    return line;
  }
  if (is_terminal)
    fputs(PROMPT, stderr);
  char *line = NULL;
  if (getline(&line, &(size_t){0}, stdin) >= 0) {
    line[strcspn(line, "\n")] = 0;
    return line;
  }
  free(line);
  return NULL;
}

// A command that fails ends nothing, as in gdb. False if the job cannot be run, or the output
// cannot be written.
static bool execute(struct console *console, const char *line, struct error *error) {
  console->session->is_interrupted = false;
  const bool has_succeeded = console_execute(console, line);
  struct text shown = {0};
  printable_append_lines(&shown, text_string(&console->output));
  text_clear(&console->output);
  const bool is_written = file_write("-", shown.data, shown.size, error);
  text_free(&shown);
  if (console->session->has_failed)
    return error_set(error, "%s", console->error.message);
  if (!has_succeeded)
    printable_report("error: %s\n", console->error.message);
  return is_written;
}

static bool converse(struct console *console, bool runs_once, struct error *error) {
  const bool is_terminal = isatty(STDIN_FILENO);
  const struct editor editor =
      is_terminal && isatty(STDOUT_FILENO) ? load_editor() : (struct editor){0};
  bool is_going = !runs_once || execute(console, "start", error);
  char *last = NULL;
  while (is_going && !console->has_quit &&
         !(runs_once && console->session->stop.reason == STOP_END)) {
    char *line = read_command(&editor, is_terminal);
    if (!line) {
      fputs(is_terminal ? "\n" : "", stderr);
      break;
    }
    if (is_terminal && !*line && console->may_repeat) {
      free(line);
    } else {
      free(last);
      last = line;
    }
    is_going = execute(console, last ? last : "", error);
  }
  free(last);
  return is_going;
}

bool debugger_run_terminal(const struct debuggee *debuggee, struct debugging *debugging,
                           struct error *error) {
  struct console console = {session_create(debuggee, error)};
  if (!console.session)
    return false;
  // Ctrl-C stops the kernel for a person, and ends a script.
  struct sigaction before;
  const struct sigaction interrupting = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
  running_session = console.session;
  sigaction(SIGINT, isatty(STDIN_FILENO) ? &interrupting : NULL, &before);
  const bool has_succeeded = converse(&console, debugging->runs_once, error);
  sigaction(SIGINT, &before, NULL);
  running_session = NULL;

  const struct replay *replay = console.session->replay;
  debugging->has_finished = console.session->stop.reason == STOP_END && replay_has_finished(replay);
  debugging->has_found_any = replay_has_found_any(replay);
  session_destroy(console.session);
  text_free(&console.output);
  return has_succeeded;
}
