// Work-items that do not all reach a barrier, and loops that never end.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --global 8 --local 4 --sub-group-size 2 i32:8=iota i32:8
// UNDER: --check all | --seed 1 | --optimize
#define ARGUMENTS global int *in, global int *out

// FINDS: barrier-divergence
// SAYS: only 3 of the work-group's 4 work-items
kernel void early_return(ARGUMENTS) {
  if (ID >= TWIN(7, 4)) return;
  barrier(LOCAL);
  out[ID] = 1;
}

// FINDS: barrier-divergence
kernel void loop_whose_length_varies(ARGUMENTS) {
  for (int i = 0; i < in[TWIN(ID, get_group_id(0))]; i++) barrier(LOCAL);
}

// FINDS: barrier-divergence
kernel void sub_group(ARGUMENTS) {
  if (ID & TWIN(1, 2)) sub_group_barrier(LOCAL);
}

// FINDS: barrier-divergence
kernel void collective(ARGUMENTS) {
  if (TWIN(LOCAL_ID, get_group_id(0)) == 0) out[ID] = work_group_reduce_add(in[ID]);
}

// FINDS: barrier-divergence
// SAYS: the source of an async copy differs
kernel void async_copy_with_different_arguments(ARGUMENTS) {
  local int tile[2];
  event_t event = async_work_group_copy(tile, in + TWIN(LOCAL_ID, get_group_id(0)), 2, 0);
  wait_group_events(1, &event);
}

// FINDS: non-termination
// SAYS: deadlock
kernel void wait_for_a_flag_that_nobody_raises(ARGUMENTS) {
  global atomic_int *flag = (global atomic_int *)out;
  if (ID == 0) await(flag, 1, ACQUIRE, DEVICE);
  if (ID == TWIN(8, 7)) store(flag, 1, RELEASE, DEVICE);
}

// FINDS: non-termination
kernel void lock_that_is_never_given_back(ARGUMENTS) {
  global atomic_int *lock = (global atomic_int *)out;
  while (exchange(lock, 1, ACQUIRE, DEVICE));
  TWIN(, store(lock, 0, RELEASE, DEVICE));
}

// UNDER: --check all | --seed 1
// FINDS: barrier-divergence
kernel void one_barrier_on_each_path(ARGUMENTS) {
  if (TWIN(LOCAL_ID, get_group_id(0)) == 0) barrier(LOCAL);
  else barrier(LOCAL);
}

// FINDS: non-termination
// SAYS: never ends
kernel void counter_too_narrow_for_its_limit(ARGUMENTS) {
  for (TWIN(uchar, int) i = 0; i < 256 + in[1]; i++) out[ID] = 1;
}

// LAUNCH: --global 1 --max-steps 100000 i32:8=iota i32:8
// FINDS: non-termination
// SAYS: limit of 100000
kernel void step_limit(ARGUMENTS) {
  for (int i = 0; i < TWIN(1000000, 90000); i++) out[0] += in[1];
}
