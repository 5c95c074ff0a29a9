// Barriers and collectives: who has arrived, and when they may go on.
#include "interp/machine/task.h"

#include "interp/machine/members.h"

#include <stdio.h>

struct item_span {
  uint32_t first, count; // local linear ids
};

static struct item_span span_around(const struct worker *worker, enum sync_scope scope,
                                    uint32_t item) {
  const struct run *run = worker->run;
  const uint32_t size = scope == SCOPE_SUB_GROUP ? run->sub_group_size
                        : run->variant.packing   ? run->group_size
                                                 : worker->item_count;
  const uint32_t first = item / size * size;
  return (struct item_span){first,
                            worker->item_count - first < size ? worker->item_count - first : size};
}

void meeting_report(struct task *task, struct meeting_site fault, struct meeting_site note) {
  const struct run *run = task->worker.run;
  const struct batch whole_task = {.worker = &task->worker};
  struct finding finding = {
      .kind = FINDING_BARRIER_DIVERGENCE,
      .kernel = run->signature->name,
      .sites = {batch_site(&whole_task, fault.item, fault.place, fault.message)},
      .site_count = 1,
  };
  if (note.place)
    finding.sites[finding.site_count++] =
        batch_site(&whole_task, note.item, note.place, note.message);
  findings_add(run->launch->findings, &finding);
  worker_stop(&task->worker);
}

const char *meeting_compare_arguments(bool same_scope, bool same_flags) {
  if (!same_flags)
    return "the work-items of a group give this barrier different flags";
  return same_scope ? NULL : "the work-items of a group give this barrier different scopes";
}

static uint32_t item_of(struct meeting_member member) {
  return member.batch ? member.batch->first_item + member.lane : UINT32_MAX;
}

static void require_same_arguments(struct task *task, const struct meeting *meeting) {
  const uint32_t other_scope = item_of(members_find_different(meeting, BARRIER_SCOPE));
  const uint32_t other_flags = item_of(members_find_different(meeting, BARRIER_SEMANTICS));
  const uint32_t item = other_scope < other_flags ? other_scope : other_flags;
  if (item == UINT32_MAX || task->worker.is_stopped)
    return;
  const char *difference = meeting_compare_arguments(item != other_scope, item != other_flags);
  meeting_report(
      task, (struct meeting_site){item, meeting->place, difference},
      (struct meeting_site){meeting->first_item, meeting->place, "it differs from this work-item"});
}

static bool needs_members(const struct meet_op *meet) {
  return meet->collective->run || meet->compares_arguments;
}

// For the members that are the first `run_count` of the task's runs.
INLINE void perform(struct task *task, const struct meet_op *meet, uint32_t run_count,
                    struct item_span span) {
  struct meeting meeting = meet->arguments;
  uint32_t member_count = 0;
  for (uint32_t index = 0; index < run_count; index++)
    member_count += task->runs[index].count;
  meeting.worker = &task->worker;
  meeting.runs = task->runs;
  meeting.run_count = run_count;
  meeting.member_count = member_count;
  meeting.first_item = span.first;
  meeting.item_count = span.count;
  if (meet->compares_arguments)
    require_same_arguments(task, &meeting);
  if (meet->collective->run)
    meet->collective->run(&meeting);
}

// Adds a member to the task's runs, and returns how many there are then.
static uint32_t add_member(struct task *task, uint32_t run_count, struct meeting_member member) {
  struct member_run *last = run_count ? &task->runs[run_count - 1] : NULL;
  if (last && last->batch == member.batch && last->lane + last->count == member.lane) {
    last->count++;
    return run_count;
  }
  task->runs[run_count] = (struct member_run){member.batch, member.lane, 1};
  return run_count + 1;
}

// Whether every lane from `lane` to just before `end` is active.
static bool are_active(const union lane_mask *mask, uint32_t lane, uint32_t end) {
  for (; lane < end; lane = (lane | 63) + 1) {
    const uint64_t absent = ~mask->words[lane / 64] >> lane % 64;
    if (absent)
      return lane + (uint32_t)__builtin_ctzll(absent) >= end;
  }
  return true;
}

