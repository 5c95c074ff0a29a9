// A compare-exchange writes `*expected` only when it fails.
// RUN: %python %S/../support/twins.py %s
// RUN: lockstep run %s -I %S/../support --kernel hinted_loop --global 1 i32:1=3 i32:1 --print 0 | FileCheck %s
// RUN: lockstep diff %s -I %S/../support --kernel hinted_loop --global 1 i32:1=3 i32:1
#include "twins.h"

// LAUNCH: --check races --global 4 --local 2 i32:4 i32:1
// UNDER: --seed 1 | --optimize

// FINDS: data-race
// SAYS: atomic_compare_exchange_strong(slots + ID
// PRINTS: slots: 1 2 3 4
kernel void shared_by_exchanges(global atomic_int *slots, global int *expected) {
  TWIN(atomic_init(slots + ID, ID + 1), );
  atomic_compare_exchange_strong(slots + ID, expected, ID + 1);
}

// FINDS: data-race
// PRINTS: slots: 7 7 7 7
kernel void object_that_is_its_own_expected_value(global atomic_int *slots, global int *expected) {
  global atomic_int *slot = slots + TWIN(0, ID);
  atomic_compare_exchange_weak(slot, (int *)slot, 7);
}

// The first exchange fails and learns of 3; the second adds 10 to it.
// CHECK: 13
// FINDS: data-race
kernel void hinted_loop(global atomic_int *slots, global int *expected) {
  if (TWIN(false, ID != 0)) return;
#pragma nounroll
  while (!atomic_compare_exchange_strong(slots, expected, *expected + 10)) {}
}
