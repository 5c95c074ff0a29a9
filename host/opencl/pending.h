// Under --check: the host's memory that a transfer needs after its call has returned.
//
//   enqueued ──▶ run ──▶ settled, when the host may know that the transfer is complete
//
// Until then the host must leave that memory alone, so it is hashed at the start and compared
// later. A read keeps its bytes aside until it is settled, so a host that looks too early sees
// the old ones, as it would on a GPU.
//
// What the host may know is a logical clock. A transfer that has run takes the next tick, and an
// event carries the latest tick among the commands before it. Seeing an event settles every tick
// up to that one, which may be early but is never late. Any thread may call.
#pragma once

#include "host/opencl/box.h"

#include <sys/queue.h>

struct pending; // one transfer

struct pending_transfers {
  pthread_mutex_t lock;
  TAILQ_HEAD(, pending) waiting, finished; // the second by tick
  atomic_size_t count;                     // in both lists
  size_t finished_count, held_bytes;
  uint64_t last_tick;
};

#define PENDING_INITIALIZER(transfers)                                                             \
  {PTHREAD_MUTEX_INITIALIZER, TAILQ_HEAD_INITIALIZER((transfers).waiting),                         \
   TAILQ_HEAD_INITIALIZER((transfers).finished)}

#define PENDING_ALL_TICKS UINT64_MAX

// `access` is what the command does to the device's memory. NULL if transfers are not checked, or
// memory has run out; then the command copies as usual.
struct pending *pending_begin(cl_context context, const char *call, struct box host,
                              struct extent extent, enum access access);

// Carries out the transfer and takes it over. Gives its tick, or 0 if the host's memory is gone.
uint64_t pending_run(struct pending *transfer, struct box device);
void pending_cancel(struct pending *transfer); // in place of running it; accepts NULL

// It may call the host back, so no lock may be held.
void pending_settle(uint64_t tick);

// Whether a transfer that has run and is not settled uses any of these bytes.
bool pending_overlaps(const void *start, size_t size);

// A command is changing these bytes, so a change is no longer the host's fault.
void pending_excuse(const void *start, size_t size);

size_t pending_undelivered_reads(void);
