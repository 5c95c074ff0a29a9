// The part of an execution that a finding depends on.
#include "runtime/execution/graph.h"

#include <string.h>

enum { MOST_STEPS_REORDERED = 256 }; // since that takes cubic time

struct telling {
  struct execution *execution;
  const struct finding *finding;
  VECTOR(const struct actor *) involved;
  event_list events;
  struct map numbers; // of the steps so far, by their events' ids
  VECTOR(struct story_step) steps;
};

// The sites of a race between launches are in two kernels, and the finding names only the first.
static bool is_at_site(const struct actor *actor, const struct finding_site *site) {
  return site->has_work_item &&
         memcmp(site->global_id, actor->site.global_id, sizeof site->global_id) == 0;
}

static bool is_involved(const struct actor *actor, const struct finding *finding) {
  if (finding->kind == FINDING_NON_TERMINATION) // any work-item might have ended the wait
    return true;
  const bool is_in_kernel =
      finding->kernel && strcmp(finding->kernel, task_kernel_name(actor->task)) == 0;
  for (size_t i = 0; i < finding->site_count; i++)
    if (is_at_site(actor, &finding->sites[i]) &&
        (is_in_kernel || (i > 0 && finding->kind == FINDING_DATA_RACE)))
      return true;
  return false;
}

static bool matters(const struct telling *telling, const struct graph_event *event) {
  if (event->location && !event->location->address && !event->pipe_operation)
    return false;
  VECTOR_FOR_EACH (actor, &telling->involved)
    if (view_holds(&(*actor)->view, *actor, CAUSES, event))
      return true;
  return false;
}

static bool is_stale(const struct telling *telling, const struct graph_event *read) {
  const event_list *writes = &read->location->writes;
  for (size_t rank = read->source->rank + 1; rank < writes->count; rank++)
    if (writes->items[rank]->changes && map_get(&telling->numbers, writes->items[rank]->id))
      return true;
  return false;
}

static void tell(struct telling *telling, const struct graph_event *event) {
  struct story_step step = {
      .kernel = task_kernel_name(event->actor->task),
      .site = event->actor->site,
      .event = event->sync,
      .pipe_operation = event->pipe_operation,
      .counts_packets = event->counts_packets,
  };
  step.site.place = *event->sync.place;
  if (event->location) {
    step.object = event->location->object;
    if (!step.object)
      step.object = event->pipe_operation ? "pipe" : "memory";
    step.offset = event->location->offset;
  }
  if (event->source && !event->pipe_operation) {
    step.source = map_get(&telling->numbers, event->source->id);
    step.is_stale = is_stale(telling, event);
  }
  struct arena *arena = telling->execution->arena;
  VECTOR_PUSH(arena, &telling->steps, step);
  *map_slot(arena, &telling->numbers, event->id) = telling->steps.count;
}

static void choose_events(void *context) {
  struct telling *telling = context;
  const struct execution *execution = telling->execution;
  VECTOR_FOR_EACH (actor, &execution->actors)
    if (is_involved(*actor, telling->finding))
      VECTOR_PUSH(execution->arena, &telling->involved, *actor);
  VECTOR_FOR_EACH (event, &execution->events)
    if (matters(telling, *event))
      VECTOR_PUSH(execution->arena, &telling->events, *event);
}

static bool should_precede(const struct graph_event *earlier, const struct graph_event *later) {
  if (earlier->id < later->id && view_holds(&later->view, later->actor, CAUSES, earlier))
    return true;
  if (pipe_find_bound(earlier->bounds[0]) == later || pipe_find_bound(earlier->bounds[1]) == later)
    return true;
  return later->location && later->location->address && earlier->location == later->location &&
         event_writes(later) && event_rank(earlier) < later->rank;
}

// The first of the events from `start` on that none of the others should precede. If there is none,
// no interleaving explains the execution, and the one that was made first goes next.
static size_t find_next(const event_list *events, size_t start) {
  for (size_t candidate = start; candidate < events->count; candidate++) {
    bool is_ready = true;
    for (size_t other = start; is_ready && other < events->count; other++)
      is_ready = !should_precede(events->items[other], events->items[candidate]);
    if (is_ready)
      return candidate;
  }
  return start;
}

// Events are made in an order that suits the search. A reader expects each load to see the last
// store before it.
static void order_as_interleaving(event_list *events) {
  for (size_t start = 0; start < events->count; start++) {
    const size_t next = find_next(events, start);
    struct graph_event *event = events->items[next];
    memmove(events->items + start + 1, events->items + start,
            (next - start) * sizeof(struct graph_event *));
    events->items[start] = event;
  }
}

static void tell_all(void *context) {
  struct telling *telling = context;
  choose_events(telling);
  if (telling->events.count <= MOST_STEPS_REORDERED)
    order_as_interleaving(&telling->events);
  VECTOR_FOR_EACH (event, &telling->events)
    tell(telling, *event);
}

bool execution_story_length(struct execution *execution, const struct finding *finding,
                            size_t *length) {
  struct telling telling = {execution, finding};
  struct error error;
  const bool is_chosen = arena_guard(execution->arena, choose_events, &telling, &error);
  *length = telling.events.count;
  return is_chosen;
}

bool execution_story(struct execution *execution, const struct finding *finding,
                     struct story *story) {
  struct telling telling = {execution, finding};
  struct error error;
  const bool is_told = arena_guard(execution->arena, tell_all, &telling, &error);
  *story = (struct story){telling.steps.items, telling.steps.count};
  return is_told;
}
