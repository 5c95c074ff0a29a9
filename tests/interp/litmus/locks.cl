// Locks and counters, with several work-items of one batch among the contenders.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// Work-items 0 and 1 share a sub-group, 0 and 2 a work-group, and 0 and 4 only the device.
// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:16=iota i32:4 i32:8
// UNDER: --seed 1 | --seed 2 | --seed 3 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out

bool try_lock(atomic_int *lock, memory_order success, memory_order failure, memory_scope scope) {
  int expected = 0;
  return atomic_compare_exchange_strong_explicit(lock, &expected, 1, success, failure, scope);
}

// FINDS: data-race
// SAYS: does not release
// PRINTS: out: 8 0 0 0 0 0 0 0
kernel void relaxed_unlock(ARGUMENTS) {
  while (exchange(flag, 1, ACQUIRE, DEVICE));
  out[0]++;
  store(flag, 0, TWIN(RELAXED, RELEASE), DEVICE);
}

// FINDS: data-race
// PRINTS: out: 8 0 0 0 0 0 0 0
kernel void relaxed_lock(ARGUMENTS) {
  while (!try_lock(flag, TWIN(RELAXED, ACQUIRE), RELAXED, DEVICE));
  out[0]++;
  store(flag, 0, RELEASE, DEVICE);
}

// FINDS: data-race
// PRINTS: out: 4 4 0 0 0 0 0 0
kernel void work_group_lock_shared_by_two_groups(ARGUMENTS) {
  size_t which = TWIN(0, get_group_id(0));
  while (exchange(flag + which, 1, ACQUIRE, WORK_GROUP));
  out[which]++;
  store(flag + which, 0, RELEASE, WORK_GROUP);
}

// FINDS: data-race
kernel void two_locks_for_one_counter(ARGUMENTS) {
  global atomic_int *lock = flag + TWIN(ID % 2, 0);
  while (exchange(lock, 1, ACQUIRE, DEVICE));
  out[0]++;
  store(lock, 0, RELEASE, DEVICE);
}

// FINDS: data-race
kernel void read_after_the_unlock(ARGUMENTS) {
  while (exchange(flag, 1, ACQUIRE, DEVICE));
  data[0]++;
  TWIN(, out[ID] = data[0]);
  store(flag, 0, RELEASE, DEVICE);
  TWIN(out[ID] = data[0], );
}

// FINDS: data-race
// PRINTS: out: 4 0 0 0 4 0 0 0
kernel void legacy_lock_without_fences(ARGUMENTS) {
  local int lock, count;
  if (LOCAL_ID == 0) lock = count = 0;
  barrier(LOCAL);
  for (bool done = false; !done;)
    if (atomic_cmpxchg(&lock, 0, 1) == 0) {
      TWIN(, mem_fence(LOCAL));
      count++;
      TWIN(, mem_fence(LOCAL));
      atomic_xchg(&lock, 0);
      done = true;
    }
  barrier(LOCAL);
  if (LOCAL_ID == 0) out[ID] = count;
}

// FINDS: data-race
// PRINTS: out: 8 0 0 0 0 0 0 0
kernel void ticket_lock(ARGUMENTS) {
  int ticket = add(flag, 1, RELAXED, DEVICE);
  await(flag + 1, ticket, ACQUIRE, DEVICE);
  out[0]++;
  add(flag + 1, 1, TWIN(ACQUIRE, RELEASE), DEVICE);
}

// FINDS: data-race
// PRINTS: out: 42 0 0 0 0 0 0 0
kernel void failed_exchange_with_relaxed_order(ARGUMENTS) {
  if (ID == 0) {
    data[0] = 42;
    store(flag, 2, RELEASE, DEVICE);
  }
  if (ID == 4) {
    await(flag, 2, RELAXED, DEVICE);
    if (!try_lock(flag, ACQUIRE, TWIN(RELAXED, ACQUIRE), DEVICE)) out[0] = data[0];
  }
}

// FINDS: data-race
// PRINTS: out: 108 0 0 0 0 0 0 0
kernel void last_to_arrive_sums(ARGUMENTS) {
  data[ID] += 10;
  if (add(flag, 1, TWIN(ACQUIRE, ACQ_REL), DEVICE) == 7)
    for (int i = 0; i < 8; i++) out[0] += data[i];
}

// Every reader but one in the middle is ordered before the writer.
// FINDS: data-race
kernel void one_reader_of_many_does_not_release(ARGUMENTS) {
  if (ID < 7) {
    out[ID] = data[0];
    add(flag, 1, ID == 3 ? TWIN(RELAXED, RELEASE) : RELEASE, DEVICE);
  } else {
    await(flag, 7, ACQUIRE, DEVICE);
    data[0] = 100;
  }
}

// FINDS: data-race
// PRINTS: out: 14 15 16 17 10 11 12 13
kernel void barrier_for_all_groups(ARGUMENTS) {
  data[ID] += 10;
  barrier(GLOBAL);
  if (LOCAL_ID == 0) {
    add(flag, 1, TWIN(RELAXED, RELEASE), DEVICE);
    await(flag, 2, ACQUIRE, DEVICE);
  }
  barrier(GLOBAL);
  out[ID] = data[ID ^ 4];
}

// FINDS: data-race
// SAYS: give both memory_scope_device
// PRINTS: flag: 8 0 0 0
kernel void counter_with_work_group_scope(ARGUMENTS) {
  add(flag, 1, RELAXED, TWIN(WORK_GROUP, DEVICE));
}

// FINDS: data-race
kernel void counter_reset_by_a_plain_write(ARGUMENTS) {
  if (add(flag, 1, TWIN(RELAXED, ACQ_REL), DEVICE) == 7) atomic_init(flag, 0);
}
