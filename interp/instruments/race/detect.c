// Judges each access against the shadow of its cells, and then enters it there.
#include "interp/instruments/explore.h"
#include "interp/instruments/race/others.h"

enum { LARGEST_ACCESS = 128 };

struct cell {
  struct shadow_page *page;
  size_t index;
  uint64_t offset; // in the region
};

static void run_out_of_memory(const struct race_access *access) {
  access->worker->group->order->failure = "out of memory";
}

// Whether two accesses from different work-groups race or not by an assumed scope alone.
static bool rests_on_assumed_scope(const struct race_access *access, stamp other) {
  const stamp ours = access->stamp;
  return (stamp_scope_is_assumed(ours) || stamp_scope_is_assumed(other)) &&
         (stamp_scope_is_assumed(ours) || stamp_kind(ours) == KIND_ATOMIC + SCOPE_DEVICE) &&
         (stamp_scope_is_assumed(other) || stamp_kind(other) == KIND_ATOMIC + SCOPE_DEVICE);
}

static enum sync_scope narrower_scope(stamp ours, stamp theirs) {
  return stamp_scope(ours) < stamp_scope(theirs) ? stamp_scope(ours) : stamp_scope(theirs);
}

// The scope within which two classes of access need no closer look; SCOPE_WORK_ITEM if none.
static enum sync_scope safe_scope(const struct race_access *access, stamp other) {
  if (!((access->stamp | other) & STAMP_WRITE))
    return SCOPE_DEVICE;
  if (!stamp_is_atomic(access->stamp) || !stamp_is_atomic(other))
    return SCOPE_WORK_ITEM;
  const enum sync_scope scope =
      rests_on_assumed_scope(access, other) && !access->worker->run->has_noted_scopes
          ? SCOPE_WORK_GROUP
          : narrower_scope(access->stamp, other);
  return scope == SCOPE_WORK_GROUP && access->object->domain == DOMAIN_LOCAL ? SCOPE_DEVICE : scope;
}

// True if the others of that class need not be judged any more.
static bool judge(const struct race_access *access, stamp other, enum sync_scope safe,
                  uint64_t offset) {
  if (race_follows(access, other) ||
      (safe != SCOPE_WORK_ITEM &&
       order_distance(access->worker->group, access->item, other) <= safe))
    return false;
  if (safe == SCOPE_WORK_GROUP && rests_on_assumed_scope(access, other)) {
    const bool are_widened = narrower_scope(access->stamp, other) == SCOPE_DEVICE;
    race_note_scopes(access->worker->run, are_widened);
    if (are_widened)
      return true;
  }
  race_report(access, other, offset);
  return true;
}

static void judge_list(const struct race_access *access, struct stamp_list *list, uint64_t offset) {
  const struct group_order *group = access->worker->group;
  const enum domain domain = access->object->domain;
  const enum sync_scope safe = safe_scope(access, list->class);
  if (safe == SCOPE_DEVICE || (safe == SCOPE_WORK_GROUP && list->group == group->id) ||
      list->settled == group->whole.barrier_time[domain])
    return;
  bool is_settled = true;
  for (uint32_t i = 0; i < list->count; i++) {
    is_settled = is_settled && order_precedes(group, WHOLE_GROUP, domain, list->stamps[i]);
    if (!is_settled && judge(access, list->stamps[i], safe, offset))
      return;
  }
  if (is_settled)
    list->settled = group->whole.barrier_time[domain];
}

// All but the plain writes, which are judged with the cell's last one.
static void judge_others(const struct race_access *access, struct others *others, uint64_t offset,
                         bool spares_reads) {
  if (others_has_lists(others)) {
    for (struct stamp_list *list = others->lists; list; list = list->next)
      if (list->class != STAMP_WRITE && !(spares_reads && !(list->class & STAMP_WRITE)))
        judge_list(access, list, offset);
    return;
  }
  const stamp stamps[] = {others->first, others->second};
  for (size_t i = 0; i < COUNT_OF(stamps); i++) {
    const stamp other = stamps[i];
    if (!other || (other & STAMP_WITNESS) || (spares_reads && !(other & STAMP_WRITE)))
      continue;
    const enum sync_scope safe = safe_scope(access, other);
    if (safe != SCOPE_DEVICE && judge(access, other, safe, offset))
      return;
  }
}

static struct stamp_list *fellow_writers(struct cell cell) {
  struct others *others = cell.page->others ? &cell.page->others[cell.index] : NULL;
  return others && others_has_lists(others) ? *others_find_list(others, STAMP_WRITE) : NULL;
}

