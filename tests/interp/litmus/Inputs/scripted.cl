// Each work-item follows a script, and logs what its atomics read and when. See random_programs.py.
enum {
  NOTHING, READ, WRITE, ASSIGN_COMPONENT, STORE_VECTOR, LOAD, STORE, EXCHANGE, COMPARE_EXCHANGE,
  FENCE, BARRIER, SUB_GROUP_BARRIER, ARRIVE, WAIT
};

#define SUB_GROUP_BARRIERS 1
#define SPLIT_BARRIERS 2
#define ATOMICS 4
#define FENCES 8
#define SEQ_CST_ONLY 16

typedef struct {
  int action, variable, component, flag, order, failure_order, scope, fence_flags, value;
} step;

#define DECLARE(name) \
  void __attribute__((overloadable, convergent)) name(cl_mem_fence_flags, memory_scope)
DECLARE(intel_work_group_barrier_arrive);
DECLARE(intel_work_group_barrier_wait);

#if FEATURES & SEQ_CST_ONLY
#define ORDER(order) memory_order_seq_cst
#define BARRIER_SCOPE(scope) memory_scope_work_group
#else
#define ORDER(order) order
#define BARRIER_SCOPE(scope) scope
#endif

global int2 global0, global1, global2, global3, global4, global5, global6, global7;
global atomic_int global_flag0, global_flag1;
volatile global int clock; // plain, so that it orders nothing

// A seed may switch work-items just before an atomic, so the time is taken after it.
#define TIMED(wanted, atomic) \
  if (next.action == wanted) { atomic; log[index].y = clock++; }

#define USE_FLAG(flag) {                                                                           \
    TIMED(LOAD, log[index].x = atomic_load_explicit(flag, ORDER(next.order), next.scope))          \
    TIMED(STORE, atomic_store_explicit(flag, next.value, ORDER(next.order), next.scope))           \
    TIMED(EXCHANGE,                                                                                \
          log[index].x = atomic_exchange_explicit(flag, next.value, ORDER(next.order), next.scope)) \
    TIMED(COMPARE_EXCHANGE,                                                                        \
          log[index].x = atomic_compare_exchange_strong_explicit(                                  \
              flag, component, next.value, ORDER(next.order), ORDER(next.failure_order), next.scope)) \
  }

kernel void scripted(global const step *script, int length, global int2 *log) {
  local int2 local0, local1, local2, local3, local4, local5, local6, local7;
  local atomic_int local_flag0, local_flag1;
  int2 *variables[] = {&global0, &global1, &global2, &global3, &global4, &global5, &global6, &global7,
                       &local0, &local1, &local2, &local3, &local4, &local5, &local6, &local7};
  if (get_local_id(0) == 0) {
    local0 = local1 = local2 = local3 = local4 = local5 = local6 = local7 = 0;
    atomic_init(&local_flag0, 0);
    atomic_init(&local_flag1, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int index = get_global_id(0) * length, end = index + length; index < end; index++) {
    step next = script[index];
    int2 *vector = variables[next.variable];
    int *component = (int *)vector + next.component;
    if (next.action == READ) log[index].x = *component;
    if (next.action == WRITE) *component = next.value;
    if (next.action == ASSIGN_COMPONENT && next.component == 0) vector->x = next.value;
    if (next.action == ASSIGN_COMPONENT && next.component == 1) vector->y = next.value;
    if (next.action == STORE_VECTOR) { // it writes y too, though with the value that it read
      int2 whole = vload2(0, (int *)vector);
      whole.x = next.value;
      vstore2(whole, 0, (int *)vector);
    }
    if (next.action == BARRIER) work_group_barrier(next.fence_flags, BARRIER_SCOPE(next.scope));
#if FEATURES & SUB_GROUP_BARRIERS
    if (next.action == SUB_GROUP_BARRIER) sub_group_barrier(next.fence_flags, next.scope);
#endif
#if FEATURES & SPLIT_BARRIERS
    if (next.action == ARRIVE) intel_work_group_barrier_arrive(next.fence_flags, next.scope);
    if (next.action == WAIT) intel_work_group_barrier_wait(next.fence_flags, next.scope);
#endif
#if FEATURES & ATOMICS
    if (next.flag == 0) USE_FLAG(&global_flag0)
    if (next.flag == 1) USE_FLAG(&global_flag1)
    if (next.flag == 2) USE_FLAG(&local_flag0)
    if (next.flag == 3) USE_FLAG(&local_flag1)
#endif
#if FEATURES & FENCES
    if (next.action == FENCE) atomic_work_item_fence(next.fence_flags, next.order, next.scope);
#endif
  }
}
