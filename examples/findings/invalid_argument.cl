kernel void last(global int *data) {
  size_t i = get_global_id(0);
  data[i] = work_group_broadcast(data[i], get_local_size(0));
}

kernel void repaired(global int *data) {
  size_t i = get_global_id(0);
  data[i] = work_group_broadcast(data[i], get_local_size(0) - 1);
}
