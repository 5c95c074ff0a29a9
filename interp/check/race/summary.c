// Fills a launch's footprint from what the shadow of global memory holds at its end.
#include "interp/check/race/races.h"

#include "runtime/footprint.h"

struct summary {
  const struct race_run *races;
  struct footprint *footprint;
  const struct watched *object;
  bool may_synchronize;
  struct map touches; // by site and class
};

// A byte is listed once, with the access that conflicts with the most.
static unsigned rank(stamp access) {
  if (!access || (access & STAMP_WITNESS))
    return 0;
  return 1 + !stamp_is_atomic(access) + 2 * ((access & STAMP_WRITE) != 0);
}

static stamp stronger(stamp left, stamp right) {
  return rank(right) > rank(left) ? right : left;
}

static stamp strongest_access(const struct page *page, size_t cell) {
  stamp strongest = page->writes[cell];
  const struct others *others = page->others ? &page->others[cell] : NULL;
  if (strongest || !others)
    return strongest;
  if (!others_is_crowd(others))
    return stronger(stronger(0, others->first), others->second);
  for (const struct stamp_list *list = others->crowd; list; list = list->next)
    if (list->count > 0)
      strongest = stronger(strongest, list->stamps[0]);
  return strongest;
}

static const struct touch *touch_for(struct summary *summary, stamp access) {
  const struct race_run *races = summary->races;
  uint64_t *slot = map_slot(races->arena, &summary->touches, access % (1U << STAMP_ITEM_SHIFT));
  if (slot && *slot)
    return (const struct touch *)(uintptr_t)*slot;
  const struct touch touch = {
      .kernel = races->run->signature->name,
      .place = *races->sites.items[stamp_site(access)],
      .object = summary->object->name,
      .object_start = summary->object->data,
      .writes = access & STAMP_WRITE,
      .is_atomic = stamp_is_atomic(access) && stamp_scope(access) == SCOPE_DEVICE,
      .may_synchronize = summary->may_synchronize,
  };
  const struct touch *kept = footprint_keep(summary->footprint, &touch);
  if (slot)
    *slot = (uintptr_t)kept;
  return kept;
}

static void add_object(struct summary summary, const struct watched *object) {
  summary.object = object;
  if (!object->region || object->size == 0)
    return;
  const uint8_t *region_start = object->data - object->start;
  for (uint64_t index = object->start / PAGE_BYTES;
       index <= (object->start + object->size - 1) / PAGE_BYTES; index++) {
    const struct page *page = &object->region->pages[index];
    const unsigned granule = 1U << page->granule_shift;
    for (unsigned offset = 0; page->writes && offset < page->size; offset += granule) {
      const uint64_t in_region = index * PAGE_BYTES + offset;
      const stamp access = strongest_access(page, offset >> page->granule_shift);
      if (access && in_region - object->start < object->size)
        footprint_add(summary.footprint, touch_for(&summary, access), region_start + in_region,
                      granule);
    }
  }
}

static bool has_pipe(const struct launch *launch) {
  for (size_t i = 0; i < launch->argument_count; i++)
    if (launch->arguments[i].kind == PARAMETER_PIPE)
      return true;
  return false;
}

void race_summarize(const struct race_run *races, struct sync_usage usage) {
  const struct run *run = races->run;
  const struct summary summary = {
      .races = races,
      .footprint = run->launch->footprint,
      .may_synchronize =
          (usage.has_atomics && (usage.releases || usage.acquires)) || has_pipe(run->launch),
  };
  // The host orders itself with a kernel through SVM in ways that no command shows.
  for (uint32_t i = 0; i < run->object_count; i++)
    if (run->objects[i].buffer && !run->objects[i].buffer->is_shared)
      add_object(summary, &races->objects[i]);
  for (size_t i = 0; i < run->launch->argument_count; i++)
    add_object(summary, &races->images[i]);
}
