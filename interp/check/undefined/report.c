#include "interp/check/undefined/undefined.h"

#include <stdio.h>

enum { MESSAGE_CAPACITY = 320 };

const struct undefined_source *undefined_source_of(const struct worker *worker, uint32_t origin) {
  const struct undefined_plan *plan = checks_of(worker)->run->plan->undefined;
  const size_t index = (origin >> ORIGIN_SOURCE_SHIFT) % ORIGIN_SOURCE_LIMIT;
  return &plan->sources.items[index < plan->sources.count ? index : 0];
}

static const struct object *object_of(const struct worker *worker, uint32_t origin) {
  return worker_object(worker, pointer_to_object(origin % (1U << ORIGIN_SOURCE_SHIFT)));
}

// Gives the name of what the value came from, or NULL.
static const char *describe_origin(const struct worker *worker, uint32_t origin, char *note) {
  const struct undefined_source *source = undefined_source_of(worker, origin);
  const char *name = source->is_load    ? object_of(worker, origin)->name
                     : source->variable ? source->variable->name
                                        : NULL;
  const char *format = "it comes from a value that the compiler left undefined";
  if (origin_role(origin) == BYTE_PADDING)
    format = "it comes from padding in '%s'";
  else if (source->is_load)
    format = "it comes from this read of a part of '%s' that nothing has written";
  else if (source->variable)
    format = "it comes from '%s', which has no value on this path";
  (void)snprintf(note, MESSAGE_CAPACITY, format, name ? name : "?");
  return name;
}

void undefined_report(const struct worker *worker, const struct undefined_use *use) {
  const struct run *run = worker->run;
  const struct range *range = &run->launch->range;
  const struct undefined_source *source = undefined_source_of(worker, use->origin);
  char message[MESSAGE_CAPACITY], note[MESSAGE_CAPACITY];
  const char *name = describe_origin(worker, use->origin, note);
  const char *target = use->into ? use->into->name : NULL;
  (void)snprintf(message, sizeof message, "an uninitialized value%s%s%s %s%s%s%s",
                 name ? " from '" : "", name ? name : "", name ? "'" : "", use->what,
                 target ? " '" : "", target ? target : "", target ? "'" : "");
  const struct finding finding = {
      .kind = FINDING_UNINITIALIZED,
      .kernel = run->signature->name,
      .object = name ? name : target,
      .sites = {range_site(range, range_work_item(range, &worker->group, use->item), use->place,
                           message),
                {source->place ? *source->place : *use->place, note}},
      .site_count = 2,
      .count = use->count,
  };
  findings_add(run->launch->findings, &finding);
}

bool undefined_row_is_clear(const struct batch *batch, struct operand operand) {
  const uint32_t *words = operand_lanes(batch, operand);
  const size_t count = (operand.is_uniform ? 1 : batch->worker->run->lanes) * operand.size / 4;
  uint32_t any = 0;
  for (size_t i = 0; i < count; i++)
    any |= words[i];
  return any == 0;
}

void undefined_require(const struct call *call) {
  const struct batch *batch = call->batch;
  if (undefined_row_is_clear(batch, call->operands[0]))
    return;
  struct undefined_use use = {.place = call->place, .what = call->data};
  LANES_FOR_EACH (lane, &batch->active) {
    if (operand_get(batch, call->operands[0], lane) == 0)
      continue;
    const uint32_t origin = (uint32_t)operand_get(batch, call->operands[1], lane);
    if (use.count > 0 && origin != use.origin) {
      undefined_report(batch->worker, &use);
      use.count = 0;
    }
    if (use.count++ == 0) {
      use.item = batch->first_item + lane;
      use.origin = origin;
    }
  }
  if (use.count > 0)
    undefined_report(batch->worker, &use);
}
