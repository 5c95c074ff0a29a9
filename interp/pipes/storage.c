#include "interp/pipes/pipes.h"
#include "runtime/library/pipe_registry.h"

#include <stdlib.h>

struct stored_pipe {
  spirv_id id;                 // of an OpConstantPipeStorage, or of a variable
  _Atomic(struct pipe *) pipe; // a variable has none until a kernel uses it as a pipe
};

struct pipe_storage {
  const struct spirv_module *module;
  struct pipe_registry *registry; // for launches that bring none
  size_t count;
  struct stored_pipe pipes[];
};

// DPC++ has no OpConstantPipeStorage, but a variable that holds the same three numbers.
struct pipe_description {
  uint32_t packet_size, packet_alignment, capacity;
};

static bool may_store_pipe(const struct spirv_module *module, struct spirv_instruction global) {
  enum { STORAGE_CLASS, POINTEE };
  if (global.opcode != SpvOpVariable)
    return global.opcode == SpvOpConstantPipeStorage;
  const spirv_id type = spirv_definition(module, global.type).operands[POINTEE];
  return spirv_opcode_of(module, type) == SpvOpTypeStruct &&
         spirv_layout_of(module, type).size == sizeof(struct pipe_description);
}

static bool add_pipes(struct pipe_storage *storage, struct error *error) {
  enum { PACKET_SIZE, PACKET_ALIGNMENT, CAPACITY };
  SPIRV_FOR_EACH (global, storage->module, storage->module->declarations) {
    if (!may_store_pipe(storage->module, global))
      continue;
    struct pipe *pipe = NULL;
    if (global.opcode == SpvOpConstantPipeStorage) {
      struct error cause;
      pipe = pipe_create(global.operands[PACKET_SIZE], global.operands[CAPACITY], &cause);
      if (!pipe)
        return spirv_error(storage->module, global, error, "%s", cause.message);
    }
    storage->pipes[storage->count].id = global.result;
    storage->pipes[storage->count++].pipe = pipe;
  }
  return true;
}

struct pipe_storage *pipe_storage_create(const struct spirv_module *module, struct error *error) {
  size_t count = 0;
  SPIRV_FOR_EACH (global, module, module->declarations)
    count += may_store_pipe(module, global);
  struct pipe_storage *storage = calloc(1, sizeof *storage + count * sizeof(struct stored_pipe));
  if (!storage) {
    error_out_of_memory(error);
    return NULL;
  }
  storage->module = module;
  storage->registry = count ? pipe_registry_create() : NULL;
  if (count && !storage->registry)
    error_out_of_memory(error);
  else if (add_pipes(storage, error))
    return storage;
  pipe_storage_destroy(storage);
  return NULL;
}

void pipe_storage_destroy(struct pipe_storage *storage) {
  if (!storage)
    return;
  for (size_t i = 0; i < storage->count; i++)
    if (spirv_opcode_of(storage->module, storage->pipes[i].id) == SpvOpConstantPipeStorage)
      pipe_destroy(storage->pipes[i].pipe);
  pipe_registry_destroy(storage->registry);
  free(storage);
}

void pipe_storage_clear(struct pipe_storage *storage) {
  for (size_t i = 0; i < storage->count; i++)
    if (storage->pipes[i].pipe)
      pipe_clear(storage->pipes[i].pipe);
}

void pipe_storage_end_launch(struct pipe_storage *storage, const struct launch *launch,
                             bool finished) {
  for (size_t i = 0; i < storage->count; i++)
    if (storage->pipes[i].pipe)
      pipe_end_launch(storage->pipes[i].pipe, launch, finished);
}

struct pipe *pipe_storage_find(const struct pipe_storage *storage, spirv_id id) {
  for (size_t i = 0; i < storage->count; i++)
    if (storage->pipes[i].id == id)
      return storage->pipes[i].pipe;
  return NULL;
}

// A pipe whose C++ name is local to a function has no linkage, but its kernels may still be in
// different programs. A variable with no name at all is only its own program's.
static struct pipe *open_pipe(struct worker *worker, struct pipe_storage *storage, spirv_id id,
                              const struct object *variable) {
  const char *name = spirv_linkage(storage->module, id, NULL);
  if (!name)
    name = spirv_name(storage->module, id);
  struct pipe_registry *shared = name && *name ? worker->run->launch->named_pipes : NULL;
  struct pipe_description description;
  memcpy(&description, variable->data, sizeof description);
  struct error error;
  struct pipe *pipe = pipe_registry_get(shared ? shared : storage->registry,
                                        shared ? name : variable->name, description.packet_size,
                                        description.capacity ? description.capacity : 1, &error);
  if (!pipe)
    worker_fail(worker, "pipe '%s': %s", variable->name, error.message);
  return pipe;
}

struct pipe *pipe_storage_find_at(struct worker *worker, uint64_t address) {
  const struct program_state *program = worker->run->program;
  struct pipe_storage *storage = program->pipes;
  const struct object *object = worker_object(worker, worker_pointer_at(worker, address));
  for (size_t i = 0; object->variable && i < storage->count; i++) {
    struct stored_pipe *stored = &storage->pipes[i];
    if (map_get(&program->variables, stored->id) != (uintptr_t)object->variable)
      continue;
    if (!stored->pipe)
      stored->pipe = open_pipe(worker, storage, stored->id, object);
    return stored->pipe;
  }
  return NULL;
}
