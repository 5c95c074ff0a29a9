// One work-item writes data and raises a flag; another waits for the flag and reads the data.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// Work-items 0 and 1 share a sub-group, 0 and 2 a work-group, and 0 and 4 only the device.
// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:16=iota i32:4 i32:8
// UNDER: --seed 1 | --seed 2 | --seed 3 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out

#define SEND(item, ...) if (ID == item) { data[0] = 42; __VA_ARGS__; }
#define RECEIVE(item, ...) if (ID == item) { __VA_ARGS__; out[0] = data[0]; }

// FINDS: data-race
// SAYS: this atomic passes a value on, but does not release
// PRINTS: out: 42 0 0 0 0 0 0 0
kernel void relaxed_store(ARGUMENTS) {
  SEND(0, store(flag, 1, TWIN(RELAXED, RELEASE), DEVICE))
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
// SAYS: this atomic takes a value over, but does not acquire
kernel void relaxed_load(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  RECEIVE(4, await(flag, 1, TWIN(RELAXED, ACQUIRE), DEVICE))
}

// FINDS: data-race
// PRINTS: out: 42 0 0 0 0 0 0 0
kernel void receiver_in_an_earlier_group(ARGUMENTS) {
  RECEIVE(0, await(flag, 1, TWIN(RELAXED, SEQ_CST), DEVICE))
  SEND(7, store(flag, 1, TWIN(RELAXED, SEQ_CST), DEVICE))
}

// FINDS: data-race
// PRINTS: out: 42 0 0 0 0 0 0 0
kernel void receiver_first_in_the_same_sub_group(ARGUMENTS) {
  RECEIVE(0, await(flag, 1, ACQUIRE, SUB_GROUP))
  SEND(1, store(flag, 1, TWIN(RELAXED, RELEASE), SUB_GROUP))
}

// FINDS: data-race
// SAYS: this release has work-group scope only
// SAYS: an atomic with work-group scope is not atomic for another work-group
kernel void release_with_work_group_scope(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, TWIN(WORK_GROUP, DEVICE)))
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
// SAYS: this acquire has work-group scope only
kernel void acquire_with_work_group_scope(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  RECEIVE(TWIN(4, 2), await(flag, 1, ACQUIRE, WORK_GROUP))
}

// FINDS: data-race
// SAYS: this release has sub-group scope only
kernel void sub_group_scope_across_sub_groups(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, TWIN(SUB_GROUP, WORK_GROUP)))
  RECEIVE(2, await(flag, 1, ACQUIRE, TWIN(SUB_GROUP, WORK_GROUP)))
}