// Work-items tend to read in the order in which they wrote, so the search goes on from the last.
static bool follows_a_fellow_writer(const struct race_access *access, struct cell cell) {
  struct stamp_list *list = fellow_writers(cell);
  for (uint32_t tried = 0; list && tried < list->count; tried++, list->hint++) {
    list->hint = list->hint < list->count ? list->hint : 0;
    if (race_follows(access, list->stamps[list->hint]))
      return true;
  }
  return false;
}

static struct others *others_of(const struct race_access *access, struct cell cell) {
  if (cell.page->others || page_add_others(cell.page))
    return &cell.page->others[cell.index];
  run_out_of_memory(access);
  return NULL;
}

// A work-item does not see its own write to an image until an image fence.
static bool misses_own_write(const struct race_access *access, stamp write) {
  const struct group_order *group = access->worker->group;
  const uint64_t time = stamp_time(write);
  return write && order_distance(group, access->item, write) == SCOPE_WORK_ITEM &&
         time >= group->items[access->item].image_fence_time &&
         time >= group->whole.barrier_time[DOMAIN_IMAGE] &&
         time >= group->sub_groups[order_sub_group(group, access->item)].barrier_time[DOMAIN_IMAGE];
}

// A read may follow any one of the writes of a value, but an atomic that changes it must follow
// all.
static void judge_last_write(const struct race_access *access, struct cell cell) {
  const stamp write = cell.page->writes[cell.index];
  const bool writes = access->stamp & STAMP_WRITE;
  const bool follows =
      race_follows(access, write) || (!writes && follows_a_fellow_writer(access, cell));
  if (!follows || (access->object->domain == DOMAIN_IMAGE && misses_own_write(access, write)))
    race_report(access, write, cell.offset);
  else if (writes && fellow_writers(cell))
    judge_list(access, fellow_writers(cell), cell.offset);
}

// A read or an atomic.
static void share_cell(const struct race_access *access, struct cell cell) {
  const bool judges = access->stage != RACE_ENTER;
  if (judges)
    judge_last_write(access, cell);
  struct others *others = others_of(access, cell);
  if (!others)
    return;
  const bool is_pair = !others_has_lists(others) &&
                       (!others->first || stamp_class(others->first) == stamp_class(access->stamp));
  if (judges && (!is_pair || (access->stamp & STAMP_WRITE)))
    judge_others(access, others, cell.offset, false);
  if (access->stage == RACE_JUDGE)
    return;
  if (!(is_pair && others_add_to_pair(access, &others->first, &others->second)) &&
      !others_add_to_lists(access, others))
    run_out_of_memory(access);
}

// The bytes that a lane of a store writes. Memory is little-endian.
static void gather_store(const struct call *store, uint32_t lane, uint8_t *bytes) {
  const struct access_check *check = store->data;
  for (uint32_t i = 1; i < store->operand_count; i++, bytes += check->component_size) {
    const uint64_t value = operand_get(store->batch, store->operands[i], lane);
    memcpy(bytes, &value, sizeof value);
  }
}

// What the cell holds. If an earlier lane of the same store wrote it, that is not yet in memory.
static const uint8_t *present_value(const struct race_access *access, struct cell cell,
                                    uint8_t *scratch) {
  const uint64_t offset = cell.offset - access->object->start;
  const stamp write = cell.page->writes[cell.index];
  const struct call *store = access->store;
  if (!store || stamp_time(write) != stamp_time(access->stamp))
    return access->object->data + offset;
  const struct batch *batch = store->batch;
  const uint32_t lane = stamp_item(write) - batch->first_item;
  if (lane < access->lane && lanes_next(&batch->active, lane) == lane) {
    const uint64_t within = operand_get(batch, store->operands[RACE_POINTER], access->lane) +
                            (offset - access->offset) -
                            operand_get(batch, store->operands[RACE_POINTER], lane);
    if (within < access->size) {
      gather_store(store, lane, scratch);
      return scratch + within;
    }
  }
  return access->object->data + offset;
}

static bool writes_same_value(const struct race_access *access, struct cell cell) {
  uint8_t ours[LARGEST_ACCESS + sizeof(uint64_t)], theirs[sizeof ours];
  if (access->store)
    gather_store(access->store, access->lane, ours);
  else if (!access->written)
    return false;
  const uint8_t *written = access->store ? ours : access->written;
  return memcmp(written + (cell.offset - access->object->start - access->offset),
                present_value(access, cell, theirs), (size_t)1 << cell.page->granule_shift) == 0;
}

static stamp racing_write(const struct race_access *access, struct cell cell) {
  const stamp write = cell.page->writes[cell.index];
  if (!race_follows(access, write))
    return write;
  const struct stamp_list *list = fellow_writers(cell);
  for (uint32_t i = list ? list->count : 0; i-- > 0;)
    if (!race_follows(access, list->stamps[i]))
      return list->stamps[i];
  return 0;
}

