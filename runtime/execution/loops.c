// What becomes of a work-item that spins.
//
// An iteration that changes nothing can be left out of an execution, and so can several in a row
// that end where they began, as in polling some flags in turn. So the execution is redundant: in
// another, their reads are postponed until there is something new to see. If nothing new ever
// comes, schedule.c finds the deadlock there.
//
// Work-items that meet at a barrier or a collective in the loop spin only if all of them do. A loop
// that waits but is not idle, such as one that counts its tries, has no end of executions, so it is
// cut off.
#include "runtime/execution/graph.h"

#include <string.h>

enum { LONGEST_IDLE_CYCLE = 64 }; // in iterations

void actor_note_effect(struct actor *actor) {
  actor->effect_count++;
  actor->execution->effect_count++;
}

static bool is_overwritten(const struct graph_event *read) {
  const event_list *writes = &read->location->writes;
  for (size_t rank = event_rank(read) + 1; rank < writes->count; rank++)
    if (writes->items[rank]->changes)
      return true;
  return false;
}

// Only a race can have changed the plain memory, but a race is no deadlock.
bool spin_is_outdated(const struct actor *actor) {
  for (size_t i = actor->spin.event_count; i < actor->events.count; i++)
    if (actor->events.items[i]->source && is_overwritten(actor->events.items[i]))
      return true;
  return actor->spin.iteration.has_plain_accesses &&
         actor->spun_at != actor->execution->effect_count;
}

// Leaves the rest to the executions that postpone the iteration's reads. Where a read was stale,
// the one that reads a later value will do.
static void give_up_iteration(const struct actor *actor, enum execution_ending ending) {
  struct execution *execution = actor->execution;
  for (size_t i = actor->spin.event_count; i < actor->events.count; i++) {
    const struct graph_event *read = actor->events.items[i];
    if (read->decision == NO_DECISION || !execution->options.prunes)
      continue;
    execution->ending = ending;
    if (read->read_the_last)
      chooser_demand(execution->options.chooser, read->decision);
  }
}

static void begin_spinning(struct actor *actor) {
  actor->state = ACTOR_SPINNING;
  actor->spun_at = actor->execution->effect_count;
  if (!actor->execution->is_settling)
    give_up_iteration(actor, EXECUTION_REDUNDANT);
}

static bool has_met(const struct actor *actor, enum meeting_kind kind) {
  return actor->arrival_counts[kind] != actor->spin.arrival_counts[kind];
}

// Both have been idle from the same meeting until the same meeting.
static bool is_idle_with(const struct actor *other, const struct actor *actor) {
  if (!other || other->state != ACTOR_IDLE ||
      other->spin.iteration.loop != actor->spin.iteration.loop)
    return false;
  for (enum meeting_kind kind = other->sub_group == actor->sub_group ? 0 : MEETING_WORK_GROUP;
       kind < MEETING_KIND_COUNT; kind++)
    if (other->arrival_counts[kind] != actor->arrival_counts[kind] ||
        other->spin.arrival_counts[kind] != actor->spin.arrival_counts[kind])
      return false;
  return true;
}

static void spin_if_all_are_idle(const struct actor *actor) {
  const struct group_task *task = actor->task;
  uint32_t first = actor->item, end = first + 1;
  if (has_met(actor, MEETING_WORK_GROUP) || has_met(actor, MEETING_SPLIT)) {
    first = 0;
    end = task->item_count;
  } else if (has_met(actor, MEETING_SUB_GROUP)) {
    first = actor->sub_group * task->sub_group_size;
    end = task->item_count - first < task->sub_group_size ? task->item_count
                                                          : first + task->sub_group_size;
  }
  for (uint32_t item = end; item-- > first;)
    if (!is_idle_with(task->actors[item], actor))
      return;
  for (uint32_t item = first; item < end; item++)
    begin_spinning(task->actors[item]);
}

static void cut_off(struct actor *actor) {
  struct execution *execution = actor->execution;
  actor_pause(actor, ACTOR_CUT_OFF);
  if (!execution->options.prunes)
    return;
  give_up_iteration(actor, EXECUTION_LIMITED);
  execution->ending = EXECUTION_LIMITED;
  execution_set_limit(
      execution, actor->spin.iteration.place,
      arena_format(execution->arena,
                   "this loop can read the same values more than %u times in a row, while it "
                   "changes variables or memory; see --max-repeats",
                   execution->options.max_repeats));
}

// A hash of what the actor has read since then, or 0 if it has read nothing.
static uint64_t hash_reads(const struct actor *actor, size_t first_event) {
  uint64_t hash = 0;
  for (size_t i = first_event; i < actor->events.count; i++) {
    const struct graph_event *read = actor->events.items[i];
    if (!read->source || read->commutes_as) // the result of such an update is unused
      continue;
    const uint64_t value = read->location->address ? read->sync.before : read->source->id;
    hash = random_mix(random_mix(hash + (uintptr_t)read->location) + value) | 1;
  }
  return hash;
}

static struct loop_history *find_history(struct actor *actor, const void *loop) {
  VECTOR_FOR_EACH (history, &actor->loops)
    if (history->loop == loop)
      return history;
  VECTOR_PUSH(actor->execution->arena, &actor->loops, (struct loop_history){loop});
  return &actor->loops.items[actor->loops.count - 1];
}

// Compares a visit with those before it, and drops the ones that it makes needless.
static void compare_visit(struct actor *actor, struct loop_history *history,
                          struct loop_visit *visit) {
  const struct loop_visit *visits = history->visits.items;
  const struct loop_visit *last = &visits[history->visits.count - 1];
  const bool had_no_effect = last->effect_count == visit->effect_count;
  visit->values_read = hash_reads(actor, last->event_count);
  if (visit->values_read && visit->values_read == last->values_read &&
      (last->iteration.state == visit->iteration.state || had_no_effect))
    visit->repeat_count = last->repeat_count + 1;
  actor->spin = *last;
  for (size_t i = 0; had_no_effect && i < history->visits.count; i++)
    if (visits[i].iteration.state == visit->iteration.state) {
      actor->spin = visits[i];
      visit->idle_count = visits[i].idle_count + 1;
      visit->repeat_count = visits[i].repeat_count;
      history->visits.count = i;
    }
  if (!had_no_effect || history->visits.count == LONGEST_IDLE_CYCLE)
    history->visits.count = 0;
}

bool actor_iterate(struct actor *actor, const struct loop_iteration *iteration) {
  struct loop_history *history = find_history(actor, iteration->loop);
  struct loop_visit visit = {*iteration, actor->events.count, actor->effect_count};
  memcpy(visit.arrival_counts, actor->arrival_counts, sizeof visit.arrival_counts);
  if (iteration->is_first)
    history->visits.count = 0;
  else
    compare_visit(actor, history, &visit);
  VECTOR_PUSH(actor->execution->arena, &history->visits, visit);

  // One idle iteration with plain accesses stays in the execution, since they may race.
  const uint32_t idle_allowance = iteration->has_plain_accesses ? 1 : 0;
  if (visit.idle_count > idle_allowance) {
    actor_pause(actor, ACTOR_IDLE);
    spin_if_all_are_idle(actor);
    return true;
  }
  if (visit.idle_count || visit.repeat_count < actor->execution->options.max_repeats)
    return false;
  cut_off(actor);
  return true;
}
