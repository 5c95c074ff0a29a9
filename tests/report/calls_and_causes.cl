// What a report says beyond its place: the calls, the launch, its cause and fitting advice.
// DEFINE: %{run} = %exits 1 lockstep run %s --global 4 --check all

int get(global int *p, int i) { return p[i]; }
int next(global int *p, int i) { return get(p, i + 1); }

// RUN: %{run} --kernel nested i32:4 i32:4 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: %{run} --kernel nested i32:4 i32:4 --optimize 2>&1 | FileCheck %s --check-prefix=NESTED
kernel void nested(global int *in, global int *out) {
  int i = get_global_id(0);
  out[i] = get(in, i);
  // NESTED: .cl:4:{{.*}} error: out-of-bounds
  // NESTED: called from {{.*}}.cl:5{{.*}}, in 'next'
  // NESTED: called from {{.*}}.cl:[[@LINE+1]]{{.*}}, in 'nested'
  out[i] += next(in, i);
}

// Only the second call races, though the first reached the same line before it.
// RUN: %{run} --kernel second_call i32:4 i32:4 2>&1 | FileCheck %s --check-prefix=SECOND
kernel void second_call(global int *data, global int *out) {
  int i = get_global_id(0);
  data[i] = get(data, i) + 1;
  // SECOND: called from {{.*}}.cl:[[@LINE+1]]:
  out[i] = get(data, i ^ 1);
}

// One missing barrier is one report, and another object's is another. JSON keeps every finding.
// RUN: %{run} --kernel no_barrier i32:4 2>&1 | FileCheck %s --check-prefix=CAUSE --implicit-check-not=error:
// RUN: %{run} --kernel no_barrier i32:4 --json 2>/dev/null | %python -c "import json, sys; \
// RUN:   causes = [f['cause'] for f in json.load(sys.stdin)['findings']]; \
// RUN:   assert (len(causes), len(set(causes))) == (3, 2), causes"
kernel void no_barrier(global int *out) {
  local int a[8], b[4];
  int i = get_local_id(0);
  a[i] = i;
  a[i + 4] = i;
  b[i] = i;
  out[i] = a[i ^ 1];
  out[i] += a[(i ^ 1) + 4];
  out[i] += b[i ^ 1];
  // CAUSE: error: data-race: read of 'a'
  // CAUSE: 1 more like it has the same cause, at lines [[@LINE-6]], [[@LINE-3]]{{$}}
  // CAUSE: error: data-race: read of 'b'
}

// An array that was never cleared is one report, wherever it is read.
// RUN: %{run} --kernel never_cleared i32:4 2>&1 | FileCheck %s --check-prefix=CLEAR --implicit-check-not=error:
kernel void never_cleared(global int *out) {
  local int counts[8], other[4];
  int i = get_local_id(0);
  out[i] = counts[i];
  out[i] = counts[i + 4];
  out[i] = other[i];
  // CLEAR: error: uninitialized: an uninitialized value from 'counts'
  // CLEAR: 1 more like it has the same cause, at line [[@LINE-3]]{{$}}
  // CLEAR: error: uninitialized: an uninitialized value from 'other'
}

// So are the races on a buffer that work-groups share, since two launches would order them all.
// RUN: %{run} --kernel shared_by_groups --local 1 i32:8=0 i32:4 2>&1 | FileCheck %s --check-prefix=GROUPS --implicit-check-not=error:
// GROUPS: error: data-race
// GROUPS: more like it
kernel void shared_by_groups(global int *data, global int *out) {
  int i = get_global_id(0);
  data[i] = 1;
  data[i + 4] = 2;
  out[i] = data[i ^ 1];
  out[i] += data[(i ^ 1) + 4];
}

// RUN: %{run} --kernel retry i32:1 2>&1 | FileCheck %s --check-prefix=RETRY --implicit-check-not=barrier
// RETRY: help: this is a retry loop: read with an atomic too
kernel void retry(volatile global int *sum) {
  int old = *sum, seen;
  while ((seen = atomic_cmpxchg(sum, old, old + 2)) != old)
    old = seen;
}

// RUN: %{run} --kernel read_after_retry i32:1 i32:4 2>&1 | FileCheck %s --check-prefix=AFTER
// AFTER: help: nothing orders them: outside the retry loop, add barrier(CLK_GLOBAL_MEM_FENCE)
kernel void read_after_retry(global int *sum, global int *out) {
  int old = 0, seen;
  while ((seen = atomic_cmpxchg(sum, old, old + 2)) != old)
    old = seen;
  out[get_global_id(0)] = *sum;
}

// OpenCL C 1.2 has no memory orders or scopes.
// DEFINE: %{old} = --kernel handoff i32:1 i32:1 --build-options=-cl-std=CL1.2
// RUN: %{run} --kernel handoff i32:1 i32:1 2>&1 | grep 'help: give it memory_order_release'
// RUN: %{run} %{old} 2>&1 | grep 'help: put mem_fence(CLK_GLOBAL_MEM_FENCE) before it'
// RUN: %{run} %{old} --local 1 2>&1 | grep 'help: .*nothing orders in OpenCL C 1.x'
kernel void handoff(global int *flag, global int *data) {
  if (get_global_id(0) == 0) {
    *data = 1;
    atomic_xchg(flag, 1);
  } else if (get_global_id(0) == 1) {
    while (!atomic_or(flag, 0)) {}
    *data += 1;
  }
}
