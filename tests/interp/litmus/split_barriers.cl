// The rules of cl_intel_split_work_group_barrier.
// RUN: %python %S/../support/twins.py %s
// RUN: lockstep run %s -I %S/../support -DREPAIRED --kernel wait_needs_only_the_arrivals --engine native --global 8 --local 4 i32:8 i32:2 i32:8
#include "twins.h"

#define DECLARE(name)                                                                              \
  void __attribute__((overloadable, convergent)) name(cl_mem_fence_flags, memory_scope)
DECLARE(intel_work_group_barrier_arrive);
DECLARE(intel_work_group_barrier_wait);
#define arrive intel_work_group_barrier_arrive
#define wait intel_work_group_barrier_wait

// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:8 i32:2 i32:8
// UNDER: --seed 1 | --seed 2 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out

// FINDS: data-race
// SAYS: a split barrier orders only what precedes the arrival
// PRINTS: out: 3 4 1 2 7 8 5 6
kernel void write_after_the_arrival(ARGUMENTS) {
  TWIN(, data[ID] = ID + 1);
  arrive(GLOBAL, WORK_GROUP);
  TWIN(data[ID] = ID + 1, );
  wait(GLOBAL, WORK_GROUP);
  out[ID] = data[ID ^ 2];
}

// FINDS: data-race
kernel void read_before_the_wait(ARGUMENTS) {
  data[ID] = ID + 1;
  arrive(GLOBAL, WORK_GROUP);
  out[ID] = data[ID ^ TWIN(2, 0)];
  wait(GLOBAL, WORK_GROUP);
}

// FINDS: data-race
// SAYS: this arrival orders local memory only
kernel void flag_that_only_the_wait_has(ARGUMENTS) {
  data[ID] = ID + 1;
  arrive(TWIN(LOCAL, LOCAL | GLOBAL), WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
  out[ID] = data[ID ^ 2];
}

// FINDS: data-race
// SAYS: this wait has sub-group scope
kernel void narrower_of_the_two_scopes(ARGUMENTS) {
  data[ID] = ID + 1;
  arrive(GLOBAL, WORK_GROUP);
  wait(GLOBAL, SUB_GROUP);
  out[ID] = data[ID ^ TWIN(2, 1)];
}

// FINDS: data-race
kernel void flag_of_an_earlier_arrival(ARGUMENTS) {
  data[ID] = ID + 1;
  for (int phase = 0; phase < 3; phase++) {
    arrive(phase == TWIN(0, 2) ? GLOBAL : 0, WORK_GROUP);
    wait(phase == 2 ? GLOBAL : 0, WORK_GROUP);
  }
  out[ID] = data[ID ^ 2];
}

// LAUNCH: --global 8 --local 4 i32:8 i32:2 i32:8
// UNDER: --seed 1 | --check races

// Work-item 0 passes the wait before the others reach it, but not before they arrive.
// FINDS: non-termination
// PRINTS: out: 1 1 1 1 1 1 1 1
kernel void wait_needs_only_the_arrivals(ARGUMENTS) {
  flag += get_group_id(0);
  TWIN(if (LOCAL_ID != 0) await(flag, 1, ACQUIRE, DEVICE), );
  arrive(0, WORK_GROUP);
  TWIN(, if (LOCAL_ID != 0) await(flag, 1, ACQUIRE, DEVICE));
  wait(0, WORK_GROUP);
  if (LOCAL_ID == 0) store(flag, 1, RELEASE, DEVICE);
  out[ID] = 1;
}

// UNDER: --seed 1 | --optimize

// FINDS: barrier-divergence
// SAYS: waits at a split barrier without having arrived
kernel void some_do_not_arrive(ARGUMENTS) {
  if (TWIN(LOCAL_ID, get_group_id(0) / 2) == 0) arrive(GLOBAL, WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
}

// FINDS: barrier-divergence
// SAYS: only 3 of the work-group's 4 work-items arrive at this split barrier
kernel void one_returns_early(ARGUMENTS) {
  if (TWIN(LOCAL_ID, get_group_id(0)) == 1) return;
  arrive(GLOBAL, WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
}

// FINDS: barrier-divergence
// SAYS: only 1 of the work-group's 4 work-items wait at this split barrier
kernel void some_do_not_wait(ARGUMENTS) {
  arrive(GLOBAL, WORK_GROUP);
  if (TWIN(LOCAL_ID, get_group_id(0)) == 0) wait(GLOBAL, WORK_GROUP);
}

// FINDS: barrier-divergence
// SAYS: arrives at a split barrier again
kernel void two_arrivals(ARGUMENTS) {
  arrive(GLOBAL, WORK_GROUP);
  TWIN(, wait(GLOBAL, WORK_GROUP));
  arrive(GLOBAL, WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
}

// FINDS: barrier-divergence
// SAYS: in different iterations
kernel void arrivals_in_different_iterations(ARGUMENTS) {
  for (int i = 0; i < 4 + data[0]; i++)
    if (i == TWIN(LOCAL_ID, 2) + data[i]) arrive(GLOBAL, WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
}

// FINDS: barrier-divergence
// SAYS: different flags
kernel void arrivals_with_different_flags(ARGUMENTS) {
  arrive(TWIN(LOCAL_ID, get_group_id(0)) ? GLOBAL : LOCAL, WORK_GROUP);
  wait(GLOBAL, WORK_GROUP);
}
