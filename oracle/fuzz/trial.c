#include "oracle/fuzz/trial.h"

#include "base/random.h"
#include "oracle/replay.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_NAME "generated"

enum { KIND_IS_OPENCL = 1, KIND_IS_OPTIMIZED = 2, KIND_HAS_PIPES = 4 }; // the bits of a kind
enum { FIRST_OPAQUE_LLVM = 17, KEY_LINES = 2, KEY_LENGTH = 200 };

// Edges of the common widths, among numbers with no pattern. Each work-item starts one further on.
static const char *const arguments[] = {
    ("u64:64=0,1,0x9e3779b97f4a7c15,0xffffffffffffffff,5,0x80,0xbf58476d1ce4e5b9,0x7fffffff,2,"
     "0x8000,"
     "0xfffffffffffffff9,0x80000000,31,0x94d049bb133111eb,0x7fffffffffffffff,0xff,0x800000,1000,"
     "0x8000000000000000,0xffffffffffff7fff,0x12345678,64,0xd1b54a32d192ed03"),
    "u64:6144=random",
    "u32:32=iota",
    "pipe:u32:64=iota",
    "pipe:u32:64",
};

enum { PIPE_ARGUMENTS = 2 };
_Static_assert(PROGRAM_ITEMS *PROGRAM_ROW_WORDS == 6144, "`out` has a row for each work-item");

static uint64_t seed_of(const struct fuzz_request *request, uint64_t number) {
  return random_mix(random_mix(request->seed + 1) + number);
}

unsigned trial_kind(const struct fuzz_request *request, uint64_t number) {
  return random_mix(seed_of(request, number)) % PROGRAM_KINDS;
}

struct program *trial_program(struct arena *arena, const struct fuzz_request *request,
                              uint64_t number) {
  const unsigned kind = trial_kind(request, number);
  const enum fuzz_language language = request->language       ? request->language
                                      : kind & KIND_IS_OPENCL ? FUZZ_OPENCL
                                                              : FUZZ_LLVM;
  const struct dialect dialect = {
      .language = language,
      .optimized = language == FUZZ_OPENCL && (kind & KIND_IS_OPTIMIZED),
      .has_pipes =
          language == FUZZ_OPENCL && (kind & KIND_HAS_PIPES) && !(request->without & FEATURE_PIPES),
      .typed_pointers = frontend_llvm_version(&request->frontend) < FIRST_OPAQUE_LLVM,
  };
  struct program *program =
      program_generate(arena, dialect, ~request->without, seed_of(request, number));
  program->number = number;
  return program;
}

const char *trial_suffix(const struct program *program) {
  return program->dialect.language == FUZZ_LLVM ? ".ll" : ".cl";
}

// The caller destroys it.
static struct job *make_job(struct dialect dialect, struct error *error) {
  const struct range range = {1, {PROGRAM_ITEMS, 1, 1}, {PROGRAM_GROUP_SIZE, 1, 1}};
  struct job *job = job_create(NULL, error);
  bool complete = job && job_add_launch(job, NULL, range, error);
  for (size_t i = 0; complete && i < COUNT_OF(arguments) - (dialect.has_pipes ? 0 : PIPE_ARGUMENTS);
       i++)
    complete = job_parse_argument(job, arguments[i], error);
  if (complete)
    return job;
  job_destroy(job);
  return NULL;
}

static bool sort_results(const struct diff_report *report, struct program *const *programs,
                         size_t count, struct diff_result *results) {
  if (!report->results[0].kernel[0] || report->count != count) {
    results[0] = report->results[0];
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const uint64_t number = strtoull(report->results[i].kernel + 1, NULL, 10);
    size_t position = 0;
    while (position + 1 < count && programs[position]->number != number)
      position++;
    results[position] = report->results[i];
  }
  return true;
}

