// Three kernels that run together, over two pipes that are too small for all their packets.
//
//   lockstep explore three_stages.json

// Each work-group fills some records, and sends their numbers in one reservation.
kernel void produce(global int *records, write_only pipe int numbers) {
  int number = get_global_id(0);
  records[number] = number + 1;
  reserve_id_t id;
  do
    id = work_group_reserve_write_pipe(numbers, get_local_size(0));
  while (!is_valid_reserve_id(id));
  write_pipe(numbers, id, get_local_id(0), &number);
  work_group_commit_write_pipe(numbers, id);
}

// Each work-item squares two records.
kernel void square(read_only pipe int numbers, global const int *records,
                   write_only pipe int squares) {
  for (int i = 0; i < 2; i++) {
    int number;
    while (read_pipe(numbers, &number) != 0) {}
    int result = records[number] * records[number];
    while (write_pipe(squares, &result) != 0) {}
  }
}

kernel void add(read_only pipe int squares, int count, global int *total) {
  for (int i = 0; i < count; i++) {
    int result;
    while (read_pipe(squares, &result) != 0) {}
    *total += result;
  }
}
