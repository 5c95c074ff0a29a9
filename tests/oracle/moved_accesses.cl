// A plain access may not sink below a release, or rise above an acquire, of the memory that it is in.
// The other directions only strengthen the program.
// RUN: sed 's/^#define MOVED 0/#define MOVED 1/' %s > %t.cl
// RUN: %exits 1 lockstep diff %s %t.cl | FileCheck %s
// RUN: clang -target spir64 -cl-std=CL2.0 -O0 -emit-llvm -c %t.cl -o %t.bc && lockstep-spirv %t.bc -o %t.spv
// RUN: %exits 1 lockstep diff %s %t.spv | FileCheck %s
// RUN: lockstep diff %s && lockstep diff %t.spv
#define MOVED 0

#define SWAPPABLE(first, second) (MOVED ? ((void)(second), (void)(first)) : ((void)(first), (void)(second)))
#define FENCE(memory, order) \
  atomic_work_item_fence(CLK_##memory##_MEM_FENCE, memory_order_##order, memory_scope_device)

// CHECK: sunk_store: differ: in work-item 0, {{.*}} writes byte 4 of data before a fence (release, {{.*}} does so after it
kernel void sunk_store(global int *data) {
  SWAPPABLE(data[1] = 1, FENCE(GLOBAL, release));
}

// CHECK: raised_load: differ: {{.*}} reads byte 0 of data after an atomic load (acquire, {{.*}} does so before it
kernel void raised_load(global int *data, global atomic_int *ready) {
  int value;
  SWAPPABLE(atomic_load_explicit(ready, memory_order_acquire), value = data[0]);
  data[1] = value;
}

// CHECK: one_byte: differ: {{.*}} writes byte 2 of bytes before a work-group barrier
kernel void one_byte(global char *out) {
  local char bytes[4];
  bytes[1] = 1;
  SWAPPABLE(bytes[2] = 2, barrier(CLK_LOCAL_MEM_FENCE));
  out[0] = bytes[1] + bytes[2];
}

// CHECK: each_turn: differ: {{.*}} writes byte 0 of data before a fence
kernel void each_turn(global int *data) {
  for (int turn = 0; turn < 3; turn++)
    SWAPPABLE(data[0] = turn, mem_fence(CLK_GLOBAL_MEM_FENCE));
}

// CHECK: raised_store: agree
kernel void raised_store(global int *data) {
  SWAPPABLE(FENCE(GLOBAL, release), data[0] = 1);
}

// CHECK: sunk_load: agree
kernel void sunk_load(global int *data) {
  int value;
  SWAPPABLE(value = data[0], FENCE(GLOBAL, acquire));
  data[1] = value;
}

// CHECK: other_memory: agree
kernel void other_memory(global int *data) {
  SWAPPABLE(data[0] = 1, FENCE(LOCAL, seq_cst));
}

// CHECK: restricted: agree
kernel void restricted(global int *restrict data) {
  SWAPPABLE(data[0] = 1, FENCE(GLOBAL, release));
}

// CHECK: added_fence: agree
kernel void added_fence(global int *data) {
  if (MOVED)
    FENCE(GLOBAL, acq_rel);
  data[0] = 1;
  FENCE(GLOBAL, acq_rel);
}
