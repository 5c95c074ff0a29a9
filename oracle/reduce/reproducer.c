#include "oracle/reduce/reproducer.h"

#include "base/file.h"
#include "frontend/clang.h"
#include "oracle/cause.h"
#include "oracle/diff/translate.h"
#include "oracle/reduce/commands.h"
#include "oracle/replay.h"
#include "spirv/write.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_MESSAGE = 300 };

struct writing {
  const struct reproducer *reproducer;
  struct diff_request request;
  struct source source;
  struct arena *arena;
  struct legs legs;
  struct text line, file;
};

const char *reproducer_suffix(const struct source *source) {
  if (source->format == FORMAT_OPENCL_C)
    return clang_is_cxx_file(source->name) ? ".clcpp" : ".cl";
  return source_is_spirv(source) ? ".spvasm" : ".ll";
}

void reproducer_format_comment(struct text *text, enum source_format format, const char *line) {
  text_append_string(text, format == FORMAT_OPENCL_C ? "// " : "; ");
  for (; *line; line++) {
    const bool would_end = iscntrl((unsigned char)*line) || (*line == '\\' && !line[1]);
    text_append(text, would_end ? " " : line, 1);
  }
  text_append_string(text, "\n");
}

void reproducer_format_diff(struct text *text, const struct diff_request *request,
                            const char *file) {
  const struct frontend_options *frontend = &request->frontend;
  text_append_string(text, "lockstep diff ");
  job_format_word(text, file);
  text_append_string(text, frontend->optimize ? " --optimize" : "");
  text_append_string(text, request->settings.compile ? " --compile" : "");
  text_append_string(text, frontend->address_32 ? " --address-bits 32" : "");
  if (frontend->build_options) {
    text_append_string(text, " --build-options=");
    job_format_word(text, frontend->build_options);
  }
  if (request->settings.sub_group_size)
    text_format(text, " --sub-group-size %u", request->settings.sub_group_size);
  replay_format_translator(text, frontend);
  replay_format_subject(text, &request->subject);
}

static const char *path_of(const struct writing *writing, const char *suffix) {
  return arena_format(writing->arena, "%s/%s%s", writing->reproducer->folder,
                      writing->reproducer->stem, suffix);
}

static void write_file(struct writing *writing, const char *suffix) {
  struct error error;
  if (writing->file.failed || writing->line.failed)
    arena_fail(writing->arena, "out of memory");
  if (!file_write(path_of(writing, suffix), writing->file.data, writing->file.size, &error))
    arena_fail(writing->arena, "%s", error.message);
  text_clear(&writing->file);
}

// diff writes it as it gives the verdict, unless a host cannot make the launch.
static bool write_host_program(struct writing *writing) {
  struct diff_request request = writing->request;
  struct diff_report report;
  struct error error;
  request.host_program = path_of(writing, ".c");
  unlink(request.host_program);
  if (!diff_run(&request, &report, &error))
    arena_fail(writing->arena, "%s", error.message);
  bool is_whole = true;
  for (size_t i = 0; i < report.count; i++)
    if (strcmp(report.results[i].aspect, "host-program") == 0)
      is_whole = error_set(&error, "%s", report.results[i].message);
  diff_report_free(&report);
  if (!is_whole)
    arena_fail(writing->arena, "%s", error.message);
  return access(request.host_program, F_OK) == 0;
}

// Gives the version of the SPIR-V that a driver or an optimiser is given, and writes that module
// unless it is the reproducer itself.
static uint32_t write_spirv(struct writing *writing) {
  struct diff_result failure = {0};
  struct error error;
  if (!legs_translate(&writing->legs, &writing->request, &failure, &error))
    arena_fail(writing->arena, "%s", error.message);
  const bool is_given = source_is_spirv(&writing->source);
  const struct spirv_module *module =
      writing->legs.items[is_given ? LEG_FIRST : LEG_SECOND].executable.module;
  if (!module)
    arena_fail(writing->arena, "%s", failure.message);
  if (is_given)
    return module->version;
  if (!spirv_write(module, SPIRV_FORM_ASSEMBLY, &writing->file, &error))
    arena_fail(writing->arena, "%s", error.message);
  write_file(writing, ".spvasm");
  return module->version;
}