// Goes through the groups that have active lanes here. Returns whether each is here in full.
static bool visit_groups(struct batch *batch, const struct meet_op *meet, bool performs) {
  struct task *task = task_of(batch);
  for (uint32_t lane = batch->first_lane; lane < MAX_LANES;) {
    const struct item_span span =
        span_around(batch->worker, meet->collective->scope, batch->first_item + lane);
    const uint32_t span_end = span.first + span.count - batch->first_item;
    const uint32_t end = span_end < MAX_LANES ? span_end : MAX_LANES;
    const bool is_full = end - lane == span.count && are_active(&batch->active, lane, end);
    if (!performs && !is_full)
      return false;
    if (performs) {
      uint32_t run_count = 1;
      task->runs[0] = (struct member_run){batch, lane, is_full ? span.count : 1};
      while (!is_full && (lane = lanes_next(&batch->active, lane + 1)) < end)
        run_count = add_member(task, run_count, (struct meeting_member){batch, lane});
      perform(task, meet, run_count, span);
    }
    lane = lanes_next(&batch->active, end);
  }
  return true;
}

static bool is_whole_task(const struct batch *batch) {
  const uint32_t count = batch->worker->item_count;
  return batch->last_lane + 1 == count && are_active(&batch->active, 0, count);
}

static bool may_go_on(struct batch *batch, const struct meet_op *meet) {
  const struct ir_collective *collective = meet->collective;
  return is_whole_task(batch) || collective->active_only || collective->half == BARRIER_ARRIVE ||
         ((collective->scope == SCOPE_SUB_GROUP || batch->worker->run->variant.packing) &&
          visit_groups(batch, meet, false));
}

bool meeting_arrive(struct batch *batch, const struct meet_op *meet) {
  if (meet->collective->half != BARRIER_UNSPLIT && !split_barrier_reach(batch, meet))
    return false;
  if (meet->collective->run && meet->collective->scope == SCOPE_WORK_GROUP &&
      !batch->worker->run->variant.packing && is_whole_task(batch)) {
    struct task *task = task_of(batch);
    task->runs[0] = (struct member_run){batch, 0, task->worker.item_count};
    perform(task, meet, 1, (struct item_span){0, task->worker.item_count});
    return true;
  }
  if (may_go_on(batch, meet))
    return !needs_members(meet) || visit_groups(batch, meet, true);
  batch->state = BATCH_MEETING;
  batch->meeting = meet;
  return false;
}

uint64_t meeting_iteration(const struct batch *batch, const struct meet_op *meet, size_t loop) {
  uint64_t count;
  memcpy(&count, batch->registers + meet->loop_records[loop] + offsetof(struct loop_record, count),
         sizeof count);
  return count;
}

static bool is_same_instance(const struct batch *a, const struct batch *b) {
  if (!a || !b || a->meeting != b->meeting)
    return false;
  for (size_t loop = 0; loop < a->meeting->loop_count; loop++)
    if (meeting_iteration(a, a->meeting, loop) != meeting_iteration(b, b->meeting, loop))
      return false;
  return true;
}

// Lists each work-item's batch by local linear id, or NULL for one that is not waiting.
static void list_waiting(struct task *task) {
  memset(task->members, 0, task->worker.item_count * sizeof *task->members);
  for (size_t index = 0; index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    if (batch->state == BATCH_MEETING)
      LANES_FOR_EACH (lane, &batch->active)
        task->members[batch->first_item + lane] = (struct meeting_member){batch, lane};
  }
}

static uint32_t count_with(const struct task *task, struct item_span span,
                           const struct batch *batch) {
  uint32_t count = 0;
  for (uint32_t item = span.first; item < span.first + span.count; item++)
    count += is_same_instance(task->members[item].batch, batch);
  return count;
}

// These give the number of runs. The first needs list_waiting.
static uint32_t list_runs(struct task *task, struct item_span span) {
  uint32_t run_count = 0;
  for (uint32_t item = span.first; item < span.first + span.count; item++)
    run_count = add_member(task, run_count, task->members[item]);
  return run_count;
}

static uint32_t list_runs_of_whole_task(struct task *task) {
  if (task->batch_count != task->initial_count) { // some have split
    list_waiting(task);
    return list_runs(task, (struct item_span){0, task->worker.item_count});
  }
  for (size_t index = 0; index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    task->runs[index] = (struct member_run){batch, 0, batch->last_lane + 1};
  }
  return (uint32_t)task->batch_count;
}

