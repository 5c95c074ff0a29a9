// The engines agree on vector loads and stores, async copies, address spaces and variables.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

kernel void vectors(global short *in, constant float *table, global short *out, global float *real) {
  size_t id = get_global_id(0);
  short mine[8];
  vstore8(vload8(id, in), 0, mine);
  vstore3(vload3(1, mine), id, out);
  vstore16((float16)(vload4(id, table), vload4(0, table), vload8(0, table)), id, real);
}

#define HALVES(T, mode)                                                                            \
  kernel void halves_##T##mode(global T##4 *in, global half *a, global half *b, global half *c) {  \
    size_t id = get_global_id(0);                                                                  \
    vstore_half##mode(in[id].x, id, a);                                                            \
    vstore_half3##mode(in[id].yzw, id, b);                                                         \
    vstorea_half3##mode(in[id].xyz, id, c);                                                        \
  }

HALVES(float, )
HALVES(float, _rtz)
HALVES(float, _rtp)
HALVES(double, _rte)
HALVES(double, _rtn)

kernel void load_halves(global half *in, global float4 *out) {
  START;
  PUT((float4)(vload_half(id, in), vloada_half3(id, in))), PUT(vload_half4(id, in));
}

kernel void copies(global int3 *in, global int3 *out, local int3 *tile) {
  size_t size = get_local_size(0), first = get_group_id(0) * size;
  prefetch(in, size);
  event_t event = async_work_group_strided_copy(tile, in + first, size, 2, 0);
  wait_group_events(1, &event);
  tile[get_local_id(0)] ^= (int)get_global_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(out + first, tile, size, 0);
  wait_group_events(1, &event);
}

int describe(int *p) {
  return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p) + 8 * (*p & 15);
}

kernel void generic_pointers(global int *out, local int *shared) {
  START;
  int mine = shared[get_local_id(0)] = out[id];
  PUT(describe(&out[id])), PUT(describe(&shared[get_local_id(0)])), PUT(describe(&mine));
  PUT(get_fence(&out[id])), PUT(get_fence(&shared[0]));
}

global int counter = 40;
global int *global counter_address = &counter;
constant char digits[] = "0123456789";

kernel void variables(global int *out) {
  out[0] = ++*counter_address + digits[out[1] & 7];
}

struct node {
  char tag;
  global int *target;
  long weight;
};

struct setting {
  char scale;
  int3 offset;
};

int follow(struct node node) {
  return node.tag ^ *node.target ^ node.weight;
}

kernel void structs(global int *out, struct setting setting) {
  START;
  struct node nodes[2] = {{setting.scale, &out[id], 5}, {2, &out[id], setting.offset.z}};
  PUT(follow(nodes[id & 1]));
}
