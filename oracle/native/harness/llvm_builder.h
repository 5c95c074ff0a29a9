// Writes a harness into LLVM IR; see oracle/harness/harness.h.
#pragma once

#include "oracle/harness/common.h"
#include "oracle/native/compile/compile.h"

enum { SPIR_PRIVATE, SPIR_GLOBAL, SPIR_CONSTANT, SPIR_LOCAL, SPIR_GENERIC, SPIR_DEVICE, SPIR_HOST };

struct llvm_builder {
  struct builder builder;
  struct compiler *compiler;
  LLVMValueRef printf; // once it is needed
};

static inline LLVMValueRef as_value(harness_value value) {
  return (LLVMValueRef)value;
}

struct llvm_builder llvm_builder_for(struct compiler *compiler);

// The type in a parameter's attribute such as byval, or NULL.
LLVMTypeRef parameter_attribute_type(LLVMValueRef function, unsigned index, const char *name);

// discarded.c and wrapper.c. Each gives the changes that it made.
unsigned llvm_print_discarded(struct llvm_builder *builder, LLVMValueRef function);
unsigned llvm_add_wrapper(struct llvm_builder *builder, LLVMValueRef function, const char *name,
                          bool prints_pointer);

// add.c: for a module that has been parsed and verified.
void llvm_add_harness(struct compiler *compiler, const struct harness_options *options,
                      struct harness *harness);
