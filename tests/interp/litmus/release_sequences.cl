// Which writes carry a release on, and which memory it then orders.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --check races --global 4 --local 4 i32:1 i32:1 i32:1
// UNDER: --seed 1 | --seed 2 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out
#define AFTER(value) await(flag, value, RELAXED, DEVICE)
#define RECEIVE(value) if (ID == 2) { AFTER(value); load(flag, ACQUIRE, DEVICE); *out = *data; }

// A store continues only the sequences that its own work-item heads.
// FINDS: data-race
// PRINTS: out: 42
kernel void store_after_two_releases(ARGUMENTS) {
  if (ID == 0) { *data = 42; store(flag, 1, RELEASE, DEVICE); }
  if (ID == 1) { AFTER(1); add(flag, 1, RELEASE, DEVICE); }
  if (ID == TWIN(1, 0)) { AFTER(2); store(flag, 3, RELAXED, DEVICE); }
  RECEIVE(3)
}

// FINDS: data-race
kernel void own_store_after_another_work_items(ARGUMENTS) {
  if (ID == 0) { *data = 42; store(flag, 1, RELEASE, DEVICE); }
  if (ID == 1) { AFTER(1); TWIN(store, exchange)(flag, 2, RELAXED, DEVICE); }
  if (ID == 0) { AFTER(2); store(flag, 3, RELAXED, DEVICE); }
  RECEIVE(3)
}

// An exchange that fails is a load with the failure order.
// FINDS: data-race
kernel void failed_exchange(ARGUMENTS) {
  int expected = 7;
  if (ID == 0) { *data = 42; store(flag, 1, RELEASE, DEVICE); }
  if (ID == 1) {
    AFTER(1);
    atomic_compare_exchange_strong_explicit(flag, &expected, 2, ACQUIRE, TWIN(RELAXED, ACQUIRE));
    *out = *data;
  }
}

// Two seq_cst operations that synchronise in one memory do so in both.
// FINDS: data-race
// SAYS: make both sides memory_order_seq_cst
// PRINTS: out: 42
kernel void global_flag_for_local_data(ARGUMENTS) {
  volatile local int message;
  if (ID == 0) { message = 42; store(flag, 1, TWIN(RELEASE, SEQ_CST), DEVICE); }
  if (ID == 1) { await(flag, 1, SEQ_CST, DEVICE); *out = message; }
}

// FINDS: data-race
// PRINTS: out: 42
kernel void local_flag_for_global_data(ARGUMENTS) {
  local atomic_int ready;
  if (ID == 0) atomic_init(&ready, 0);
  barrier(LOCAL);
  if (ID == 0) { *data = 42; store(&ready, 1, SEQ_CST, WORK_GROUP); }
  if (ID == 1) { await(&ready, 1, TWIN(ACQUIRE, SEQ_CST), WORK_GROUP); *out = *data; }
}

void publish(atomic_int *flag, memory_order order) { store(flag, 1, order, DEVICE); }
void receive(atomic_int *flag, memory_order order) { await(flag, 1, order, DEVICE); }

// FINDS: data-race
kernel void flag_behind_a_generic_pointer(ARGUMENTS) {
  volatile local int message;
  if (ID == 0) { message = 42; publish(flag, TWIN(RELEASE, SEQ_CST)); }
  if (ID == 1) { receive(flag, TWIN(ACQUIRE, SEQ_CST)); *out = message; }
}

// FINDS: data-race
kernel void fences_that_name_only_the_flags_memory(ARGUMENTS) {
  volatile local int message;
  if (ID == 0) { message = 42; fence(GLOBAL, SEQ_CST, DEVICE); store(flag, 1, RELAXED, DEVICE); }
  if (ID == 1) { AFTER(1); fence(GLOBAL, TWIN(ACQ_REL, SEQ_CST), DEVICE); *out = message; }
}

// LAUNCH: --check races --global 4 --local 2 i32:1 i32:3 i32:1

// Work-item 3's narrow atomic is in scope of 2's, which follows 0's. It still races with 0's.
// FINDS: data-race
kernel void narrow_atomic_beside_an_ordered_one(ARGUMENTS) {
  if (ID == 0) { add(flag + 1, 1, RELAXED, DEVICE); store(flag, 1, RELEASE, DEVICE); }
  if (ID == 2) { await(flag, 1, ACQUIRE, DEVICE); add(flag + 1, 1, RELAXED, DEVICE); }
  barrier(0);
  if (ID == 3) add(flag + 1, 1, RELAXED, TWIN(WORK_GROUP, DEVICE));
}
