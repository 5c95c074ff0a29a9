#include "interp/pipes/pipes.h"

#include "runtime/pipe.h"

#include <stdlib.h>

struct pipe_storage {
  size_t count;
  struct stored_pipe {
    spirv_id id;
    struct pipe *pipe;
  } pipes[];
};

struct pipe_storage *pipe_storage_create(const struct spirv_module *module, struct error *error) {
  size_t count = 0;
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    count += instruction.opcode == SpvOpConstantPipeStorage;
  }
  struct pipe_storage *storage = calloc(1, sizeof *storage + count * sizeof(struct stored_pipe));
  if (!storage) {
    error_out_of_memory(error);
    return NULL;
  }
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    if (instruction.opcode != SpvOpConstantPipeStorage)
      continue;
    struct error cause;
    struct pipe *pipe = pipe_create(instruction.operands[0], instruction.operands[2], &cause);
    if (!pipe) {
      spirv_error(module, instruction, error, "%s", cause.message);
      pipe_storage_destroy(storage);
      return NULL;
    }
    storage->pipes[storage->count++] = (struct stored_pipe){instruction.result, pipe};
  }
  return storage;
}

void pipe_storage_destroy(struct pipe_storage *storage) {
  for (size_t i = 0; storage && i < storage->count; i++)
    pipe_destroy(storage->pipes[i].pipe);
  free(storage);
}

void pipe_storage_end_launch(struct pipe_storage *storage, const struct launch *launch,
                             bool finished) {
  for (size_t i = 0; i < storage->count; i++)
    pipe_end_launch(storage->pipes[i].pipe, launch, finished);
}

struct pipe *pipe_storage_find(const struct pipe_storage *storage, spirv_id id) {
  for (size_t i = 0; i < storage->count; i++)
    if (storage->pipes[i].id == id)
      return storage->pipes[i].pipe;
  return NULL;
}
