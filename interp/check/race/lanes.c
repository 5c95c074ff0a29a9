// Checks the lanes of a load or a store: most in one tight loop, and the rest one by one.
#include "interp/check/race/races.h"

static inline bool aim(struct race_access *access, uint64_t pointer, uint32_t object_count) {
  const uint64_t index = pointer_object(pointer);
  const struct watched *object = &access->worker->objects[index < object_count ? index : 0];
  access->object = object;
  access->offset = (uint64_t)pointer_offset(pointer);
  return object->region && access->offset < object->size &&
         access->size <= object->size - access->offset;
}

void race_check_pointer(const struct worker *worker, uint64_t pointer, struct race_access access) {
  if (aim(&access, pointer, worker->run->object_count))
    race_check(&access);
}

// What settles most accesses without a search: stamps from `low` up to `high` are this group's, and
// those below `barrier` are ordered before all of it.
struct window {
  stamp low, barrier, high;
  bool is_local, keeps_any_pair;
};

static struct window window_for(const struct group_order *group, enum domain domain) {
  const struct order *order = group->order;
  const bool is_local = domain == DOMAIN_LOCAL;
  return (struct window){
      .low = is_local ? 0 : group->stretch_start << STAMP_TIME_SHIFT,
      .barrier = group->whole.barrier_time[domain] << STAMP_TIME_SHIFT,
      .high = (group->now + 1) << STAMP_TIME_SHIFT,
      .is_local = is_local,
      .keeps_any_pair =
          is_local && !order->has_clocks && !(order->usage.scopes >> SCOPE_SUB_GROUP & 1),
  };
}

static inline bool plainly_precedes(struct window window, stamp earlier, stamp access) {
  return earlier == 0 || (stamp_manner(earlier) != MANNER_ASYNC_COPY && earlier >= window.low &&
                          (earlier < window.barrier ||
                           (earlier < window.high && stamp_item(earlier) == stamp_item(access))));
}

// These two do what race_check would, in the commonest cases. False if this is not one.

static inline bool share_quickly(struct window window, const struct page *page, size_t index,
                                 stamp access) {
  struct others *others = page->others ? &page->others[index] : NULL;
  if (!others || others_is_crowd(others) ||
      (others->first && stamp_class(others->first) != stamp_class(access)) ||
      !plainly_precedes(window, page->writes[index], access))
    return false;
  if (plainly_precedes(window, others->first, access))
    others->first = access;
  else if (window.keeps_any_pair)
    others->second = access;
  else
    return false;
  return true;
}

static inline bool overwrite_quickly(struct window window, const struct page *page, size_t index,
                                     stamp access) {
  struct others *others = page->others ? &page->others[index] : NULL;
  const stamp last = page->writes[index], limit = window.is_local ? window.barrier : 1;
  if (last >= limit || stamp_manner(last) == MANNER_ASYNC_COPY ||
      (others && (others_is_crowd(others) || others->first >= limit || others->second >= limit ||
                  stamp_manner(others->first) == MANNER_ASYNC_COPY)))
    return false;
  if (others)
    *others = (struct others){0};
  page->writes[index] = access;
  return true;
}

// Leaves in `rest` the lanes that need a closer look. Once a lane of a store does, so do all after
// it, since they must be judged in order.
INLINE void check_quickly(const struct call *call, const struct race_access *access,
                          uint32_t skipped, bool overwrites, union lane_mask *rest) {
  const struct batch *batch = call->batch;
  const struct watched object = *access->object;
  const struct window window = window_for(access->worker->group, object.domain);
  const uint64_t *pointers = operand_lanes(batch, call->operands[0]);
  const size_t step = !call->operands[0].is_uniform;
  const uint64_t size = access->size;
  const uint64_t base =
      pointer_to_object((uint64_t)(access->object - access->worker->objects)) - skipped;
  const stamp first = access->stamp | (stamp)batch->first_item << STAMP_ITEM_SHIFT;
  for (size_t word = 0; word < COUNT_OF(rest->words); word++)
    for (uint64_t left = rest->words[word]; left; left &= left - 1) {
      const size_t lane = word * 64 + (size_t)__builtin_ctzll(left);
      const uint64_t inside = pointers[lane * step] - base, offset = object.start + inside;
      const struct page *page =
          inside <= object.size - size ? &object.region->pages[offset >> PAGE_SHIFT] : NULL;
      if (page && page->writes && size == 1U << page->granule_shift && !(offset & (size - 1)) &&
          (overwrites ? overwrite_quickly
                      : share_quickly)(window, page, offset % PAGE_BYTES >> page->granule_shift,
                                       first + (lane << STAMP_ITEM_SHIFT)))
        rest->words[word] &= ~(left & -left);
      else if (overwrites)
        return;
    }
}

INLINE void check_lanes(const struct call *call, const struct access_check *check,
                        union lane_mask lanes, unsigned manner, bool writes) {
  const struct batch *batch = call->batch;
  const uint32_t object_count = batch->worker->run->object_count;
  const bool overwrites = writes && manner == MANNER_PLAIN;
  struct race_access access = {.worker = checks_of(batch->worker)->races,
                               .size = check->size,
                               .store = overwrites ? call : NULL};
  const bool is_inside =
      aim(&access, operand_get(batch, call->operands[0], batch->first_lane) + check->skipped,
          object_count);
  if (check->has_one_object && !access.object->region)
    return;
  const stamp common = stamp_make(access.worker->group->now, 0,
                                  race_site(access.worker->run, call->place), manner, writes);
  access.stamp = common;
  if (is_inside && race_prepare_page(&access, access.object->start + access.offset))
    check_quickly(call, &access, check->skipped, overwrites, &lanes);
  LANES_FOR_EACH (lane, &lanes) {
    access.lane = lane;
    access.item = batch->first_item + lane;
    access.stamp = common | (stamp)access.item << STAMP_ITEM_SHIFT;
    if (aim(&access, operand_get(batch, call->operands[0], lane) + check->skipped, object_count))
      race_check(&access);
  }
}

void race_check_loads(const struct call *call) {
  union lane_mask used = call->batch->active;
  if (call->operand_count > 1)
    LANES_FOR_EACH (lane, &call->batch->active)
      if (!operand_get(call->batch, call->operands[1], lane))
        used.words[lane / 64] &= ~((uint64_t)1 << lane % 64);
  check_lanes(call, call->data, used, MANNER_PLAIN, false);
}

void race_check_stores(const struct call *call) {
  check_lanes(call, call->data, call->batch->active, MANNER_PLAIN, true);
}

void race_check_counters(const struct call *call, uint32_t size) {
  check_lanes(call, &(struct access_check){.size = size}, call->batch->active,
              MANNER_ATOMIC + SCOPE_DEVICE, true);
}
