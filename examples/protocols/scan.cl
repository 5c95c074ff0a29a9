// A prefix sum in one launch, with Merrill and Garland's look-back. Each work-group publishes the
// sum of its tile, and then adds up those before it until it meets one that knows its whole prefix.
//
//   lockstep explore scan.cl --global 6 --local 2 i32:6=1,2,3,4,5,6 u32:1 i32:3 i32:3 i32:3
enum { NOT_READY, HAS_SUM, HAS_PREFIX };

int look_back(uint tile, int sum, global atomic_int *states, global int *sums,
              global int *prefixes) {
  sums[tile] = sum;
  atomic_store_explicit(&states[tile], HAS_SUM, memory_order_release);
  int before = 0;
  for (int other = tile - 1; other >= 0; other--) {
    int state;
    while ((state = atomic_load_explicit(&states[other], memory_order_acquire)) == NOT_READY) {}
    before += state == HAS_PREFIX ? prefixes[other] : sums[other];
    if (state == HAS_PREFIX)
      break;
  }
  prefixes[tile] = before + sum;
  atomic_store_explicit(&states[tile], HAS_PREFIX, memory_order_release);
  return before;
}

kernel void scan(global int *data, global atomic_uint *next_tile, global atomic_int *states,
                 global int *sums, global int *prefixes) {
  size_t last = get_local_size(0) - 1;
  bool is_last = get_local_id(0) == last;
  uint tile = is_last ? atomic_fetch_add_explicit(next_tile, 1, memory_order_relaxed) : 0;
  tile = work_group_broadcast(tile, last);
  size_t i = tile * get_local_size(0) + get_local_id(0);
  int own = work_group_scan_inclusive_add(data[i]);
  int before = is_last ? look_back(tile, own, states, sums, prefixes) : 0;
  data[i] = own + work_group_broadcast(before, last);
}
