// Peterson's lock for two work-items, each of which takes it twice.
//
//   lockstep explore peterson_lock.cl --global 2 --local 1 i32:2 i32:1 i32:1
void lock(global atomic_int *wants, global atomic_int *turn, int me) {
  int other = 1 - me;
  atomic_store_explicit(&wants[me], 1, memory_order_relaxed);
  atomic_exchange_explicit(turn, other, memory_order_acq_rel);
  while (atomic_load_explicit(&wants[other], memory_order_acquire) &&
         atomic_load_explicit(turn, memory_order_acquire) == other) {}
}

void unlock(global atomic_int *wants, int me) {
  atomic_store_explicit(&wants[me], 0, memory_order_release);
}

kernel void count(global atomic_int *wants, global atomic_int *turn, global int *total) {
  int me = get_global_id(0);
  for (int round = 0; round < 2; round++) {
    lock(wants, turn, me);
    *total += 1;
    unlock(wants, me);
  }
}
