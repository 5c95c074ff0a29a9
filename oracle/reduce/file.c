#include "oracle/reduce/file.h"

#include "base/file.h"
#include "base/interruption.h"
#include "frontend/tool.h"
#include "oracle/cause.h"
#include "oracle/reduce/candidates.h"
#include "oracle/reduce/reproducer.h"
#include "spirv/write.h"

#include <signal.h>
#include <string.h>
#include <time.h>

struct file_reducer {
  struct judge judge; // first, so that `keeps` finds the rest
  const struct file_reduction *reduction;
  struct diff_request request;
  struct source source; // the request's
  struct diff_result fault;
  struct arena *arena;
  struct text scratch;
  struct text *path;
  time_t deadline;
};

struct reduction_comparison {
  struct arena *arena;
  struct file_reducer *reducer;
  struct diff_report report;
  bool is_same;
};

static void find_same_fault(void *context) {
  struct reduction_comparison *comparison = context;
  struct diff_result *fault = &comparison->reducer->fault;
  for (size_t i = 0; i < comparison->report.count && !comparison->is_same; i++) {
    const struct diff_result *result = &comparison->report.results[i];
    comparison->is_same =
        cause_is_same(comparison->arena, result, fault, comparison->reducer->source.name) &&
        strcmp(result->aspect, fault->aspect) == 0;
    if (comparison->is_same)
      *fault = *result;
  }
}

// Appends SPIR-V of any form in another.
static bool convert_spirv(const struct source *source, enum spirv_form form, struct text *output,
                          struct error *error) {
  struct spirv_module *module = spirv_read(spirv_form_of(source->bytes, source->size), source->name,
                                           source->bytes, source->size, error);
  const bool is_written = module && spirv_write(module, form, output, error);
  spirv_module_destroy(module);
  return is_written;
}

static void point_at(struct file_reducer *reducer, const struct text *text) {
  reducer->source.bytes = text_string(text);
  reducer->source.size = text->size;
}

// A candidate that does not compile, or is undefined, has another verdict or none.
static bool fails_alike(struct file_reducer *reducer) {
  struct reduction_comparison comparison = {arena_create(), reducer};
  struct error ignored;
  if (comparison.arena && diff_run(&reducer->request, &comparison.report, &ignored))
    arena_guard(comparison.arena, find_same_fault, &comparison, &ignored);
  diff_report_free(&comparison.report);
  arena_destroy(comparison.arena);
  return comparison.is_same;
}

static void show_progress(const struct file_reducer *reducer) {
  size_t lines = 0;
  for (const char *next = text_string(&reducer->judge.best); (next = strchr(next, '\n')); next++)
    lines++;
  if (reducer->reduction->progress)
    reducer->reduction->progress(reducer->reduction->context, lines);
}

static bool keeps(struct judge *judge, const struct text *candidate) {
  struct file_reducer *reducer = (struct file_reducer *)judge;
  judge->has_stopped |= time(NULL) >= reducer->deadline || interruption_is_pending();
  if (judge->has_stopped)
    return false;
  show_progress(reducer);
  struct text text = {0};
  struct error ignored;
  point_at(reducer, candidate);
  bool is_text = true;
  if (spirv_is_binary(candidate->data, candidate->size))
    is_text = convert_spirv(&reducer->source, SPIRV_FORM_ASSEMBLY, &text, &ignored);
  else
    text_append(&text, candidate->data, candidate->size);
  point_at(reducer, &text);
  const bool is_kept = is_text && !text.failed && fails_alike(reducer);
  text_free(is_kept ? &judge->best : &text);
  if (is_kept)
    judge->best = text;
  return is_kept;
}

static void read_as_text(struct file_reducer *reducer) {
  struct source *source = &reducer->source;
  struct error error;
  if (source_is_spirv(source)) {
    if (!convert_spirv(source, SPIRV_FORM_ASSEMBLY, &reducer->judge.best, &error))
      arena_fail(reducer->arena, "%s", error.message);
    source->format = FORMAT_SPIRV_ASSEMBLY;
    return;
  }
  if (source->format == FORMAT_LLVM_BITCODE) {
    const struct build build = {reducer->arena, &reducer->request.frontend};
    struct tool tool = {.role = "llvm-dis", .input = *source};
    WORDS_ADD(reducer->arena, &tool.command, tool_llvm_program(&build, "llvm-dis"), "-o", "-");
    *source = tool_run(&build, &tool, FORMAT_LLVM_TEXT);
  }
  const size_t mark = text_byte_order_mark(source->bytes, source->size);
  text_append(&reducer->judge.best, (const char *)source->bytes + mark, source->size - mark);
}

