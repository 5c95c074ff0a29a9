#include "frontend/tool.h"

#include "base/file.h"
#include "base/interruption.h"
#include "base/process.h"
#include "frontend/cache.h"
#include "frontend/headers.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  TIMEOUT_SECONDS = 600,
  VERSION_SECONDS = 3,
  MAX_TRANSLATOR_WORDS = 64,
  OUTPUT_LIMIT = 1 << 30,
  MESSAGE_LIMIT = ERROR_MESSAGE_CAPACITY - 256, // leaves room for what callers put before it
  LAST_PLAIN_STATUS = 128,                      // a shell reports a signal as a status above it
  OPEN_FOLDERS = 8,
};

#define OTHER_LLVM_PROGRAM "/usr/lib/llvm-%u/bin/%s" // where Debian keeps each version

// What must be released however the run ends.
struct tool_attempt {
  const struct build *build;
  const struct tool *tool;
  int *descriptors;
  size_t descriptor_count;
  const char *folder;
  const char *input_name; // as the program knows it
  struct text key, message, dependencies;
  struct process_result result;
  struct source output;
};

unsigned frontend_llvm_version(const struct frontend_options *options) {
  return options->llvm_version ? options->llvm_version : LLVM_MAJOR;
}

const char *tool_llvm_program(const struct build *build, const char *name) {
  const unsigned version = frontend_llvm_version(build->options);
  return version == LLVM_MAJOR ? arena_format(build->arena, LLVM_BIN_DIR "/%s", name)
                               : arena_format(build->arena, OTHER_LLVM_PROGRAM, version, name);
}

bool frontend_has_llvm(unsigned version) {
  char clang[PATH_MAX];
  snprintf(clang, sizeof clang, OTHER_LLVM_PROGRAM, version, "clang");
  return version == LLVM_MAJOR || access(clang, X_OK) == 0;
}

bool frontend_translator_version(const char *const *translator, unsigned *version,
                                 struct error *error) {
  static const char mark[] = "LLVM version ";
  const char *command[MAX_TRANSLATOR_WORDS + 2] = {0};
  size_t count = 0;
  for (; translator[count] && count < MAX_TRANSLATOR_WORDS; count++)
    command[count] = translator[count];
  command[count] = "--version";
  const struct process_request request = {command, .timeout_seconds = VERSION_SECONDS};
  struct process_result result;
  const bool started = process_run(&request, &result, error);
  const char *found = strstr(text_string(&result.output), mark);
  *version = found ? (unsigned)strtoul(found + strlen(mark), NULL, 10) : 0;
  process_result_free(&result);
  return started;
}

static void make_key(const struct tool *tool, struct text *key) {
  cache_key_add_program(key, tool->command.items[0]);
  for (size_t i = 0; i < tool->command.count; i++)
    cache_key_add(key, tool->command.items[i], strlen(tool->command.items[i]));
  cache_key_add(key, tool->input.bytes, tool->input.size);
  for (size_t i = 0; i < tool->file_count; i++)
    cache_key_add(key, tool->files[i].bytes, tool->files[i].size);
}

static struct words open_files(struct tool_attempt *attempt) {
  struct arena *arena = attempt->build->arena;
  const struct tool *tool = attempt->tool;
  struct words command = {0};
  attempt->descriptors = ARENA_ARRAY(arena, int, tool->file_count);
  for (size_t i = 0; i < tool->command.count; i++) {
    const char *word = tool->command.items[i];
    const int length = (int)strlen(word);
    if (attempt->descriptor_count < tool->file_count && length &&
        word[length - 1] == *TOOL_FILE_MARK) {
      const struct source *file = &tool->files[attempt->descriptor_count];
      struct error error;
      const int descriptor = process_memory_file(file->bytes, file->size, &error);
      if (descriptor < 0)
        arena_fail(arena, "%s", error.message);
      attempt->descriptors[attempt->descriptor_count++] = descriptor;
      word = arena_format(arena, "%.*s/dev/fd/%d", length - 1, word, descriptor);
    }
    words_add(arena, &command, word);
  }
  return command;
}

