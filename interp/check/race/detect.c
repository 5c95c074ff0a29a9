// Judges each access against the shadow of its cells, and then enters it there.
#include "interp/check/race/others.h"

enum { LARGEST_ACCESS = 128 };

struct cell {
  struct page *page;
  size_t index;
  uint64_t offset; // in the region
};

static void run_out_of_memory(const struct race_access *access) {
  access->worker->group->order->failure = "out of memory";
}

// The scope within which two classes of access cannot race; SCOPE_WORK_ITEM if none.
static enum sync_scope safe_scope(const struct race_access *access, stamp other) {
  if (!((access->stamp | other) & STAMP_WRITE))
    return SCOPE_DEVICE;
  if (!stamp_is_atomic(access->stamp) || !stamp_is_atomic(other))
    return SCOPE_WORK_ITEM;
  const enum sync_scope ours = stamp_scope(access->stamp), theirs = stamp_scope(other);
  const enum sync_scope scope = ours < theirs ? ours : theirs;
  return scope == SCOPE_WORK_GROUP && access->object->domain == DOMAIN_LOCAL ? SCOPE_DEVICE : scope;
}

static bool judge(const struct race_access *access, stamp other, enum sync_scope safe,
                  uint64_t offset) {
  const bool races = !race_follows(access, other) &&
                     (safe == SCOPE_WORK_ITEM ||
                      order_distance(access->worker->group, access->item, other) > safe);
  if (races)
    race_report(access, other, offset);
  return races;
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
  if (others_is_crowd(others)) {
    for (struct stamp_list *list = others->crowd; list; list = list->next)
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
  return others && others_is_crowd(others) ? *others_find_list(others, STAMP_WRITE) : NULL;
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
  const bool is_pair = !others_is_crowd(others) &&
                       (!others->first || stamp_class(others->first) == stamp_class(access->stamp));
  if (judges && (!is_pair || (access->stamp & STAMP_WRITE)))
    judge_others(access, others, cell.offset, false);
  if (access->stage == RACE_JUDGE)
    return;
  if (!(is_pair && others_add_to_pair(access, &others->first, &others->second)) &&
      !others_add_to_crowd(access, others))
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
    const uint64_t within = operand_get(batch, store->operands[0], access->lane) +
                            (offset - access->offset) -
                            operand_get(batch, store->operands[0], lane);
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
  if (others->second & STAMP_WITNESS)
    judge(access, others->second & ~(stamp)STAMP_WITNESS, SCOPE_WORK_ITEM, cell.offset);
  judge_others(access, others, cell.offset, true);
  if (!others_add_to_crowd(access, others))
    run_out_of_memory(access);
}

static stamp choose_witness(const struct race_access *access, struct cell cell) {
  const struct others *others = cell.page->others ? &cell.page->others[cell.index] : NULL;
  const stamp read = others && !others_is_crowd(others) ? others->first : 0;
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

bool race_prepare_page(const struct race_access *access, uint64_t offset) {
  struct region *region = access->object->region;
  const struct page *page = &region->pages[offset >> PAGE_SHIFT];
  const uint64_t edges = (access->object->start + access->offset) | access->size;
  if ((page->writes && edges % (1U << page->granule_shift) == 0) ||
      region_prepare(region, offset, edges))
    return true;
  run_out_of_memory(access);
  return false;
}

void race_check(const struct race_access *access) {
  const bool overwrites = (access->stamp & STAMP_WRITE) && !stamp_is_atomic(access->stamp);
  const uint64_t start = access->object->start + access->offset, end = start + access->size;
  for (uint64_t offset = start; offset < end && race_prepare_page(access, offset);) {
    struct page *page = &access->object->region->pages[offset >> PAGE_SHIFT];
    const struct cell cell = {page, offset % PAGE_BYTES >> page->granule_shift, offset};
    if (overwrites)
      overwrite_cell(access, cell);
    else
      share_cell(access, cell);
    offset += 1U << page->granule_shift;
  }
}
