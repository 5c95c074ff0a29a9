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

// What the value came from, or NULL.
static const char *name_of(const struct worker *worker, uint32_t origin) {
  const struct undefined_source *source = undefined_source_of(worker, origin);
  return source->kind == SOURCE_LOAD ? object_of(worker, origin)->name : source->variable;
}

static void describe_origin(const struct worker *worker, uint32_t origin, char *note) {
  static const char *const formats[] = {
      [SOURCE_LOAD] = "it comes from this read of a part of '%s' that nothing has written",
      [SOURCE_VARIABLE] = "it comes from '%s', which has no value on this path",
      [SOURCE_PIXEL] = "it comes from this read of a pixel that nothing has written",
      [SOURCE_COMPILER] = "it comes from padding, or from a value that the compiler left undefined",
  };
  const char *name = name_of(worker, origin);
  const char *format = name && origin_role(origin) == BYTE_PADDING
                           ? "it comes from padding in '%s'"
                           : formats[undefined_source_of(worker, origin)->kind];
  (void)snprintf(note, MESSAGE_CAPACITY, format, name ? name : "?");
}

void undefined_report(const struct worker *worker, const struct undefined_use *use) {
  const struct run *run = worker->run;
  const struct range *range = &run->launch->range;
  const struct undefined_source *source = undefined_source_of(worker, use->origin);
  char message[MESSAGE_CAPACITY], note[MESSAGE_CAPACITY];
  describe_origin(worker, use->origin, note);
  const char *name = name_of(worker, use->origin);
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

void undefined_report_lanes(const struct call *call, const union lane_mask *lanes,
                            const char *what) {
  const struct batch *batch = call->batch;
  struct undefined_use use = {.place = call->place, .what = what};
  LANES_FOR_EACH (lane, lanes) {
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

void undefined_require(const struct call *call) {
  if (!check_row_is_clear(call->batch, call->operands[0]))
    undefined_report_lanes(call, &call->batch->active, call->data);
}
