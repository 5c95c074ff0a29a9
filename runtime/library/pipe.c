#include "runtime/library/pipe.h"

#include "base/random.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A reservation id is  0 1 END SERIAL(29 bits).
enum {
  ID_VALID = 1 << PIPE_VALID_SHIFT,
  ID_END_SHIFT = PIPE_VALID_SHIFT - 1,
  SERIAL_MASK = (1 << ID_END_SHIFT) - 1
};

enum { FIRST_RING_SIZE = 16, MESSAGE_CAPACITY = 160 };

struct reservation {
  uint64_t start; // counted in packets since the pipe was made
  uint32_t count;
  uint32_t written_count;
  uint8_t *is_written; // of each packet, while an open write reservation is being checked
  bool is_committed;
  struct pipe_user user; // no launch once that has ended
};

// The reservations from the oldest open one on, in a ring indexed by serial number.
struct end {
  uint64_t next_packet;
  uint64_t lap; // the last packet known to be in the first slot, which saves a division
  uint64_t oldest, next_serial;
  struct reservation *ring;
  size_t ring_size; // a power of two
};

struct pipe {
  pthread_mutex_t lock;
  size_t packet_size, capacity;
  uint8_t *packets;
  struct end ends[2];
  uint32_t salt; // added to serial numbers, so that another pipe's id is not taken for one of ours
};

static const char *const end_names[] = {[PIPE_READ] = "read", [PIPE_WRITE] = "write"};

struct pipe *pipe_create(size_t packet_size, size_t capacity, struct error *error) {
  if (packet_size == 0 || capacity == 0 || capacity > PIPE_MAX_BYTES / packet_size) {
    error_set(error, "a pipe holds from 1 to %zu bytes, not %zu packets of %zu", PIPE_MAX_BYTES,
              capacity, packet_size);
    return NULL;
  }
  struct pipe *pipe = calloc(1, sizeof *pipe);
  uint8_t *packets = calloc(capacity, packet_size);
  if (!pipe || !packets) {
    free(pipe);
    free(packets);
    error_out_of_memory(error);
    return NULL;
  }
  pthread_mutex_init(&pipe->lock, NULL);
  pipe->packet_size = packet_size;
  pipe->capacity = capacity;
  pipe->packets = packets;
  pipe->salt = (uint32_t)random_mix((uintptr_t)pipe);
  return pipe;
}

struct pipe *pipe_clone(struct pipe *pipe, struct error *error) {
  struct pipe *clone = pipe_create(pipe->packet_size, pipe->capacity, error);
  if (clone)
    clone->ends[PIPE_WRITE].next_packet = pipe_peek(pipe, clone->packets, clone->capacity);
  return clone;
}

static struct reservation *reservation_at(const struct end *end, uint64_t serial) {
  return &end->ring[serial & (end->ring_size - 1)];
}

void pipe_clear(struct pipe *pipe) {
  const struct end *writing = &pipe->ends[PIPE_WRITE];
  for (uint64_t serial = writing->oldest; serial < writing->next_serial; serial++)
    free(reservation_at(writing, serial)->is_written);
  for (enum pipe_end end = PIPE_READ; end <= PIPE_WRITE; end++) {
    free(pipe->ends[end].ring);
    pipe->ends[end] = (struct end){0};
  }
}

void pipe_destroy(struct pipe *pipe) {
  if (!pipe)
    return;
  pthread_mutex_destroy(&pipe->lock);
  pipe_clear(pipe);
  free(pipe->packets);
  free(pipe);
}

size_t pipe_packet_size(const struct pipe *pipe) {
  return pipe->packet_size;
}

size_t pipe_capacity(const struct pipe *pipe) {
  return pipe->capacity;
}

// Everything before this packet has taken effect.
static uint64_t settled(const struct end *end) {
  return end->oldest < end->next_serial ? reservation_at(end, end->oldest)->start
                                        : end->next_packet;
}

static size_t available(const struct pipe *pipe, enum pipe_end end) {
  const struct end *reading = &pipe->ends[PIPE_READ], *writing = &pipe->ends[PIPE_WRITE];
  return end == PIPE_READ ? settled(writing) - reading->next_packet
                          : pipe->capacity - (writing->next_packet - settled(reading));
}

size_t pipe_count(struct pipe *pipe) {
  pthread_mutex_lock(&pipe->lock);
  const size_t count = available(pipe, PIPE_READ);
  pthread_mutex_unlock(&pipe->lock);
  return count;
}

struct pipe_progress pipe_progress(struct pipe *pipe, enum pipe_end end) {
  pthread_mutex_lock(&pipe->lock);
  const struct pipe_progress progress = {pipe->ends[end].next_packet, settled(&pipe->ends[end])};
  pthread_mutex_unlock(&pipe->lock);
  return progress;
}

static size_t slot_of(struct pipe *pipe, enum pipe_end end, uint64_t packet) {
  uint64_t *lap = &pipe->ends[end].lap;
  if (packet - *lap >= pipe->capacity)
    *lap = packet - packet % pipe->capacity;
  return packet - *lap;
}

