// Which bytes and which values make a race.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// Work-items 0 and 1 share a sub-group, 0 and 2 a work-group, and 0 and 4 only the device.
// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:16=iota i32:4 i32:8
// UNDER: --seed 1 | --seed 2 | --seed 3 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out

// FINDS: data-race
// SAYS: at byte 1 races
kernel void neighbouring_bytes(ARGUMENTS) {
  global uchar *bytes = (global uchar *)data;
  bytes[ID] = 100 + ID;
  if (ID == 7) bytes[TWIN(1, 8)] = 200;
}

// FINDS: data-race
// SAYS: give each its own, take turns, or use an atomic
kernel void sum_into_one_element(ARGUMENTS) {
  TWIN(out[0] += data[ID], atomic_add(out, data[ID]));
}

// FINDS: data-race
// SAYS: at byte 15 races
kernel void last_byte_of_a_vector(ARGUMENTS) {
  if (ID == 0) *(global int4 *)data = 100;
  if (ID == 4) out[0] = ((global char *)data)[TWIN(15, 16)];
}

// FINDS: data-race
kernel void vectors_of_three_that_overlap(ARGUMENTS) {
  if (ID < 4) vstore3((int3)(100 + ID), 0, data + ID * TWIN(2, 3));
}

// FINDS: data-race
kernel void one_component_of_a_vector_load(ARGUMENTS) {
  if (ID == 0) data[2] = 100;
  if (ID == 4) out[0] = ((global int4 *)data)->TWIN(z, y);
}

// FINDS: data-race
// PRINTS: out: 100 0 102 0 0 0 0 0
kernel void components_of_one_vector(ARGUMENTS) {
  global int4 *vector = (global int4 *)out;
  if (ID == 0) vector->x = 100;
  if (ID == 4) vector->TWIN(x, z) = 102;
}

// FINDS: data-race
// PRINTS: out: 100 101 102 103 104 105 106 107
kernel void components_chosen_at_run_time(ARGUMENTS) {
  ((global int4 *)out)[TWIN(0, ID / 4)][LOCAL_ID] = 100 + ID;
}

// FINDS: data-race
// PRINTS: data: 1 2 3 4 5 6 7 8 8 9 10 11 12 13 14 15
kernel void component_updated_at_run_time(ARGUMENTS) {
  (*(global int16 *)data)[TWIN(ID / 2, ID)] += 1;
}

// FINDS: data-race
// ASSUMES: unordered writes of the same value are harmless
kernel void writes_of_different_values(ARGUMENTS) {
  data[0] = TWIN(100 + (ID == 2), 100);
}

// FINDS: data-race
// PRINTS: out: 5 5 5 5 5 5 5 5
// ASSUMES: unordered writes of the same value are harmless
kernel void read_without_having_written_the_value(ARGUMENTS) {
  volatile local int value; // or the optimiser leaves no writes
  if (TWIN(LOCAL_ID != 2, true)) value = data[5];
  out[ID] = value;
}

// FINDS: data-race
// PRINTS: out: 4 4 4 4 4 4 4 4
// ASSUMES: unordered writes of the same value are harmless
kernel void counter_that_all_clear_and_then_raise(ARGUMENTS) {
  local int count;
  count = 0;
  TWIN(, barrier(LOCAL));
  atomic_inc(&count);
  barrier(LOCAL);
  out[ID] = count;
}

// FINDS: data-race
// ASSUMES: unordered writes of the same value are harmless
kernel void same_last_value_but_not_the_same_first(ARGUMENTS) {
  volatile global int *shared = data;
  if (ID == 0) *shared = TWIN(100, 200);
  if (ID % 4 == 0) *shared = 200;
}

// FINDS: data-race
// ASSUMES: unordered writes of the same value are harmless
kernel void read_races_with_one_of_many_equal_writes(ARGUMENTS) {
  if (ID >= TWIN(0, 4)) data[0] = 100;
  barrier(GLOBAL);
  if (ID == 7) data[0] = 200;
}

// What an optimiser makes of a guarded read. `optnone` keeps these two in that form.
// LAUNCH: --check races --optimize --global 8 --local 4 i32:16=iota i32:4 i32:8
// FINDS: data-race
__attribute__((optnone))
kernel void load_whose_value_is_dropped(ARGUMENTS) {
  if (ID == 2) data[0] = 100;
  barrier(0);
  int hoisted = data[0] * 3;
  out[ID] = select(1, hoisted, ID == TWIN(3, 2));
}

// FINDS: data-race
__attribute__((optnone))
kernel void load_used_on_one_path(ARGUMENTS) {
  if (ID == 2) data[0] = 100;
  barrier(0);
  int hoisted = data[0];
  if (ID == TWIN(3, 2)) out[ID] = hoisted;
}

// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:16=iota i32:4 i32:8
// FINDS: data-race
kernel void load_before_a_barrier_used_after_it(ARGUMENTS) {
  if (ID == 2) data[0] = 100;
  TWIN(, barrier(GLOBAL));
  int early = ID < 4 ? data[0] : 0;
  barrier(GLOBAL);
  if (ID == 3) out[ID] = early;
}

// LAUNCH: --check races --uniform-writes --global 8 --local 4 i32:16=iota i32:4 i32:8
// FINDS: data-race
kernel void equal_writes_when_asked_for(ARGUMENTS) {
  if (TWIN(true, ID == 0)) data[0] = 100;
}

// LAUNCH: --check races --global 8 --local 4 i32:16=iota same:0
// UNDER: --seed 1
// FINDS: data-race
kernel void one_buffer_passed_twice(global const int *in, global int *out) {
  out[ID] = in[TWIN(ID + 1, ID)] + 100;
}
