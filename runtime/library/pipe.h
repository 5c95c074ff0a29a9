// A pipe: a bounded FIFO of packets. Any thread may use one, and its maker destroys it.
//
//        freed      being read       readable       being written      free
//     ---------|----------------|----------------|----------------|---------
//         oldest open       next read       oldest open      next write
//       read reservation                 write reservation
//
// A reservation is contiguous and all-or-nothing. Reservations take effect in the order made, so
// an open one holds back all that follows it. Nothing here waits: an engine makes a blocking
// operation by yielding and trying again, and a group form by reserving once for the group.
#pragma once

#include "runtime/launch.h"

enum pipe_end { PIPE_READ, PIPE_WRITE };

// CLK_NULL_RESERVE_ID. A valid id is below 2^31 and is never 0, so any widening keeps it.
#define PIPE_NO_RESERVATION UINT32_MAX
enum { PIPE_VALID_SHIFT = 30 }; // of the highest bit that is set in a valid id

#define PIPE_MAX_BYTES ((size_t)1 << 31)

struct pipe *pipe_create(size_t packet_size, size_t capacity, struct error *error);
struct pipe *pipe_clone(struct pipe *pipe, struct error *error); // with its readable packets
void pipe_destroy(struct pipe *pipe);                            // accepts NULL
void pipe_clear(struct pipe *pipe); // of packets and reservations, while no launch uses it

size_t pipe_packet_size(const struct pipe *pipe);
size_t pipe_capacity(const struct pipe *pipe); // get_pipe_max_packets
size_t pipe_count(struct pipe *pipe);          // get_pipe_num_packets: those that are readable

// How far one end has come, in packets since the pipe was made.
struct pipe_progress {
  uint64_t next;    // moved or reserved
  uint64_t settled; // of those, the ones that have taken effect
};

struct pipe_progress pipe_progress(struct pipe *pipe, enum pipe_end end);

// For the host. Each moves up to `count` packets, oldest first, and returns how many it moved.
size_t pipe_fill(struct pipe *pipe, const void *packets, size_t count);
size_t pipe_drain(struct pipe *pipe, void *packets, size_t count);
size_t pipe_peek(struct pipe *pipe, void *packets, size_t count); // leaves them in the pipe

// The same without the pipe's lock, which a run that the debugger has stopped at a finding may
// hold. It returns how many packets are readable.
size_t pipe_peek_while_stopped(struct pipe *pipe, void *packets, size_t count);

// The work-item that calls one of the functions below. They add pipe-misuse findings themselves.
struct pipe_user {
  const struct launch *launch;
  const struct signature *signature;
  const struct place *place; // it must last as long as the launch
  uint64_t work_item;        // global linear id
};

// The name of the launch's argument that the pipe is, or NULL.
const char *pipe_name_for(const struct pipe *pipe, const struct pipe_user *user);

enum pipe_result { PIPE_MOVED, PIPE_NOT_READY, PIPE_MISUSED };

// read_pipe and write_pipe with two arguments. Only a read changes `packet`.
enum pipe_result pipe_move(struct pipe *pipe, enum pipe_end end, void *packet, size_t packet_size,
                           const struct pipe_user *user);

// PIPE_NO_RESERVATION if there is no room, there are too few packets, or `count` is 0.
uint32_t pipe_reserve(struct pipe *pipe, enum pipe_end end, uint32_t count,
                      const struct pipe_user *user);

// read_pipe and write_pipe with four arguments.
enum pipe_result pipe_move_reserved(struct pipe *pipe, enum pipe_end end, uint32_t reservation,
                                    uint32_t index, void *packet, size_t packet_size,
                                    const struct pipe_user *user);

void pipe_commit(struct pipe *pipe, enum pipe_end end, uint32_t reservation,
                 const struct pipe_user *user);

// is_valid_reserve_id
static inline bool pipe_reservation_is_valid(uint32_t reservation) {
  return reservation >> PIPE_VALID_SHIFT == 1;
}

// Disowns the launch's open reservations, and reports them if it ran to its end. The scheduler
// calls it for the pipes among a launch's arguments.
void pipe_end_launch(struct pipe *pipe, const struct launch *launch, bool finished);
