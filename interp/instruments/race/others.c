#include "interp/instruments/race/others.h"

enum { SHORT_LIST = 16 };

static bool append(struct stamp_list **link, stamp access, uint64_t group) {
  struct stamp_list *list = *link;
  if (!list || list->count == list->capacity)
    list = stamp_list_grow(link, stamp_class(access));
  if (!list)
    return false;
  list->group = list->count == 0 || list->group == group ? group : MANY_GROUPS;
  list->stamps[list->count++] = access;
  return true;
}

static bool move_to_lists(const struct order *order, struct others *others) {
  const stamp stamps[] = {others->first, others->second};
  *others = (struct others){.lists = NULL, .second = LISTS_MARK};
  for (size_t i = 0; i < COUNT_OF(stamps); i++)
    if (stamps[i] && !(stamps[i] & STAMP_WITNESS) &&
        !append(others_find_list(others, stamp_class(stamps[i])), stamps[i],
                order_group_at(order, stamp_time(stamps[i]))))
      return false;
  return true;
}

// Of each item of this group, only the latest access matters. Of finished groups, only clocks can
// tell one access from another, and without them the first will do.
static void thin_out(const struct race_access *access, struct stamp_list *list) {
  const struct group_order *group = access->worker->group;
  const uint64_t oldest = group->order->has_clocks ? 0 : order_oldest_live_time(group->order);
  uint64_t seen[STAMP_ITEM_LIMIT / 64] = {0};
  uint32_t start = list->count;
  for (uint32_t i = list->count; i-- > 0;) {
    const stamp earlier = list->stamps[i];
    const uint32_t item = stamp_item(earlier);
    if (stamp_kind(earlier) != KIND_ASYNC_COPY && order_owns(group, stamp_time(earlier))) {
      if (seen[item / 64] >> item % 64 & 1)
        continue;
      seen[item / 64] |= (uint64_t)1 << item % 64;
    }
    if ((stamp_time(earlier) >= oldest || i == 0) && !race_replaces(access, earlier))
      list->stamps[--start] = earlier;
  }
  list->count -= start;
  memmove(list->stamps, list->stamps + start, list->count * sizeof(stamp));
}

bool others_add_to_lists(const struct race_access *access, struct others *others) {
  const struct group_order *group = access->worker->group;
  if (!others_has_lists(others) && !move_to_lists(group->order, others))
    return false;
  const unsigned class = stamp_class(access->stamp);
  struct stamp_list **link = others_find_list(others, class), *list = *link;
  if (!list || list->count == 0)
    return append(link, access->stamp, group->id);
  list->settled = 0;
  if (list->group != group->id)
    list->group = MANY_GROUPS;

  // A read may follow any one of the writes of a value, so no two of those stand for the rest.
  stamp *last = &list->stamps[list->count - 1];
  if (list->count == 2 && class != STAMP_WRITE && others_add_to_pair(access, last - 1, last))
    return true;
  if (race_replaces(access, *last)) {
    *last = access->stamp;
    return true;
  }
  if (list->count == list->capacity && list->count >= SHORT_LIST) {
    thin_out(access, list);
    if (list->count > list->capacity / 2 && !stamp_list_grow(link, class))
      return false;
  }
  return append(link, access->stamp, group->id);
}
