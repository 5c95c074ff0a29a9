// Pipe instructions, and the pipes that a module declares for itself.
#pragma once

#include "interp/lower/lower.h"
#include "interp/run/batch.h"

bool lower_pipes(struct lowering *lowering);

// One pipe for each OpConstantPipeStorage. It keeps its packets from launch to launch. The program
// owns the storage, and gives it to each of its runs.
struct pipe_storage;

struct pipe_storage *pipe_storage_create(const struct spirv_module *module, struct error *error);
void pipe_storage_destroy(struct pipe_storage *storage); // accepts NULL
void pipe_storage_end_launch(struct pipe_storage *storage, const struct launch *launch,
                             bool finished);

// A pipe value is this bit and the id of an OpConstantPipeStorage, or else names an argument.
enum { PIPE_IN_STORAGE = SPIRV_BOUND_LIMIT };
struct pipe *pipe_storage_find(const struct pipe_storage *storage, spirv_id id); // or NULL

struct pipe_storage *interp_pipe_storage(const struct interp_program *program);
