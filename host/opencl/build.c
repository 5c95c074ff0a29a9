// The entry points that build, compile and link programs. Each works to the end before it returns,
// on results of its own, which then replace the program's.
#include "base/map.h"
#include "host/float_state.h"
#include "host/opencl/assertion.h"
#include "host/opencl/device_globals.h"
#include "host/opencl/driver.h"
#include "host/opencl/program.h"
#include "host/opencl/recipe.h"
#include "spirv/write.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef void(CL_CALLBACK *build_listener)(cl_program, void *);

struct program_build {
  cl_program program;
  struct build_results results;
  struct frontend_options frontend;
  struct text all_options;
  struct error error;
  fenv_t host_float_state; // put back before the listener is called
};

static bool check_request(struct api_call *call, cl_uint device_count, const cl_device_id *devices,
                          build_listener listener, const void *listener_data) {
  return device_check_list(call, device_count, devices) &&
         REQUIRE(call, listener || !listener_data, CL_INVALID_VALUE,
                 "there is user_data but no pfn_notify");
}

// The last word that is the option or, if that ends in '=', starts with it.
static const char *find_option(const char *options, const char *option) {
  const size_t length = strlen(option);
  const char *found = NULL;
  for (const char *at = options; (at = strstr(at, option)); at += length)
    if ((at == options || isspace((unsigned char)at[-1])) &&
        (option[length - 1] == '=' || !at[length] || isspace((unsigned char)at[length])))
      found = at;
  return found;
}

static bool needs_uniform_groups(const struct program_build *build) {
  const char *options = text_string(&build->all_options);
  if (find_option(options, "-cl-uniform-work-group-size"))
    return true;
  static const char version_1[] = "-cl-std=CL1";
  return !build->program->il &&
         strncasecmp(find_option(options, "-cl-std="), version_1, strlen(version_1)) == 0;
}

static bool begin(struct api_call *call, struct program_build *build, cl_program program,
                  const char *options) {
  driver_lock();
  const bool is_free = REQUIRE(call, program->built.status != CL_BUILD_IN_PROGRESS,
                               CL_INVALID_OPERATION, "the program is being built") &&
                       REQUIRE(call, !program->kernel_count, CL_INVALID_OPERATION,
                               "the program still has kernel objects");
  if (is_free)
    program->built.status = CL_BUILD_IN_PROGRESS;
  driver_unlock();
  if (!is_free)
    return false;
  scheduler_note_activity();

  *build = (struct program_build){.program = program, .host_float_state = float_state_enter()};
  options = options ? options : "";
  const char *extra = driver_get()->options.build_options;
  text_append_string(&build->results.options, options);
  // Without -cl-std, the specification asks for the highest version 1.x.
  text_format(&build->all_options, "-cl-std=CL1.2 %s %s", options, extra ? extra : "");
  // Unless they ask for -O2, clang keeps every access, so that no fault is optimised away.
  build->frontend = (struct frontend_options){
      .build_options = text_string(&build->all_options),
      .marks_lifetimes = driver_get()->options.settings.checks & CHECKS_OF_LIFETIMES,
      .names_members = driver_get()->options.settings.checks & CHECK_UNINITIALIZED,
      .log = &build->results.log};
  return true;
}

static bool has_memory(struct program_build *build) {
  const struct build_results *results = &build->results;
  return !(build->all_options.failed || results->options.failed || results->binary.code.failed ||
           results->binary.files.failed) ||
         error_out_of_memory(&build->error);
}

static void finish(struct program_build *build, bool succeeded, build_listener listener,
                   void *data) {
  cl_program program = build->program;
  struct build_results *results = &build->results;
  results->number = ++driver_get()->reporter.builds;
  results->status = succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  if (!succeeded) {
    if (!strstr(text_string(&results->log), " error: ")) // clang has not said it already
      text_format(&results->log, "error: %s\n", build->error.message);
    binary_free(&results->binary);
    device_globals_detach(&program->context->device_globals, &results->executable);
    executable_free(&results->executable);
  }
  driver_lock();
  struct build_results old = program->built;
  program->built = *results;
  if (!succeeded && program->origin == PROGRAM_FROM_BINARY) { // it has nothing else to build from
    program->built.binary = old.binary;
    old.binary = (struct binary){0};
  }
  driver_unlock();
  build_results_free(program->context, &old);
  text_free(&build->all_options);
  scheduler_note_activity();
  float_state_leave(&build->host_float_state);
  if (listener)
    listener(program, data);
}

// Code is called by the name of its first source, if it has one.
static struct source source_of(const struct binary *binary) {
  return (struct source){binary->format, binary->files.size ? binary->files.data : "program.spv",
                         text_string(&binary->code), binary->code.size};
}

static bool take_il(struct program_build *build, struct binary *binary) {
  cl_program program = build->program;
  binary->format = FORMAT_SPIRV_BINARY;
  driver_lock();
  struct spirv_module *module = spirv_specialize(program->il, program->specializations,
                                                 program->specialization_count, &build->error);
  driver_unlock();
  const bool ok = module && spirv_write(module, SPIRV_FORM_BINARY, &binary->code, &build->error);
  spirv_module_destroy(module);
  return ok;
}

