// All work-items must give a barrier the same flags and scope.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --global 1024 --local 4 --sub-group-size 2 i32:1024
// UNDER: --check races | --seed 1 | --optimize

// FINDS: barrier-divergence
// SAYS: give this barrier different flags
kernel void flags_that_vary(global int *data) {
  barrier(TWIN(LOCAL_ID, get_group_id(0)) % 2 ? GLOBAL : LOCAL);
}

// FINDS: barrier-divergence
// SAYS: give this barrier different scopes
kernel void scope_that_varies(global int *data) {
  work_group_barrier(GLOBAL, TWIN(LOCAL_ID, get_group_id(0)) == 3 ? DEVICE : WORK_GROUP);
}

// FINDS: barrier-divergence
kernel void flags_that_vary_in_a_sub_group(global int *data) {
  sub_group_barrier(TWIN(LOCAL_ID, get_sub_group_id()) % 2 ? GLOBAL : LOCAL);
}

// LAUNCH: --global 512 --local 512 i32:512

// FINDS: barrier-divergence
kernel void flags_that_vary_in_a_large_group(global int *data) {
  barrier(TWIN(LOCAL_ID, data[ID]) < 256 ? GLOBAL : LOCAL);
}

// LAUNCH: --check races --global 4 --local 4 --sub-group-size 2 i32:4
// UNDER: --optimize

// For local memory, OpenCL C ignores the scope of a work-group's barrier.
// FINDS: data-race
kernel void sub_group_scope(global int *data) {
  local int tile[4];
  TWIN(data, tile)[ID] = ID + 1;
  work_group_barrier(LOCAL | GLOBAL, SUB_GROUP);
  if (TWIN(data, tile)[ID ^ 2] == 0) data[ID] = 9;
}
