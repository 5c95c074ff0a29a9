// With no launch, diff finds sizes and values that a kernel accepts, and reaches its blocks.
// RUN: lockstep diff %s | FileCheck %s
// RUN: lockstep diff %s --optimize

// CHECK: magic: agree ({{[0-9]+}} launches, [[ALL:[0-9]+]] of [[ALL]] blocks covered)
kernel void magic(global int *data, int key) {
  if (data[get_global_id(0)] == 0x1badcafe)
    data[get_global_id(0)] = 0;
  if (key == -31337)
    data[get_global_id(0)] ^= 1;
}

// CHECK: far: agree
kernel void far(global const short *in, global short *out) {
  out[get_global_id(0)] = in[get_global_id(0) * 1000 + 40000];
}

// CHECK: looks_back: agree
kernel void looks_back(global const int *in, global int *out) {
  out[get_global_id(0)] = in[get_global_id(0) - 2];
}

// CHECK: needs_twelve: agree
kernel void needs_twelve(global int *data) {
  local int tile[12];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[11 - get_local_id(0)];
}

// As more than one work-item it would race.
// CHECK: no_ids: agree
kernel void no_ids(global uint *total, uint x) {
  *total += x;
}

// CHECK: only_fences: agree (1 launch,
kernel void only_fences(void) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
}

// Padding, the fourth lane of three, and pointers are not compared.
// CHECK: open_bytes: agree
struct padded {
  char tag;
  long value;
  global void *self;
};

kernel void open_bytes(global struct padded *out, global float3 *points, char tag) {
  struct padded mine;
  mine.tag = tag;
  mine.value = 5;
  mine.self = out;
  *out = mine;
  points[0] = points[1].zyx;
}
