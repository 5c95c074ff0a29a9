#include "runtime/library/pipe_registry.h"

#include "base/vector.h"

#include <pthread.h>
#include <string.h>

struct named_pipe {
  const char *name;
  struct pipe *pipe;
};

struct pipe_registry {
  struct arena *arena;
  pthread_mutex_t lock;
  VECTOR(struct named_pipe) pipes;
};

struct pipe_registry *pipe_registry_create(void) {
  struct pipe_registry *registry = ARENA_CREATE_OWNER(struct pipe_registry);
  if (registry)
    pthread_mutex_init(&registry->lock, NULL);
  return registry;
}

void pipe_registry_destroy(struct pipe_registry *registry) {
  if (!registry)
    return;
  VECTOR_FOR_EACH (named, &registry->pipes)
    pipe_destroy(named->pipe);
  pthread_mutex_destroy(&registry->lock);
  arena_destroy(registry->arena);
}

static struct pipe *get_locked(struct pipe_registry *registry, const char *name, size_t packet_size,
                               size_t capacity, struct error *error) {
  VECTOR_FOR_EACH (named, &registry->pipes)
    if (strcmp(named->name, name) == 0 && pipe_packet_size(named->pipe) == packet_size &&
        pipe_capacity(named->pipe) == capacity)
      return named->pipe;
  const struct named_pipe added = {arena_try_string(registry->arena, name),
                                   pipe_create(packet_size, capacity, error)};
  if (!added.pipe || (added.name && VECTOR_TRY_PUSH(registry->arena, &registry->pipes, added)))
    return added.pipe;
  pipe_destroy(added.pipe);
  error_out_of_memory(error);
  return NULL;
}

struct pipe *pipe_registry_get(struct pipe_registry *registry, const char *name, size_t packet_size,
                               size_t capacity, struct error *error) {
  pthread_mutex_lock(&registry->lock);
  struct pipe *pipe = get_locked(registry, name, packet_size, capacity, error);
  pthread_mutex_unlock(&registry->lock);
  return pipe;
}
