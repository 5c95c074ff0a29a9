#include "oracle/diff/observation.h"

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

bool observation_has(const struct observation *observation, enum finding_kind kind) {
  for (size_t i = 0; observation->findings && i < findings_count(observation->findings); i++)
    if (findings_get(observation->findings, i)->kind == kind)
      return true;
  return false;
}

bool observation_is_clean(const struct observation *observation) {
  return observation->outcome == LAUNCH_FINISHED && !observation->probe.undefined &&
         !observation_finding(observation);
}
