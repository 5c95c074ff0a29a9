#include "oracle/explore/witness.h"

#include <string.h>

// Which access of a race comes first, and who else waits in a deadlock, differ between executions.
static uint64_t identity_of(const struct finding *finding) {
  uint64_t identity = place_hash(finding->kind, &finding->sites[0].place);
  if (finding->kind == FINDING_DATA_RACE && finding->site_count > 1)
    identity += place_hash(finding->kind, &finding->sites[1].place);
  else if (finding->kernel)
    identity = hash_bytes(identity, finding->kernel, strlen(finding->kernel));
  return finding->object ? hash_bytes(identity, finding->object, strlen(finding->object))
                         : identity;
}

static struct explore_witness *find_witness(struct exploration *exploration, uint64_t identity) {
  VECTOR_FOR_EACH (witness, &exploration->witnesses)
    if (witness->identity == identity)
      return witness;
  VECTOR_PUSH(exploration->arena, &exploration->witnesses,
              (struct explore_witness){.identity = identity, .cost = SIZE_MAX});
  return &exploration->witnesses.items[exploration->witnesses.count - 1];
}

void witnesses_note(struct exploration *exploration, const struct replayer *replayer) {
  // A run that was cut short is the last resort, since its replay goes on past that point.
  const bool is_whole = execution_ending(replayer->execution) == EXECUTION_WHOLE;
  for (size_t i = 0; i < findings_count(replayer->findings); i++) {
    const struct finding *finding = findings_get(replayer->findings, i);
    struct explore_witness *witness = find_witness(exploration, identity_of(finding));
    size_t cost;
    if (!execution_story_length(replayer->execution, finding, &cost))
      arena_fail(replayer->arena, "out of memory");
    cost += is_whole ? 0 : SIZE_MAX / 2;
    if (cost >= witness->cost)
      continue;
    witness->cost = cost;
    witness->schedule = replayer_schedule(replayer);
    witness->step_count = execution_step_count(replayer->execution);
  }
}

// NULL if the witness's finding does not come about.
static const struct finding *replay(struct replayer *replayer,
                                    const struct explore_witness *witness,
                                    struct execution_options options) {
  struct choice_record *record = ARENA_NEW(replayer->arena, struct choice_record);
  struct error error;
  record->arena = replayer->arena;
  if (!choice_record_parse(record, witness->schedule, &error))
    arena_fail(replayer->arena, "%s", error.message);
  replayer_run(replayer, record, options);
  for (size_t i = 0; i < findings_count(replayer->findings); i++)
    if (identity_of(findings_get(replayer->findings, i)) == witness->identity)
      return findings_get(replayer->findings, i);
  return NULL;
}

static void tell(struct replayer *replayer, struct explore_witness *witness,
                 struct execution_options options) {
  size_t low = 0, high = witness->step_count + 1; // one more than there are never stops it
  options.stops_early = true;
  while (low < high) {
    options.last_step = low + (high - low) / 2;
    if (replay(replayer, witness, options))
      high = options.last_step;
    else
      low = options.last_step + 1;
  }
  options.last_step = high;
  witness->finding = replay(replayer, witness, options);
  if (!witness->finding)
    arena_fail(replayer->arena, "the finding of --schedule %s does not come about a second time",
               witness->schedule);
  if (!execution_story(replayer->execution, witness->finding, &witness->story))
    arena_fail(replayer->arena, "out of memory");
  witness->findings = replayer->findings;
  witness->execution = replayer->execution;
  replayer->findings = NULL;
  replayer->execution = NULL;
}

void witnesses_tell(struct exploration *exploration, struct replayer *replayer,
                    struct execution_options options) {
  VECTOR_FOR_EACH (witness, &exploration->witnesses)
    tell(replayer, witness, options);
}
