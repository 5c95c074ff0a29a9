// The counts follow from the kernel: 64 work-items, of which every fourth takes the branch.
// DEFINE: %{run} = lockstep run %s --global 64 --local 32 f32:256 f32:64
// RUN: %{run} --profile 2>&1 | FileCheck %s
// RUN: %{run} --profile --threads 1 --check all 2>&1 | FileCheck %s
// RUN: %{run} --inst-counts 2>&1 | FileCheck %s --check-prefix=COUNTS

// COUNTS: Instructions executed for kernel 'k':
// COUNTS-DAG: {{^ *}}64 - load global (1024 bytes)
// COUNTS-DAG: {{^ *}}64 - store local (256 bytes)
// COUNTS-DAG: {{^ *}}64 - controlbarrier
// COUNTS-DAG: {{^ *}}16 - call sqrt()
// COUNTS-DAG: {{^ *}}16 - load local (64 bytes)
// COUNTS-DAG: {{^ *}}16 - store global (64 bytes)

// CHECK: line instructions lanes read write read write read write
kernel void k(global const float4 *in, global float *out) {
  local float tile[32];
  // CHECK: {{^ *}}[[@LINE+1]] {{.*}} 100% 1024 - - 256 - - tile[get_local_id(0)] =
  tile[get_local_id(0)] = length(in[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  float *somewhere = get_group_id(0) < 2 ? (float *)tile : (float *)out;
  if (get_global_id(0) % 4 == 0)
    // CHECK: {{^ *}}[[@LINE+1]] {{.*}} 25% - 64 64 - - - out[get_global_id(0)] =
    out[get_global_id(0)] = sqrt(*somewhere);
}
// CHECK: total {{.*}} 100.0% {{.*}} 1024 64 64 256 - -
