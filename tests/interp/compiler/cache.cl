// DEFINE: %{run} = env XDG_CACHE_HOME=%t.cache CALLS=%t.calls LOCKSTEP_COMPILER=%S/Inputs/counting_compiler \
// DEFINE:   lockstep run %s --global 64 u32:64 --print 0
// DEFINE: %{calls} = wc -l < %t.calls | grep -x
// RUN: rm -rf %t.cache %t.calls
kernel void squares(global uint *out) {
  out[get_global_id(0)] = get_global_id(0) * get_global_id(0);
}
// CHECK: 3969

// A short launch starts no compiler, and --interpret never does.
// RUN: touch %t.calls && %{run} | FileCheck %s
// RUN: %{run} --interpret --compile | FileCheck %s
// RUN: %{calls} 0

// The second process finds the code in the cache, unless that is off.
// RUN: %{run} --compile | FileCheck %s
// RUN: %{run} --compile | FileCheck %s
// RUN: %{calls} 1
// RUN: %{run} --compile --no-cache | FileCheck %s
// RUN: %{calls} 2

// An entry that is cut short is not loaded, nor one that another user could have written.
// RUN: find %t.cache -type f -exec truncate -s -1 {} +
// RUN: %{run} --compile | FileCheck %s
// RUN: %{calls} 3
// RUN: chmod -R a+rwX %t.cache
// RUN: %{run} --compile | FileCheck %s
// RUN: %{calls} 4

// Only --compile needs a compiler that works.
// RUN: %exits 2 env LOCKSTEP_COMPILER=%t.missing lockstep run %s --global 64 u32:64 --compile 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// MISSING: cannot compile kernel squares: cannot run {{.*}}.missing
// RUN: %exits 2 env LOCKSTEP_COMPILER=echo lockstep run %s --global 64 u32:64 --compile 2>&1 \
// RUN:   | grep 'wrote no object file'
