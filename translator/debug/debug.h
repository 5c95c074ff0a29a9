// Debug information in both directions: types, scopes, variables, and where each instruction is.
//
// A writer or a reader lives in the translation's arena and runs under its guard. It is NULL when
// the module has no debug information, and every function accepts NULL.
#pragma once

#include "spirv/builder.h"
#include "translator/options.h"

#include <llvm-c/Types.h>

// LLVM IR to SPIR-V.

struct debug_writer;

// The id of a constant or a global, or of an argument or instruction that is already translated.
// 0 if there is none. For a function it is its OpFunction, or else a constant with its address.
typedef spirv_id debug_id_of_value(void *context, LLVMValueRef value, bool is_definition);

// Call it after the last rewriting of the module. It takes the calls of llvm.dbg.* out.
struct debug_writer *debug_writer_create(struct arena *arena, struct spirv_builder *builder,
                                         LLVMModuleRef module,
                                         const struct translator_options *options,
                                         debug_id_of_value *id_of, void *context);

// Call these after each OpLabel, and before translating each instruction. They emit the lines too.
void debug_write_block(struct debug_writer *writer, LLVMBasicBlockRef block);
void debug_write_instruction(struct debug_writer *writer, LLVMValueRef instruction);
// After an OpLabel that has no block in LLVM, and so stands before or within that instruction.
void debug_write_part(struct debug_writer *writer, LLVMValueRef instruction);
void debug_writer_finish(struct debug_writer *writer); // after the last function

// SPIR-V to LLVM IR.

struct debug_reader;

// The value of an id that is global or already translated, or NULL.
typedef LLVMValueRef debug_value_of_id(void *context, spirv_id id);

// Call it once the global variables are translated.
struct debug_reader *debug_reader_create(struct arena *arena, const struct spirv_module *source,
                                         LLVMModuleRef module, debug_value_of_id *value_of,
                                         void *context);

// Call these before each function's body, each block and each instruction. The last keeps the
// builder's location up to date, and is true if nothing else is left to do.
void debug_read_function(struct debug_reader *reader, spirv_id id, LLVMValueRef function);
void debug_read_block(struct debug_reader *reader, const struct spirv_block *block);
bool debug_read_instruction(struct debug_reader *reader, struct spirv_instruction instruction,
                            LLVMBuilderRef builder);
