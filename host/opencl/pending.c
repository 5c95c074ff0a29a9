#include "host/opencl/pending.h"

#include "host/opencl/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

// Past these the oldest transfer is settled early, so that a host that never waits costs no more.
enum { MOST_FINISHED = 1024, MOST_HELD_BYTES = 256 << 20 };

enum mistake { MISTAKE_NONE, MISTAKE_CHANGED, MISTAKE_FREED };

struct pending {
  TAILQ_ENTRY(pending) link;
  cl_context context; // not retained, since a check must not keep it alive; it may be dead
  const char *call;
  struct box host;
  struct extent extent;
  bool is_read;
  bool is_excused; // the hash no longer says what the memory should hold
  uint64_t hash, tick;
  uint8_t *held; // what a read has read, with no gaps between its rows
  enum mistake mistake;
};

static struct pending_transfers *lock_transfers(void) {
  struct pending_transfers *transfers = &driver_get()->pending;
  pthread_mutex_lock(&transfers->lock);
  return transfers;
}

static bool is_readable(uint8_t *address) {
  uint8_t byte;
  const struct iovec here = {&byte, 1}, there = {address, 1};
  return process_vm_readv(getpid(), &here, 1, &there, 1, 0) == 1 || errno != EFAULT;
}

// Freeing a large block gives its pages back to the system, which may make guard pages of them.
// Touching either kind would be a crash.
static bool is_mapped(const struct pending *transfer) {
  uint8_t *start = transfer->host.data;
  const size_t skipped = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
  const size_t size = box_span(transfer->host, transfer->extent);
  if (msync(start - skipped, skipped + size, MS_ASYNC) != 0 && errno == ENOMEM)
    return false;
  return is_readable(start) && is_readable(start + size - 1);
}

static bool overlaps(const struct pending *transfer, const void *start, size_t size) {
  const uintptr_t own = (uintptr_t)transfer->host.data, other = (uintptr_t)start;
  return own < other ? other - own < box_span(transfer->host, transfer->extent)
                     : own - other < size;
}

static struct box held_box(const struct pending *transfer) {
  const struct extent extent = transfer->extent;
  return (struct box){NULL, transfer->held, extent.bytes, extent.bytes * extent.rows};
}

// From here to report(), functions are called with the lock held.

static void inspect(struct pending *transfer) {
  if (!is_mapped(transfer))
    transfer->mistake = MISTAKE_FREED;
  else if (!transfer->is_excused && box_hash(transfer->host, transfer->extent) != transfer->hash)
    transfer->mistake = MISTAKE_CHANGED;
}

static void excuse_from(struct pending *first, const void *start, size_t size) {
  for (struct pending *transfer = first; transfer; transfer = TAILQ_NEXT(transfer, link))
    transfer->is_excused |= overlaps(transfer, start, size);
}

static void excuse(struct pending_transfers *transfers, const void *start, size_t size) {
  excuse_from(TAILQ_FIRST(&transfers->waiting), start, size);
  excuse_from(TAILQ_FIRST(&transfers->finished), start, size);
}

static void settle(struct pending_transfers *transfers, struct pending *transfer) {
  TAILQ_REMOVE(&transfers->finished, transfer, link);
  inspect(transfer);
  if (transfer->held && transfer->mistake != MISTAKE_FREED) {
    box_copy(transfer->host, held_box(transfer), transfer->extent);
    excuse(transfers, transfer->host.data, box_span(transfer->host, transfer->extent));
  }
  transfers->held_bytes -= transfer->held ? extent_size(transfer->extent) : 0;
  transfers->finished_count--;
  transfers->count--; // last, since other threads skip the lock when it is 0
}

static void report(const struct pending *transfer, enum mistake mistake) {
  if (mistake == MISTAKE_NONE)
    return;
  cl_context context = object_retain_if_live(&context_class, transfer->context);
  context_report_misuse(context, transfer->call,
                        "wait for the command's event first, or make the call blocking",
                        "the %s (%zu bytes) was %s before the host knew that the %s was complete",
                        transfer->is_read ? "destination" : "source", extent_size(transfer->extent),
                        mistake == MISTAKE_FREED ? "freed" : "changed or freed",
                        transfer->is_read ? "read" : "write");
  object_release(context);
}

static void destroy(struct pending *transfer) {
  free(transfer->held);
  free(transfer);
}

