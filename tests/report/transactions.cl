// The figures follow from the model in docs/profiling.md, for two sub-groups of 32 work-items.
// RUN: lockstep run %s --global 64 f32:2048 f32x4:64 --profile 2>&1 | FileCheck %s --implicit-check-not=.cl:
// RUN: lockstep run %s --global 64 f32:2048 f32x4:64 --profile-html %t.html && FileCheck %s --check-prefix=PAGE < %t.html
// PAGE: Hottest kernels
// PAGE: 64 sectors where 8 would do
// PAGE: 64 passes where 2 would do

// CHECK: by kernel, hottest first
// CHECK-NEXT: 100.0% {{.*}} k, 1 launch
kernel void k(global float *g, global float4 *wide) {
  local float tile[64 * 33];
  local float4 vectors[64];
  int i = get_local_id(0);
  // CHECK: uncoalesced global accesses
  g[i] = 1;
  g[i + 1] = g[0]; // five sectors for four, and one that all share
  wide[i] = 1;
  // CHECK: 16 8 2.0x {{.*}}.cl:[[@LINE+1]] g
  g[2 * i] = 1;
  // CHECK: 64 8 8.0x {{.*}}.cl:[[@LINE+1]] g
  g[32 * i] = 1;

  // CHECK: local bank conflicts
  tile[i] = 1;
  tile[33 * i] = tile[0];
  vectors[i] = 1;
  // CHECK: 4 2 2.0x {{.*}}.cl:[[@LINE+1]] tile
  tile[2 * i] = 1;
  // CHECK: 64 2 32.0x {{.*}}.cl:[[@LINE+1]] tile
  tile[32 * i] = 1;
}
