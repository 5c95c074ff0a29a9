// The entry points that create and describe programs.
#include "host/opencl/program.h"

#include "host/float_state.h"
#include "host/opencl/device_globals.h"
#include "host/opencl/driver.h"
#include "runtime/scheduler/lifetime.h"
#include "spirv/read.h"

#include <stdlib.h>
#include <string.h>

// Their addresses may be used again.
static void forget_variables(const struct executable *executable) {
  struct history *history = driver_get()->unordered.history;
  if (!history || !executable->program)
    return;
  SPIRV_FOR_EACH (instruction, executable->module, executable->module->declarations) {
    size_t size = 0;
    const uint8_t *data = executable_variable(executable, instruction.result, &size);
    history_forget(history, data, size);
  }
}

static void run_finalizers(const struct build_results *results) {
  const struct executable *executable = &results->executable;
  struct lifetime *lifetime = executable->program ? executable_lifetime(executable) : NULL;
  if (!lifetime || !lifetime->finalizers)
    return;
  struct driver *driver = driver_get();
  struct launch launch = {.settings = driver->options.settings};
  struct error error;
  const enum launch_outcome outcome = reporter_begin_launch(&driver->reporter, &launch, &error)
                                          ? lifetime_end(lifetime, driver->device, &launch, &error)
                                          : LAUNCH_FAILED;
  if (outcome == LAUNCH_FAILED) {
    error_prefix(&error, "the program's finalizers");
    reporter_failure(&driver->reporter, error.message);
  }
  struct text news = {0};
  const fenv_t host_float_state = float_state_enter();
  const struct launch_origin origin = {&results->binary.files, results->number};
  reporter_end_launch(&driver->reporter, &launch, &origin, outcome, &news);
  float_state_leave(&host_float_state);
  text_free(&news);
}

void build_results_free(cl_context context, struct build_results *results) {
  run_finalizers(results);
  forget_variables(&results->executable);
  device_globals_detach(&context->device_globals, &results->executable);
  text_free(&results->options);
  text_free(&results->log);
  binary_free(&results->binary);
  executable_free(&results->executable);
}

static void destroy(void *object) {
  cl_program program = object;
  build_results_free(program->context, &program->built);
  text_free(&program->input);
  spirv_module_destroy(program->il);
  free(program->specializations);
  object_release(program->context);
}

const struct object_class program_class = OBJECT_CLASS("program", CL_INVALID_PROGRAM, destroy);

cl_program program_create(struct api_call *call, cl_context context, enum program_origin origin) {
  cl_program program = object_create(call, &program_class, sizeof *program);
  if (program) {
    program->context = object_retain(context);
    program->origin = origin;
    program->built.status = CL_BUILD_NONE;
  }
  return program;
}

static cl_program finish_creation(struct api_call *call, cl_program program) {
  if (call->status == CL_SUCCESS &&
      REQUIRE(call, !program->input.failed, CL_OUT_OF_HOST_MEMORY, "out of memory"))
    return object_give(program);
  object_release(program);
  return NULL;
}

static bool check_built(struct api_call *call, cl_program program) {
  return REQUIRE(call,
                 program->built.status == CL_BUILD_SUCCESS && program->built.executable.program,
                 CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

bool program_pin(struct api_call *call, cl_program program) {
  driver_lock();
  const bool is_built = check_built(call, program);
  program->kernel_count += is_built;
  driver_unlock();
  return is_built && object_retain(program);
}

void program_unpin(cl_program program) {
  driver_lock();
  program->kernel_count--;
  driver_unlock();
  object_release(program);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &context_class, context) ||
      !REQUIRE(&call, count && strings, CL_INVALID_VALUE, "there are no strings"))
    return NULL;
  cl_program program = program_create(&call, context, PROGRAM_FROM_SOURCE);
  for (cl_uint i = 0; program && i < count; i++) {
    if (!REQUIRE(&call, strings[i], CL_INVALID_VALUE, "string %u is NULL", i))
      break;
    // A length often counts the final zero.
    const size_t size =
        lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]);
    text_append(&program->input, strings[i], size);
  }
  return finish_creation(&call, program);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &context_class, context) ||
      !REQUIRE(&call, il && length, CL_INVALID_VALUE, "there is no IL"))
    return NULL;
  cl_program program = program_create(&call, context, PROGRAM_FROM_IL);
  if (!program)
    return NULL;
  DEFAULT_FLOAT_STATE();
  struct error error;
  text_append(&program->input, il, length);
  program->il = spirv_read(SPIRV_FORM_BINARY, "program.spv", il, length, &error);
  if (!program->il)
    REFUSE(&call, CL_INVALID_VALUE, "%s", error.message);
  return finish_creation(&call, program);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &context_class, context) ||
      !REQUIRE(&call, num_devices, CL_INVALID_VALUE, "num_devices is 0") ||
      !device_check_list(&call, num_devices, device_list) ||
      !REQUIRE(&call, lengths && binaries, CL_INVALID_VALUE, "lengths or binaries is NULL"))
    return NULL;
  cl_program program = program_create(&call, context, PROGRAM_FROM_BINARY);
  for (cl_uint i = 0; program && i < num_devices; i++) { // each entry is the one device
    struct error error;
    cl_int status = CL_SUCCESS;
    binary_free(&program->built.binary);
    if (!lengths[i] || !binaries[i])
      status = REFUSE(&call, CL_INVALID_VALUE, "binary %u is empty", i);
    else if (!binary_restore(&program->built.binary, binaries[i], lengths[i], &error))
      status = REFUSE(&call, CL_INVALID_BINARY, "%s", error.message);
    if (binary_status)
      binary_status[i] = status;
  }
  return finish_creation(&call, program);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  (void)kernel_names;
  if (object_check(&call, &context_class, context) &&
      device_check_list(&call, num_devices, device_list))
    REFUSE(&call, CL_INVALID_VALUE, "the device has no built-in kernels");
  return NULL;
}

