#include "runtime/scheduler/lifetime.h"

static enum launch_outcome run_alone(struct kernel *kernel, struct device *device,
                                     const struct launch *model, struct error *error) {
  if (!kernel)
    return LAUNCH_FINISHED;
  const struct launch launch = {
      .range = {.dimensions = 1, .global = {1, 1, 1}, .local = {1, 1, 1}},
      .settings = model->settings,
      .findings = model->findings,
      .prints = model->prints,
      .cancelled = model->cancelled,
  };
  return device_run(device, kernel, &launch, error);
}

enum launch_outcome lifetime_begin(struct lifetime *lifetime, struct device *device,
                                   const struct launch *model, bool *has_run_them,
                                   struct error *error) {
  enum launch_outcome outcome = LAUNCH_FINISHED;
  *has_run_them = false;
  if (!lifetime)
    return outcome;
  pthread_mutex_lock(&lifetime->lock);
  if (lifetime->stage == LIFETIME_NEW) {
    outcome = run_alone(lifetime->initializers, device, model, error);
    lifetime->stage = outcome == LAUNCH_FINISHED ? LIFETIME_BEGUN : LIFETIME_BROKEN;
    *has_run_them = true;
  } else if (lifetime->stage == LIFETIME_BROKEN) {
    error_set(error, "the program's initializers did not finish");
    outcome = LAUNCH_FAILED;
  }
  pthread_mutex_unlock(&lifetime->lock);
  return outcome;
}

enum launch_outcome lifetime_end(struct lifetime *lifetime, struct device *device,
                                 const struct launch *model, struct error *error) {
  enum launch_outcome outcome = LAUNCH_FINISHED;
  if (!lifetime)
    return outcome;
  pthread_mutex_lock(&lifetime->lock);
  if (lifetime->stage == LIFETIME_BEGUN) {
    outcome = run_alone(lifetime->finalizers, device, model, error);
    lifetime->stage = LIFETIME_ENDED;
  }
  pthread_mutex_unlock(&lifetime->lock);
  return outcome;
}

void lifetime_restart(struct lifetime *lifetime) {
  if (!lifetime)
    return;
  pthread_mutex_lock(&lifetime->lock);
  lifetime->stage = LIFETIME_NEW;
  pthread_mutex_unlock(&lifetime->lock);
}