// FINDS: data-race
kernel void data_written_after_the_release(ARGUMENTS) {
  SEND(0, TWIN(, data[0] = 43); store(flag, 1, RELEASE, DEVICE); TWIN(data[0] = 43, ))
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void data_read_before_the_acquire(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  RECEIVE(4, TWIN(out[1] = data[0], ); await(flag, 1, ACQUIRE, DEVICE); TWIN(, out[1] = data[0]))
}

// FINDS: data-race
kernel void acquire_of_another_flag(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE); store(flag + 1, 1, RELAXED, DEVICE))
  RECEIVE(4, await(flag + TWIN(1, 0), 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void plain_flag(ARGUMENTS) {
  volatile global int *plain = (volatile global int *)flag;
  SEND(0, mem_fence(GLOBAL); TWIN(*plain = 1, store(flag, 1, RELAXED, WORK_GROUP)))
  RECEIVE(2, while (TWIN(*plain, load(flag, RELAXED, WORK_GROUP)) != 1); mem_fence(GLOBAL))
}

// FINDS: data-race
kernel void no_release_fence(ARGUMENTS) {
  SEND(0, TWIN(, fence(GLOBAL, RELEASE, DEVICE)); store(flag, 1, RELAXED, DEVICE))
  RECEIVE(4, await(flag, 1, RELAXED, DEVICE); fence(GLOBAL, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void no_acquire_fence(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  RECEIVE(4, await(flag, 1, RELAXED, DEVICE); TWIN(, fence(GLOBAL, ACQUIRE, DEVICE)))
}

// FINDS: data-race
kernel void acquire_fence_where_release_is_needed(ARGUMENTS) {
  SEND(0, fence(GLOBAL, TWIN(ACQUIRE, RELEASE), DEVICE); store(flag, 1, RELAXED, DEVICE))
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void fence_after_the_store(ARGUMENTS) {
  SEND(0, TWIN(, fence(GLOBAL, RELEASE, DEVICE)); store(flag, 1, RELAXED, DEVICE);
       TWIN(fence(GLOBAL, RELEASE, DEVICE), ))
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void fence_before_the_load(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  RECEIVE(4, TWIN(fence(GLOBAL, ACQUIRE, DEVICE), ); await(flag, 1, RELAXED, DEVICE);
          TWIN(, fence(GLOBAL, ACQUIRE, DEVICE)))
}

// FINDS: data-race
// SAYS: this fence orders local memory only
kernel void fence_with_the_wrong_flag(ARGUMENTS) {
  SEND(0, fence(TWIN(LOCAL, GLOBAL), RELEASE, DEVICE); store(flag, 1, RELAXED, DEVICE))
  RECEIVE(4, await(flag, 1, RELAXED, DEVICE); fence(GLOBAL, ACQUIRE, DEVICE))
}

// FINDS: data-race
// SAYS: this fence has work-group scope only
kernel void mem_fence_across_groups(ARGUMENTS) {
  SEND(0, mem_fence(GLOBAL); atomic_xchg((global int *)flag, 1))
  RECEIVE(TWIN(4, 2), while (atomic_or((global int *)flag, 0) != 1); mem_fence(GLOBAL))
}

// FINDS: data-race
// SAYS: this release orders local memory only
kernel void local_flag_for_global_data(ARGUMENTS) {
  local atomic_int ready;
  if (LOCAL_ID == 0) atomic_init(&ready, 0);
  barrier(LOCAL);
  SEND(0, TWIN(, fence(LOCAL | GLOBAL, RELEASE, WORK_GROUP)); store(&ready, 1, RELEASE, WORK_GROUP))
  RECEIVE(2, await(&ready, 1, ACQUIRE, WORK_GROUP); TWIN(, fence(LOCAL | GLOBAL, ACQUIRE, WORK_GROUP)))
}

// FINDS: data-race
// PRINTS: out: 0 0 0 5 0 0 0 5
kernel void local_data_and_local_flag(ARGUMENTS) {
  local atomic_int ready;
  local int message;
  if (LOCAL_ID == 0) atomic_init(&ready, 0);
  barrier(LOCAL);
  if (LOCAL_ID == 3) {
    await(&ready, 1, ACQUIRE, DEVICE);
    out[ID] = message;
  }
  if (LOCAL_ID == 0) {
    message = data[5];
    store(&ready, 1, TWIN(RELAXED, RELEASE), WORK_GROUP);
  }
}

// An update continues a release sequence, and another work-item's store ends it.
// FINDS: data-race
kernel void release_sequence(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  if (ID == 2) {
    await(flag, 1, RELAXED, DEVICE);
    TWIN(store, exchange)(flag, 2, RELAXED, DEVICE);
  }
  RECEIVE(4, await(flag, 2, RELAXED, DEVICE); load(flag, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void release_sequence_of_one_work_item(ARGUMENTS) {
  SEND(0, store(flag, 1, TWIN(RELAXED, RELEASE), DEVICE); store(flag, 2, RELAXED, DEVICE))
  RECEIVE(4, await(flag, 2, RELAXED, DEVICE); load(flag, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void chain_through_two_scopes(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, WORK_GROUP))
  if (ID == 2) {
    await(flag, 1, TWIN(RELAXED, ACQUIRE), WORK_GROUP);
    store(flag + 1, 1, RELEASE, DEVICE);
  }
  RECEIVE(4, await(flag + 1, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
// SAYS: to cover its group, put a barrier that has CLK_GLOBAL_MEM_FENCE before it
kernel void leader_releases_for_its_group(ARGUMENTS) {
  SEND(3)
  barrier(TWIN(LOCAL, GLOBAL));
  if (ID == 0) store(flag, 1, RELEASE, DEVICE);
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
// SAYS: pass it on with a barrier that has CLK_GLOBAL_MEM_FENCE after it
kernel void leader_acquires_for_its_group(ARGUMENTS) {
  SEND(0, store(flag, 1, RELEASE, DEVICE))
  if (ID == 4) await(flag, 1, ACQUIRE, DEVICE);
  barrier(TWIN(LOCAL, GLOBAL));
  RECEIVE(7)
}

// FINDS: data-race
kernel void leader_releases_for_its_sub_group(ARGUMENTS) {
  SEND(TWIN(2, 1))
  sub_group_barrier(GLOBAL);
  if (ID == 0) store(flag, 1, RELEASE, DEVICE);
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void barrier_as_a_fence(ARGUMENTS) {
  SEND(0)
  work_group_barrier(GLOBAL, TWIN(WORK_GROUP, DEVICE));
  if (ID == 0) store(flag, 1, RELAXED, DEVICE);
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}

// FINDS: data-race
kernel void copy_released_before_it_is_waited_for(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = 42;
  barrier(LOCAL);
  event_t event = async_work_group_copy(data + 4 * get_group_id(0), tile, 4, 0);
  TWIN(, wait_group_events(1, &event));
  if (ID == 0) store(flag, 1, RELEASE, DEVICE);
  TWIN(wait_group_events(1, &event), );
  RECEIVE(4, await(flag, 1, ACQUIRE, DEVICE))
}
