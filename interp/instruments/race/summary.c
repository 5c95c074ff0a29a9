// Fills a launch's footprint from what the shadow of global memory holds at its end.
#include "interp/instruments/race/channels.h"
#include "interp/instruments/race/races.h"

#include "runtime/footprint.h"

struct summary {
  struct race_run *races;
  struct footprint *footprint;
  const struct watched *object;
  bool has_used_channels;
  bool is_early; // the launch still runs

  // Neighbouring cells that one touch reached are added together.
  stamp last_access;
  const struct touch *touch;
  const uint8_t *start;
  size_t size;
};

static const struct touch *touch_for(struct summary *summary, stamp access) {
  struct race_run *races = summary->races;
  const uint64_t time = stamp_time(access);
  const struct channel_times times = channels_times_at(races->run, time);
  // A release may yet come. If none does, the access that takes this one's place shows that.
  const bool precedes_release = summary->is_early || time <= times.last_release;
  const bool follows_acquire = times.after_first_acquire && time >= times.after_first_acquire;
  const uint64_t site_and_class = access % (1U << STAMP_ITEM_SHIFT);
  if (summary->is_early && follows_acquire)
    return NULL;
  const uint64_t key[] = {(uintptr_t)summary->object->data, (uintptr_t)summary->object->name,
                          site_and_class << 2 | precedes_release << 1 | follows_acquire};
  uint64_t *slot = bytes_map_try_slot(races->arena, &races->touches, key, sizeof key);
  if (slot && *slot)
    return (const struct touch *)(uintptr_t)*slot;
  const struct touch touch = {
      .kernel = races->run->signature->name,
      .place = *races->sites.items[stamp_site(access)],
      .object = summary->object->name,
      .object_start = summary->object->data,
      .writes = access & STAMP_WRITE,
      .is_atomic = stamp_is_atomic(access) && stamp_scope(access) == SCOPE_DEVICE,
      .has_assumed_scope = stamp_scope_is_assumed(access),
      .precedes_release = precedes_release,
      .follows_acquire = follows_acquire,
  };
  const struct touch *kept = footprint_keep(summary->footprint, &touch);
  if (slot)
    *slot = (uintptr_t)kept;
  return kept;
}

static void flush(struct summary *summary) {
  footprint_add(summary->footprint, summary->touch, summary->start, summary->size);
  summary->size = 0;
}

static void add_access(struct summary *summary, stamp access, const uint8_t *start, size_t size) {
  if (!access || (access & STAMP_WITNESS))
    return;
  const bool is_alike = summary->last_access && !summary->has_used_channels &&
                        (access ^ summary->last_access) % (1U << STAMP_ITEM_SHIFT) == 0;
  if (!is_alike || summary->start + summary->size != start) {
    flush(summary);
    summary->touch = is_alike ? summary->touch : touch_for(summary, access);
    summary->start = start;
    summary->last_access = access;
  }
  summary->size += size;
}

// A plain write stands for all accesses to its cell, and any other access for those of its class.
// That fails once the launch has used a channel, which may order one access and not the next.
static void add_cell(struct summary *summary, const struct shadow_page *page, size_t cell,
                     const uint8_t *start) {
  const size_t size = (size_t)1 << page->granule_shift;
  const bool lists_all = summary->has_used_channels;
  add_access(summary, page->writes[cell], start, size);
  if (!page->others || (page->writes[cell] && !lists_all))
    return;
  const struct others *others = &page->others[cell];
  if (!others_has_lists(others)) {
    add_access(summary, others->first, start, size);
    if (lists_all || !others->first)
      add_access(summary, others->second, start, size);
    return;
  }
  for (const struct stamp_list *list = others->lists; list; list = list->next)
    for (uint32_t i = 0; i < list->count && (lists_all || i == 0); i++)
      add_access(summary, list->stamps[i], start, size);
}

static void add_object(struct summary summary, const struct watched *object) {
  summary.object = object;
  if (!object->region || object->size == 0)
    return;
  const uint8_t *region_start = object->data - object->start;
  for (uint64_t index = object->start / PAGE_BYTES;
       index <= (object->start + object->size - 1) / PAGE_BYTES; index++) {
    const struct shadow_page *page = region_page(object->region, index * PAGE_BYTES);
    if (!object->region->blocks[index / BLOCK_PAGES])
      index |= BLOCK_PAGES - 1;
    for (unsigned offset = 0; page && offset < page->size; offset += 1U << page->granule_shift) {
      const uint64_t in_region = index * PAGE_BYTES + offset;
      if (in_region - object->start < object->size)
        add_cell(&summary, page, offset >> page->granule_shift, region_start + in_region);
    }
  }
  flush(&summary);
}

bool race_follows_channel(const struct race_worker *worker) {
  const struct run *run = worker->run->run;
  return run->launch->footprint && channels_times_at(run, worker->group->now).after_first_acquire;
}

void race_save_cell(const struct race_access *access, uint64_t offset, bool overwrites) {
  const struct watched *object = access->object;
  const struct shadow_page *page = region_page(object->region, offset);
  const size_t cell = offset % PAGE_BYTES >> page->granule_shift;
  const uint8_t *start = object->data - object->start + offset;
  struct race_run *races = access->worker->run;
  struct summary summary = {races, races->run->launch->footprint, object, .has_used_channels = true,
                            .is_early = true};
  if (overwrites || !page->others || !others_has_lists(&page->others[cell])) {
    add_cell(&summary, page, cell, start);
    flush(&summary);
    return;
  }
  // Walking all the lists for each read would take quadratic time.
  for (const struct stamp_list *list = page->others[cell].lists; list; list = list->next)
    if (list->count > 0) {
      add_access(&summary, list->stamps[0], start, (size_t)1 << page->granule_shift);
      add_access(&summary, list->stamps[list->count - 1], start, (size_t)1 << page->granule_shift);
    }
  flush(&summary);
}

void race_summarize(struct race_run *races) {
  const struct run *run = races->run;
  struct footprint *footprint = run->launch->footprint;
  const struct summary summary = {
      .races = races,
      .footprint = footprint,
      .has_used_channels = footprint->channel_times.count || footprint->channel_times.value_of_zero,
  };
  for (uint32_t i = 0; i < run->object_count; i++)
    add_object(summary, &races->objects[i]);
  for (size_t i = 0; i < run->launch->argument_count; i++)
    add_object(summary, &races->images[i]);
}
