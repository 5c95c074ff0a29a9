// Accesses outside an object, at a wrong alignment, or to memory that is not to be touched.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --global 8 --local 4 i32:8=iota i32:8
// UNDER: --check all | --address-bits 32 | --seed 1
#define ARGUMENTS global int *in, global int *out

// FINDS: out-of-bounds
// SAYS: 'in'
// SAYS: work-item 7
kernel void read_past_the_end(ARGUMENTS) {
  out[ID] = in[TWIN(ID + 1, (ID + 1) % 8)];
}

// FINDS: out-of-bounds
// SAYS: 'out'
kernel void write_before_the_start(ARGUMENTS) {
  out[TWIN((int)ID - 1, ID)] = 1;
}

// FINDS: out-of-bounds
kernel void vector_that_only_starts_inside(ARGUMENTS) {
  out[ID] = vload4(0, in + TWIN(5, 4)).x;
}

// FINDS: out-of-bounds
// SAYS: 'first'
kernel void overrun_into_the_next_local_array(ARGUMENTS) {
  local int first[4], second[4];
  first[LOCAL_ID] = second[LOCAL_ID] = 1;
  barrier(LOCAL);
  out[ID] = first[in[TWIN(4, 3)]] + second[0];
}

// FINDS: out-of-bounds
// SAYS: 'table'
kernel void private_array(ARGUMENTS) {
  int table[4] = {1, 2, 3, 4};
  out[ID] = table[TWIN(ID, ID % 4)];
}

// FINDS: out-of-bounds
kernel void atomic(ARGUMENTS) {
  atomic_inc(out + TWIN(8, 7));
}

// FINDS: out-of-bounds
kernel void async_copy(ARGUMENTS) {
  local int tile[4];
  event_t event = async_work_group_copy(tile, in + TWIN(5, 4), 4, 0);
  wait_group_events(1, &event);
}

// FINDS: misaligned
kernel void word_at_an_odd_byte(ARGUMENTS) {
  out[ID] = *(global int *)((global char *)in + TWIN(1, 4));
}

// FINDS: misaligned
kernel void vector_at_the_alignment_of_its_element(ARGUMENTS) {
  out[ID] = (TWIN(*(global int4 *)(in + 1), vload4(0, in + 1))).y;
}

// FINDS: invalid-access
kernel void write_to_constant_memory(ARGUMENTS) {
  constant static int table[2] = {1, 2};
  global int *forged = (global int *)(uintptr_t)table;
  *(TWIN(true, false) ? forged : out + ID) = 1;
}

// FINDS: invalid-access
// SAYS: without waiting for this async copy
kernel void async_copy_that_is_never_waited_for(ARGUMENTS) {
  local int tile[4];
  event_t event = async_work_group_copy(tile, in, 4, 0);
  TWIN(, wait_group_events(1, &event));
}

// LAUNCH: --global 8 --local 4 null i32:8
// FINDS: invalid-access
kernel void null_pointer(ARGUMENTS) {
  if (TWIN(true, in != 0)) out[ID] = in[ID];
}