// The write changes nothing for those that read the value. But it must still follow what came
// before that value, for which the witness stands.
static void join_writers(const struct race_access *access, struct cell cell) {
  struct others *others = others_of(access, cell);
  if (!others)
    return;
  race_note_equal_writes(access);
  if (others->second & STAMP_WITNESS)
    judge(access, others->second & ~(stamp)STAMP_WITNESS, SCOPE_WORK_ITEM, cell.offset);
  judge_others(access, others, cell.offset, true);
  if (!others_add_to_lists(access, others))
    run_out_of_memory(access);
}

static stamp choose_witness(const struct race_access *access, struct cell cell) {
  const struct others *others = cell.page->others ? &cell.page->others[cell.index] : NULL;
  const stamp read = others && !others_has_lists(others) ? others->first : 0;
  const stamp witness = read ? read : cell.page->writes[cell.index];
  if (!witness || access->worker->run->reports_uniform_writes ||
      (access->object->domain == DOMAIN_LOCAL &&
       order_precedes(access->worker->group, WHOLE_GROUP, DOMAIN_LOCAL, witness)))
    return 0;
  if (!writes_same_value(access, cell))
    return witness | STAMP_WITNESS;
  return others && (others->second & STAMP_WITNESS) ? others->second : 0;
}

static void overwrite_cell(const struct race_access *access, struct cell cell) {
  const stamp rival = racing_write(access, cell);
  if (rival && !access->worker->run->reports_uniform_writes &&
      stamp_class(access->stamp) == STAMP_WRITE && writes_same_value(access, cell)) {
    join_writers(access, cell);
    return;
  }
  if (rival)
    race_report(access, rival, cell.offset);
  const stamp witness = rival ? 0 : choose_witness(access, cell);
  struct others *others = cell.page->others || witness ? others_of(access, cell) : NULL;
  if (others) {
    judge_others(access, others, cell.offset, false);
    others_clear(others);
    others->second = witness;
  }
  cell.page->writes[cell.index] = access->stamp;
}

// A race is counted for each cell. So that the count does not depend on which groups a thread has
// run, a group finds the cells of its own memory no smaller than it needs them.
struct shadow_page *race_prepare_page(const struct race_access *access, uint64_t offset) {
  struct shadow_region *region = access->object->region;
  struct shadow_page *page = region_page(region, offset);
  const uint64_t edges = (access->object->start + access->offset) | access->size;
  const uint64_t user = access->worker->group->first_time;
  if (page && region->is_per_group && page->user != user &&
      page->granule_shift < granule_shift_for(edges))
    page_clear(page);
  if ((!page || !page->writes || page->granule_shift > granule_shift_for(edges)) &&
      !region_prepare(region, offset, edges)) {
    run_out_of_memory(access);
    return NULL;
  }
  page = region_page(region, offset);
  page->user = user;
  return page;
}

static void check_against_peer_launches(const struct race_access *access) {
  const struct race_run *races = access->worker->run;
  const bool is_atomic = stamp_is_atomic(access->stamp);
  const struct shared_access shared = {
      .item = stamp_item(access->stamp),
      .address = access->object->data + access->offset,
      .size = access->size,
      .object = access->object->name,
      .offset = access->offset,
      .place = races->sites.items[stamp_site(access->stamp)],
      .writes = access->stamp & STAMP_WRITE,
      .is_atomic = is_atomic,
      .has_device_scope = is_atomic && stamp_scope(access->stamp) == SCOPE_DEVICE,
  };
  execution_check_access(races->run->launch->execution, &shared);
}

void race_check(const struct race_access *access) {
  if (explore_has_peer_launches(access->worker->run->run->launch) &&
      access->object->domain != DOMAIN_LOCAL && access->stage != RACE_JUDGE)
    check_against_peer_launches(access);
  const bool overwrites = (access->stamp & STAMP_WRITE) && !stamp_is_atomic(access->stamp);
  const uint64_t start = access->object->start + access->offset, end = start + access->size;
  const bool saves = access->object->domain != DOMAIN_LOCAL && race_follows_channel(access->worker);
  race_note_access(access);
  race_end_poll(access->worker);
  order_note_access(access->worker->group, stamp_item(access->stamp));
  for (uint64_t offset = start; offset < end;) {
    struct shadow_page *page = race_prepare_page(access, offset);
    if (!page)
      return;
    const struct cell cell = {page, offset % PAGE_BYTES >> page->granule_shift, offset};
    if (saves)
      race_save_cell(access, offset, overwrites);
    if (access->object->region->only_records)
      race_record(&page->writes[cell.index], access->stamp);
    else if (overwrites)
      overwrite_cell(access, cell);
    else
      share_cell(access, cell);
    offset += 1U << page->granule_shift;
  }
}
