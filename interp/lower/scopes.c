// The chain of calls at a place. Lowering inlines some calls itself, and debug information tells of
// those that the compiler had inlined already.
#include "interp/lower/tables.h"
#include "spirv/debug.h"

enum { INLINED_DEPTH_LIMIT = 256 }; // the links may form a cycle

const struct place *lower_caller(const char *function, const struct place *call) {
  const bool is_wrapper =
      call && !call->caller && function && call->function && strcmp(function, call->function) == 0;
  return is_wrapper ? NULL : call;
}

static const char *function_around(const struct lowering *lowering, spirv_id scope) {
  const char *name =
      spirv_debug_string(spirv_debug_function_around(spirv_debug_find(lowering->module, scope)), 0);
  text_skip(&name, SPIRV_KERNEL_BODY_PREFIX);
  return *name ? name : NULL;
}

static void enter_scope(struct lowering *lowering, struct place *place, spirv_id scope,
                        spirv_id inlined_at, unsigned depth);

static const struct place *inlined_call(struct lowering *lowering, struct spirv_debug inlined_at,
                                        unsigned depth) {
  struct map *known = &lowering->frame->inlined_calls;
  if (map_get(known, inlined_at.id))
    return (const struct place *)(uintptr_t)map_get(known, inlined_at.id);
  const struct spirv_position position = spirv_debug_call(inlined_at);
  struct place *call = ARENA_NEW(lowering->function->arena, struct place);
  call->file = *position.line.file ? position.line.file : lowering->program->file;
  call->line = position.line.line;
  enter_scope(lowering, call, position.scope, position.inlined_at, depth + 1);
  *map_slot(lowering->function->scratch, known, inlined_at.id) = (uintptr_t)call;
  return call;
}

static void enter_scope(struct lowering *lowering, struct place *place, spirv_id scope,
                        spirv_id inlined_at, unsigned depth) {
  const struct inline_frame *frame = lowering->frame;
  const struct spirv_debug call = spirv_debug_find(lowering->module, inlined_at);
  if (call.number != SPIRV_DEBUG(DebugInlinedAt) || depth == INLINED_DEPTH_LIMIT) {
    place->function = frame->name;
    place->caller = frame->call;
    return;
  }
  place->function = function_around(lowering, scope);
  place->caller = lower_caller(place->function, inlined_call(lowering, call, depth));
}

void lower_follow_scope(struct lowering *lowering) {
  const struct spirv_debug scope = spirv_debug_decode(lowering->module, lowering->instruction);
  if (scope.number == SPIRV_DEBUG(DebugScope))
    enter_scope(lowering, &lowering->frame->line, spirv_debug_id(scope, 0),
                spirv_debug_id(scope, 1), 0);
}
