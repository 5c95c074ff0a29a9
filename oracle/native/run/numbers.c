// Ids and sizes, and arithmetic that is not defined.
#include "oracle/native/run/run.h"

static const char *const undefined_names[] = {
    [UNDEFINED_DIVISION] = "a division by zero, or one that overflows",
    [UNDEFINED_SHIFT] = "a shift by the operand's width or more",
    [UNDEFINED_OVERFLOW] = "an integer overflow that the code rules out",
    [UNDEFINED_CONVERSION] = "a conversion of a float that the integer type cannot hold",
    [UNDEFINED_INDEX] = "an index past the end of a vector",
    [UNDEFINED_PROMISE] = "an operand that the instruction rules out",
    [UNDEFINED_UNREACHABLE] = "reaching code that is marked unreachable",
    [UNDEFINED_BIT_FIELD] = "a bit field past the end of its operand",
    [UNDEFINED_NOT_FINITE] = "a NaN or an infinity that a fast-math flag rules out",
    [UNDEFINED_TRAP] = "reaching a trap",
};

// A cause of 0 is none.
uint64_t call_undefined(uint64_t cause, uint64_t use) {
  if (!cause)
    return 0;
  struct item *item = item_current();
  struct native_probe *probe = &item->worker->run->program->probe;
  const uint64_t kind = cause % UNDEFINED_LIMIT, site = cause / UNDEFINED_LIMIT;
  if (use == USE_LEAVES_OPEN && site) // of what is left open, only poison has a site
    probe->frozen_kinds |= 1U << kind;
  if (kind == UNDEFINED_NOT_FINITE && !probe->choices.requires_finite)
    use = USE_LEAVES_OPEN;
  probe->used_open_value |= use != USE_MATTERS;
  probe->broke_promise |= use == USE_BREAKS_PROMISE;
  if (use == USE_MATTERS && !probe->undefined) {
    probe->undefined = undefined_names[kind];
    probe->undefined_kind = kind;
    probe->undefined_place = item_place(item, site);
  }
  if (kind == UNDEFINED_UNREACHABLE)
    item_report(item, FINDING_INVALID_ACCESS, site, NULL, "this code is marked unreachable");
  if (kind == UNDEFINED_TRAP)
    item_report(item, FINDING_TRAP, site, NULL, "the work-item traps here");
  if (kind == UNDEFINED_UNREACHABLE || kind == UNDEFINED_TRAP)
    item_halt(item, TASK_STOPPED);
  return 0;
}

uint64_t call_query(uint64_t query, uint64_t dimension) {
  const struct item *item = item_current();
  const struct native_run *run = item->worker->run;
  const struct range *range = &run->launch->range;
  const struct group *group = &item->worker->group;
  const struct native_choices *choices = &run->program->probe.choices;
  const bool exists = dimension < 3;
  switch (query) {
  case QUERY_DIMENSIONS: return range->dimensions;
  case QUERY_GLOBAL_SIZE: return exists ? range->global[dimension] : 1;
  case QUERY_GLOBAL_ID:
    return exists ? group->first_item[dimension] + item->local_id[dimension] : 0;
  case QUERY_GLOBAL_OFFSET: return exists ? range->offset[dimension] : 0;
  case QUERY_LOCAL_SIZE: return exists ? group->size[dimension] : 1;
  case QUERY_ENQUEUED_LOCAL_SIZE: return exists ? range->local[dimension] : 1;
  case QUERY_LOCAL_ID: return exists ? item->local_id[dimension] : 0;
  case QUERY_GROUP_COUNT: return exists ? range_groups_in(range, dimension) : 1;
  case QUERY_GROUP_ID: return exists ? group->id[dimension] : 0;
  case QUERY_SUB_GROUP_WIDTH: return run->sub_group_width;
  case QUERY_FILL: return choices->fill * 0x0101010101010101U;
  case QUERY_SPLIT_FMULADD: return choices->split_fmuladd;
  case QUERY_FOURTH_HALF: return choices->fourth_half;
  case QUERY_OTHER_ILOGB_OF_ZERO: return choices->other_ilogb_of_zero;
  case QUERY_OTHER_ILOGB_OF_NAN: return choices->other_ilogb_of_nan;
  default: return choices->split_mad;
  }
}
