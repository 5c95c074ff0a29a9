// Reservations that are misused.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --global 4 --local 4 pipe:i32:8 pipe:i32:8=iota
// UNDER: --check all | --seed 1 | --optimize | --address-bits 32
#define ARGUMENTS write_only pipe int out, read_only pipe int in

// FINDS: pipe-misuse
// SAYS: a reservation to write 1 packet is never committed
// SAYS: 'out'
// PRINTS: out: 7 7 7 7
kernel void write_never_committed(ARGUMENTS) {
  int value = 7;
  reserve_id_t id = reserve_write_pipe(out, 1);
  write_pipe(out, id, 0, &value);
  if (TWIN(ID != 2, true)) commit_write_pipe(out, id);
}

// FINDS: pipe-misuse
// SAYS: a reservation to read 4 packets is never committed
// PRINTS: in: 4 5 6 7
kernel void read_never_committed(ARGUMENTS) {
  reserve_id_t id = work_group_reserve_read_pipe(in, 4);
  TWIN(, work_group_commit_read_pipe(in, id));
}

// FINDS: pipe-misuse
// SAYS: already committed
// PRINTS: out: 0 1 2 3
kernel void group_reservation_committed_by_each(ARGUMENTS) {
  int value = ID;
  reserve_id_t id = work_group_reserve_write_pipe(out, 4);
  write_pipe(out, id, ID, &value);
  barrier(0);
  TWIN(commit_write_pipe, work_group_commit_write_pipe)(out, id);
}

// FINDS: pipe-misuse
// SAYS: read at index 4 of a reservation of 4 packets
kernel void index_past_the_end(ARGUMENTS) {
  int value;
  reserve_id_t id = sub_group_reserve_read_pipe(in, 4);
  read_pipe(in, id, ID + TWIN(1, 0), &value);
  sub_group_commit_read_pipe(in, id);
}

// FINDS: pipe-misuse
// SAYS: invalid reservation
kernel void reservation_that_failed(ARGUMENTS) {
  reserve_id_t id = reserve_read_pipe(in, 3);
  if (TWIN(true, is_valid_reserve_id(id))) commit_read_pipe(in, id);
}

// FINDS: pipe-misuse
// SAYS: not made at this pipe's write end
kernel void reservation_of_another_pipe(ARGUMENTS) {
  int value = 7;
  reserve_id_t reading = reserve_read_pipe(in, 1), writing = reserve_write_pipe(out, 1);
  write_pipe(out, TWIN(reading, writing), 0, &value);
  write_pipe(out, writing, 0, &value);
  commit_read_pipe(in, reading);
  commit_write_pipe(out, writing);
}

// FINDS: pipe-misuse
// SAYS: different arguments
kernel void group_that_disagrees(ARGUMENTS) {
  work_group_commit_read_pipe(in, work_group_reserve_read_pipe(in, 1 + TWIN(ID, 3)));
}

// FINDS: non-termination
// SAYS: deadlock
kernel void wait_for_a_packet_that_never_comes(ARGUMENTS) {
  int value;
  for (int i = 0; i < TWIN(3, 2); i++)
    while (read_pipe(in, &value) != 0);
}
