// Whether anything could tell one object from a copy of it, or from an older one in its place.
#pragma once

#include "translator/to_spirv/ir.h"

// False only if the pointer is just read and written through: it is not compared, stored or
// returned, here or in a function that it is passed to. Only a pointer to a constant may meet
// others in a phi or a select, since any copy of a constant reads the same.
bool pointer_escapes(struct arena *arena, LLVMValueRef pointer);

// Whether all its uses are in one kernel that nothing calls.
bool variable_has_one_kernel(struct arena *arena, LLVMValueRef variable);

// Whether one call of its function may run the instruction more than once.
bool instruction_may_repeat(struct arena *arena, LLVMValueRef instruction);
