// Each work-item writes up to two packets of its group's reservation. See random_reservations.py.
kernel void fill(write_only pipe int out, int packets, global const int *indices) {
  int value = get_local_id(0);
  reserve_id_t id = work_group_reserve_write_pipe(out, packets);
  for (int i = 2 * value; i < 2 * value + 2; i++)
    if (indices[i] >= 0) write_pipe(out, id, indices[i], &value);
  work_group_commit_write_pipe(out, id);
}
