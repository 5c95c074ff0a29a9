// Loops that wait are followed to their end, or found to have none.
// DEFINE: %{explore} = lockstep explore %s --global 2 --local 1 i32:2 i32:2 --print 1 --kernel

// Either work-item may get the lock first, and how often the other tries makes no difference.
// RUN: %{explore} test_and_set 2>&1 | FileCheck %s --check-prefix=LOCK
// RUN: %{explore} compare_and_set 2>&1 | FileCheck %s --check-prefix=LOCK
// RUN: %{explore} compare_and_set --optimize | sort | FileCheck %s --check-prefix=ORDERS
// LOCK: 2 executions, 2 outcomes, 0 findings; there are no other executions
// ORDERS: 0 1
// ORDERS-NEXT: 1 0
void enter_in_turn(global int *count, global int *out) {
  out[get_global_id(0)] = (*count)++;
}

kernel void test_and_set(global atomic_int *lock, global int *out) {
  while (atomic_exchange_explicit(lock, 1, memory_order_acquire)) {}
  enter_in_turn((global int *)lock + 1, out);
  atomic_store_explicit(lock, 0, memory_order_release);
}

kernel void compare_and_set(global atomic_int *lock, global int *out) {
  for (int expected = 0; !atomic_compare_exchange_weak(lock, &expected, 1);)
    expected = 0;
  enter_in_turn((global int *)lock + 1, out);
  atomic_store(lock, 0);
}

// A plain run never meets this deadlock.
// RUN: lockstep run %s --global 2 --local 1 i32:2 i32:2 --kernel opposite_orders
// RUN: %exits 1 %{explore} opposite_orders 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// DEADLOCK: error: non-termination: deadlock
// DEADLOCK: note: this loop waits too
// DEADLOCK-DAG: work-item 0, {{.*}} updates 'locks' from 0 to 1
// DEADLOCK-DAG: work-item 1, {{.*}} updates 'locks' at byte 4 from 0 to 1
// RUN: %{explore} opposite_orders 2>&1 | sed -n 's/^  replay: //p' > %t.sh || true
// RUN: %exits 1 sh %t.sh 2>&1 | grep "error: non-termination: deadlock"
kernel void opposite_orders(global atomic_int *locks, global int *out) {
  int me = get_global_id(0);
  while (atomic_exchange(&locks[me], 1)) {}
  while (atomic_exchange(&locks[1 - me], 1)) {}
  atomic_store(&locks[1 - me], 0);
  atomic_store(&locks[me], 0);
}

// Only an iteration that fails makes the racing read.
// RUN: %exits 1 %{explore} reads_while_waiting 2>&1 | grep "error: data-race"
kernel void reads_while_waiting(global atomic_int *flags, volatile global int *out) {
  if (get_global_id(0) == 0) {
    while (!atomic_load(flags))
      (void)out[0];
  } else {
    atomic_load(flags + 1);
    out[0] = 1;
    atomic_store(flags, 1);
  }
}

// A wait on plain memory is a race, and no deadlock.
// RUN: %exits 1 %{explore} plain_flag 2>&1 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=deadlock
// PLAIN: error: data-race
kernel void plain_flag(global atomic_int *other, volatile global int *flag) {
  if (get_global_id(0) == 0) {
    while (!*flag) {}
  } else {
    atomic_load(other);
    *flag = 1;
  }
}

// A loop that counts its tries has no end of outcomes.
// RUN: %exits 3 %{explore} counts_tries --max-repeats 3 2> %t.err | sort | FileCheck %s --check-prefix=TRIES
// RUN: grep "not covered: .*loops.cl:.*more than 3 times" %t.err
// TRIES: 0 0
// TRIES-NEXT: 1 0
// TRIES-NEXT: 2 0
// TRIES-NEXT: 3 0
// TRIES-NOT: {{.}}
kernel void counts_tries(global atomic_int *flag, global int *out) {
  int tries = 0;
  if (get_global_id(0) == 1)
    atomic_store(flag, 1);
  while (!atomic_load(flag))
    tries++;
  out[get_global_id(0)] = tries;
}

