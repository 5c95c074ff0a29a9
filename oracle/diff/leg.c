#include "oracle/diff/leg.h"

#include "interp/interp.h"
#include "runtime/print.h"

#include <stdlib.h>
#include <string.h>

bool leg_load(struct leg *leg, const char *only_kernel, struct error *error) {
  if (!leg->is_native) {
    leg->interp_program = interp_program_create(leg->module, leg->source.name, error);
    return leg->interp_program != NULL;
  }
  leg->native = native_load(error);
  leg->native_program = leg->native ? leg->native->create(&leg->source, only_kernel, error) : NULL;
  return leg->native_program != NULL;
}

void leg_unload(struct leg *leg) {
  if (leg->native_program)
    leg->native->destroy(leg->native_program);
  if (leg->interp_program)
    interp_program_destroy(leg->interp_program);
  leg->native_program = NULL;
  leg->interp_program = NULL;
}

const struct signature *leg_signature(const struct leg *leg, const char *name, bool is_lone) {
  for (size_t i = 0; i < leg->signature_count; i++)
    if (strcmp(leg->signatures[i].name, name) == 0)
      return &leg->signatures[i];
  return is_lone && leg->signature_count == 1 ? leg->signatures : NULL;
}

struct kernel *leg_kernel(struct leg *leg, const struct signature *signature, struct error *error) {
  return leg->is_native ? leg->native->kernel(leg->native_program, signature, error)
                        : interp_kernel(leg->interp_program, signature - leg->signatures, error);
}

// The interpreter gives variables their first values only when it makes a program.
static bool reset(struct leg *leg, size_t kernel_count, struct error *error) {
  struct interp_program *old = leg->interp_program;
  if (leg->is_native)
    leg->native->reset(leg->native_program);
  if (leg->is_native || !interp_global_variable_bytes(old))
    return true;
  struct kernel **kernels = calloc(kernel_count, sizeof *kernels);
  bool made = kernels ? leg_load(leg, NULL, error) : error_out_of_memory(error);
  for (size_t i = 0; made && i < kernel_count; i++) {
    const struct signature *signature = leg_signature(leg, leg->kernels[i]->signature->name, false);
    made = (kernels[i] = leg_kernel(leg, signature, error));
  }
  if (made) {
    memcpy(leg->kernels, kernels, kernel_count * sizeof *kernels);
    interp_program_destroy(old);
  } else if (leg->interp_program != old) {
    leg_unload(leg);
    leg->interp_program = old;
  }
  free(kernels);
  return made;
}

bool has_concurrent_launches(const struct job *job) {
  VECTOR_FOR_EACH (launch, &job->launches) {
    if (launch->with_previous)
      return true;
  }
  return false;
}

void leg_run(struct leg *leg, struct device *device, const struct job *job,
             const struct settings *settings, struct observation *observation) {
  observation->outcome = LAUNCH_FAILED;
  observation->job = job_copy(job, &observation->error);
  struct launch model = {
      .settings = {.threads = 1,
                   .checks = leg->is_native || !settings->canonical
                                 ? 0
                                 : CHECK_RACES | CHECK_UNINITIALIZED,
                   .sub_group_size = settings->sub_group_size,
                   .step_limit = settings->step_limit,
                   .canonical = settings->canonical},
      .findings = observation->findings = findings_create(),
      .prints = print_buffer_create(),
      .observe_sync = settings->canonical && !has_concurrent_launches(job) ? sync_trace_add : NULL,
      .observer = observation->trace = sync_trace_create(),
  };
  if (!observation->job || !model.findings || !model.prints || !observation->trace) {
    error_out_of_memory(&observation->error);
  } else if (reset(leg, job->launches.count, &observation->error)) {
    observation->outcome =
        job_run(observation->job, device, leg->kernels, &model, &observation->error);
    print_buffer_take(model.prints, &observation->printed);
  }
  print_buffer_destroy(model.prints);
  if (leg->is_native)
    observation->probe = *leg->native->probe(leg->native_program);
}

void observation_free(struct observation *observation) {
  job_destroy(observation->job);
  text_free(&observation->printed);
  if (observation->findings)
    findings_destroy(observation->findings);
  sync_trace_destroy(observation->trace);
  *observation = (struct observation){0};
}

// The kinds are in an order in which the earlier can cause the later.
const struct finding *observation_finding(const struct observation *observation) {
  const struct finding *first = NULL;
  for (size_t i = 0; observation->findings && i < findings_count(observation->findings); i++) {
    const struct finding *finding = findings_get(observation->findings, i);
    if (!first || finding->kind < first->kind)
      first = finding;
  }
  return first;
}

bool observation_is_clean(const struct observation *observation) {
  return observation->outcome == LAUNCH_FINISHED && !observation->probe.undefined &&
         !observation_finding(observation);
}
