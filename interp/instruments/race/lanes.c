// Checks the lanes of a load or a store: most in one tight loop, and the rest one by one.
#include "interp/instruments/explore.h"
#include "interp/instruments/race/races.h"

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
struct shadow_window {
  stamp low, barrier, high;
  bool is_local, keeps_any_pair;
};

static struct shadow_window window_for(const struct group_order *group, enum domain domain) {
  const struct order *order = group->order;
  const bool is_local = domain == DOMAIN_LOCAL;
  return (struct shadow_window){
      .low = is_local ? 0 : group->interval_start << STAMP_TIME_SHIFT,
      .barrier = group->whole.barrier_time[domain] << STAMP_TIME_SHIFT,
      .high = (group->now + 1) << STAMP_TIME_SHIFT,
      .is_local = is_local,
      .keeps_any_pair =
          is_local && !order->has_clocks && !(order->usage.scopes >> SCOPE_SUB_GROUP & 1),
  };
}

static inline bool plainly_precedes(struct shadow_window window, stamp earlier, stamp access) {
  return earlier == 0 || (stamp_kind(earlier) != KIND_ASYNC_COPY && earlier >= window.low &&
                          (earlier < window.barrier ||
                           (earlier < window.high && stamp_item(earlier) == stamp_item(access))));
}

// These two do what race_check would, in the commonest cases. False if this is not one.