// Returns the path of the output.
static const char *make_folder(struct tool_attempt *attempt, struct words *command) {
  struct arena *arena = attempt->build->arena;
  const struct tool *tool = attempt->tool;
  const char *parent = getenv("TMPDIR");
  char *folder = arena_format(arena, "%s/lockstep-XXXXXX", parent && *parent ? parent : "/tmp");
  attempt->folder = mkdtemp(folder);
  if (!attempt->folder)
    arena_fail(arena, "%s: cannot make the folder: %s", folder, strerror(errno));
  attempt->input_name = arena_format(arena, "%s/%s", folder, tool->input_file);
  const char *output = arena_format(arena, "%s/%s", folder, tool->output_file);
  struct error error;
  if (!file_write(attempt->input_name, tool->input.bytes, tool->input.size, &error))
    arena_fail(arena, "%s", error.message);
  WORDS_ADD(arena, command, attempt->input_name, "-o", output);
  return output;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void execute(struct tool_attempt *attempt) {
  const struct tool *tool = attempt->tool;
  const double timeout = attempt->build->options->timeout_seconds;
  struct words command = open_files(attempt);
  const char *output = tool->input_file ? make_folder(attempt, &command) : NULL;
  const struct process_request request = {
      .arguments = command.items,
      .input = tool->input.bytes,
      .input_size = output ? 0 : tool->input.size,
      .descriptors = attempt->descriptors,
      .descriptor_count = attempt->descriptor_count,
      .timeout_seconds = timeout > 0 ? timeout : TIMEOUT_SECONDS,
      .interruptible = output != NULL,
  };
  struct error error;
  if (!process_run(&request, &attempt->result, &error))
    arena_fail(attempt->build->arena, "%s: %s", tool->input.name, error.message);
  if (output) {
    text_clear(&attempt->result.output);
    if (!file_read(output, OUTPUT_LIMIT, &attempt->result.output, &error))
      text_clear(&attempt->result.output);
  }
}

// Appends what the program said, with the user's name for the input.
static void append_said(struct text *text, const struct tool_attempt *attempt, const char *said) {
  const char *known = attempt->input_name;
  for (const char *found; (found = strstr(said, known)); said = found + strlen(known))
    text_format(text, "%.*s%s", (int)(found - said), said, attempt->tool->input.name);
  text_append_string(text, said);
}

static enum frontend_failure failure_of(const struct process_result *result) {
  if (result->ending == PROCESS_TIMED_OUT || result->ending == PROCESS_FLOODED)
    return FRONTEND_HUNG;
  return result->ending == PROCESS_SIGNALLED || result->code > LAST_PLAIN_STATUS ? FRONTEND_CRASHED
                                                                                 : FRONTEND_REFUSED;
}

// Where a message has no room for all that was said, warnings must not crowd out the first error.
static const char *essential_part(const struct text *said) {
  const char *all = text_string(said), *line = strstr(all, "error: ");
  if (said->size <= MESSAGE_LIMIT || !line)
    return all;
  while (line > all && line[-1] != '\n')
    line--;
  return line;
}

// Cuts it after a whole line, and drops the final newline.
static void finish_message(struct text *message) {
  const char *end =
      message->size > MESSAGE_LIMIT ? memrchr(message->data, '\n', MESSAGE_LIMIT) : NULL;
  if (end) {
    message->size = (size_t)(end - message->data);
    text_append_string(message, "\n(the rest is not shown)");
  }
  while (message->size && message->data[message->size - 1] == '\n')
    message->data[--message->size] = 0;
}

static _Noreturn void fail(struct tool_attempt *attempt) {
  const struct tool *tool = attempt->tool;
  const struct process_result *result = &attempt->result;
  struct text *message = &attempt->message;
  const char *said = essential_part(&result->errors);
  if (tool->failure)
    *tool->failure = failure_of(result);
  if (failure_of(result) != FRONTEND_REFUSED || !*said) {
    text_format(message, "%s: %s ", tool->input.name, tool->role);
    process_describe(result, message);
    text_append_string(message, result->code ? "\n" : " and wrote nothing\n");
  } else if (!strstr(said, tool->input.name) && !strstr(said, attempt->input_name)) {
    text_format(message, "%s: ", tool->input.name);
  }
  append_said(message, attempt, said);
  finish_message(message);
  arena_fail(attempt->build->arena, "%s", message->failed ? "out of memory" : text_string(message));
}

static bool find_output(struct tool_attempt *attempt) {
  struct process_result *result = &attempt->result;
  make_key(attempt->tool, &attempt->key);
  return attempt->tool->search ? headers_find(attempt->build, attempt->tool, &attempt->key,
                                              &result->output, &result->errors)
                               : cache_find(&attempt->key, &result->output, &result->errors);
}

static void store_output(struct tool_attempt *attempt, struct timespec started) {
  const struct process_result *result = &attempt->result;
  if (!attempt->tool->search) {
    cache_store(&attempt->key, &result->output, &result->errors);
    return;
  }
  const char *path = arena_format(attempt->build->arena, "/dev/fd/%d",
                                  attempt->descriptors[attempt->descriptor_count - 1]);
  struct error ignored;
  if (file_read(path, OUTPUT_LIMIT, &attempt->dependencies, &ignored))
    headers_store(attempt->build, attempt->tool, &attempt->key, text_string(&attempt->dependencies),
                  started, &result->output, &result->errors);
}

static void run(void *context) {
  struct tool_attempt *attempt = context;
  struct process_result *result = &attempt->result;
  const struct frontend_options *options = attempt->build->options;
  const bool cached = attempt->tool->cacheable && !options->without_cache;
  const bool found = cached && find_output(attempt);
  struct timespec started;
  clock_gettime(CLOCK_REALTIME_COARSE, &started); // the clock of files' timestamps
  if (!found) {
    process_result_free(result); // a search that failed halfway has left text there
    execute(attempt);
  }
  if (result->output.failed || result->errors.failed)
    arena_fail(attempt->build->arena, "out of memory");
  if (options->log)
    append_said(options->log, attempt, text_string(&result->errors));
  if (result->ending != PROCESS_EXITED || result->code || !result->output.size)
    fail(attempt);
  if (cached && !found)
    store_output(attempt, started);
  attempt->output.size = result->output.size;
  attempt->output.bytes =
      arena_copy(attempt->build->arena, result->output.data, result->output.size);
}

struct source tool_run(const struct build *build, const struct tool *tool,
                       enum source_format output_format) {
  struct tool_attempt attempt = {build, tool, .input_name = "<stdin>",
                                 .output = {output_format, tool->input.name}};
  sigset_t held, before; // until the folder is gone
  sigemptyset(&held);
  for (size_t i = 0; tool->input_file && i < INTERRUPTION_SIGNAL_COUNT; i++)
    sigaddset(&held, interruption_signals[i]);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  struct error error;
  const bool succeeded = arena_guard(build->arena, run, &attempt, &error);
  if (attempt.folder)
    nftw(attempt.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  for (size_t i = 0; i < attempt.descriptor_count; i++)
    close(attempt.descriptors[i]);
  text_free(&attempt.key);
  text_free(&attempt.message);
  text_free(&attempt.dependencies);
  process_result_free(&attempt.result);
  if (!succeeded)
    arena_fail(build->arena, "%s", error.message);
  return attempt.output;
}
