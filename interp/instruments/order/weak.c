#include "interp/instruments/order/weak.h"

enum { HISTORY_LENGTH = 4, READERS_KEPT = 6 };

// `value` and `released` are filled in when it is overwritten.
struct version {
  uint64_t value;
  struct released released;
  uint64_t number; // in the order of all writes
  stamp writer, readers[READERS_KEPT];
};

struct value_history {
  uint64_t life;
  unsigned size;
  uint64_t oldest, latest; // of the ring
  struct version versions[HISTORY_LENGTH];
};

static struct version *version_at(struct value_history *history, uint64_t index) {
  return &history->versions[index % HISTORY_LENGTH];
}

static stamp stamp_of(const struct atomic_step *step) {
  return stamp_make(step->group->now, step->item, 0, KIND_PLAIN, false);
}

static bool precedes(const struct atomic_step *step, stamp access) {
  return access && order_precedes(step->group, step->item, step->domain, access);
}

// Old values mean nothing to another group's local memory, or to an atomic of another size.
static struct value_history *find_history(struct weak_memory *memory,
                                          const struct atomic_step *step) {
  struct value_history *history =
      (struct value_history *)(uintptr_t)map_get(&memory->histories, step->address);
  const uint64_t life = step->domain == DOMAIN_LOCAL ? step->group->first_time : 0;
  if (history && (history->life != life || history->size != step->event->size)) {
    history->life = life;
    history->size = step->event->size;
    history->oldest = history->latest;
  }
  return history;
}

static bool hides_older_ones(const struct weak_memory *memory, const struct atomic_step *step,
                             const struct version *version) {
  bool hides = version->number <= memory->settled || precedes(step, version->writer);
  for (size_t i = 0; i < READERS_KEPT && !hides; i++)
    hides = precedes(step, version->readers[i]);
  return hides;
}

// When there is no room to remember a reader, nobody may see anything older any more.
static void add_reader(struct value_history *history, uint64_t index,
                       const struct atomic_step *step) {
  stamp *readers = version_at(history, index)->readers;
  for (size_t i = 0; i < READERS_KEPT; i++) {
    if (precedes(step, readers[i]))
      return;
    if (readers[i] == 0) {
      readers[i] = stamp_of(step);
      return;
    }
  }
  history->oldest = index;
}

// A stale value matters most to a work-item that has just been handed a fresh one elsewhere.
// Without a seed the first such load gets the oldest, so that one run of a small test shows it.
static uint64_t choose_version(struct weak_memory *memory, const struct atomic_step *step,
                               uint64_t oldest, uint64_t latest) {
  const struct sync_point *handed = &step->group->items[step->item].handoff.read.atomic;
  const bool pays_debt = memory->owes_a_stale_value && oldest < latest && handed->place &&
                         handed->place != step->event->place;
  memory->owes_a_stale_value &= !pays_debt;
  const uint64_t count = latest - oldest + 1;
  return oldest + choose(memory->chooser,
                         (struct choice){CHOICE_VALUE, count, .usual = pays_debt ? 0 : count - 1,
                                         .is_urged = pays_debt});
}

void weak_read(struct weak_memory *memory, const struct atomic_step *step, uint64_t *value,
               const struct released **released) {
  struct value_history *history = find_history(memory, step);
  if (!history)
    return;
  uint64_t index = history->latest;
  if (step->event->kind == SYNC_ATOMIC_LOAD && step->event->order != ORDER_SEQUENTIAL && value) {
    uint64_t oldest = history->latest;
    while (oldest > history->oldest && !hides_older_ones(memory, step, version_at(history, oldest)))
      oldest--;
    index = choose_version(memory, step, oldest, history->latest);
  }
  if (index != history->latest) {
    *value = version_at(history, index)->value;
    *released = &version_at(history, index)->released;
  }
  add_reader(history, index, step);
}

static struct value_history *add_history(struct weak_memory *memory,
                                         const struct atomic_step *step) {
  struct order *order = step->group->order;
  struct value_history *history = ARENA_TRY_NEW(order->arena, struct value_history);
  uint64_t *slot = history ? map_try_slot(order->arena, &memory->histories, step->address) : NULL;
  if (!slot) {
    order->failure = "out of memory";
    return NULL;
  }
  *slot = (uintptr_t)history;
  return find_history(memory, step);
}

void weak_write(struct weak_memory *memory, const struct atomic_step *step, uint64_t old_value) {
  struct value_history *history = find_history(memory, step);
  if (!history)
    history = add_history(memory, step);
  if (!history)
    return;
  struct version *old = version_at(history, history->latest++);
  old->value = old_value;
  released_copy(step->group->order, &old->released, order_released(step));
  if (history->latest - history->oldest == HISTORY_LENGTH)
    history->oldest++;
  struct version *version = version_at(history, history->latest);
  *version = (struct version){
      .released = version->released, .number = ++memory->write_count, .writer = stamp_of(step)};
}

void weak_fence(struct weak_memory *memory, const struct sync_event *fence) {
  if (fence->order == ORDER_SEQUENTIAL)
    memory->settled = memory->write_count;
}