static bool release_work_group(struct task *task) {
  const struct batch *first = NULL;
  uint32_t count = 0;
  for (size_t index = 0; index < task->batch_count; index++) {
    const struct batch *batch = task->batches.items[index];
    if (batch->state != BATCH_MEETING)
      continue;
    first = first ? first : batch;
    count += is_same_instance(first, batch) ? lanes_count(&batch->active) : 0;
  }
  if (count != task->worker.item_count || first->meeting->collective->scope == SCOPE_SUB_GROUP)
    return false;
  if (needs_members(first->meeting))
    perform(task, first->meeting, list_runs_of_whole_task(task), (struct item_span){0, count});
  for (size_t index = 0; index < task->batch_count; index++)
    if (task->batches.items[index]->state == BATCH_MEETING)
      task->batches.items[index]->state = BATCH_READY;
  return true;
}

// For groups that are smaller than the task.
static bool release_parts(struct task *task, enum sync_scope scope) {
  bool released = false;
  struct item_span span;
  list_waiting(task);
  for (uint32_t item = 0; item < task->worker.item_count; item += span.count) {
    span = span_around(&task->worker, scope, item);
    const struct batch *first = task->members[item].batch;
    if (!first || first->meeting->collective->scope != scope ||
        count_with(task, span, first) != span.count)
      continue;
    if (needs_members(first->meeting))
      perform(task, first->meeting, list_runs(task, span), span);
    memset(task->members + item, 0, span.count * sizeof *task->members);
    released = true;
  }
  for (size_t index = 0, count = task->batch_count; released && index < count; index++) {
    struct batch *batch = task->batches.items[index];
    if (batch->state != BATCH_MEETING)
      continue;
    union lane_mask staying = {0};
    LANES_FOR_EACH (lane, &batch->active)
      staying.words[lane / 64] |= (uint64_t)(task->members[batch->first_item + lane].batch != NULL)
                                  << lane % 64;
    const uint32_t stay = lanes_count(&staying);
    if (stay != lanes_count(&batch->active) && (!stay || task_split(batch, staying)))
      batch->state = BATCH_READY;
  }
  return released;
}

static bool release_split_barrier(struct task *task) {
  bool released = false;
  for (size_t index = 0; index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    if (batch->state != BATCH_MEETING || batch->meeting->collective->half != BARRIER_WAIT ||
        !split_barrier_is_open(batch))
      continue;
    if (needs_members(batch->meeting))
      visit_groups(batch, batch->meeting, true);
    batch->state = BATCH_READY;
    released = true;
  }
  return released;
}

bool meeting_release(struct task *task) {
  const struct run *run = task->worker.run;
  return (task->split_barrier && release_split_barrier(task)) || release_work_group(task) ||
         (run->code->uses_sub_groups && release_parts(task, SCOPE_SUB_GROUP)) ||
         (run->variant.packing && release_parts(task, SCOPE_WORK_GROUP));
}

void meeting_report_divergence(struct task *task) {
  list_waiting(task);
  uint32_t item = 0;
  while (!task->members[item].batch)
    item++;
  const struct meeting_member here = task->members[item];
  const struct meet_op *meet = here.batch->meeting;
  if (meet->collective->half == BARRIER_WAIT) {
    split_barrier_report_absent(task);
    return;
  }
  const struct item_span span = span_around(&task->worker, meet->collective->scope, item);
  uint32_t absent = span.first;
  while (is_same_instance(task->members[absent].batch, here.batch))
    absent++;

  char message[256];
  snprintf(message, sizeof message, "only %u of the %s's %u work-items reach this %s",
           count_with(task, span, here.batch),
           meet->collective->scope == SCOPE_SUB_GROUP ? "sub-group" : "work-group", span.count,
           meet->collective->is_barrier ? "barrier" : meet->collective->name);
  const struct batch *other = task->members[absent].batch;
  const char *note = !other                   ? "this work-item ended without reaching it"
                     : other->meeting == meet ? "this work-item reaches it in another iteration"
                                              : "this work-item waits here instead";
  meeting_report(
      task, (struct meeting_site){item, meet->arguments.place, message},
      (struct meeting_site){absent, (other ? other->meeting : meet)->arguments.place, note});
}
