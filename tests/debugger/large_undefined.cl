// In a large launch, going back is exact or refused, even if the kernel's result is undefined.
// DEFINE: %{debug} = lockstep debug %s --global 65536 --local 16 i32:65537
// RUN: sed -n 's|^// RACY-IN: ||p' %s | %{debug} --kernel racy 2>&1 | FileCheck %s --check-prefix=RACY
// RUN: sed -n 's|^// UNSET-IN: ||p' %s | %{debug} --kernel unset 2>&1 | FileCheck %s --check-prefix=UNSET

#line 100
kernel void racy(global int *a) {
  int i = get_global_id(0);
  a[i + 1] = a[i] + 1;
  a[i + 1] += 0;
}

kernel void unset(global int *a) {
  local int sums[16];
  int i = get_global_id(0);
  a[i] = sums[i % 16] += i;
  a[i] += 0;
}

// RACY-IN: break 103 if get_global_id(0) == 60000
// RACY-IN: run
// RACY-IN: print a[59000]@16
// RACY: a[59000]@16 = [[SEEN:.*]]
// RACY-IN: reverse-step
// RACY-IN: print a[59000]@16
// RACY: a[59000]@16 = [[SEEN]]
// RACY-IN: work-item 59000
// RACY: error: the run did not repeat itself
// RACY-IN: work-item any
// RACY-IN: run
// RACY-IN: print a[59000]@16
// RACY: a[59000]@16 = [[AGAIN:.*]]
// RACY-IN: writer a[59000]
// RACY-NEXT: last written by work-item 58999
// RACY-IN: print a[59000]@16
// RACY-NEXT: a[59000]@16 = [[AGAIN]]

// UNSET-IN: break 110 if i == 65535
// UNSET-IN: run
// UNSET-IN: print a[i]
// UNSET: a[i] = [[#SEEN:]]
// UNSET-IN: reverse-step
// UNSET-IN: next
// UNSET-IN: print a[i]
// UNSET: a[i] = [[#SEEN]]{{$}}
