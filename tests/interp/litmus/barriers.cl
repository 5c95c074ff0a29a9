// A barrier orders the memory that its flags name, among the work-items that it holds.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// Work-items 0 and 1 share a sub-group, 0 and 2 a work-group, and 0 and 4 only the device.
// LAUNCH: --check races --global 8 --local 4 --sub-group-size 2 i32:16=iota i32:4 i32:8
// UNDER: --seed 1 | --seed 2 | --seed 3 --weak | --optimize
#define ARGUMENTS global int *data, global atomic_int *flag, global int *out

// FINDS: data-race
// SAYS: read of 'tile' at byte 4 races with a write
// SAYS: put barrier(CLK_LOCAL_MEM_FENCE) between them
// PRINTS: out: 1 0 3 2 5 4 7 6
kernel void read_after_write(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  TWIN(, barrier(LOCAL));
  out[ID] = tile[LOCAL_ID ^ 1];
}

// FINDS: data-race
// SAYS: races with a read
kernel void write_after_read(ARGUMENTS) {
  int neighbour = data[ID ^ 1];
  TWIN(, barrier(GLOBAL));
  data[ID] = neighbour;
}

// FINDS: data-race
// SAYS: write of 'data' at byte 4 races with a write
kernel void write_after_write(ARGUMENTS) {
  data[ID] = 100;
  TWIN(, barrier(GLOBAL));
  data[ID ^ 1] = 200;
}

// FINDS: data-race
// SAYS: this barrier orders local memory only
// SAYS: add CLK_GLOBAL_MEM_FENCE to its flags
kernel void local_flag_for_global_data(ARGUMENTS) {
  data[ID] = 100;
  barrier(TWIN(LOCAL, GLOBAL));
  out[ID] = data[ID ^ 2];
}

// FINDS: data-race
// SAYS: this barrier orders global memory only
kernel void global_flag_for_local_data(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  barrier(TWIN(GLOBAL, LOCAL | GLOBAL));
  out[ID] = tile[LOCAL_ID ^ 2];
}

// FINDS: data-race
// SAYS: this barrier orders no memory
kernel void no_flags(ARGUMENTS) {
  data[ID] = 100;
  barrier(TWIN(0, GLOBAL));
  out[ID] = data[ID ^ 1];
}

// FINDS: data-race
// SAYS: different work-groups
kernel void barrier_across_groups(ARGUMENTS) {
  data[ID] = 100;
  barrier(GLOBAL);
  out[ID] = data[ID ^ TWIN(4, 2)];
}

// FINDS: data-race
kernel void fence_in_place_of_barrier(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  TWIN(mem_fence, barrier)(LOCAL);
  out[ID] = tile[LOCAL_ID ^ 1];
}

// FINDS: data-race
kernel void second_barrier_of_a_loop(ARGUMENTS) {
  local int tile[4];
  for (int round = 0; round < 3; round++) {
    tile[LOCAL_ID] = ID + round;
    barrier(LOCAL);
    out[ID] += tile[LOCAL_ID ^ 3];
    TWIN(, barrier(LOCAL));
  }
}

// FINDS: data-race
// SAYS: this barrier holds one sub-group only
kernel void sub_group_barrier_across_sub_groups(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  sub_group_barrier(LOCAL);
  out[ID] = tile[LOCAL_ID ^ TWIN(2, 1)];
}

// FINDS: data-race
// SAYS: this barrier has sub-group scope
kernel void barrier_with_a_narrow_scope(ARGUMENTS) {
  data[ID] = 100;
  work_group_barrier(GLOBAL, TWIN(SUB_GROUP, WORK_GROUP));
  out[ID] = data[ID ^ 2];
}

// The reader in the other sub-group is neither the first nor the last.
// FINDS: data-race
kernel void one_far_reader_among_near_ones(ARGUMENTS) {
  global int *shared = data + get_group_id(0);
  if (LOCAL_ID == 0) out[ID] = *shared;
  barrier(0);
  if (LOCAL_ID == TWIN(2, 1)) out[ID] = *shared;
  barrier(0);
  if (LOCAL_ID < 2) out[ID] += *shared;
  sub_group_barrier(GLOBAL);
  if (LOCAL_ID == 1) *shared = 100;
}

