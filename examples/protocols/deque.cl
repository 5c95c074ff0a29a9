// Chase and Lev's work-stealing deque, with room for all of its tasks. Work-item 0 pushes two tasks
// and takes them back, while the others try to steal one each. Every task must be done once.
//
//   lockstep explore deque.cl --global 3 --local 1 i32:1 i32:1 i32:2 i32:2 --print done
#define NOTHING (-1)

typedef struct {
  global atomic_int *top, *bottom;
  global int *tasks;
} deque;

void push(deque *queue, int task) {
  int bottom = atomic_load_explicit(queue->bottom, memory_order_relaxed);
  queue->tasks[bottom] = task;
  atomic_store_explicit(queue->bottom, bottom + 1, memory_order_release);
}

bool claim(deque *queue, int top) {
  return atomic_compare_exchange_strong_explicit(queue->top, &top, top + 1, memory_order_seq_cst,
                                                 memory_order_relaxed);
}

int take(deque *queue) {
  int bottom = atomic_load_explicit(queue->bottom, memory_order_relaxed) - 1;
  atomic_store_explicit(queue->bottom, bottom, memory_order_relaxed);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  int top = atomic_load_explicit(queue->top, memory_order_relaxed);
  if (top < bottom)
    return queue->tasks[bottom];
  int task = top == bottom && claim(queue, top) ? queue->tasks[bottom] : NOTHING;
  atomic_store_explicit(queue->bottom, bottom + 1, memory_order_relaxed);
  return task;
}

int steal(deque *queue) {
  int top = atomic_load_explicit(queue->top, memory_order_relaxed);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  int bottom = atomic_load_explicit(queue->bottom, memory_order_acquire);
  return top < bottom && claim(queue, top) ? queue->tasks[top] : NOTHING;
}

void perform(int task, global int *done) {
  if (task != NOTHING)
    done[task] += 1;
}

kernel void work(global atomic_int *top, global atomic_int *bottom, global int *tasks,
                 global int *done) {
  deque queue = {top, bottom, tasks};
  if (get_global_id(0) > 0) {
    perform(steal(&queue), done);
    return;
  }
  push(&queue, 1);
  push(&queue, 0);
  perform(take(&queue), done);
  perform(take(&queue), done);
}