bool trial_run(struct arena *arena, const struct fuzz_request *request,
               struct program *const *programs, size_t count, struct diff_result *results) {
  const struct dialect dialect = programs[0]->dialect;
  const char *text = program_write_module(arena, programs, count);
  const struct source source = {dialect.language == FUZZ_LLVM ? FORMAT_LLVM_TEXT : FORMAT_OPENCL_C,
                                arena_format(arena, MODULE_NAME "%s", trial_suffix(programs[0])),
                                text, strlen(text)};
  struct error error;
  struct job *job = make_job(dialect, &error);
  struct diff_request comparison = {
      .source = &source,
      .frontend = request->frontend,
      .job = job,
      .job_for_each = true,
      .timeout_seconds = request->timeout_seconds,
  };
  comparison.frontend.optimize = dialect.optimized;
  comparison.frontend.without_cache = true;
  comparison.frontend.build_options = "-w";
  struct diff_report report = {0};
  const bool compared = job && diff_run(&comparison, &report, &error);
  const bool each = compared && sort_results(&report, programs, count, results);
  diff_report_free(&report);
  job_destroy(job);
  if (!compared)
    arena_fail(arena, "program %" PRIu64 "%s: %s", programs[0]->number,
               count > 1 ? " and others" : "", error.message);
  return each;
}

static void format_command(struct text *text, const struct program *program,
                           const struct fuzz_request *request, const struct job *job,
                           const char *file) {
  text_append_string(text, "lockstep diff ");
  job_format_word(text, file);
  text_append_string(text, program->dialect.optimized ? " --optimize" : "");
  replay_format_translator(text, &request->frontend);
  text_append_string(text, " ");
  job_format_command(text, job);
}

// Nothing in a comment may end it, or join the next line to it.
static const char *comment(const struct program *program, const char *remark) {
  char *line = arena_format(program->arena, "%s %s",
                            program->dialect.language == FUZZ_LLVM ? ";" : "//", remark);
  for (char *letter = line; *letter; letter++)
    *letter = iscntrl((unsigned char)*letter) || (*letter == '\\' && !letter[1]) ? ' ' : *letter;
  return line;
}

const char *trial_stand_alone(struct program *program, const struct fuzz_request *request,
                              const char *file, const char *remark) {
  struct error error;
  struct job *job = make_job(program->dialect, &error);
  if (!job)
    arena_fail(program->arena, "%s", error.message);
  struct text text = {0};
  format_command(&text, program, request, job, file);
  job_destroy(job);
  const char *command = comment(program, text_string(&text));
  text_free(&text);
  return arena_format(program->arena, "%s\n%s\n%s", comment(program, remark), command,
                      program_write_module(program->arena, &program, 1));
}

// Whether a line is a passing remark, or quotes the program's code.
static bool is_noise(const char *line) {
  return strcasestr(line, "warning:") || strstr(line, "bug report") || strstr(line, "Stack dump") ||
         strstr(line, "Program arguments") || (*line == ' ' && strpbrk(line, "%#"));
}

// Adds the plain words of a line. Names, numbers, paths, and all in brackets or backquotes, vary
// with the program.
static void add_words(const char *line, char key[KEY_LENGTH]) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789/";
  for (int depth = 0; *line;) {
    const char *quote_end = *line == '`' ? strchr(line + 1, '`') : NULL;
    line = quote_end ? quote_end : line;
    const size_t length = strchr("%@", *line) ? strcspn(line, " ") : strspn(line, letters);
    const size_t used = strlen(key);
    if (strchr("(<[{", *line))
      depth++;
    else if (depth && strchr(")>]}", *line))
      depth--;
    else if (!depth && length > 1 && strcspn(line, "%@/0123456789") >= length)
      snprintf(key + used, KEY_LENGTH - used, "%s%.*s", used ? " " : "", (int)length, line);
    line += length ? length : 1;
  }
}

const char *trial_key(struct arena *arena, const struct diff_result *result) {
  if (result->verdict == DIFF_DIFFER)
    return "";
  char *key = arena_allocate(arena, KEY_LENGTH, 1), *rest = arena_string(arena, result->message);
  if (strncmp(rest, MODULE_NAME, strlen(MODULE_NAME)) == 0)
    strsep(&rest, " ");
  for (size_t lines = 0; rest && lines < KEY_LINES;) {
    const char *line = strsep(&rest, "\n");
    if (!is_noise(line)) {
      add_words(line, key);
      lines++;
    }
  }
  return *key ? key : diff_verdict_name(result->verdict);
}
