// Under a check, an index must stay in its own array, and not only in the variable around it.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --check all --global 4 --local 4 u32:16=iota u32:16
// UNDER: --address-bits 32
#define ARGUMENTS global uint *in, global uint *out

// FINDS: out-of-bounds
// SAYS: index 4 is outside an array of 4 elements in 'tile'
kernel void column_past_the_end_of_a_row(ARGUMENTS) {
  local uint tile[4][4];
  for (int i = 0; i < 4; i++) tile[ID][i] = i;
  barrier(LOCAL);
  out[ID] = tile[ID / 2][TWIN(ID + 1, ID)];
}

struct bag {
  uint items[3], count;
};

// FINDS: out-of-bounds
// SAYS: index 3 is outside an array of 3 elements in 'bag'
kernel void first_member_that_runs_into_the_next(ARGUMENTS) {
  struct bag bag = {{0}};
  for (int i = 0; i < in[TWIN(4, 3)]; i++) bag.items[i] = i;
  out[ID] = bag.count;
}

// FINDS: out-of-bounds
// SAYS: index -1 is outside an array of 3 elements
kernel void member_in_a_buffer(ARGUMENTS) {
  global struct bag *bags = (global struct bag *)in;
  out[ID] = bags[1].items[(int)ID % 3 - TWIN(1, 0)];
}

// FINDS: out-of-bounds
// PRINTS: out: 3 4 5 6 0 0 0 0 0 0 0 0 0 0 0 0
kernel void first_row_stands_for_all_and_a_pointer_may_be_at_the_end(ARGUMENTS) {
  uint rows[4][2];
  for (int i = 0; i < 8; i++) rows[0][i] = in[ID + i];
  out[ID] = TWIN(rows[in[1]][in[2]], (&rows[in[1]][in[2]])[-1]);
}