// A write of NULL clears the packets.
static inline void copy_packets(struct pipe *pipe, enum pipe_end end, uint64_t start, size_t count,
                                uint8_t *outside) {
  while (count > 0) {
    const size_t slot = slot_of(pipe, end, start);
    const size_t run = count < pipe->capacity - slot ? count : pipe->capacity - slot;
    const size_t size = run * pipe->packet_size;
    uint8_t *inside = pipe->packets + slot * pipe->packet_size;
    if (!outside) {
      memset(inside, 0, size);
    } else {
      memcpy(end == PIPE_READ ? outside : inside, end == PIPE_READ ? inside : outside, size);
      outside += size;
    }
    start += run;
    count -= run;
  }
}

static inline size_t transfer(struct pipe *pipe, enum pipe_end end, void *packets, size_t count,
                              bool advance) {
  pthread_mutex_lock(&pipe->lock);
  const size_t limit = available(pipe, end);
  count = count < limit ? count : limit;
  copy_packets(pipe, end, pipe->ends[end].next_packet, count, packets);
  if (advance)
    pipe->ends[end].next_packet += count;
  pthread_mutex_unlock(&pipe->lock);
  return count;
}

size_t pipe_fill(struct pipe *pipe, const void *packets, size_t count) {
  return transfer(pipe, PIPE_WRITE, (void *)packets, count, true);
}

size_t pipe_drain(struct pipe *pipe, void *packets, size_t count) {
  return transfer(pipe, PIPE_READ, packets, count, true);
}

size_t pipe_peek(struct pipe *pipe, void *packets, size_t count) {
  return transfer(pipe, PIPE_READ, packets, count, false);
}

size_t pipe_peek_while_stopped(struct pipe *pipe, void *packets, size_t count) {
  const size_t readable = available(pipe, PIPE_READ);
  copy_packets(pipe, PIPE_READ, pipe->ends[PIPE_READ].next_packet,
               count < readable ? count : readable, packets);
  return readable;
}

const char *pipe_name_for(const struct pipe *pipe, const struct pipe_user *user) {
  const struct launch *launch = user->launch;
  for (size_t i = 0; i < launch->argument_count; i++)
    if (launch->arguments[i].kind == PARAMETER_PIPE && launch->arguments[i].pipe == pipe)
      return launch_argument_name(launch, user->signature, i);
  return NULL;
}

static void add_finding(const struct pipe *pipe, const struct pipe_user *user,
                        enum finding_kind kind, const char *message, const char *advice) {
  const struct finding finding = {
      .kind = kind,
      .kernel = user->signature->name,
      .object = pipe_name_for(pipe, user),
      .advice = advice,
      .sites = {range_site(&user->launch->range, user->work_item, user->place, message)},
      .site_count = 1,
  };
  findings_add(user->launch->findings, &finding);
}

PRINTF_LIKE(4)
static void report(const struct pipe *pipe, const struct pipe_user *user, const char *advice,
                   const char *format, ...) {
  char message[MESSAGE_CAPACITY];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  add_finding(pipe, user, FINDING_PIPE_MISUSE, message, advice);
}

static bool check_packet_size(const struct pipe *pipe, enum pipe_end end, size_t packet_size,
                              const struct pipe_user *user) {
  if (packet_size != pipe->packet_size)
    report(pipe, user, NULL, "%s of a %zu-byte packet, but the pipe's packets have %zu bytes",
           end_names[end], packet_size, pipe->packet_size);
  return packet_size == pipe->packet_size;
}

enum pipe_result pipe_move(struct pipe *pipe, enum pipe_end end, void *packet, size_t packet_size,
                           const struct pipe_user *user) {
  if (!check_packet_size(pipe, end, packet_size, user))
    return PIPE_MISUSED;
  return transfer(pipe, end, packet, 1, true) ? PIPE_MOVED : PIPE_NOT_READY;
}

static bool make_room_in_ring(struct end *end) {
  if (end->next_serial - end->oldest < end->ring_size)
    return true;
  struct end grown = *end;
  grown.ring_size = end->ring_size ? 2 * end->ring_size : FIRST_RING_SIZE;
  grown.ring = grown.ring_size <= SERIAL_MASK ? calloc(grown.ring_size, sizeof *grown.ring) : NULL;
  if (!grown.ring)
    return false;
  for (uint64_t serial = end->oldest; serial < end->next_serial; serial++)
    *reservation_at(&grown, serial) = *reservation_at(end, serial);
  free(end->ring);
  *end = grown;
  return true;
}

static uint8_t *track_writes(enum pipe_end end, uint32_t count, const struct launch *launch) {
  if (end != PIPE_WRITE || !(launch->settings.checks & CHECK_UNINITIALIZED))
    return NULL;
  uint8_t *is_written = calloc(count, 1);
  if (!is_written)
    findings_add_notice(launch->findings, NOTICE_NOT_CHECKED,
                        "whether each packet of a reservation is written, for lack of memory");
  return is_written;
}

