// A seed switches work-items at atomics, within a work-group and between two.
// RUN: for seed in $(seq 16); do lockstep run %s --kernel increments --global 2 --local 2 i32:1 --print 0 --seed $seed; done | sort -u | xargs | grep -x "1 2"
// RUN: for seed in $(seq 16); do lockstep run %s --kernel increments --global 2 --local 1 i32:1 --print 0 --seed $seed; done | sort -u | xargs | grep -x "1 2"
kernel void increments(global atomic_int *count) {
  atomic_store(count, atomic_load(count) + 1);
}

// Some seeds also let one work-item pass a thousand atomics before the other takes a step.
// RUN: for seed in $(seq 60); do lockstep run %s --kernel runs_ahead --global 2 i32:1 i32:1 --print 1 --seed $seed; done | grep -x 1000
kernel void runs_ahead(global atomic_int *count, global int *seen) {
  for (int i = 0; get_global_id(0) == 0 && i < 1000; i++)
    atomic_fetch_add(count, 1);
  if (get_global_id(0) == 1)
    *seen = atomic_load(count);
}