cl_int clRetainProgram(cl_program program) {
  return object_host_retain(CALL(NULL), &program_class, program);
}

cl_int clReleaseProgram(cl_program program) {
  return object_host_release(CALL(NULL), &program_class, program);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                   void *user_data) {
  struct api_call call = CALL(NULL);
  (void)pfn_notify;
  (void)user_data;
  if (object_check(&call, &program_class, program))
    REFUSE(&call, CL_INVALID_OPERATION, "the driver has no callbacks for the release of a program");
  return call.status;
}

static bool set_specialization(cl_program program, struct spirv_specialization value) {
  size_t index = 0;
  while (index < program->specialization_count &&
         program->specializations[index].spec_id != value.spec_id)
    index++;
  if (index == program->specialization_count) {
    void *grown = reallocarray(program->specializations, index + 1, sizeof value);
    if (!grown)
      return false;
    program->specializations = grown;
    program->specialization_count++;
  }
  program->specializations[index] = value;
  return true;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &program_class, program) ||
      !REQUIRE(&call, program->il, CL_INVALID_PROGRAM, "the program was not created from SPIR-V"))
    return call.status;
  const spirv_id constant = spirv_specialization_constant(program->il, spec_id);
  if (!constant)
    return REFUSE(&call, CL_INVALID_SPEC_ID, "the module has no SpecId %u", spec_id);
  const spirv_id type = spirv_type_of(program->il, constant);
  const size_t size = spirv_layout_of(program->il, type).size;
  struct spirv_specialization value = {.spec_id = spec_id};
  if (!spec_value || spec_size != size || size > sizeof value.bits)
    return REFUSE(&call, CL_INVALID_VALUE, "the constant needs a value of %zu bytes", size);
  memcpy(&value.bits, spec_value, size);
  if (spirv_opcode_of(program->il, type) == SpvOpTypeBool)
    value.bits = value.bits != 0;
  driver_lock();
  const bool is_set = set_specialization(program, value);
  driver_unlock();
  return is_set ? CL_SUCCESS : REFUSE(&call, CL_OUT_OF_HOST_MEMORY, "out of memory");
}

static cl_int answer_binaries(struct api_call *call, const struct binary *binary) {
  unsigned char *const *targets = call->answer;
  if (call_answer(call, NULL, sizeof *targets) == CL_SUCCESS && targets && targets[0] &&
      binary->type)
    binary_store(binary, targets[0]);
  return call->status;
}

static cl_int answer_about_executable(struct api_call *call, cl_program program,
                                      cl_program_info name) {
  if (!check_built(call, program))
    return call->status;
  const struct executable *executable = &program->built.executable;
  if (name == CL_PROGRAM_NUM_KERNELS)
    return ANSWER(call, size_t, executable->kernel_count);
  const struct lifetime *lifetime = executable_lifetime(executable);
  if (name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT)
    return ANSWER(call, cl_bool, lifetime && lifetime->initializers);
  if (name == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT)
    return ANSWER(call, cl_bool, lifetime && lifetime->finalizers);
  struct text names = {0};
  for (size_t i = 0; i < executable->kernel_count; i++)
    text_format(&names, "%s%s", i ? ";" : "", executable->signatures[i].name);
  return call_answer_text(call, &names);
}

static cl_int answer_about_program(struct api_call *call, cl_program program,
                                   cl_program_info name) {
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT: return object_answer_references(call, program);
  case CL_PROGRAM_CONTEXT: return ANSWER(call, cl_context, program->context);
  case CL_PROGRAM_NUM_DEVICES: return ANSWER(call, cl_uint, 1);
  case CL_PROGRAM_DEVICES: return ANSWER(call, cl_device_id, &driver_get()->device_id);
  case CL_PROGRAM_SOURCE:
    return call_answer_string(call, program->il ? "" : text_string(&program->input));
  case CL_PROGRAM_IL:
    return call_answer(call, program->input.data, program->il ? program->input.size : 0);
  case CL_PROGRAM_BINARY_SIZES:
    return ANSWER(call, size_t, binary_stored_size(&program->built.binary));
  case CL_PROGRAM_BINARIES: return answer_binaries(call, &program->built.binary);
  case CL_PROGRAM_NUM_KERNELS:
  case CL_PROGRAM_KERNEL_NAMES:
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return answer_about_executable(call, program, name);
  default: return call_unknown_query(call, name);
  }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (object_check(&call, &program_class, program)) {
    driver_lock();
    answer_about_program(&call, program, param_name);
    driver_unlock();
  }
  return call.status;
}

static cl_int answer_about_build(struct api_call *call, const struct build_results *built,
                                 cl_program_build_info name) {
  const struct executable *executable = &built->executable;
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS: return ANSWER(call, cl_build_status, built->status);
  case CL_PROGRAM_BUILD_OPTIONS: return call_answer_string(call, text_string(&built->options));
  case CL_PROGRAM_BUILD_LOG: return call_answer_string(call, text_string(&built->log));
  case CL_PROGRAM_BINARY_TYPE: return ANSWER(call, cl_program_binary_type, built->binary.type);
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return ANSWER(call, size_t, executable->program ? executable_variable_bytes(executable) : 0);
  default: return call_unknown_query(call, name);
  }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (object_check(&call, &program_class, program) && device_check(&call, device)) {
    driver_lock();
    answer_about_build(&call, &program->built, param_name);
    driver_unlock();
  }
  return call.status;
}
