// Tells a loop that waits, or never ends, from one that is only long.
//
// At iteration counts that double, a window opens. Within it stores compare before they write, and
// the loop's state is hashed after each iteration. If the state comes back while memory stands
// still, the loop only repeats itself until another work-item changes something.
#include "interp/machine/task.h"

#include <inttypes.h>

enum {
  FIRST_CHECK = 1 << 14,
  FIRST_POLLING_CHECK = 4,
  PATIENCE = 64, // iterations before a polling loop that counts lets others run
  MIN_WINDOW = 8,
  WINDOW_SHARE = 1024, // a window is one part in this of the iterations so far
};

uint32_t watch_first_check(const struct loop_op *loop) {
  if (loop->has_counter && !loop->polls && !loop->is_endless)
    return UINT32_MAX;
  return loop->polls && !loop->is_endless ? FIRST_POLLING_CHECK : FIRST_CHECK;
}

// Never 0, which marks a window that has no hash yet.
static uint64_t hash_state(const struct batch *batch, const struct loop_op *loop) {
  uint64_t hash = hash_bytes(0, &batch->active, sizeof batch->active);
  for (size_t index = 0; index < loop->state_count; index++) {
    const struct operand value = loop->state[index];
    LANES_FOR_EACH (lane, &batch->active) {
      hash = random_mix(hash + operand_get(batch, value, lane));
      if (value.is_uniform)
        break;
    }
  }
  return hash | 1;
}

static bool comes_back(struct batch *batch, const struct loop_op *loop,
                       struct loop_record *record) {
  struct worker *worker = batch->worker;
  if (record->epoch != worker->epoch || !worker->is_watching) {
    worker->is_watching = true;
    record->epoch = worker->epoch;
    record->hash = 0;
    return false;
  }
  const uint64_t hash = hash_state(batch, loop);
  if (record->hash)
    return hash == record->hash;
  record->hash = hash;
  return false;
}

static bool stop_endless(struct batch *batch, const struct loop_op *loop, const char *reason) {
  batch_report(batch, batch->first_lane, loop->place, FINDING_NON_TERMINATION, NULL,
               "this loop never ends: %s", reason);
  worker_stop(batch->worker);
  return true;
}

bool watch_loop(struct batch *batch, const struct loop_op *loop) {
  struct worker *worker = batch->worker;
  struct loop_record *record = (struct loop_record *)(batch->registers + loop->record);
  const uint64_t count = record->count, window_end = count + MIN_WINDOW + count / WINDOW_SHARE;
  batch->loop = loop;
  batch->wants_others = loop->polls && worker->fuel <= 0 && count >= PATIENCE;
  if (count < record->next_check)
    return true;
  if (loop->is_endless)
    return stop_endless(batch, loop, "nothing in it can lead out");

  if (count > record->window_end) {
    record->window_end = window_end;
    record->epoch = 0;
  }
  record->next_check = count + 1;
  if (comes_back(batch, loop, record)) {
    if (!loop->reads_memory)
      return stop_endless(batch, loop, "its variables repeat");
    record->window_end = window_end;
    batch->cyclic_epoch = worker->epoch;
    return batch->wants_others = true;
  }
  if (count == record->window_end) {
    record->next_check = count * 2;
    batch->wants_others |= loop->polls && record->hash && count >= PATIENCE;
    worker_note_change(worker);
  }
  return batch->wants_others || worker->fuel <= 0;
}

static const struct batch *looping_batch(const struct task *task) {
  const struct batch *found = NULL;
  for (size_t index = 0; index < task->batch_count; index++) {
    const struct batch *batch = task->batches.items[index];
    if (batch->state != BATCH_DONE && (!found || (!found->loop && batch->loop)))
      found = batch;
    if (batch->state == BATCH_READY && batch->loop)
      return batch;
  }
  return found;
}

void watch_report_stall(struct task *task) {
  const struct batch *batch = looping_batch(task);
  batch_report(batch, batch->first_lane, batch->loop->place, FINDING_NON_TERMINATION, NULL,
               batch->loop->polls ? "deadlock: this loop waits for a change that nothing can make"
                                  : "this loop never ends: its variables and memory repeat");
}

void watch_report_step_limit(struct task *task) {
  const struct batch *batch = looping_batch(task);
  batch_report(batch, batch->first_lane,
               batch->loop ? batch->loop->place : batch->meeting->arguments.place,
               FINDING_NON_TERMINATION, NULL,
               "a work-group is still running after the limit of %" PRIu64 " loop iterations",
               task->worker.run->step_limit);
}

// Between time slices a batch has left off at a barrier or in a loop, or has yet to start.
static struct finding_site position_of(const struct batch *batch) {
  const bool has_met = batch->meeting && (batch->state == BATCH_MEETING || !batch->loop ||
                                          batch->resume[-1].meet == batch->meeting);
  if (has_met)
    return batch_site(batch, batch->first_lane, batch->meeting->arguments.place,
                      batch->meeting->collective->is_barrier ? "at this barrier" : "at this call");
  if (batch->loop)
    return batch_site(batch, batch->first_lane, batch->loop->place, "in this loop");
  return (struct finding_site){0};
}

static void add_position(const struct run *run, struct finding_site site,
                         const union lane_mask *lanes) {
  // The message stands in for an object, so that only equal ones are folded.
  findings_add(run->launch->positions, &(struct finding){.kind = FINDING_NON_TERMINATION,
                                                         .kernel = run->signature->name,
                                                         .object = site.message,
                                                         .sites = {site},
                                                         .site_count = 1,
                                                         .count = lanes_count(lanes)});
}

void watch_report_positions(const struct task *task) {
  const struct run *run = task->worker.run;
  for (size_t index = 0; index < task->batch_count; index++) {
    const struct batch *batch = task->batches.items[index];
    if (batch->state == BATCH_DONE || batch->resume == run->code->body)
      continue;
    const struct finding_site site = position_of(batch);
    if (!site.message)
      continue;
    add_position(run, site, &batch->active);
    for (const struct pending_lanes *ahead = batch->nearest; ahead != batch->pending; ahead--)
      add_position(run,
                   batch_site(batch, lanes_next(&ahead->mask, 0), &site.place,
                              "further on, waiting for those here"),
                   &ahead->mask);
  }
}
