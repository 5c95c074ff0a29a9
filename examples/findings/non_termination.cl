kernel void count(global atomic_int *lock, global int *total) {
  while (atomic_exchange(lock, 1) != 0) {}
  if (*total >= 2) return;
  *total += 1;
  atomic_store(lock, 0);
}

kernel void repaired(global atomic_int *lock, global int *total) {
  while (atomic_exchange(lock, 1) != 0) {}
  if (*total < 2) *total += 1;
  atomic_store(lock, 0);
}
