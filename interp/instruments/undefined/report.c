#include "interp/instruments/undefined/members.h"

#include <stdio.h>
#include <string.h>

enum { MESSAGE_CAPACITY = 320 };

const struct undefined_source *undefined_source_of(const struct worker *worker, uint32_t origin) {
  const struct undefined_plan *plan = worker->checks->run->plan->undefined;
  const size_t index = (origin >> ORIGIN_SOURCE_SHIFT) % ORIGIN_SOURCE_LIMIT;
  const struct undefined_source *source =
      &plan->sources.items[index < plan->sources.count ? index : 0];
  return source->kind == SOURCE_POISON ? &plan->poisons.items[origin % ORIGIN_OBJECT_LIMIT]
                                       : source;
}

static const struct object *object_of(const struct worker *worker, uint32_t origin) {
  return worker_object(worker, pointer_to_object(origin % ORIGIN_OBJECT_LIMIT));
}

// What the value came from, or NULL.
static const char *name_of(const struct worker *worker, uint32_t origin) {
  const struct undefined_source *source = undefined_source_of(worker, origin);
  return source->kind == SOURCE_LOAD ? object_of(worker, origin)->name : source->variable;
}

static void describe_origin(const struct worker *worker, uint32_t origin, char *note) {
  static const char *const formats[] = {
      [SOURCE_LOAD] = "it comes from this read of %s'%s' that nothing has written",
      [SOURCE_VARIABLE] = "it comes from %s'%s', which has no value on this path",
      [SOURCE_PIXEL] = "it comes from this read of a pixel that nothing has written",
      [SOURCE_COMPILER] = "it comes from padding, or from a value that the compiler left undefined",
      [SOURCE_ABSENT_ITEM] = "it comes from this read of a work-item that does not take part",
  };
  const enum undefined_source_kind kind = undefined_source_of(worker, origin)->kind;
  const char *name = name_of(worker, origin);
  if (name && origin_role(origin) == BYTE_PADDING) {
    (void)snprintf(note, MESSAGE_CAPACITY, "it comes from padding in '%s'", name);
    return;
  }
  struct text part = {0};
  members_describe(&part, worker, origin);
  if (!part.size && kind == SOURCE_LOAD)
    text_append_string(&part, "a part of ");
  (void)snprintf(note, MESSAGE_CAPACITY, formats[kind], text_string(&part), name ? name : "?");
  text_free(&part);
}

// Whether it comes from a buffer or a local array. Each member of a struct is a mistake of its own.
static bool is_from_shared_array(const struct worker *worker, uint32_t origin) {
  return undefined_source_of(worker, origin)->kind == SOURCE_LOAD &&
         object_of(worker, origin)->space != SPACE_PRIVATE && !members_are_in(worker, origin);
}

// All the uses of a value that was never written go once it is written, and all the reads of an
// array that was never cleared go once it is cleared.
static uint64_t cause_of(const struct worker *worker, uint32_t origin) {
  const struct undefined_source *source = undefined_source_of(worker, origin);
  const char *name = name_of(worker, origin);
  if (name && is_from_shared_array(worker, origin))
    return hash_bytes(0, name, strlen(name));
  if (!source->place || !source->place->line)
    return 0;
  return place_hash(name ? hash_bytes(source->offset, name, strlen(name)) : 0, source->place);
}

// Two more sources are undefined results, where they are not reported as uninitialised.
static const struct poison *poison_of(const struct undefined_source *source, unsigned checks) {
  static const struct poison absent = {"a value from a work-item that does not take part",
                                       "it comes from this read"};
  static const struct poison folded = {"a value that the compiler left undefined",
                                       "it may stand for a constant expression such as 1 / 0"};
  if (source->poison || checks & CHECK_UNINITIALIZED || !(checks & CHECK_ARITHMETIC))
    return source->poison;
  if (source->kind == SOURCE_ABSENT_ITEM)
    return &absent;
  return source->kind == SOURCE_COMPILER ? &folded : NULL;
}

void undefined_report(const struct worker *worker, const struct undefined_use *use) {
  static const enum finding_kind kinds[POISON_KIND_COUNT] = {
      [POISON_UNDEFINED] = FINDING_UNDEFINED_RESULT, [POISON_NON_FINITE] = FINDING_NON_FINITE};
  const struct run *run = worker->run;
  const struct range *range = &run->launch->range;
  const struct undefined_source *source = undefined_source_of(worker, use->origin);
  const struct poison *poison = poison_of(source, run->launch->settings.checks);
  if (!poison && !(run->launch->settings.checks & CHECK_UNINITIALIZED))
    return;
  char message[MESSAGE_CAPACITY], note[MESSAGE_CAPACITY];
  if (!poison)
    describe_origin(worker, use->origin, note);
  const char *name = name_of(worker, use->origin);
  const char *target = use->into ? use->into->name : NULL;
  (void)snprintf(message, sizeof message, "%s%s%s%s %s%s%s%s",
                 poison ? poison->value : "an uninitialized value", name ? " from '" : "",
                 name ? name : "", name ? "'" : "", use->what, target ? " '" : "",
                 target ? target : "", target ? "'" : "");
  const struct finding finding = {
      .kind = poison ? kinds[poison->kind] : FINDING_UNINITIALIZED,
      .kernel = run->signature->name,
      .object = name ? name : target,
      .advice = poison ? poison->advice : NULL,
      .sites = {range_site(range, range_work_item(range, &worker->group, use->item), use->place,
                           message),
                {source->place ? *source->place : *use->place, poison ? poison->origin : note}},
      .site_count = 2,
      .count = use->count,
      .cause = cause_of(worker, use->origin),
  };
  findings_add(run->launch->findings, &finding);
}

void undefined_report_lanes(const struct call *call, const union lane_mask *lanes,
                            const char *what) {
  const struct batch *batch = call->batch;
  struct undefined_use use = {.place = call->place, .what = what};
  LANES_FOR_EACH (lane, lanes) {
    if (operand_get(batch, call->operands[USE_BITS], lane) == 0)
      continue;
    const uint32_t origin = (uint32_t)operand_get(batch, call->operands[USE_ORIGIN], lane);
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
  if (!row_is_clear(call->batch, call->operands[USE_BITS]))
    undefined_report_lanes(call, &call->batch->active, call->data);
}
