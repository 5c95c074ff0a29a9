#include "oracle/reduce/commands.h"

#include "frontend/clang.h"
#include "oracle/driver/connection.h"
#include "oracle/version.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_OPAQUE_LLVM = 17 };

static const char *const own_translator[] = {"lockstep-spirv", NULL};

static const char *const *translator_of(const struct plain_commands *commands) {
  const char *const *translator = commands->request->frontend.translator;
  return translator ? translator : own_translator;
}

// lockstep-llc only adapts llc's flags.
static bool is_llc(const struct plain_commands *commands) {
  const char *program = translator_of(commands)[0], *slash = strrchr(program, '/');
  return strcmp(slash ? slash + 1 : program, "lockstep-llc") == 0;
}

static const char *variable_or(const char *name, const char *fallback) {
  const char *value = getenv(name);
  return value && *value ? value : fallback;
}

static bool is_from_source(const struct plain_commands *commands) {
  return strcmp(commands->result->leg, DIFF_DRIVER_SOURCE_LEG) == 0;
}

static bool gives_spirv(const struct plain_commands *commands) {
  const enum diff_blame blame = commands->result->blame;
  return blame == BLAME_OPTIMIZER ? commands->request->subject.optimizer_reads_spirv
                                  : blame != BLAME_REVERSE;
}

bool commands_need_host(const struct plain_commands *commands) {
  const struct diff_result *result = commands->result;
  if (*result->assumed) // the launch is of a kernel that the file does not have
    return false;
  return result->blame == BLAME_DRIVER ||
         (gives_spirv(commands) && strcmp(result->aspect, "memory") == 0);
}

bool commands_need_spirv(const struct plain_commands *commands) {
  const enum diff_blame blame = commands->result->blame;
  return source_is_spirv(commands->request->source) ||
         (blame == BLAME_DRIVER && !is_from_source(commands)) ||
         (blame == BLAME_OPTIMIZER && commands->request->subject.optimizer_reads_spirv);
}

static void format_words(struct text *text, const char *const *words) {
  for (const char *const *word = words; *word; word++) {
    text_append_string(text, word == words ? "" : " ");
    job_format_word(text, *word);
  }
}

static void format_companion(struct text *text, const struct plain_commands *commands,
                             const char *suffix) {
  job_format_word(text, commands->stem);
  text_append_string(text, suffix);
}

// Each of the steps below ends with " && ", and gives the name of the file that it makes.

static const char *assemble_spirv(struct text *text, const struct plain_commands *commands) {
  text_format(text, "spirv-as --target-env spv1.%u ", commands->spirv_version >> 8 & 0xff);
  format_companion(text, commands, ".spvasm -o input.spv && ");
  return "input.spv";
}

static const char *make_bitcode(struct text *text, const struct plain_commands *commands) {
  const struct frontend_options *frontend = &commands->request->frontend;
  const struct source *source = commands->request->source;
  const unsigned llvm = frontend_llvm_version(frontend);
  if (source->format != FORMAT_OPENCL_C) {
    text_format(text, "llvm-as-%u ", llvm);
  } else {
    text_format(text, "clang-%u -c -emit-llvm -target %s -cl-std=%s -ffp-contract=off %s %s%s%s",
                llvm, frontend->address_32 ? "spir" : "spir64",
                clang_is_cxx_file(source->name) ? "CLC++2021" : "CL3.0",
                frontend->optimize ? "-O2" : "-O0 -Xclang -disable-O0-optnone",
                llvm < FIRST_OPAQUE_LLVM ? "-Xclang -no-opaque-pointers " : "",
                frontend->build_options ? frontend->build_options : "",
                frontend->build_options ? " " : "");
  }
  job_format_word(text, commands->file);
  text_append_string(text, " -o input.bc && ");
  return "input.bc";
}

static const char *translate_forward(struct text *text, const struct plain_commands *commands,
                                     const char *input) {
  if (is_llc(commands)) {
    job_format_word(text, variable_or("LLC", "llc-22"));
    text_format(text, " -mtriple=spirv%d-unknown-unknown -filetype=obj %s",
                commands->request->frontend.address_32 ? 32 : 64, variable_or("LLC_FLAGS", "-O0"));
  } else {
    format_words(text, translator_of(commands));
    text_append_string(text,
                       " --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,"
                       "+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers");
  }
  text_format(text, " %s -o output.spv && ", input);
  return "output.spv";
}

