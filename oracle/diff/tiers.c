#include "oracle/diff/tiers.h"

#include "oracle/diff/explain.h"
#include "oracle/diff/result.h"

#include <string.h>

static bool is_same_finding(const struct finding *a, const struct finding *b) {
  return a->kind == b->kind && a->count == b->count &&
         a->sites[0].place.line == b->sites[0].place.line &&
         strcmp(a->sites[0].message, b->sites[0].message) == 0 &&
         memcmp(a->sites[0].global_id, b->sites[0].global_id, sizeof a->sites[0].global_id) == 0;
}

static bool have_same_findings(struct findings *a, struct findings *b) {
  bool are_same = findings_count(a) == findings_count(b);
  for (size_t index = 0; are_same && index < findings_count(a); index++)
    are_same = is_same_finding(findings_get(a, index), findings_get(b, index));
  return are_same;
}

static bool compare(struct executor *executor, const struct leg *leg, const struct job *job,
                    const struct observation *interpreted, const struct observation *compiled,
                    struct diff_result *result) {
  struct diff_result found = *result;
  struct difference difference;
  if (interpreted->outcome == LAUNCH_FAILED)
    RESULT_SET(&found, message, "%s", interpreted->error.message);
  else if (compiled->outcome == LAUNCH_FAILED)
    RESULT_SET(&found, message, "%s", compiled->error.message);
  else if (interpreted->outcome != compiled->outcome ||
           !have_same_findings(interpreted->findings, compiled->findings))
    RESULT_SET(&found, message, "%s", "their findings differ");
  else if (observations_differ(interpreted, compiled, NULL, &difference))
    explain_difference(executor, job, leg, interpreted, compiled, &difference, &found);
  else
    return false;
  result_give(result, DIFF_ENGINE_FAILED, leg, "tiers",
              "compiled code does not match the interpreter: %s", found.message);
  RESULT_SET(result, place, "%s", found.place);
  return true;
}

// A width of 0 is that of whole batches.
static bool differ_at_width(struct executor *executor, struct leg *leg, const struct job *job,
                            unsigned width, struct diff_result *result) {
  struct observation interpreted = {0}, compiled = {0};
  struct run_mode mode = {.in_batches = true, .batch_width = width};
  executor_run(executor, leg, job, mode, &interpreted);
  mode.is_compiled = true;
  executor_run(executor, leg, job, mode, &compiled);
  const bool differ = compare(executor, leg, job, &interpreted, &compiled, result);
  observation_free(&interpreted);
  observation_free(&compiled);
  return differ;
}

bool tiers_differ(struct executor *executor, struct leg *leg, const struct job *job,
                  struct diff_result *result) {
  const uint64_t work = executor->work; // which decides the launches that are tried
  const enum diff_compiled_forms forms = executor->compiled_forms;
  const bool differ =
      (forms != DIFF_ONLY_LONE && differ_at_width(executor, leg, job, 0, result)) ||
      (forms != DIFF_ONLY_BATCHES && differ_at_width(executor, leg, job, 1, result));
  executor->work = work;
  return differ;
}
