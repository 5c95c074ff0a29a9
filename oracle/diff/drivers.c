#include "oracle/diff/drivers.h"

#include "frontend/clang.h"
#include "oracle/diff/explain.h"
#include "oracle/diff/leeway.h"
#include "oracle/diff/printed.h"
#include "oracle/diff/result.h"
#include "oracle/driver/jobs.h"

#include <string.h>

static const struct leg models[DRIVER_FORM_COUNT] = {
    [DRIVER_FROM_SOURCE] = {"the driver from source", DIFF_DRIVER_SOURCE_LEG,
                            .blame = BLAME_DRIVER},
    [DRIVER_FROM_SPIRV] = {"the driver from SPIR-V", "driver-spirv", .blame = BLAME_DRIVER},
};

static const enum diff_verdict verdicts[] = {[DRIVER_UNABLE] = DIFF_UNSUPPORTED,
                                             [DRIVER_REFUSED] = DIFF_REFUSED,
                                             [DRIVER_CRASHED] = DIFF_CRASH,
                                             [DRIVER_HUNG] = DIFF_HANG};

// A capture spells out OpenCL's default version before the options that its program gave. Some
// drivers build otherwise when they are told it, so they get only the program's own.
static bool skip_captured_default(const struct diff_request *request, const char **options) {
  return request->job && request->job->build_options && text_skip(options, "-cl-std=CL1.2 ");
}

void drivers_format_options(struct text *text, const struct diff_request *request,
                            const struct driver_description *device) {
  const char *given = request->frontend.build_options ? request->frontend.build_options : "";
  const char *name = request->source->name, *slash = strrchr(name, '/');
  const bool is_captured = skip_captured_default(request, &given);
  if (!is_captured && !strstr(given, "-cl-std=") && device->opencl_major >= 2)
    text_append_string(text, device->opencl_major == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0");
  if (*given)
    text_format(text, " %s", given);
  if (memmem(request->source->bytes, request->source->size, "include", strlen("include")))
    text_format(text, strchr(name, ' ') ? " -I \"%.*s\"" : " -I %.*s",
                slash ? (int)(slash - name + 1) : 1, slash ? name : ".");
}

static enum driver_status build(struct drivers *drivers, enum driver_form form,
                                struct error *error) {
  struct driver_leg *leg = &drivers->legs[form];
  if (!drivers->connection.process) {
    for (size_t i = 0; i < DRIVER_FORM_COUNT; i++)
      drivers->legs[i].is_built = false;
    if (!connection_open(&drivers->connection, error))
      return DRIVER_UNABLE;
  }
  struct text bytes = {0};
  text_append_string(&bytes, form == DRIVER_FROM_SOURCE ? text_string(&drivers->options) : "");
  text_append(&bytes, "", 1);
  text_append(&bytes, leg->leg.source.bytes, leg->leg.source.size);
  const struct driver_request request = {DRIVER_BUILD, form, .size = bytes.size};
  error_out_of_memory(error);
  const enum driver_status status =
      bytes.failed ? DRIVER_UNABLE
                   : connection_ask(&drivers->connection, request, bytes.data, NULL, error);
  text_free(&bytes);
  leg->is_built = status == DRIVER_DONE;
  leg->has_used_variables = false;
  return status;
}

// What a driver does with a module that its device does not claim to support is not its fault.
static bool suits_device(const struct spirv_module *module, const struct driver_description *device,
                         struct error *error) {
  const unsigned minor = module->version >> 8 & 0xff;
  if (!(device->spirv_versions >> minor & 1))
    return error_set(error, "does not take SPIR-V 1.%u", minor);
  if (module->address_bits != device->address_bits)
    return error_set(error, "has addresses of %u bits, not %u", device->address_bits,
                     module->address_bits);
  if (!device->has_half && spirv_has_capability(module, SpvCapabilityFloat16))
    return error_set(error, "has no arithmetic on half");
  if (!device->has_double && spirv_has_capability(module, SpvCapabilityFloat64))
    return error_set(error, "has no double");
  return true;
}

static const char *first_extension(const struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    if (instruction.opcode == SpvOpExtension)
      return spirv_string_at(instruction.operands);
  }
  return NULL;
}

