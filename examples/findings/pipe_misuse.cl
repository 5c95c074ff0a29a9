kernel void produce(write_only pipe int out) {
  int value = get_global_id(0);
  reserve_id_t id = work_group_reserve_write_pipe(out, get_local_size(0));
  if (is_valid_reserve_id(id))
    write_pipe(out, id, get_local_id(0), &value);
}

kernel void repaired(write_only pipe int out) {
  int value = get_global_id(0);
  reserve_id_t id = work_group_reserve_write_pipe(out, get_local_size(0));
  if (is_valid_reserve_id(id)) {
    write_pipe(out, id, get_local_id(0), &value);
    work_group_commit_write_pipe(out, id);
  }
}
