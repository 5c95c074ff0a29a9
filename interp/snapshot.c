#include "interp/snapshot.h"

#include "interp/pipes/pipes.h"
#include "interp/program.h"

struct interp_snapshot {
  struct arena *arena;
  struct interp_program *program;
  uint8_t **contents; // of each object; NULL unless it is in global memory
};

struct interp_snapshot *interp_snapshot_create(struct interp_program *program) {
  struct interp_snapshot *snapshot = ARENA_CREATE_OWNER(struct interp_snapshot);
  if (!snapshot)
    return NULL;
  const struct program_state *state = &program->state;
  snapshot->program = program;
  snapshot->contents = ARENA_TRY_ARRAY(snapshot->arena, uint8_t *, state->object_count);
  bool has_memory = snapshot->contents != NULL;
  for (uint32_t i = 0; has_memory && i < state->object_count; i++) {
    const struct object *object = &state->objects[i];
    if (!object->data || object->space != SPACE_GLOBAL)
      continue;
    snapshot->contents[i] = arena_try_copy(snapshot->arena, object->data, object->size);
    has_memory = snapshot->contents[i] != NULL;
  }
  if (has_memory)
    return snapshot;
  arena_destroy(snapshot->arena);
  return NULL;
}

void interp_snapshot_destroy(struct interp_snapshot *snapshot) {
  if (snapshot)
    arena_destroy(snapshot->arena);
}

void interp_snapshot_restore(const struct interp_snapshot *snapshot) {
  const struct program_state *state = &snapshot->program->state;
  for (uint32_t i = 0; i < state->object_count; i++)
    if (snapshot->contents[i])
      memcpy(state->objects[i].data, snapshot->contents[i], state->objects[i].size);
  pipe_storage_clear(state->pipes);
  lifetime_restart(interp_lifetime(snapshot->program));
}
