// Each sub-group's packets stay together and in order, wherever its reservation falls.
// RUN: lockstep run %s --kernel by_sub_group --global 6 --sub-group-size 3 --threads 1 \
// RUN:   pipe:i32:8=9 --print 0 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: {{^}}9 9 9 9 9 9 9 9{{$}}
// RUN: lockstep run %s --kernel by_sub_group --global 9 --sub-group-size 3 --threads 1 \
// RUN:   pipe:i32:8 --print 0 | FileCheck %s --check-prefix=WHOLE
// WHOLE: {{^}}2 1 0 5 4 3{{$}}
kernel void by_sub_group(write_only pipe int out) {
  int value = get_global_id(0);
  reserve_id_t id = sub_group_reserve_write_pipe(out, get_sub_group_size());
  if (!is_valid_reserve_id(id)) return;
  write_pipe(out, id, get_sub_group_size() - 1 - get_sub_group_local_id(), &value);
  sub_group_commit_write_pipe(out, id);
}

// Packets appear on commit, behind those of every earlier reservation.
// RUN: lockstep run %s --kernel order --global 1 pipe:i32:4 same:0 i32:7 --print 2 | FileCheck %s
// RUN: lockstep run %s --kernel order --global 1 pipe:i32:4 same:0 i32:7 --print 2 \
// RUN:   --address-bits 32 | FileCheck %s
// CHECK: {{^}}4 0 -1 2 10 20 0{{$}}
kernel void order(write_only pipe int out, read_only pipe int in, global int *seen) {
  int first = 10, second = 20;
  seen[0] = get_pipe_max_packets(out);
  reserve_id_t early = reserve_write_pipe(out, 1);
  write_pipe(out, &second);
  seen[1] = get_pipe_num_packets(in);
  seen[2] = read_pipe(in, &seen[4]);
  write_pipe(out, early, 0, &first);
  commit_write_pipe(out, early);
  seen[3] = get_pipe_num_packets(in);
  read_pipe(in, &seen[4]);
  read_pipe(in, &seen[5]);
  seen[6] = is_valid_reserve_id(reserve_write_pipe(out, 5));
}

// Of a batch's work-items, the first get what room or packets there are, whatever their size.
// RUN: lockstep run %s --kernel until_full --global 200 --local 200 pipe:i32x16:90 same:0 i32:200 \
// RUN:   --print 2 | xargs | grep -x "$(seq 0 199 | awk '{ print $1 %% 2 ? 0 : $1 < 180 ? $1 : -2 }' | xargs)"
kernel void until_full(write_only pipe int16 out, read_only pipe int16 in, global int *seen) {
  int id = get_global_id(0);
  int16 packet = id, back = 0;
  int failures = id % 2 ? 0 : write_pipe(out, &packet);
  barrier(CLK_GLOBAL_MEM_FENCE);
  failures += id % 2 ? 0 : read_pipe(in, &back);
  seen[id] = failures + back.sf;
}