// A whole work-group waits, through barriers.
// RUN: lockstep explore %s --kernel group_waits --global 4 --local 2 i32:1 i32:4 i32=1 --print 1 | FileCheck %s --check-prefix=GROUP
// RUN: %exits 1 lockstep explore %s --kernel group_waits --global 4 --local 2 i32:1 i32:4 i32=0 2>&1 | grep deadlock
// GROUP: 1 1 0 0
// GROUP-NOT: {{.}}
kernel void group_waits(global atomic_int *flag, global int *out, int value) {
  local int seen;
  if (get_group_id(0) == 1) {
    atomic_store(flag, value);
    return;
  }
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
      seen = atomic_load(flag);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (!seen);
  out[get_global_id(0)] = seen;
}

// Each iteration looks the same, but takes another job. Either work-item may do each of the three.
// RUN: lockstep explore %s --kernel takes_jobs --global 2 i32:1 i32:3 --print 1 2>&1 | grep "8 outcomes, 0 findings; there are no other"
kernel void takes_jobs(global atomic_int *next, global int *done_by) {
  for (int job; (job = atomic_fetch_add(next, 1)) < 3;)
    done_by[job] = get_global_id(0);
}

// How long a work-item backs off makes no difference, so the lock is taken in two orders.
// RUN: %{explore} backs_off 2>&1 | FileCheck %s --check-prefix=LOCK
kernel void backs_off(global atomic_int *lock, global int *out) {
  for (uint delay = 1; atomic_exchange(lock, 1); delay++)
    for (volatile uint i = 0; i < delay; i++) {}
  enter_in_turn((global int *)lock + 1, out);
  atomic_store(lock, 0);
}

// A count that only decides a branch does make a difference: at the fourth try it hangs.
// RUN: %exits 1 %{explore} hangs_after_tries 2>&1 | grep "error: non-termination"
kernel void hangs_after_tries(global atomic_int *flag, global int *out) {
  if (get_global_id(0) == 1)
    atomic_store(flag, 1);
  for (int tries = 0; !atomic_load(flag); tries++)
    while (tries == 3) {}
}

// It polls two flags in turn. Either may be the first that it finds raised.
// RUN: %{explore} polls_in_turn | sort | paste -sd, | grep -x "0 0,1 0"
kernel void polls_in_turn(global atomic_int *flags, global int *out) {
  int which = 0;
  if (get_global_id(0) == 1) {
    atomic_store(flags, 1);
    atomic_store(flags + 1, 1);
    return;
  }
  while (!atomic_load(flags + which))
    which ^= 1;
  out[0] = which;
}

// RUN: %exits 1 %{explore} polls_in_vain 2>&1 | grep "error: non-termination: deadlock"
kernel void polls_in_vain(global atomic_int *flags, global int *out) {
  for (int which = 0; !atomic_load(flags + which);)
    which ^= 1;
}

// Counting the tries in memory makes a busy loop too.
// RUN: %exits 3 %{explore} counts_in_memory --max-repeats 2 2>&1 | grep "more than 2 times"
kernel void counts_in_memory(global atomic_int *flag, global int *out) {
  if (get_global_id(0) == 1)
    atomic_store(flag, 1);
  while (!atomic_load(flag))
    atomic_inc(out);
}

// An odd number stays odd, so one execution never ends. The budget holds all the same.
// RUN: %exits 3 %{explore} never_ends --max-seconds 1 2>&1 | grep "not covered: an execution was still running"
kernel void never_ends(global atomic_int *flag, global int *out) {
  for (ulong x = atomic_load(flag) + 1; x != 0; x = x * 5 + 2)
    out[get_global_id(0)] = x;
}