// A source is named after its text, so it has one name in every run and in every stored binary.
static bool take_source(struct program_build *build, struct binary *binary,
                        enum source_format format) {
  const struct text *input = &build->program->input;
  char name[sizeof "program-12345678.cl"];
  snprintf(name, sizeof name, "program-%08x.cl",
           (uint32_t)hash_bytes(0, text_string(input), input->size));
  const struct source source = {FORMAT_OPENCL_C, name, text_string(input), input->size};
  binary->format = format;
  binary_add_file(binary, name, text_string(input));
  if (!build->frontend.is_linked_later)
    recipe_record(binary, build->frontend.build_options);
  return (format == FORMAT_SPIRV_BINARY ? frontend_to_spirv : frontend_compile)(
      &source, &build->frontend, &binary->code, &build->error);
}

static bool compile(struct program_build *build, enum source_format format) {
  struct binary *binary = &build->results.binary;
  if (!has_memory(build))
    return false;
  binary->type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  binary->needs_uniform_groups = needs_uniform_groups(build);
  return (build->program->il ? take_il(build, binary) : take_source(build, binary, format)) &&
         has_memory(build);
}

// Lowering would refuse such a call too, but only when there is no log left to say so in.
static bool check_calls(const struct spirv_module *module, struct error *error) {
  if (!module->has_imported_functions)
    return true;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    if (instruction.opcode != SpvOpFunctionCall)
      continue;
    const struct spirv_function *callee = spirv_function(module, instruction.operands[0]);
    const char *name = callee ? spirv_linkage(module, callee->id, NULL) : NULL;
    if (name && !callee->block_count)
      return spirv_error(module, instruction, error, "the function '%s' is not defined", name);
  }
  return true;
}

static bool make_executable(struct program_build *build) {
  struct build_results *results = &build->results;
  struct binary *binary = &results->binary;
  if (binary->format != FORMAT_SPIRV_BINARY) {
    struct text spirv = {0};
    const struct source bitcode = source_of(binary);
    const bool translated = frontend_to_spirv(&bitcode, &build->frontend, &spirv, &build->error);
    text_free(&binary->code);
    binary->code = spirv;
    binary->format = FORMAT_SPIRV_BINARY;
    if (!translated)
      return false;
  }
  binary->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  const struct source source = source_of(binary);
  struct executable *executable = &results->executable;
  if (!executable_load(executable, &source, &build->frontend, NULL, 0, &build->error) ||
      !executable_start(executable, &build->error))
    return false;
  executable_use_cache(executable);
  results->assertion_record = assertion_find_record(executable);
  return check_calls(executable->module, &build->error) &&
         device_globals_attach(&build->program->context->device_globals, executable, &build->error);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, build_listener pfn_notify, void *user_data) {
  struct api_call call = CALL(NULL);
  struct program_build build;
  if (!object_check(&call, &program_class, program) ||
      !check_request(&call, num_devices, device_list, pfn_notify, user_data) ||
      !REQUIRE(&call, program->origin != PROGRAM_FROM_LINK, CL_INVALID_OPERATION,
               "the program was made by clLinkProgram") ||
      !begin(&call, &build, program, options))
    return call.status;
  struct error *error = &build.error;
  const bool built =
      REQUIRE(&call, frontend_check_options(build.frontend.build_options, false, error),
              CL_INVALID_BUILD_OPTIONS, "%s", error->message) &&
      REQUIRE(&call,
              (program->origin == PROGRAM_FROM_BINARY
                   ? binary_copy(&build.results.binary, &program->built.binary, error)
                   : compile(&build, FORMAT_SPIRV_BINARY)) &&
                  make_executable(&build),
              CL_BUILD_PROGRAM_FAILURE, "%s", error->message);
  finish(&build, built, pfn_notify, user_data);
  return call.status;
}

