// Each work-item follows a script. See random_pipes.py.
enum { NOTHING, MOVE, RESERVE, COMMIT, COUNT };
enum { ITEMS = 2, LENGTH = 3, FAILED = -1 };

kernel void produce(write_only pipe int queue, global const int *script, global int *results) {
  reserve_id_t id = CLK_NULL_RESERVE_ID;
  for (int index = get_global_id(0) * LENGTH, end = index + LENGTH; index < end; index++) {
    int first = 10 * (index + 1), second = first + 1;
    if (script[index] == MOVE && write_pipe(queue, &first) != 0)
      results[index] = FAILED;
    if (script[index] == RESERVE) {
      id = reserve_write_pipe(queue, 2);
      if (!is_valid_reserve_id(id))
        results[index] = FAILED;
      else
        write_pipe(queue, id, 0, &first), write_pipe(queue, id, 1, &second);
    }
    if (script[index] == COMMIT && is_valid_reserve_id(id))
      commit_write_pipe(queue, id);
    if (script[index] == COUNT)
      results[index] = get_pipe_num_packets(queue);
  }
}

kernel void consume(read_only pipe int queue, global const int *script, global int *results) {
  reserve_id_t id = CLK_NULL_RESERVE_ID;
  for (int index = (ITEMS + get_global_id(0)) * LENGTH, end = index + LENGTH; index < end; index++) {
    int first, second;
    if (script[index] == MOVE)
      results[index] = read_pipe(queue, &first) == 0 ? first : FAILED;
    if (script[index] == RESERVE) {
      id = reserve_read_pipe(queue, 2);
      results[index] = FAILED;
      if (is_valid_reserve_id(id)) {
        read_pipe(queue, id, 0, &first), read_pipe(queue, id, 1, &second);
        results[index] = first + 1000 * second;
      }
    }
    if (script[index] == COMMIT && is_valid_reserve_id(id))
      commit_read_pipe(queue, id);
    if (script[index] == COUNT)
      results[index] = get_pipe_num_packets(queue);
  }
}
