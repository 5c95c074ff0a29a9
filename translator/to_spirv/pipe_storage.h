// A pipe's storage outside functions. In LLVM IR it is the address of a variable of the type
// %spirv.ConstantPipeStorage, and in SPIR-V a constant handle.
#pragma once

#include "translator/to_spirv/writer.h"

bool writer_is_pipe_storage(LLVMValueRef value);
spirv_id writer_pipe_storage(struct writer *writer, LLVMValueRef variable);

// Whether some constant of that struct type has a pipe's storage as that member.
bool writer_holds_pipe_storage(const struct writer *writer, LLVMTypeRef record, unsigned member);