uint32_t pipe_reserve(struct pipe *pipe, enum pipe_end end, uint32_t count,
                      const struct pipe_user *user) {
  struct end *side = &pipe->ends[end];
  uint32_t id = PIPE_NO_RESERVATION;
  pthread_mutex_lock(&pipe->lock);
  if (count > 0 && count <= available(pipe, end) && make_room_in_ring(side)) {
    id = ID_VALID | end << ID_END_SHIFT | ((side->next_serial + pipe->salt) & SERIAL_MASK);
    *reservation_at(side, side->next_serial++) =
        (struct reservation){.start = side->next_packet,
                             .count = count,
                             .is_written = track_writes(end, count, user->launch),
                             .user = *user};
    if (end == PIPE_WRITE) // a packet that is never written must not show an older one
      copy_packets(pipe, end, side->next_packet, count, NULL);
    side->next_packet += count;
  }
  pthread_mutex_unlock(&pipe->lock);
  return id;
}

static struct reservation *find_open(struct pipe *pipe, enum pipe_end end, uint32_t id,
                                     const char *action, const struct pipe_user *user) {
  const struct end *side = &pipe->ends[end];
  if (!pipe_reservation_is_valid(id)) {
    report(pipe, user, "a reservation can fail: test it with is_valid_reserve_id first",
           "%s with an invalid reservation", action);
    return NULL;
  }
  const uint64_t age = (side->next_serial - 1 + pipe->salt - id) & SERIAL_MASK;
  if ((id >> ID_END_SHIFT & 1) != end || age >= side->next_serial) {
    report(pipe, user, NULL, "%s with a reservation that was not made at this pipe's %s end",
           action, end_names[end]);
    return NULL;
  }
  const uint64_t serial = side->next_serial - 1 - age;
  if (serial < side->oldest || reservation_at(side, serial)->is_committed) {
    report(pipe, user, NULL, "%s with a reservation that is already committed", action);
    return NULL;
  }
  return reservation_at(side, serial);
}

enum pipe_result pipe_move_reserved(struct pipe *pipe, enum pipe_end end, uint32_t reservation,
                                    uint32_t index, void *packet, size_t packet_size,
                                    const struct pipe_user *user) {
  if (!check_packet_size(pipe, end, packet_size, user))
    return PIPE_MISUSED;
  enum pipe_result result = PIPE_MISUSED;
  pthread_mutex_lock(&pipe->lock);
  struct reservation *open = find_open(pipe, end, reservation, end_names[end], user);
  if (open && index >= open->count) {
    report(pipe, user, NULL, "%s at index %" PRIu32 " of a reservation of %" PRIu32 " packet%s",
           end_names[end], index, open->count, open->count == 1 ? "" : "s");
  } else if (open) {
    copy_packets(pipe, end, open->start + index, 1, packet);
    if (open->is_written && !open->is_written[index]) {
      open->is_written[index] = true;
      open->written_count++;
    }
    result = PIPE_MOVED;
  }
  pthread_mutex_unlock(&pipe->lock);
  return result;
}

static void check_written(const struct pipe *pipe, const struct reservation *reservation,
                          const struct pipe_user *user) {
  if (reservation->is_written && reservation->written_count < reservation->count)
    add_finding(pipe, user, FINDING_UNINITIALIZED, "this commits a packet that nothing has written",
                "write every packet of the reservation, or reserve fewer");
}

void pipe_commit(struct pipe *pipe, enum pipe_end end, uint32_t reservation,
                 const struct pipe_user *user) {
  struct end *side = &pipe->ends[end];
  pthread_mutex_lock(&pipe->lock);
  struct reservation *open = find_open(pipe, end, reservation, "commit", user);
  if (open) {
    check_written(pipe, open, user);
    free(open->is_written);
    open->is_written = NULL;
    open->is_committed = true;
  }
  while (side->oldest < side->next_serial && reservation_at(side, side->oldest)->is_committed)
    side->oldest++;
  pthread_mutex_unlock(&pipe->lock);
}

void pipe_end_launch(struct pipe *pipe, const struct launch *launch, bool finished) {
  static const char *const advice[] = {
      [PIPE_READ] = "until commit_read_pipe, the pipe cannot reuse their room or any after it",
      [PIPE_WRITE] = "until commit_write_pipe, no reader sees these packets or any after them",
  };
  pthread_mutex_lock(&pipe->lock);
  for (enum pipe_end end = PIPE_READ; end <= PIPE_WRITE; end++) {
    const struct end *side = &pipe->ends[end];
    for (uint64_t serial = side->oldest; serial < side->next_serial; serial++) {
      struct reservation *open = reservation_at(side, serial);
      if (open->is_committed || open->user.launch != launch)
        continue;
      if (finished)
        report(pipe, &open->user, advice[end],
               "a reservation to %s %" PRIu32 " packet%s is never committed", end_names[end],
               open->count, open->count == 1 ? "" : "s");
      open->user = (struct pipe_user){0};
    }
  }
  pthread_mutex_unlock(&pipe->lock);
}