struct pending *pending_begin(cl_context context, const char *call, struct box host,
                              struct extent extent, enum access access) {
  struct pending *transfer = driver_checks_host() && extent.bytes ? malloc(sizeof *transfer) : NULL;
  if (!transfer)
    return NULL;
  *transfer = (struct pending){.context = context,
                               .call = call,
                               .host = host,
                               .extent = extent,
                               .is_read = access == ACCESS_READ};
  struct pending_transfers *transfers = lock_transfers();
  TAILQ_INSERT_TAIL(&transfers->waiting, transfer, link);
  transfers->count++;
  transfer->hash = is_mapped(transfer) ? box_hash(host, extent) : 0;
  pthread_mutex_unlock(&transfers->lock);
  return transfer;
}

void pending_cancel(struct pending *transfer) {
  if (!transfer)
    return;
  struct pending_transfers *transfers = lock_transfers();
  TAILQ_REMOVE(&transfers->waiting, transfer, link);
  transfers->count--;
  pthread_mutex_unlock(&transfers->lock);
  destroy(transfer);
}

static void copy(struct pending_transfers *transfers, struct pending *transfer, struct box device) {
  const struct extent extent = transfer->extent;
  transfer->held = transfer->is_read ? malloc(extent_size(extent)) : NULL;
  if (transfer->held) {
    box_copy(held_box(transfer), device, extent);
    transfers->held_bytes += extent_size(extent);
  } else if (transfer->is_read) { // with no room to hold it, it is delivered now
    box_copy(transfer->host, device, extent);
    excuse(transfers, transfer->host.data, box_span(transfer->host, extent));
  } else {
    box_copy(device, transfer->host, extent);
  }
}

// The tick up to which transfers have to be settled now, or 0.
static uint64_t overdue_tick(const struct pending_transfers *transfers) {
  const struct pending *oldest = TAILQ_FIRST(&transfers->finished);
  const bool is_full =
      transfers->finished_count > MOST_FINISHED || transfers->held_bytes > MOST_HELD_BYTES;
  return is_full && oldest->tick != transfers->last_tick ? oldest->tick : 0;
}

uint64_t pending_run(struct pending *transfer, struct box device) {
  struct pending_transfers *transfers = lock_transfers();
  inspect(transfer);
  const struct pending found = *transfer; // once the lock is open, another thread may settle it
  uint64_t tick = 0;
  if (found.mistake != MISTAKE_FREED) {
    copy(transfers, transfer, device);
    transfer->is_excused |= found.mistake != MISTAKE_NONE; // to report it only once
    transfer->mistake = MISTAKE_NONE;
    tick = transfer->tick = ++transfers->last_tick;
    TAILQ_REMOVE(&transfers->waiting, transfer, link);
    TAILQ_INSERT_TAIL(&transfers->finished, transfer, link);
    transfers->finished_count++;
  }
  const uint64_t overdue = overdue_tick(transfers);
  pthread_mutex_unlock(&transfers->lock);
  if (!tick)
    pending_cancel(transfer);
  report(&found, found.mistake);
  pending_settle(overdue);
  return tick;
}

void pending_settle(uint64_t tick) {
  while (tick && driver_get()->pending.count) {
    struct pending_transfers *transfers = lock_transfers();
    struct pending *oldest = TAILQ_FIRST(&transfers->finished);
    const bool is_due = oldest && oldest->tick <= tick;
    if (is_due)
      settle(transfers, oldest);
    pthread_mutex_unlock(&transfers->lock);
    if (!is_due)
      return;
    report(oldest, oldest->mistake);
    destroy(oldest);
  }
}

bool pending_overlaps(const void *start, size_t size) {
  if (!driver_get()->pending.count)
    return false;
  struct pending_transfers *transfers = lock_transfers();
  const struct pending *transfer = TAILQ_FIRST(&transfers->finished);
  while (transfer && !overlaps(transfer, start, size))
    transfer = TAILQ_NEXT(transfer, link);
  pthread_mutex_unlock(&transfers->lock);
  return transfer != NULL;
}

void pending_excuse(const void *start, size_t size) {
  if (!driver_get()->pending.count)
    return;
  struct pending_transfers *transfers = lock_transfers();
  excuse(transfers, start, size);
  pthread_mutex_unlock(&transfers->lock);
}

size_t pending_undelivered_reads(void) {
  struct pending_transfers *transfers = lock_transfers();
  size_t count = 0;
  for (const struct pending *transfer = TAILQ_FIRST(&transfers->finished); transfer;
       transfer = TAILQ_NEXT(transfer, link))
    count += transfer->held != NULL;
  pthread_mutex_unlock(&transfers->lock);
  return count;
}
