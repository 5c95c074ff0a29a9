// Each work-item follows a script, and logs what its atomics read. See random_programs.py.
enum { NOTHING, READ, WRITE, LOAD, STORE, EXCHANGE, FENCE, BARRIER, SUB_GROUP_BARRIER };

typedef struct {
  int action, target, order, scope, flags, value;
} step;

// A macro, since through a generic pointer an atomic would order both memories.
#define ATOMICS(flag) {                                                                      \
    if (next.action == LOAD) log[index] = atomic_load_explicit(flag, next.order, next.scope);  \
    if (next.action == STORE) atomic_store_explicit(flag, next.value, next.order, next.scope); \
    if (next.action == EXCHANGE)                                                               \
      log[index] = atomic_exchange_explicit(flag, next.value, next.order, next.scope);         \
  }

kernel void scripted(global const step *script, int length, global int *log, global int *global0,
                     global int *global1, global atomic_int *global_flags) {
  local int local0, local1;
  local atomic_int local_flags[2];
  if (get_local_id(0) < 2) atomic_init(&local_flags[get_local_id(0)], 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int index = get_global_id(0) * length, end = index + length; index < end; index++) {
    step next = script[index];
    int *data = next.target == 0   ? (int *)global0
                : next.target == 1 ? (int *)global1
                : next.target == 2 ? (int *)&local0
                                   : (int *)&local1;
    if (next.action == READ) log[index] = *data;
    if (next.action == WRITE) *data = next.value;
    if (next.action == BARRIER) work_group_barrier(next.flags, next.scope);
#if KINDS >= 1
    if (next.action == SUB_GROUP_BARRIER) sub_group_barrier(next.flags, next.scope);
#endif
#if KINDS >= 2
    if (next.target < 2) ATOMICS(&global_flags[next.target])
    else ATOMICS(&local_flags[next.target - 2])
    if (next.action == FENCE) atomic_work_item_fence(next.flags, next.order, next.scope);
#endif
  }
}