static void build_first(struct drivers *drivers, const struct executor *executor,
                        enum driver_form form, struct diff_result *module) {
  struct driver_leg *leg = &drivers->legs[form];
  const struct spirv_module *spirv = leg->leg.executable.module;
  const char *extension = spirv ? first_extension(spirv) : NULL;
  struct error error;
  enum driver_status status = DRIVER_UNABLE;
  if (!spirv || suits_device(spirv, &drivers->connection.description, &error))
    status = build(drivers, form, &error);
  leg->is_usable = status == DRIVER_DONE;
  if (status == DRIVER_CRASHED && extension) {
    status = DRIVER_REFUSED;
    error_prefix(&error, "may lack %s", extension);
  }
  if (leg->is_usable || verdicts[status] <= module->verdict)
    return;
  result_give(module, verdicts[status], &leg->leg, "build", "%s %s", leg->leg.name, error.message);
  explain_with_host_program(executor, NULL, NULL, module);
}

static struct native_leeway leeway_of(const struct driver_description *device,
                                      const struct diff_request *request) {
  const char *options = request->frontend.build_options;
  const bool flushes_all = options && strstr(options, "-cl-denorms-are-zero");
  return (struct native_leeway){LEEWAY_OF_LIBRARY | LEEWAY_DIVISION | LEEWAY_CONTRACTION |
                                    LEEWAY_SUBNORMAL | LEEWAY_REMAINDER,
                                (device->flushes_half || flushes_all) << SCALAR_F16 |
                                    (device->flushes_float || flushes_all) << SCALAR_F32 |
                                    flushes_all << SCALAR_F64,
                                request->subject.ulps};
}

// NULL if the program has no such form.
static const struct source *
source_in_form(const struct legs *legs, const struct diff_request *request, enum driver_form form) {
  const size_t position = legs->items[LEG_FIRST].is_native ? LEG_SECOND : LEG_FIRST;
  if (form == DRIVER_FROM_SPIRV)
    return position < legs->count ? &legs->items[position].source : NULL;
  const bool is_opencl_c =
      request->source->format == FORMAT_OPENCL_C && !clang_is_cxx_file(request->source->name);
  return is_opencl_c ? request->source : NULL;
}

bool drivers_open(struct drivers *drivers, struct executor *executor,
                  const struct diff_request *request, struct diff_result *module,
                  struct error *error) {
  const struct legs *legs = executor->legs;
  const struct subject *subject = &request->subject;
  const struct driver_description *device = &drivers->connection.description;
  drivers->connection = (struct connection){subject->driver, request->frontend.timeout_seconds,
                                            &executor->progress->heartbeat};
  if (!connection_open(&drivers->connection, error))
    return false;
  if (device->is_embedded)
    return error_set(error,
                     "%s: the device has the embedded profile, and diff knows only the "
                     "limits of the full one",
                     subject->driver);
  drivers_format_options(&drivers->options, request, device);
  executor->host_build_options = text_string(&drivers->options);
  bool has_any_form = false;
  for (enum driver_form form = 0; form < DRIVER_FORM_COUNT; form++) {
    const struct source *source = source_in_form(legs, request, form);
    struct leg *leg = &drivers->legs[form].leg;
    const bool is_lacking = form == DRIVER_FROM_SPIRV && !device->spirv_versions;
    if (!source || subject->skips_form[form] || (is_lacking && has_any_form))
      continue;
    has_any_form = true;
    *leg = models[form];
    leg->source = *source;
    leg->leeway = leeway_of(device, request);
    const size_t mark = text_byte_order_mark(source->bytes, source->size);
    leg->source.bytes = (const char *)source->bytes + mark;
    leg->source.size -= mark;
    if (form == DRIVER_FROM_SPIRV)
      leg->executable.module = legs->items[legs->items->is_native].executable.module;
    build_first(drivers, executor, form, module);
  }
  return has_any_form || module->verdict != DIFF_AGREE ||
         error_set(error, "%s is not OpenCL C, so a driver cannot take it from source",
                   request->source->name);
}

bool drivers_can_run(const struct drivers *drivers) {
  return drivers->legs[DRIVER_FROM_SOURCE].is_usable || drivers->legs[DRIVER_FROM_SPIRV].is_usable;
}

static bool may_use_variables(const struct executor *executor) {
  const struct leg *leg = executor_native_leg(executor);
  for (size_t launch = 0; leg && launch < executor->launch_count; launch++)
    if (leg_facts(leg, launch)->export_count || leg_facts(leg, launch)->hidden_variable)
      return true;
  return !leg;
}