// The caller frees the array.
static struct source *gather_headers(struct api_call *call, cl_context context, cl_uint count,
                                     const cl_program *programs, const char **names) {
  if (!REQUIRE(call, !count == !programs && !count == !names, CL_INVALID_VALUE,
               "num_input_headers does not agree with the lists of headers"))
    return NULL;
  struct source *headers = call_allocate(call, count, sizeof *headers);
  for (cl_uint i = 0; headers && i < count; i++) {
    if (!object_check(call, &program_class, programs[i]) ||
        !context_check_same(call, context, programs[i]->context, "a header") ||
        !REQUIRE(call, programs[i]->origin == PROGRAM_FROM_SOURCE, CL_INVALID_OPERATION,
                 "header %u has no source", i) ||
        !REQUIRE(call, names[i], CL_INVALID_VALUE, "header %u has no name", i)) {
      free(headers);
      return NULL;
    }
    const struct text *text = &programs[i]->input;
    headers[i] = (struct source){FORMAT_OPENCL_C, names[i], text_string(text), text->size};
  }
  return headers;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers,
                        const cl_program *input_headers, const char **header_include_names,
                        build_listener pfn_notify, void *user_data) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &program_class, program) ||
      !check_request(&call, num_devices, device_list, pfn_notify, user_data) ||
      !REQUIRE(&call, program->origin == PROGRAM_FROM_SOURCE || program->il, CL_INVALID_OPERATION,
               "the program has neither source nor IL"))
    return call.status;
  struct source *headers = gather_headers(&call, program->context, num_input_headers, input_headers,
                                          header_include_names);
  struct program_build build;
  if (headers && begin(&call, &build, program, options)) {
    build.frontend.is_linked_later = true;
    build.frontend.headers = headers;
    build.frontend.header_count = num_input_headers;
    const bool compiled =
        REQUIRE(&call, frontend_check_options(build.frontend.build_options, false, &build.error),
                CL_INVALID_COMPILER_OPTIONS, "%s", build.error.message) &&
        REQUIRE(&call, compile(&build, FORMAT_LLVM_BITCODE), CL_COMPILE_PROGRAM_FAILURE, "%s",
                build.error.message);
    finish(&build, compiled, pfn_notify, user_data);
  }
  free(headers);
  return call.status;
}

static bool copy_input(struct api_call *call, cl_context context, cl_program program,
                       struct binary *copy) {
  if (!object_check(call, &program_class, program) ||
      !context_check_same(call, context, program->context, "an input program"))
    return false;
  struct error error;
  driver_lock();
  const struct build_results *built = &program->built;
  const bool copied =
      REQUIRE(call,
              built->status != CL_BUILD_IN_PROGRESS &&
                  (built->binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                   built->binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY),
              CL_INVALID_OPERATION, "an input is neither a compiled object nor a library") &&
      REQUIRE(call, binary_copy(copy, &built->binary, &error), CL_OUT_OF_HOST_MEMORY, "%s",
              error.message);
  driver_unlock();
  return copied;
}

static bool link_inputs(struct program_build *build, const struct binary *inputs, size_t count) {
  struct binary *binary = &build->results.binary;
  struct source *sources = calloc(count, sizeof *sources);
  if (!sources)
    return error_out_of_memory(&build->error);
  for (size_t i = 0; i < count; i++) {
    sources[i] = source_of(&inputs[i]);
    binary->needs_uniform_groups |= inputs[i].needs_uniform_groups;
    text_append(&binary->files, text_string(&inputs[i].files), inputs[i].files.size);
  }
  binary->type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  binary->format = count == 1 ? inputs->format : FORMAT_LLVM_BITCODE;
  build->frontend.build_options = NULL; // those of a link only give permissions
  if (count == 1)
    text_append(&binary->code, sources->bytes, sources->size);
  const bool linked =
      count == 1 || frontend_link(sources, count, &build->frontend, &binary->code, &build->error);
  free(sources);
  return linked && has_memory(build);
}

static bool check_link_options(struct api_call *call, const char *options) {
  struct error error;
  return REQUIRE(call, frontend_check_options(options, true, &error), CL_INVALID_LINKER_OPTIONS,
                 "%s", error.message) &&
         REQUIRE(call,
                 find_option(options, "-create-library") ||
                     !find_option(options, "-enable-link-options"),
                 CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs,
                         const cl_program *input_programs, build_listener pfn_notify,
                         void *user_data, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  options = options ? options : "";
  if (!object_check(&call, &context_class, context) ||
      !check_request(&call, num_devices, device_list, pfn_notify, user_data) ||
      !REQUIRE(&call, num_input_programs && input_programs, CL_INVALID_VALUE,
               "there are no input programs") ||
      !check_link_options(&call, options))
    return NULL;
  struct binary *inputs = call_allocate(&call, num_input_programs, sizeof *inputs);
  size_t count = 0;
  while (inputs && count < num_input_programs &&
         copy_input(&call, context, input_programs[count], &inputs[count]))
    count++;

  // A link that fails still gives a program, which has the log.
  cl_program program = count == num_input_programs
                           ? object_give(program_create(&call, context, PROGRAM_FROM_LINK))
                           : NULL;
  struct program_build build;
  if (program && begin(&call, &build, program, options)) {
    const bool linked =
        REQUIRE(&call,
                link_inputs(&build, inputs, count) &&
                    (find_option(options, "-create-library") || make_executable(&build)),
                CL_LINK_PROGRAM_FAILURE, "%s", build.error.message);
    finish(&build, linked, pfn_notify, user_data);
  }
  while (count)
    binary_free(&inputs[--count]);
  free(inputs);
  return program;
}

// The compiler is a child process, so none of it is ever loaded.
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  struct api_call call = CALL(NULL);
  if (REQUIRE(&call, platform, CL_INVALID_PLATFORM, "the platform is NULL"))
    platform_check(&call, platform);
  return call.status;
}

cl_int clUnloadCompiler(void) {
  return CL_SUCCESS;
}