// The empty lines, comments and file name that llvm-reduce leaves only take room.
static void tidy_llvm(struct file_reducer *reducer) {
  text_clear(&reducer->scratch);
  for (const char *line = text_string(&reducer->judge.best); *line;) {
    const size_t length = strcspn(line, "\n");
    if (length && *line != ';' && strncmp(line, "source_filename", strlen("source_filename")) != 0)
      text_format(&reducer->scratch, "%.*s\n", (int)length, line);
    line += length + (line[length] != '\0');
  }
  keeps(&reducer->judge, &reducer->scratch);
}

// Returns why it is not as small as it might be, or NULL.
static const char *shrink(struct file_reducer *reducer) {
  struct judge *judge = &reducer->judge;
  struct error error;
  bool has_run = true;
  point_at(reducer, &judge->best);
  if (reducer->source.format == FORMAT_LLVM_TEXT) {
    has_run = outside_reduce_llvm(judge, &reducer->request.frontend, &error);
    tidy_llvm(reducer);
  } else {
    if (source_is_spirv(&reducer->source))
      has_run = convert_spirv(&reducer->source, SPIRV_FORM_BINARY, &reducer->scratch, &error) &&
                outside_reduce_spirv(judge, &reducer->scratch, &error);
    lines_reduce(judge);
  }
  if (interruption_is_pending())
    return "reduction stopped early: it was interrupted";
  if (judge->has_stopped)
    return arena_format(reducer->arena, "reduction stopped early: it took the %.0f seconds allowed",
                        reducer->reduction->seconds);
  return has_run ? NULL
                 : arena_format(reducer->arena, "reduction stopped early: %s", error.message);
}

static void reduce(void *context) {
  struct file_reducer *reducer = context;
  const char *name = reducer->source.name, *slash = strrchr(name, '/');
  name = slash ? slash + 1 : name;
  struct reproducer reproducer = {
      &reducer->request, &reducer->fault, reducer->reduction->folder,
      arena_format(reducer->arena, "%s-%.*s", diff_verdict_name(reducer->fault.verdict),
                   (int)(strlen(name) - strlen(file_suffix(name))), name)};
  struct error error;
  if (!file_make_folders(reproducer.folder, 0777, &error))
    arena_fail(reducer->arena, "%s", error.message);
  read_as_text(reducer);
  reproducer.remark = shrink(reducer);
  point_at(reducer, &reducer->judge.best);
  if (reducer->judge.best.failed)
    arena_fail(reducer->arena, "out of memory");
  if (!reproducer_write(&reproducer, &error))
    arena_fail(reducer->arena, "%s", error.message);
  text_format(reducer->path, "%s/%s%s", reproducer.folder, reproducer.stem,
              reproducer_suffix(&reducer->source));
}

bool file_reduce(const struct file_reduction *reduction, struct text *path, struct error *error) {
  enum { LONGEST_SECONDS = 1 << 30 };
  const double seconds =
      reduction->seconds < LONGEST_SECONDS ? reduction->seconds : LONGEST_SECONDS;
  struct file_reducer reducer = {{.keeps = keeps},    reduction,
                                 *reduction->request, *reduction->request->source,
                                 *reduction->fault,   arena_create(),
                                 .path = path,        .deadline = time(NULL) + (time_t)seconds};
  struct diff_request *request = &reducer.request;
  request->source = &reducer.source;
  request->progress = NULL;
  request->frontend.without_cache = true;
  // Otherwise the file could lose its kernel, and fail only in the one that diff adds.
  request->skips_harness |= !*reduction->fault->assumed;
  if (!*reduction->fault->kernel) { // the fault shows before any kernel runs
    request->stops_at_failure = true;
    request->trials = 1;
    request->settings.step_limit = 1;
  }
  if (*reduction->fault->kernel && !(request->job && request->job->launches.count))
    request->kernel = reduction->fault->kernel;
  cause_narrow_subject(&request->subject, reduction->fault);

  sigset_t held, before; // until what there is has been written
  sigemptyset(&held);
  for (size_t i = 0; i < INTERRUPTION_SIGNAL_COUNT; i++)
    sigaddset(&held, interruption_signals[i]);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const bool is_done = reducer.arena ? arena_guard(reducer.arena, reduce, &reducer, error)
                                     : error_out_of_memory(error);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  text_free(&reducer.judge.best);
  text_free(&reducer.scratch);
  arena_destroy(reducer.arena);
  return is_done;
}
