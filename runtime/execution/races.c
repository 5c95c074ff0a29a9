// Races between launches that run together. The race detector sees one launch at a time, but the
// graph knows which release each acquire read, whatever their launches.
#include "runtime/execution/graph.h"

#include <inttypes.h>

enum { WORD_BYTES = 8 };

// The latest access of one work-item from one place, to some bytes of an aligned word.
struct racing_access {
  struct racing_access *next;
  const struct execution_launch *launch;
  const struct actor *actor; // NULL in a kernel that never synchronises
  uint32_t time;
  uint64_t work_item;
  const struct place *place;
  uint8_t bytes; // a bit for each
  bool writes, is_atomic, has_device_scope;
};

bool execution_has_several_launches(const struct execution *execution) {
  return execution->launch_count > 1;
}

static bool races(const struct racing_access *earlier, const struct racing_access *later) {
  if (earlier->launch == later->launch || !(earlier->bytes & later->bytes) ||
      !(earlier->writes || later->writes) || (earlier->has_device_scope && later->has_device_scope))
    return false;
  if (!earlier->actor || !later->actor)
    return true;
  return clock_get(&later->actor->execution->clocks, later->actor->view.of[GLOBAL_HAPPENS_BEFORE],
                   earlier->actor->key) < earlier->time;
}

static const char *access_name(const struct racing_access *access) {
  if (access->is_atomic)
    return access->writes ? "atomic write" : "atomic read";
  return access->writes ? "write" : "read";
}

static struct finding_site site_of(const struct racing_access *access, const char *message) {
  return range_site(&access->launch->launch->range, access->work_item, access->place, message);
}

static void report(const struct racing_access *earlier, const struct racing_access *later,
                   const char *object, uint64_t offset) {
  struct error message, note;
  error_set(&message, "%s of '%s' at byte %" PRIu64 " races with another launch",
            access_name(later), object ? object : "?", offset);
  error_set(&note, "the other access is this %s, in a launch of '%s'", access_name(earlier),
            earlier->launch->kernel->signature->name);
  const struct finding finding = {
      .kind = FINDING_DATA_RACE,
      .kernel = later->launch->kernel->signature->name,
      .object = object,
      .advice = "the launches run together: order the accesses with a release and an acquire of "
                "device scope, or with a pipe",
      .sites = {site_of(later, message.message), site_of(earlier, note.message)},
      .site_count = 2,
  };
  findings_add(later->launch->launch->findings, &finding);
}

static bool replaces(const struct racing_access *later, const struct racing_access *earlier) {
  return later->launch == earlier->launch && later->actor == earlier->actor &&
         later->place == earlier->place && later->bytes == earlier->bytes &&
         later->writes == earlier->writes && later->is_atomic == earlier->is_atomic &&
         later->has_device_scope == earlier->has_device_scope;
}

static void check_word(struct execution *execution, const struct shared_access *access,
                       uintptr_t word, struct racing_access ours) {
  uint64_t *slot = map_slot(execution->arena, &execution->words, word);
  struct racing_access *first = (struct racing_access *)(uintptr_t)*slot;
  bool is_entered = false;
  for (struct racing_access *other = first; other; other = other->next) {
    if (races(other, &ours)) {
      const uintptr_t byte = word + (unsigned)__builtin_ctz(other->bytes & ours.bytes);
      report(other, &ours, access->object, access->offset + (byte - (uintptr_t)access->address));
    } else if (replaces(&ours, other)) {
      other->time = ours.time;
      is_entered = true;
    }
  }
  ours.next = first;
  if (!is_entered)
    *slot = (uintptr_t)arena_copy(execution->arena, &ours, sizeof ours);
}

void execution_check_access(struct execution *execution, const struct shared_access *access) {
  const struct group_task *task = execution->running;
  const struct actor *actor = task->actors ? task->actors[access->item] : NULL;
  struct racing_access ours = {
      .launch = task->launch,
      .actor = actor,
      .work_item = range_work_item(&task->launch->launch->range, &task->group, access->item),
      .place = access->place,
      .writes = access->writes,
      .is_atomic = access->is_atomic,
      .has_device_scope = access->has_device_scope,
  };
  // An atomic is its own event. Any other access is passed on by the actor's next one.
  if (actor)
    ours.time = access->is_atomic ? actor->time : actor->time + 1;
  const uintptr_t start = (uintptr_t)access->address, end = start + access->size;
  for (uintptr_t word = start - start % WORD_BYTES; word < end; word += WORD_BYTES) {
    ours.bytes = 0;
    for (unsigned i = 0; i < WORD_BYTES; i++)
      if (word + i >= start && word + i < end)
        ours.bytes |= 1U << i;
    check_word(execution, access, word, ours);
  }
}
