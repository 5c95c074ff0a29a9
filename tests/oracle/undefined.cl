// What a kernel does not define is never a difference, and never an agreement.
// RUN: %exits 3 lockstep diff %s | FileCheck %s
// RUN: %exits 3 lockstep diff %s --kernel divide --global 2 i32:2=4,0 | FileCheck %s --check-prefix=ZERO
// RUN: lockstep diff %s --kernel divide --global 2 i32:2=4,1
// RUN: %exits 3 lockstep diff %s --kernel divide --global 3 i32:2=4,1 | FileCheck %s --check-prefix=PAST

// CHECK: divide: agree
// ZERO: divide: undefined: arithmetic: a division by zero
// ZERO-NEXT: where: {{.*}}undefined.cl:[[@LINE+3]]:
// PAST: undefined: out-of-bounds: read of 4 bytes at offset 8 of data
kernel void divide(global int *data) {
  data[get_global_id(0)] = 100 / data[get_global_id(0)];
}

// CHECK: overflow: undefined: arithmetic: an integer overflow
kernel void overflow(global int *data) {
  data[0] = INT_MAX + (data[0] & 1 | 2);
}

// CHECK: too_large: undefined: arithmetic: a conversion of a float
kernel void too_large(global int *out, float x) {
  out[0] = fabs(x) + 3e9f;
}

// CHECK: too_large_builtin: undefined: arithmetic: a conversion of a float
kernel void too_large_builtin(global uchar *out, float x) {
  out[0] = convert_uchar_rtp(fabs(x) + 255.5f);
}

// CHECK: private_overrun: undefined: out-of-bounds
kernel void private_overrun(global int *data) {
  int mine[2] = {1, 2};
  data[0] = mine[data[0] & 1 | 2];
}

// CHECK: uninitialized: undefined: uninitialized
kernel void uninitialized(global int *out) {
  local int never[4];
  out[get_global_id(0)] = never[1];
}

// CHECK: in_one_group: race
kernel void in_one_group(global int *data, local int *tile) {
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[0] += get_local_id(0) + 1;
  data[get_global_id(0)] = tile[0];
}

// CHECK: between_groups: race
kernel void between_groups(global int *out) {
  if (get_local_id(0) == 0)
    out[0] = get_group_id(0);
}

// CHECK: divergent: undefined: barrier-divergence
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void divergent(void) {
  if (get_local_id(0))
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A work-group of one would hide it.
// CHECK: divergent_at_any_size: undefined: barrier-divergence
kernel void divergent_at_any_size(global int *out) {
  if (get_local_id(0) == 0)
    barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// CHECK: idle: nothing-observable
kernel void idle(global int *data) {
  data[0] = data[0];
}

// CHECK: address: nothing-observable
kernel void address(global ulong *out) {
  out[0] = (ulong)out;
}

// CHECK: external: agree
// CHECK-NEXT: assumed that a function with no body, such as elsewhere,
// RUN: %exits 3 lockstep diff %s --kernel external --global 1 i32:1 | FileCheck %s --check-prefix=GIVEN
// GIVEN: external: unsupported: {{.*}}undefined.cl:[[@LINE+3]]:{{.*}}no function elsewhere
int elsewhere(void);
kernel void external(global int *out) {
  out[0] = elsewhere();
}
