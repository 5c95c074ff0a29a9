// Where the two translations ask the extensions to take part.
//
// An extension that needs more than a row of the builtin table is a file here, which holds both
// of its directions and fills in a struct extension. All memory is the translation's arena.
#pragma once

#include "translator/to_llvm/reader.h"

// Any member may be NULL.
struct extension {
  const struct reader_rule *rules;
  // For a decorated variable or result. Gives the value that its users are to see.
  LLVMValueRef (*read_decorations)(struct reader *reader, spirv_id id, LLVMValueRef value);
  void (*read_function)(struct reader *reader, const struct spirv_function *source,
                        LLVMValueRef function);
  bool (*describes_mode)(SpvExecutionMode mode); // whether read_function does
  void (*read_module)(struct reader *reader);
};

extern const struct extension extension_aliasing, extension_function_metadata,
    extension_argument_metadata;

// Each of these calls the member of that name in every extension.

void extensions_add_rules(struct reader *reader);
LLVMValueRef extensions_read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value);
void extensions_read_function(struct reader *reader, const struct spirv_function *source,
                              LLVMValueRef function);
bool extensions_describe_mode(SpvExecutionMode mode);
void extensions_read_module(struct reader *reader);

// loop_controls.c

void extensions_read_loop_controls(struct reader *reader, struct loop_hints *hints);

// aliasing.c

void extensions_read_memory_operands(struct reader *reader, LLVMValueRef access, uint32_t mask,
                                     size_t first_operand);
