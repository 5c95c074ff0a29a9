kernel void broken(global atomic_int *lock, global int *total) {
  while (atomic_load(lock) != 0) {}
  atomic_store(lock, 1);
  *total += 1;
  atomic_store(lock, 0);
}

kernel void repaired(global atomic_int *lock, global int *total) {
  while (atomic_exchange(lock, 1) != 0) {}
  *total += 1;
  atomic_store(lock, 0);
}