static void end_line(struct writing *writing) {
  reproducer_format_comment(&writing->file, writing->source.format, text_string(&writing->line));
  text_clear(&writing->line);
}

static void format_launch(struct text *text, const struct writing *writing) {
  const struct diff_result *result = writing->reproducer->result;
  if (*result->launch) {
    text_format(text, " %s", result->launch);
  } else if (*result->kernel && writing->request.job && writing->request.job->launches.count == 1) {
    struct job job = *writing->request.job; // a launch file would name the file that was reduced
    job.file = NULL;
    text_append_string(text, " ");
    job_format_command(text, &job);
  }
}

static void format_expectation(struct text *text, const struct diff_result *result) {
  if (*result->expected && result->position >= 0)
    text_format(text, "expected: %s in element %" PRId64 " of argument %" PRId64 "; got: %s",
                result->expected, result->element, result->position, result->found);
  else if (*result->expected)
    text_format(text, "expected: %s; got: %s", result->expected, result->found);
  else if (result->verdict == DIFF_DIFFER)
    text_append_string(text, "expected: what the original does; got: the difference on line 1");
  else if (result->verdict == DIFF_INVALID_MODULE)
    text_append_string(text, "expected: a valid module; got: the error on line 1");
  else
    text_format(text, "expected: that it takes this valid program; got: the %s on line 1",
                result->verdict == DIFF_REFUSED ? "refusal" : "failure");
}

static void write_all(void *context) {
  struct writing *writing = context;
  const struct reproducer *reproducer = writing->reproducer;
  const struct diff_result *result = reproducer->result;
  const char *suffix = reproducer_suffix(&writing->source);
  const char *name = arena_format(writing->arena, "%s%s", reproducer->stem, suffix);
  struct plain_commands commands = {&writing->request, result, reproducer->stem, name};
  if (commands_need_host(&commands))
    commands.has_host = write_host_program(writing);
  if (commands_need_spirv(&commands))
    commands.spirv_version = write_spirv(writing);

  struct text *line = &writing->line;
  const char *message = result->message;
  if (text_skip(&message, writing->source.name))
    message += strspn(message, ": ");
  text_format(line, "%s: %.*s", diff_verdict_name(result->verdict), SHOWN_MESSAGE, message);
  end_line(writing);
  reproducer_format_diff(line, &writing->request, name);
  format_launch(line, writing);
  end_line(writing);
  text_append_string(line, "tool: ");
  commands_format_tool(line, &commands);
  end_line(writing);
  text_append_string(line, "run: ");
  commands_format(line, &commands);
  end_line(writing);
  format_expectation(line, result);
  end_line(writing);
  if (*result->assumed) {
    text_format(line, "assumed: %s", result->assumed);
    end_line(writing);
  }
  if (reproducer->remark)
    reproducer_format_comment(&writing->file, writing->source.format, reproducer->remark);
  text_append(&writing->file, writing->source.bytes, writing->source.size);
  write_file(writing, suffix);
}

bool reproducer_write(const struct reproducer *reproducer, struct error *error) {
  struct writing writing = {reproducer, *reproducer->request, *reproducer->request->source,
                            arena_create()};
  writing.request.progress = NULL;
  cause_narrow_subject(&writing.request.subject, reproducer->result);
  const bool is_written = writing.arena ? file_make_folders(reproducer->folder, 0777, error) &&
                                              arena_guard(writing.arena, write_all, &writing, error)
                                        : error_out_of_memory(error);
  legs_free(&writing.legs);
  text_free(&writing.line);
  text_free(&writing.file);
  arena_destroy(writing.arena);
  return is_written;
}
