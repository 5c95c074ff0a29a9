#include "runner/schedule.h"

#include "runtime/execution/execution.h"

struct scheduled_run {
  struct arena *arena;
  struct choice_record record;
  size_t given_count; // of the record's decisions
  struct chooser chooser;
  struct execution *execution;
  struct findings *findings;
};

static bool prepare(struct scheduled_run *run, struct launch *model, struct error *error) {
  const struct settings *settings = &model->settings;
  if (settings->seed || settings->weak || settings->quick || settings->canonical)
    return error_set(error, "--schedule names one execution, so it takes no --seed, --weak or "
                            "--quick");
  run->record.arena = run->arena;
  if (!choice_record_parse(&run->record, settings->schedule, error))
    return error_prefix(error, "--schedule");
  run->given_count = run->record.decisions.count;
  while (run->given_count > 0 && run->record.decisions.items[run->given_count - 1].picked == 0)
    run->given_count--;
  run->chooser = chooser_replaying(&run->record);
  run->execution = execution_create((struct execution_options){&run->chooser});
  if (!run->execution)
    return error_out_of_memory(error);
  run->findings = model->findings;
  model->execution = run->execution;
  model->pauses = true;
  model->settings.checks |= CHECK_RACES;
  return true;
}

struct scheduled_run *schedule_begin(struct launch *model, struct error *error) {
  struct scheduled_run *run = ARENA_CREATE_OWNER(struct scheduled_run);
  if (!run) {
    error_out_of_memory(error);
    return NULL;
  }
  if (prepare(run, model, error))
    return run;
  arena_destroy(run->arena);
  return NULL;
}

static enum launch_outcome judge(const struct scheduled_run *run, enum launch_outcome outcome,
                                 struct error *error) {
  const enum execution_ending ending = execution_ending(run->execution);
  if (outcome == LAUNCH_FAILED || (outcome == LAUNCH_CANCELLED && ending == EXECUTION_WHOLE))
    return outcome;
  if (run->chooser.has_diverged || run->chooser.position < run->given_count ||
      ending == EXECUTION_VOID) {
    error_set(error, "--schedule: this launch has no such execution; a schedule holds only for "
                     "the program, options and arguments that `lockstep explore` printed it for");
    return LAUNCH_FAILED;
  }
  if (ending != EXECUTION_LIMITED)
    return outcome;
  if (!run->findings || findings_count(run->findings) == 0) {
    error_set(error, "--schedule: %s", execution_limit(run->execution));
    return LAUNCH_FAILED;
  }
  findings_add_notice(run->findings, NOTICE_NOT_CHECKED, "the rest of the launch: %s",
                      execution_limit(run->execution));
  return LAUNCH_STOPPED;
}

enum launch_outcome schedule_end(struct scheduled_run *run, enum launch_outcome outcome,
                                 struct error *error) {
  outcome = judge(run, outcome, error);
  execution_destroy(run->execution);
  arena_destroy(run->arena);
  return outcome;
}