// FINDS: data-race
kernel void reader_in_an_earlier_group(ARGUMENTS) {
  if (ID >= TWIN(0, 4)) out[ID] = data[0];
  barrier(GLOBAL);
  if (ID == 7) data[0] = 100;
}

// FINDS: data-race
kernel void collective_in_place_of_barrier(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  int sum = work_group_reduce_add(1);
  TWIN(, barrier(LOCAL));
  out[ID] = tile[LOCAL_ID ^ 1] + sum;
}

// FINDS: data-race
// SAYS: races with an atomic write
// PRINTS: out: 4 4 4 4 4 4 4 4
kernel void plain_read_of_a_counter(ARGUMENTS) {
  local int count;
  if (LOCAL_ID == 0) count = 0;
  barrier(LOCAL);
  atomic_inc(&count);
  TWIN(, barrier(LOCAL));
  out[ID] = count;
}

// FINDS: data-race
// SAYS: atomic write of 'count' at byte 0 races with a write
kernel void counter_used_before_it_is_cleared(ARGUMENTS) {
  local int count;
  if (LOCAL_ID == 0) count = 0;
  TWIN(, barrier(LOCAL));
  atomic_inc(&count);
}

// When work-item 0 runs first, the others acquire from it. That is luck.
// FINDS: data-race
// SAYS: atomic write of 'count' at byte 0 races with a write
kernel void sequential_counter_used_before_it_is_cleared(ARGUMENTS) {
  local atomic_int count;
  if (LOCAL_ID == 0) atomic_init(&count, 0);
  TWIN(, barrier(LOCAL));
  atomic_fetch_add(&count, 1);
}

// FINDS: data-race
// SAYS: call wait_group_events
// PRINTS: out: 0 1 2 3 0 1 2 3
kernel void read_before_a_copy_is_waited_for(ARGUMENTS) {
  local int tile[4];
  event_t event = async_work_group_copy(tile, data, 4, 0);
  TWIN(barrier(LOCAL), wait_group_events(1, &event));
  out[ID] = tile[LOCAL_ID];
  TWIN(wait_group_events(1, &event), );
}

// FINDS: data-race
// SAYS: put barrier(CLK_LOCAL_MEM_FENCE) before it
kernel void copy_of_what_is_still_being_written(ARGUMENTS) {
  local int tile[4];
  tile[LOCAL_ID] = ID;
  TWIN(, barrier(LOCAL));
  event_t event = async_work_group_strided_copy(data + get_group_id(0), tile, 4, 2, 0);
  wait_group_events(1, &event);
}

// LAUNCH: --check races --global 4 --local 4 image:r:i32:4x1 i32:4
// FINDS: data-race
// SAYS: add CLK_IMAGE_MEM_FENCE to its flags
// PRINTS: out: 2 1 4 3
kernel void global_flag_for_an_image(read_write image2d_t image, global int *out) {
  write_imagei(image, (int2)(ID, 0), (int4)(ID + 1));
  work_group_barrier(TWIN(GLOBAL, IMAGE));
  out[ID] = read_imagei(image, (int2)(ID ^ 1, 0)).x;
}

// FINDS: data-race
// SAYS: sees its own write to an image only after
kernel void own_write_to_an_image(read_write image2d_t image, global int *out) {
  write_imagei(image, (int2)(ID, 0), (int4)(ID + 1));
  TWIN(, fence(IMAGE, ACQ_REL, memory_scope_work_item));
  out[ID] = read_imagei(image, (int2)(ID, 0)).x;
}

// LAUNCH: --check races --global 4 --local 4 pipe:i32:4=7 i32:4
// FINDS: data-race
// PRINTS: out: 7 7 7 7
kernel void packet_read_into_local_memory(read_only pipe int in, global int *out) {
  local int packet;
  if (LOCAL_ID == 3) read_pipe(in, &packet);
  TWIN(, barrier(LOCAL));
  out[ID] = packet;
}

// LAUNCH: --check races --global 4 --local 4 image:r:f32:4=iota same:0
// UNDER: --seed 1
// FINDS: data-race
kernel void image_that_is_filtered_in_place(read_only image1d_t in, write_only image1d_t out) {
  const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  write_imagef(out, (int)ID, 2 * read_imagef(in, sampler, ID + TWIN(1.5f, 0.5f)));
}
