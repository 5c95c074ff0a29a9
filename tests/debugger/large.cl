// In a large launch most groups run without probes, which changes nothing that a user sees.
// RUN: sed -n 's|^// IN: ||p' %s | %exits 1 lockstep debug %s --global 65536 --local 64 i32:65536=iota 2>&1 \
// RUN:   | FileCheck %s

#line 100
kernel void k(global int *a) {
  int i = get_global_id(0);
  a[i] += 1;
  a[i] *= 2;
  if (i == 30000 || i == 65534)
    a[i + 65536] = 0;
}

// IN: break 103 if get_global_id(0) == 65535
// IN: run
// CHECK: :105:{{[0-9]+}}: error: out-of-bounds
// CHECK: work-item 30000, k (
// IN: print i
// CHECK: i = 30000
// IN: continue
// CHECK-NEXT: Breakpoint 1, work-item 65535,
// IN: print a[i]
// CHECK: a[i] = 65536
// IN: reverse-step
// IN: print a[i]
// CHECK: a[i] = 65535
// IN: reverse-step
// IN: print a[999]@2
// CHECK: a[999]@2 = {2000, 2002}
// IN: continue 2
// CHECK-NOT: error
// CHECK: The run has finished.
// CHECK-NEXT: a (i32:65536): 2 4 6 {{.*}} 131070 131072
// IN: writer a[40000]
// CHECK-NEXT: work-item 40000 at {{.*}}:103
// IN: delete
// IN: reverse-continue
// CHECK: error: out-of-bounds
// CHECK: work-item 30000, k (
