// Each work-item follows a script. See executions.py for the actions.
enum { NOTHING, LOAD, STORE, EXCHANGE, ADD, COUNT, COMPARE, FENCE, BARRIER, WAIT, WRITE, READ };
enum { LOCAL_LOCATION = 2 };

typedef struct {
  int action, location, order, scope, flags, value, expected;
} step;

volatile global int plain;

#define PERFORM(atom) {                                                                            \
    if (next.action == LOAD) result = atomic_load_explicit(atom, next.order);                      \
    if (next.action == STORE) atomic_store_explicit(atom, next.value, next.order);                 \
    if (next.action == EXCHANGE) result = atomic_exchange_explicit(atom, next.value, next.order);  \
    if (next.action == ADD) result = atomic_fetch_add_explicit(atom, next.value, next.order);      \
    if (next.action == COUNT) atomic_fetch_add_explicit(atom, next.value, next.order);             \
    if (next.action == COMPARE) {                                                                  \
      result = next.expected;                                                                      \
      atomic_compare_exchange_strong_explicit(atom, &result, next.value, next.order,               \
                                              memory_order_relaxed);                               \
    }                                                                                              \
    if (next.action == WAIT)                                                                       \
      while ((result = atomic_load_explicit(atom, next.order)) == 0) {}                            \
  }

kernel void scripted(global const step *script, int length, global int *results,
                     global atomic_int *memory) {
  local atomic_int near;
  if (get_local_id(0) == 0)
    atomic_init(&near, 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  bool is_enabled = true;
  for (int index = get_global_id(0) * length, end = index + length; index < end; index++) {
    step next = script[index];
    int result = -1;
    if (next.location == LOCAL_LOCATION)
      PERFORM(&near)
    else
      PERFORM(&memory[next.location])
    if (next.action == FENCE) atomic_work_item_fence(next.flags, next.order, next.scope);
    if (next.action == BARRIER) barrier(next.flags);
    if (next.action == WRITE && is_enabled) plain = index + 1;
    if (next.action == READ && is_enabled) (void)plain;
    if (result >= 0) {
      results[index] = result;
      is_enabled = result != 0;
    }
  }
}
