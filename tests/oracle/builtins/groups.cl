// The engines agree on ids, and on work-group and sub-group functions.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

kernel void ids(global uint *out) {
  size_t next = get_global_linear_id() * 32;
  for (uint d = 0; d < 3; d++) {
    out[next++] = get_global_id(d), out[next++] = get_global_size(d);
    out[next++] = get_local_id(d), out[next++] = get_local_size(d);
    out[next++] = get_group_id(d), out[next++] = get_num_groups(d);
    out[next++] = get_global_offset(d), out[next++] = get_enqueued_local_size(d);
  }
  out[next++] = get_work_dim() + 4 * get_local_id(1), out[next++] = get_local_linear_id();
  out[next++] = get_sub_group_id(), out[next++] = get_sub_group_local_id();
  out[next++] = get_sub_group_size(), out[next++] = get_max_sub_group_size();
  out[next++] = get_num_sub_groups(), out[next++] = get_enqueued_num_sub_groups();
}

#define SCANS(prefix, op)                                                                          \
  PUT(prefix##_reduce_##op(x)), PUT(prefix##_scan_inclusive_##op(x)), PUT(prefix##_scan_exclusive_##op(x))

#define COLLECTIVES(T)                                                                             \
  __attribute__((reqd_work_group_size(40, 1, 1)))                                                  \
  kernel void uniform_##T(global T *in, global T *out) {                                           \
    START;                                                                                         \
    T x = in[id];                                                                                  \
    SCANS(work_group, add), SCANS(work_group, min), SCANS(work_group, max);                        \
    SCANS(sub_group, add), SCANS(sub_group, min), SCANS(sub_group, max);                           \
    PUT(work_group_broadcast(x, 33)), PUT(sub_group_broadcast(x, 5));                              \
    PUT(work_group_any(x > 6)), PUT(work_group_all(x > 1)), PUT(sub_group_any(x > 6));             \
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                       \
    PUT(sub_group_all(x > 1)), PUT(sub_group_shuffle(x, id * 3 % 8));                              \
    PUT(sub_group_shuffle_xor(x, 3)), PUT(sub_group_clustered_rotate(x, 3, 4));                    \
    PUT(sub_group_shuffle_up(x, get_sub_group_local_id() / 2));                                    \
    PUT(sub_group_shuffle_down(x, ~id & 1)), PUT(sub_group_clustered_reduce_add(x, 4));            \
  }                                                                                                \
  kernel void divergent_##T(global T *in, global T *out) {                                         \
    START;                                                                                         \
    T x = in[id];                                                                                  \
    if (id % 3) {                                                                                  \
      SCANS(sub_group_non_uniform, add), SCANS(sub_group_non_uniform, mul);                        \
      SCANS(sub_group_non_uniform, min), PUT(sub_group_broadcast_first(x));                        \
      PUT(sub_group_non_uniform_all_equal(x)), PUT(sub_group_elect());                             \
    }                                                                                              \
    PUT(sub_group_non_uniform_reduce_max(x));                                                      \
  }

COLLECTIVES(int)
COLLECTIVES(ulong)
COLLECTIVES(float)

kernel void ballots(global int *in, global uint *out) {
  START;
  int x = in[id];
  for (uint round = 0; round < id % 4; round++) {
    if ((id + round) & 1)
      continue;
    uint4 ballot = sub_group_ballot(x >> round & 1 || sub_group_elect());
    PUT(ballot.x), PUT(sub_group_ballot_bit_count(ballot)), PUT(sub_group_ballot_find_msb(ballot));
    PUT(sub_group_ballot_inclusive_scan(ballot)), PUT(sub_group_ballot_exclusive_scan(ballot));
    PUT(sub_group_ballot_find_lsb(ballot)), PUT(sub_group_ballot_bit_extract(ballot, 2));
    SCANS(sub_group_non_uniform, xor), SCANS(sub_group_non_uniform, logical_and);
  }
  PUT(sub_group_non_uniform_any(x > 6)), PUT(sub_group_inverse_ballot((uint4)(0x55)));
  PUT(get_sub_group_eq_mask().x), PUT(get_sub_group_ge_mask().x), PUT(get_sub_group_lt_mask().x);
}

#define BUILTIN __attribute__((overloadable, convergent))
BUILTIN uint intel_sub_group_shuffle(uint, uint), intel_sub_group_shuffle_xor(uint, uint);
BUILTIN uint intel_sub_group_shuffle_down(uint, uint, uint);
BUILTIN uint intel_sub_group_shuffle_up(uint, uint, uint);
BUILTIN uint2 intel_sub_group_block_read2(const global uint *);
BUILTIN void intel_sub_group_block_write2(global uint *, uint2);

__attribute__((reqd_work_group_size(16, 1, 1), intel_reqd_sub_group_size(8)))
kernel void intel(global uint *in, global uint *blocks, global uint *out) {
  START;
  uint x = in[id];
  PUT(intel_sub_group_shuffle(x, 3)), PUT(intel_sub_group_shuffle_xor(x, 5));
  PUT(intel_sub_group_shuffle_down(x, ~x, 3)), PUT(intel_sub_group_shuffle_up(x, ~x, 2));
  PUT(sub_group_rotate(x, 3));
  intel_sub_group_block_write2(blocks + id / 8 * 16, intel_sub_group_block_read2(in).yx);
}
