// The engines agree on pipes, whether they start empty, part full or full.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

kernel void relay(read_only pipe int from, write_only pipe int to, global int *out) {
  START;
  int packet = -1;
  PUT(read_pipe(from, &packet)), PUT(write_pipe(to, &packet));
  PUT(get_pipe_num_packets(from)), PUT(get_pipe_max_packets(to));
}

struct packet {
  int key;
  float value;
};

#define RESERVING(name, prefix, count, index)                                                      \
  kernel void name(read_only pipe struct packet from, write_only pipe struct packet to) {          \
    struct packet packet = {get_global_id(0), 1};                                                  \
    reserve_id_t id = prefix##reserve_read_pipe(from, count);                                      \
    if (is_valid_reserve_id(id)) {                                                                 \
      read_pipe(from, id, index, &packet);                                                         \
      prefix##commit_read_pipe(from, id);                                                          \
    }                                                                                              \
    id = prefix##reserve_write_pipe(to, count);                                                    \
    if (is_valid_reserve_id(id)) {                                                                 \
      write_pipe(to, id, count - 1 - index, &packet);                                              \
      prefix##commit_write_pipe(to, id);                                                           \
    }                                                                                              \
  }

RESERVING(alone, , 1, 0)
RESERVING(by_work_group, work_group_, get_local_size(0), get_local_id(0))
RESERVING(by_sub_group, sub_group_, get_sub_group_size(), get_sub_group_local_id())
