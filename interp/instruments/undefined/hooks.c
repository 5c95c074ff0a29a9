// The check of uninitialised values as an instrument.
#include "interp/instruments/undefined/undefined.h"

// It also follows the poison of the other two checks. report.c drops what was not asked for.
static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & (CHECK_UNINITIALIZED | CHECK_ARITHMETIC | CHECK_NAN);
}

static void note_instruction(struct lowering *lowering) {
  optimization_note_lifetimes(lowering);
  undefined_note_types(lowering);
}

static bool begin_worker(const struct worker *worker) {
  worker->checks->undefined = undefined_begin_worker(worker);
  return worker->checks->undefined != NULL;
}

static void end_worker(const struct worker *worker) {
  if (worker->checks->undefined)
    undefined_end_worker(worker->checks->undefined);
}

static void follow_access(const struct accessor *by, uint64_t pointer, const void *written,
                          size_t size) {
  const uint32_t item = by->batch->first_item + by->lane;
  if (written)
    undefined_define(by->batch->worker, item, pointer, size);
  else
    undefined_read(by->batch->worker, item, by->place, pointer, size);
}

static void follow_copy(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size) {
  undefined_copy(by->batch->worker, by->batch->first_item + by->lane, by->place, to, from, size);
}

const struct instrument undefined_instrument = {
    .is_wanted = is_wanted,
    .needs_lifetimes = true,
    .begin_kernel = undefined_begin_kernel,
    .instruction_lowered = note_instruction,
    .instrument = undefined_add_checks,
    .begin_worker = begin_worker,
    .end_worker = end_worker,
    .begin_group = undefined_begin_group,
    .call_access = follow_access,
    .copy_bytes = follow_copy,
};
