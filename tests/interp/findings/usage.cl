// Calls and accesses whose behaviour OpenCL C leaves undefined.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --check usage --global 4,2 --local 4,2 --sub-group-size 8 i32:8=iota i32:8
// UNDER: --check uninit,arithmetic --seed 1
#define ARGUMENTS global int *in, global int *out
#define I in[get_local_linear_id()]
#define OUT out[get_local_linear_id()]

// FINDS: invalid-argument
// SAYS: the id of this broadcast is not the same in all work-items of the work-group
kernel void broadcast_that_varies(ARGUMENTS) { OUT = work_group_broadcast(I, TWIN(I & 1, in[1]), 0); }

// FINDS: invalid-argument
// SAYS: broadcast from local id 4, which is outside the work-group
kernel void broadcast_past_one_dimension(ARGUMENTS) { OUT = work_group_broadcast(I, TWIN(4, 3), 0); }

// FINDS: invalid-argument
// SAYS: broadcast from local id 8, which is outside the sub-group
kernel void broadcast_past_the_sub_group(ARGUMENTS) { OUT = sub_group_broadcast(I, TWIN(8, 7)); }

// FINDS: invalid-argument
kernel void only_active_work_items_must_agree(ARGUMENTS) {
  if (I < TWIN(5, 4)) OUT = sub_group_non_uniform_broadcast(I, I / 4);
}

// FINDS: invalid-argument
// SAYS: the delta of this rotation
kernel void rotation(ARGUMENTS) { OUT = sub_group_rotate(I, TWIN(I, in[2])); }

// FINDS: invalid-argument
kernel void inverse_ballot(ARGUMENTS) { OUT = sub_group_inverse_ballot((uint4)TWIN(I, in[5])); }

// FINDS: invalid-argument
// SAYS: the cluster size 16
kernel void cluster(ARGUMENTS) { OUT = sub_group_clustered_reduce_add(I, TWIN(16, 8)); }

// FINDS: invalid-argument
// SAYS: the stride of this async copy is 0
kernel void stride(ARGUMENTS) {
  local int copy[4];
  event_t event = async_work_group_strided_copy(copy, in, 4, in[TWIN(0, 2)], 0);
  wait_group_events(1, &event);
}

// FINDS: invalid-argument
kernel void assumption(ARGUMENTS) {
  int i = I;
  __builtin_assume(i < TWIN(7, 8));
}

#pragma clang diagnostic ignored "-Wformat"

// FINDS: invalid-argument
// SAYS: printf's %d takes numbers of 32 bits, and is given 64
kernel void printed_size(ARGUMENTS) { printf(TWIN("%hhd%% %d\n", "%hhd%% %lu\n"), (char)I, ID); }

// UNDER: --address-bits 32
// FINDS: invalid-argument
kernel void printed_size_t(ARGUMENTS) { printf(TWIN("%zu %ld\n", "%zu %d\n"), ID, I); }

// FINDS: invalid-argument
// SAYS: printf's %v2f is undefined: a vector needs hh, h, hl or l
kernel void printed_vector(ARGUMENTS) { printf(TWIN("%v2f\n", "%v2hlf\n"), (float2)I); }

// FINDS: invalid-access
// SAYS: atomic operation on 'own', which is in private memory
kernel void private_atomic(ARGUMENTS) {
  int own = 0;
  int *counter = I < TWIN(1, 0) ? (int *)&own : (int *)out;
  atomic_fetch_add((atomic_int *)counter, 1);
}

// FINDS: invalid-access
// SAYS: read of 'inner', whose scope has ended
kernel void read_after_a_block(ARGUMENTS) {
  int outer = 1, *p;
  {
    int inner = I;
    p = &inner;
    outer += *p;
    p = TWIN(p, &outer);
  }
  OUT = *p;
}

int *address_of_own(int *given, int i) {
  int own[4] = {0};
  int *p = i < 0 ? given : &own[i & 3];
  *p = 1;
  return p;
}

// FINDS: invalid-access
// SAYS: write to 'own', whose scope has ended
kernel void write_after_a_return(ARGUMENTS) {
  int outer = 0;
  address_of_own(&outer, I);
  *address_of_own(&outer, I - TWIN(7, 8)) = 2;
  OUT = outer;
}

// FINDS: invalid-access
// SAYS: read of 'step', whose scope has ended
kernel void each_iteration_starts_again(ARGUMENTS) {
  int total = 0, *p = &total;
  for (int i = 0; i < in[3]; i++) {
    total += TWIN(*p, 0);
    int step[2] = {i, I};
    p = &step[i & 1];
    total += *p;
  }
  OUT = total;
}

// FINDS: trap
// SAYS: the work-item traps here
// SAYS: __builtin_trap
kernel void trap(ARGUMENTS) {
  if (I > TWIN(6, 7)) __builtin_trap();
}

// LAUNCH: --check usage --global 4 image:rgba:u8:4x2=iota image:rgba:f32:4x2=iota f32:4
#define IMAGES read_only image2d_t integers, read_only image2d_t floats, global float *out
#define SAMPLER(bits) const sampler_t sampler = bits

// FINDS: invalid-argument
// SAYS: an image of integers is read with CLK_FILTER_LINEAR
kernel void filtered_integers(IMAGES) {
  SAMPLER(CLK_ADDRESS_CLAMP | TWIN(CLK_FILTER_LINEAR, CLK_FILTER_NEAREST));
  out[ID] = read_imageui(integers, sampler, (float2)(ID, 0.5f)).x;
}

// FINDS: invalid-argument
// SAYS: integer coordinates are used with CLK_FILTER_LINEAR
kernel void filtered_at_integers(IMAGES) {
  SAMPLER(CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR);
  out[ID] = read_imagef(floats, sampler, (TWIN(int2, float2))(ID, 0)).x;
}

// FINDS: invalid-argument
kernel void normalized_integers(IMAGES) {
  SAMPLER(CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_TRUE);
  out[ID] = read_imagef(floats, sampler, (TWIN(int2, float2))0).x;
}

// FINDS: invalid-argument
kernel void repeating(IMAGES) {
  SAMPLER(CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST | TWIN(0, CLK_NORMALIZED_COORDS_TRUE));
  out[ID] = read_imagef(floats, sampler, (float2)ID).x;
}

// FINDS: invalid-argument
// SAYS: a coordinate is a NaN or an infinity
kernel void infinite_coordinate(IMAGES) {
  SAMPLER(CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST);
  out[ID] = read_imagef(floats, sampler, (float2)(0, TWIN(INFINITY, FLT_MAX))).x;
}

// FINDS: invalid-argument
// SAYS: an image of unsigned integers is used as one of signed integers
kernel void sign_of_texels(IMAGES) {
  out[ID] = TWIN(read_imagei, read_imageui)(integers, (int2)(ID, 0)).x;
}