static const char *translate_back(struct text *text, const struct plain_commands *commands,
                                  const char *input) {
  const struct frontend_options *frontend = &commands->request->frontend;
  format_words(text, is_llc(commands) ? own_translator : translator_of(commands));
  text_format(text, " -r%s %s -o back.bc && ",
              frontend->optimizes_reverse ? "" : " --spirv-target-env=CL2.0", input);
  if (frontend->optimizes_reverse)
    text_format(text, "opt-%u -O2 back.bc -o back.bc && ", frontend_llvm_version(frontend));
  return "back.bc";
}

static const char *optimize(struct text *text, const struct plain_commands *commands) {
  const struct diff_request *request = commands->request;
  const bool is_spirv = request->subject.optimizer_reads_spirv;
  const char *input =
      commands_need_spirv(commands) ? assemble_spirv(text, commands) : make_bitcode(text, commands);
  if (!is_spirv && source_is_spirv(request->source))
    input = translate_back(text, commands, input);
  const char *output = is_spirv ? "output.spv" : "output.bc";
  format_words(text, request->subject.optimizer);
  text_format(text, " %s -o %s && ", input, output);
  return output;
}

// As far along the round trip as the fault.
static const char *translate(struct text *text, const struct plain_commands *commands) {
  if (source_is_spirv(commands->request->source)) {
    const char *back = translate_back(text, commands, assemble_spirv(text, commands));
    return gives_spirv(commands) ? translate_forward(text, commands, back) : back;
  }
  const char *forward = translate_forward(text, commands, make_bitcode(text, commands));
  return gives_spirv(commands) ? forward : translate_back(text, commands, forward);
}

static void run_on_device(struct text *text, const struct plain_commands *commands,
                          const char *input) {
  text_append_string(text, "cc ");
  format_companion(text, commands, ".c -lOpenCL -o host && ");
  if (commands->result->blame == BLAME_DRIVER) {
    // The loader looks for a bare name among the system's drivers first.
    const char *icd = commands->request->subject.driver;
    text_append_string(text, strchr(icd, '/') ? "OCL_ICD_VENDORS=" : "OCL_ICD_VENDORS=./");
    job_format_word(text, icd);
    text_append_string(text, " ");
  }
  text_append_string(text, "./host ");
  job_format_word(text, input);
}

void commands_format(struct text *text, const struct plain_commands *commands) {
  const struct diff_result *result = commands->result;
  const unsigned llvm = frontend_llvm_version(&commands->request->frontend);
  const char *output = NULL;
  if (result->blame == BLAME_DRIVER)
    output = is_from_source(commands) ? commands->file : assemble_spirv(text, commands);
  else
    output =
        result->blame == BLAME_OPTIMIZER ? optimize(text, commands) : translate(text, commands);
  const bool is_wrong = result->verdict == DIFF_DIFFER;
  if (commands->has_host)
    run_on_device(text, commands, output);
  else if (gives_spirv(commands))
    text_format(text, "%s %s", is_wrong ? "spirv-dis" : "spirv-val", output);
  else
    text_format(text, "opt-%u -passes=verify %s %s", llvm, is_wrong ? "-S" : "-disable-output",
                output);
}

void commands_format_tool(struct text *text, const struct plain_commands *commands) {
  const struct subject *subject = &commands->request->subject;
  const enum diff_blame blame = commands->result->blame;
  struct error error;
  if (blame == BLAME_DRIVER) {
    struct driver_description device;
    text_append_string(text, driver_describe(subject->driver, &device, &error) ? device.identity
                                                                               : error.message);
    return;
  }
  const char *const llc[] = {variable_or("LLC", "llc-22"), NULL};
  const char *const *command = translator_of(commands);
  if (blame == BLAME_OPTIMIZER)
    command = subject->optimizer;
  else if (is_llc(commands))
    command = gives_spirv(commands) ? llc : own_translator;
  char version[VERSION_SIZE] = "version " LOCKSTEP_VERSION;
  if (command != own_translator)
    version_ask(command, version, &error);
  text_format(text, "%s, %s", command[0], *version ? version : "which gives no version");
}
