#include "interp/ir/arenas.h"

// Each arena's guard runs the next, and the last runs the step.
struct arena_guards {
  struct arena *arenas[3];
  size_t entered;
  void (*step)(void *);
  void *context;
  struct error *error;
  bool finished;
};

static void enter_next(void *context) {
  struct arena_guards *guards = context;
  if (guards->entered == COUNT_OF(guards->arenas)) {
    guards->step(guards->context);
    guards->finished = true;
  } else {
    arena_guard(guards->arenas[guards->entered++], enter_next, guards, guards->error);
  }
}

static struct arena *limited_arena(void) {
  struct arena *arena = arena_create();
  if (arena)
    arena_set_limit(arena, IR_MEMORY_LIMIT);
  return arena;
}

bool ir_create_arenas(struct ir_function *function, struct error *error) {
  function->arena = limited_arena();
  function->values = limited_arena();
  if (!function->arena || !function->values)
    return error_out_of_memory(error);
  return true;
}

bool ir_run_step(struct ir_function *function, void (*step)(void *), void *context,
                 struct error *error) {
  function->scratch = limited_arena();
  if (!function->scratch)
    return error_out_of_memory(error);
  struct arena_guards guards = {
      {function->arena, function->values, function->scratch}, 0, step, context, error};
  enter_next(&guards);
  arena_destroy(function->scratch);
  function->scratch = NULL;
  return guards.finished;
}
