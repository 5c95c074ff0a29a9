// RUN: lockstep run %s --global 4 --trace 3 f32x2:4=iota i32:16 2>&1 | FileCheck %s --match-full-lines
// RUN: lockstep run %s --global 4 --trace 3 --trace-lines 106-107 f32x2:4=iota i32:16 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RANGE --implicit-check-not=' = '
// RUN: %exits 2 lockstep run %s --global 4 --trace 3 --trace-lines 9-2 f32x2:4 i32:16 2>&1 \
// RUN:   | grep 'takes a line or a range'

#line 100
typedef struct { int count; float2 at[2]; } Path;
int negated(int x) { return -x; }

kernel void k(global const float2 *in, global int *out) {
  int id = get_global_id(0);
  Path path = {1};
  path.at[1] = in[id] / 2;
  out[id] -= 2;
  vstore2((int2)(negated(id), 9), id, out + 8);
}

// CHECK: {{.*}}trace.cl:104: int id = get_global_id(0);
// CHECK-NEXT: id = 3
// CHECK: path.at[1] = {3, 3.5}
// CHECK: out[3] = -2
// CHECK: {{.*}}trace.cl:101: int negated(int x) { return -x; }
// CHECK-NEXT: x = 3
// CHECK: out[14] = -3
// CHECK-NEXT: out[15] = 9

// RANGE: :106: path.at[1] = in[id] / 2;
// RANGE-NEXT: path.at[1] = {3, 3.5}
// RANGE-NEXT: :107:
// RANGE-NEXT: out[3] = -2
// RANGE-NEXT: out (i32:16)
