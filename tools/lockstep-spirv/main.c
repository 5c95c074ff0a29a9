// lockstep-spirv: LLVM IR to SPIR-V and back, with llvm-spirv's flags and file names.
#include "base/file.h"
#include "base/printable.h"
#include "spirv/write.h"
#include "tools/lockstep-spirv/command_line.h"
#include "tools/lockstep-spirv/llvm_files.h"
#include "tools/lockstep-spirv/report.h"
#include "tools/lockstep-spirv/specializations.h"
#include "translator/llvm_versions.h"
#include "translator/translator.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

struct translator_job {
  struct command_line command;
  const char *name; // of the input, for messages
  struct text input, output, output_path;
  LLVMContextRef context;
  struct spirv_module *module;
  double pass_start;
  struct error error;
};

static double processor_seconds(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

static void report_pass(void *context, const char *pass) {
  struct translator_job *job = context;
  const double now = processor_seconds();
  fprintf(stderr, "%10.3f ms  %s\n", (now - job->pass_start) * 1e3, pass);
  job->pass_start = now;
}

static bool in_input(struct translator_job *job) {
  return error_prefix(&job->error, "%s", job->name);
}

static enum spirv_form output_form(const struct command_line *command) {
  if (command->disassembles)
    return SPIRV_FORM_ASSEMBLY;
  const bool is_text = command->action == ACTION_TO_TEXT ||
                       (command->action == ACTION_TO_SPIRV && command->uses_text);
  return is_text ? SPIRV_FORM_TEXT : SPIRV_FORM_BINARY;
}

static bool from_llvm(struct translator_job *job) {
  const struct command_line *command = &job->command;
  LLVMModuleRef module = llvm_files_read(job->context, &job->input, &job->error);
  if (!module && strcmp(file_suffix(job->name), ".cl") == 0)
    error_set(&job->error, "this is OpenCL C, not LLVM IR; compile it first, with clang "
                           "--target=spir64 -c -emit-llvm");
  if (!module)
    return in_input(job);
  text_free(&job->input);
  options_end_pass(&command->options, "read and verify LLVM IR");
  if (command->action == ACTION_REGULARIZE) {
    if (!translate_regularize(module, &command->options, &job->error))
      return in_input(job);
    llvm_files_write(module, command->emits_llvm_text, &job->output);
    return true;
  }
  if (!translate_to_spirv(module, &command->options, &job->output, &job->error))
    return in_input(job);
  if (output_form(command) == SPIRV_FORM_BINARY)
    return true;
  job->module = spirv_adopt(job->name, &job->output, &job->error);
  return job->module && spirv_write(job->module, output_form(command), &job->output, &job->error);
}

// llvm-link drops a linkonce_odr definition that no input so far uses, though a later one may.
static void keep_linkonce(LLVMValueRef global, LLVMValueRef (*next)(LLVMValueRef)) {
  for (; global; global = next(global))
    if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
      LLVMSetLinkage(global, LLVMWeakODRLinkage);
}

static bool to_llvm(struct translator_job *job) {
  struct command_line *command = &job->command;
  const uint32_t allowed = command->options.max_version;
  if (allowed && job->module->version > allowed) {
    error_set(
        &job->error,
        "Invalid SPIR-V module: incorrect SPIR-V version number 1.%u (%u) - it conflicts with "
        "maximum allowed version which is set to 1.%u (%u)",
        SPIRV_VERSION_MINOR(job->module->version), job->module->version,
        SPIRV_VERSION_MINOR(allowed), allowed);
    return in_input(job);
  }
  if (command->specializations) {
    struct spirv_module *given = job->module;
    job->module = specializations_apply(given, command->specializations, &job->error);
    spirv_module_destroy(given);
    if (!job->module)
      return false;
  }
  if (command->variants.is_enabled) {
    struct spirv_module *given = job->module;
    job->module = variants_choose(given, &command->variants, &job->error);
    spirv_module_destroy(given);
    if (!job->module)
      return false;
  }
  command->options.typed_pointers = llvm_major_version() == 15 && !command->opaque_pointers;
  LLVMModuleRef module =
      translate_to_llvm(job->module, job->context, &command->options, &job->error);
  if (!module)
    return false;
  if (command->keeps_linkonce) {
    keep_linkonce(LLVMGetFirstFunction(module), LLVMGetNextFunction);
    keep_linkonce(LLVMGetFirstGlobal(module), LLVMGetNextGlobal);
  }
  llvm_files_write(module, command->emits_llvm_text, &job->output);
  return true;
}

static bool read_spirv(struct translator_job *job) {
  const struct command_line *command = &job->command;
  const enum spirv_form form = spirv_form_of(job->input.data, job->input.size);
  job->module = form == SPIRV_FORM_BINARY
                    ? spirv_adopt(job->name, &job->input, &job->error)
                    : spirv_read(form, job->name, job->input.data, job->input.size, &job->error);
  options_end_pass(&command->options, "read SPIR-V");
  return job->module != NULL;
}

static bool from_spirv(struct translator_job *job) {
  if (!read_spirv(job) || !translate_check_operands(job->module, &job->error))
    return false;
  switch (job->command.action) {
  case ACTION_TO_LLVM: return to_llvm(job);
  case ACTION_REPORT: report_module(job->module, &job->output); return true;
  case ACTION_LIST_SPECIALIZATIONS: specializations_list(job->module, &job->output); return true;
  default: return spirv_write(job->module, output_form(&job->command), &job->output, &job->error);
  }
}

static const char *output_suffix(const struct command_line *command) {
  static const char *const spirv_suffixes[] = {
      [SPIRV_FORM_BINARY] = ".spv", [SPIRV_FORM_ASSEMBLY] = ".spvasm", [SPIRV_FORM_TEXT] = ".spt"};
  switch (command->action) {
  case ACTION_TO_LLVM: return command->emits_llvm_text ? ".ll" : ".bc";
  case ACTION_REGULARIZE: return command->emits_llvm_text ? ".regularized.ll" : ".regularized.bc";
  default: return spirv_suffixes[output_form(command)];
  }
}

static const char *output_path(struct translator_job *job) {
  const struct command_line *command = &job->command;
  if (command->output)
    return command->output;
  if (command->action >= ACTION_LIST_SPECIALIZATIONS || strcmp(command->input, "-") == 0)
    return "-";
  text_format(&job->output_path, "%.*s%s",
              (int)(strlen(command->input) - strlen(file_suffix(command->input))), command->input,
              output_suffix(command));
  return text_string(&job->output_path);
}

static bool translate(struct translator_job *job) {
  struct command_line *command = &job->command;
  job->name = strcmp(command->input, "-") == 0 ? "<stdin>" : command->input;
  if (command->times_passes) {
    command->options.pass_ended = report_pass;
    command->options.pass_context = job;
    report_pass(job, "start");
  }
  if (!file_read(command->input, SPIRV_SIZE_LIMIT, &job->input, &job->error))
    return false;
  if (!job->input.size)
    return error_set(&job->error, "%s: Can't translate, file is empty", job->name);
  llvm_files_guard(job->name);
  job->context = LLVMContextCreate();
  const bool reads_llvm =
      command->action == ACTION_TO_SPIRV || command->action == ACTION_REGULARIZE;
  return reads_llvm ? from_llvm(job) : from_spirv(job);
}

static bool run(struct translator_job *job) {
  if (job->command.action == ACTION_HELP)
    text_append_string(&job->output, command_line_help);
  else if (job->command.action == ACTION_VERSION)
    text_format(&job->output, "lockstep-spirv " LOCKSTEP_VERSION " (LLVM version %u)\n",
                llvm_major_version());
  else if (!translate(job))
    return false;
  const char *path = output_path(job);
  if (job->output.failed || job->output_path.failed)
    return error_out_of_memory(&job->error);
  if (!file_write(path, job->output.data, job->output.size, &job->error))
    return false;
  options_end_pass(&job->command.options, "write the output");
  if (job->command.times_passes)
    fprintf(stderr, "%10.3f ms  in all\n", processor_seconds() * 1e3);
  return true;
}

int main(int count, char **arguments) {
  // Freeing a large module takes a tenth of its translation, so the job lasts until the exit.
  static struct translator_job job;
  if (command_line_parse(count, arguments, &job.command, &job.error) && run(&job))
    return 0;
  printable_report("lockstep-spirv: error: %s\n", job.error.message);
  return EXIT_BAD_INPUT;
}