// Only building a program again gives its variables their first values.
static enum driver_status run(struct drivers *drivers, enum driver_form form,
                              const struct reruns *reruns, struct observation *observation) {
  struct driver_leg *leg = &drivers->legs[form];
  const struct executor *executor = reruns->executor;
  struct error *error = &observation->error;
  const bool uses_variables = may_use_variables(executor);
  enum driver_status status = DRIVER_DONE;
  if (!drivers->connection.process || !leg->is_built || (uses_variables && leg->has_used_variables))
    status = build(drivers, form, error);
  if (status != DRIVER_DONE)
    return status;
  leg->has_used_variables |= uses_variables;
  struct job *job = observation->job = job_copy(reruns->job, error);
  if (!job)
    return DRIVER_UNABLE;
  connection_take_printed(&drivers->connection, NULL);
  status = driver_run_job(&drivers->connection, form, job, executor->legs->items->kernels, error);
  if (status == DRIVER_DONE)
    connection_take_printed(&drivers->connection, &observation->printed);
  // The exported variables follow the arguments, and a host cannot read them.
  for (size_t i = 0; status == DRIVER_DONE && i < executor->exports.count; i++) {
    if (!VECTOR_TRY_PUSH(job->arena, &job->objects, (struct job_object){PARAMETER_BUFFER})) {
      error_out_of_memory(error);
      status = DRIVER_UNABLE;
    }
  }
  return status;
}

static bool forbids_contraction(const struct spirv_module *module,
                                const struct executor *executor) {
  for (size_t launch = 0; launch < executor->launch_count; launch++) {
    const char *name = executor->legs->items->kernels[launch]->signature->name;
    for (size_t i = 0; i < module->entry_point_count; i++)
      if (strcmp(module->entry_points[i].name, name) == 0 &&
          !spirv_execution_mode(module, module->entry_points[i].function,
                                SpvExecutionModeContractionOff))
        return false;
  }
  return true;
}

static bool check_results(struct leg leg, struct reruns *reruns, struct observation *found,
                          struct diff_result *result) {
  struct difference difference;
  if (leg.executable.module && forbids_contraction(leg.executable.module, reruns->executor))
    leg.leeway.kinds &= ~(unsigned)LEEWAY_CONTRACTION;
  if (!printed_put_in_order(&found->printed, &reruns->seen[LEG_FIRST].printed))
    result_note(result, "how the driver's printed text is divided into lines");
  if (!reruns_differ(reruns, found, &difference) || !leeway_check(reruns, &leg, found, result))
    return false;
  if (result->verdict == DIFF_DIFFER && reruns_leave_open(reruns))
    explain_open_value(&leg, result);
  return true;
}

static bool check_form(struct drivers *drivers, enum driver_form form, struct reruns *reruns,
                       struct diff_result *result) {
  const struct leg *leg = &drivers->legs[form].leg;
  struct observation found = {0};
  const enum driver_status status = run(drivers, form, reruns, &found);
  if (status != DRIVER_DONE) {
    result_give(result, verdicts[status], leg, "launch", "%s %s", leg->name, found.error.message);
    explain_with_host_program(reruns->executor, reruns->job, NULL, result);
  }
  const bool has_verdict = status != DRIVER_DONE || check_results(*leg, reruns, &found, result);
  observation_free(&found);
  return has_verdict;
}

bool drivers_check(struct drivers *drivers, struct reruns *reruns, struct diff_result *result) {
  struct error error;
  if (!driver_can_take(reruns->job, &error)) {
    result_give(result, DIFF_UNSUPPORTED, NULL, "launch", "the driver cannot run it: %s",
                error.message);
    return true;
  }
  if (reruns->executor->exports.count)
    result_note(result, "what the driver leaves in program-scope variables");
  bool has_verdict = false;
  for (enum driver_form form = 0; form < DRIVER_FORM_COUNT; form++) {
    const struct driver_leg *leg = &drivers->legs[form];
    if (leg->leg.name && !leg->is_usable)
      result_note(result, "%s, which did not build", leg->leg.name);
    if (!leg->is_usable || (has_verdict && diff_verdict_is_fault(result->verdict)))
      continue;
    has_verdict |= check_form(drivers, form, reruns, result);
  }
  return has_verdict;
}