static inline bool share_quickly(struct shadow_window window, const struct shadow_page *page,
                                 size_t index, stamp access) {
  struct others *others = page->others ? &page->others[index] : NULL;
  if (!others || others_has_lists(others) ||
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

static inline bool overwrite_quickly(struct shadow_window window, const struct shadow_page *page,
                                     size_t index, stamp access) {
  struct others *others = page->others ? &page->others[index] : NULL;
  const stamp last = page->writes[index], limit = window.is_local ? window.barrier : 1;
  if (last >= limit || stamp_kind(last) == KIND_ASYNC_COPY ||
      (others && (others_has_lists(others) || others->first >= limit || others->second >= limit ||
                  stamp_kind(others->first) == KIND_ASYNC_COPY)))
    return false;
  if (others)
    *others = (struct others){0};
  page->writes[index] = access;
  return true;
}

// As in `a[i] += x` on local memory: since the barrier, only this work-item has read the word. That
// read becomes the witness, unless the store leaves the value as it is.
static inline bool update_quickly(struct shadow_window window, const struct race_access *store,
                                  const struct shadow_page *page, size_t index, stamp access,
                                  uint64_t inside, uint32_t lane) {
  struct others *others = page->others ? &page->others[index] : NULL;
  const stamp last = page->writes[index];
  if (!window.keeps_any_pair || !others || others_has_lists(others) || last >= window.barrier ||
      stamp_kind(last) == KIND_ASYNC_COPY || others->first < window.barrier ||
      stamp_class(others->first) != 0 || stamp_item(others->first) != stamp_item(access) ||
      others->second >= window.barrier || store->size != sizeof(uint32_t) ||
      store->store->operand_count != 2)
    return false;
  const uint32_t value =
      (uint32_t)operand_get(store->store->batch, store->store->operands[1], lane);
  if (memcmp(store->object->data + inside, &value, sizeof value) == 0)
    return false;
  const bool has_witness = !store->worker->run->reports_uniform_writes;
  *others = (struct others){.second = has_witness ? others->first | STAMP_WITNESS : 0};
  page->writes[index] = access;
  return true;
}

enum lane_treatment { SHARE, OVERWRITE, RECORD };

// Leaves in `rest` the lanes that need a closer look. Once a lane of a store does, so do all after
// it, since they must be judged in order.
INLINE void check_quickly(const struct race_access *access, const struct race_lanes *lanes,
                          enum lane_treatment treatment, union lane_mask *rest) {
  const struct watched object = *access->object;
  const struct shadow_window window = window_for(access->worker->group, object.domain);
  const uint64_t *pointers = lanes->pointers;
  const size_t step = lanes->step;
  const uint64_t size = access->size;
  const unsigned shift = (unsigned)__builtin_ctzll(size);
  const uint64_t base =
      pointer_to_object((uint64_t)(access->object - access->worker->objects)) - lanes->skipped;
  const stamp first = access->stamp | (stamp)lanes->first_item << STAMP_ITEM_SHIFT;
  struct shadow_page page = {0};
  uint64_t page_start = 1; // which no aligned access has, until there is a page
  for (size_t word = 0; word < COUNT_OF(rest->words); word++) {
    uint64_t left = rest->words[word], failed = 0;
    for (; left; left &= left - 1) {
      const size_t lane = word * 64 + (size_t)__builtin_ctzll(left);
      const uint64_t inside = pointers[lane * step] - base, offset = object.start + inside;
      const stamp own = first + (lane << STAMP_ITEM_SHIFT);
      bool is_done = inside <= object.size - size && !(offset & (size - 1));
      if (is_done && offset - offset % PAGE_BYTES != page_start) {
        struct shadow_page *found = region_page(object.region, offset);
        is_done = found && size == 1U << found->granule_shift;
        if (is_done) {
          found->user = access->worker->group->first_time;
          page = *found;
          page_start = offset - offset % PAGE_BYTES;
        }
      }
      const size_t index = offset % PAGE_BYTES >> shift;
      if (is_done && treatment == RECORD)
        race_record(&page.writes[index], own);
      else if (is_done && treatment == SHARE)
        is_done = share_quickly(window, &page, index, own);
      else if (is_done)
        is_done = overwrite_quickly(window, &page, index, own) ||
                  update_quickly(window, access, &page, index, own, inside, (uint32_t)lane);
      if (!is_done && treatment == OVERWRITE) {
        rest->words[word] = left;
        return;
      }
      failed |= is_done ? 0 : left & -left;
    }
    rest->words[word] = failed;
  }
}

static bool aim_at_lane(struct race_access *access, const struct race_lanes *lanes, uint32_t lane) {
  return aim(access, lanes->pointers[lane * lanes->step] + lanes->skipped,
             access->worker->run->run->object_count);
}

void race_check_lanes(struct race_access access, const struct race_lanes *lanes) {
  struct group_order *group = access.worker->group;
  const stamp common = access.stamp;
  union lane_mask rest = lanes->mask;
  race_end_poll(access.worker);
  if (group->order->publishes_accesses_only)
    LANES_FOR_EACH (lane, &rest)
      order_note_access(group, lanes->first_item + lane);
  if (aim_at_lane(&access, lanes, lanes->first_lane) && !race_follows_channel(access.worker) &&
      !explore_has_peer_launches(access.worker->run->run->launch)) {
    race_note_access(&access);
    if (!race_prepare_page(&access, access.object->start + access.offset))
      return;
    if (access.object->region->only_records)
      check_quickly(&access, lanes, RECORD, &rest);
    else if (access.store)
      check_quickly(&access, lanes, OVERWRITE, &rest);
    else
      check_quickly(&access, lanes, SHARE, &rest);
  }
  LANES_FOR_EACH (lane, &rest) {
    access.lane = lane;
    access.item = lanes->first_item + lane;
    access.stamp = common | (stamp)access.item << STAMP_ITEM_SHIFT;
    if (aim_at_lane(&access, lanes, lane))
      race_check(&access);
  }
}

static void check_call(const struct call *call, const struct access_check *check,
                       const union lane_mask *mask, unsigned kind, bool writes) {
  const struct batch *batch = call->batch;
  const struct operand pointer = call->operands[RACE_POINTER];
  const struct race_lanes lanes = {operand_lanes(batch, pointer),
                                   !pointer.is_uniform,
                                   check->skipped,
                                   batch->first_item,
                                   batch->first_lane,
                                   batch->last_lane,
                                   *mask};
  struct race_access access = {.worker = batch->worker->checks->race,
                               .size = check->size,
                               .store = writes && kind == KIND_PLAIN ? call : NULL};
  const bool is_inside = aim_at_lane(&access, &lanes, batch->first_lane);
  if (check->has_one_object && !access.object->region)
    return;
  const struct group_order *group = access.worker->group;
  access.stamp =
      stamp_make(group->now, 0, race_site(access.worker->run, call->place), kind, writes);
  const bool may_wait = is_inside && !writes && check->has_one_object &&
                        window_for(group, access.object->domain).keeps_any_pair;
  if (!may_wait || !race_defer_read(&access, &lanes))
    race_check_lanes(access, &lanes);
}

void race_check_loads(const struct call *call) {
  union lane_mask used = call->batch->active;
  if (call->operand_count > 1)
    LANES_FOR_EACH (lane, &call->batch->active)
      if (!operand_get(call->batch, call->operands[RACE_IS_USED], lane))
        used.words[lane / 64] &= ~((uint64_t)1 << lane % 64);
  check_call(call, call->data, &used, KIND_PLAIN, false);
}

void race_check_stores(const struct call *call) {
  check_call(call, call->data, &call->batch->active, KIND_PLAIN, true);
}

void race_check_counters(const struct call *call, uint32_t size) {
  check_call(call, &(struct access_check){.size = size}, &call->batch->active,
             KIND_ATOMIC + SCOPE_DEVICE, true);
}
