// Pipe instructions, and the pipes that a module declares for itself.
#pragma once

#include "interp/lower/lower.h"
#include "interp/machine/batch.h"

bool lower_pipes(struct lowering *lowering);

// The instruction that a call or collective stands for, if its result can depend on other
// work-items or theirs on it. Otherwise NULL.
const struct pipe_instruction *pipe_step_of(const struct ir_value *value);

// Tells an execution of such an operation. The call has its operands, and the instruction as data.
// False if it names no pipe.
struct actor;
bool pipe_request_step(struct actor *actor, const struct call *call);

// One pipe for each OpConstantPipeStorage, and for each variable that serves as one. It keeps its
// packets from launch to launch. The program owns the storage, and gives it to each of its runs.
struct pipe_storage;

struct pipe_storage *pipe_storage_create(const struct spirv_module *module, struct error *error);
void pipe_storage_destroy(struct pipe_storage *storage); // accepts NULL
void pipe_storage_clear(struct pipe_storage *storage);   // empties every pipe
void pipe_storage_end_launch(struct pipe_storage *storage, const struct launch *launch,
                             bool finished);

// A pipe value is this bit and the id of an OpConstantPipeStorage, or names an argument, or is the
// address of a variable.
enum { PIPE_IN_STORAGE = SPIRV_BOUND_LIMIT };
struct pipe *pipe_storage_find(const struct pipe_storage *storage, spirv_id id); // or NULL
struct pipe *pipe_storage_find_at(struct worker *worker, uint64_t address);      // or NULL
