// LLVM IR to SPIR-V, and back. What cannot be translated is refused with its name and place.
#pragma once

#include "base/text.h"
#include "translator/options.h"

#include <llvm-c/Types.h>

struct spirv_module;

// Appends the binary, in host order. The module must pass LLVM's verifier. It is rewritten on the
// way into IR that means the same, and stays the caller's.
bool translate_to_spirv(LLVMModuleRef module, const struct translator_options *options,
                        struct text *binary, struct error *error);

// Whether translate_to_spirv can write the extension. The name need not end in a zero byte.
bool translate_writes_extension(const char *name, size_t length);

// Refuses an instruction whose operands its extension forbids, in llvm-spirv's words.
bool translate_check_operands(const struct spirv_module *module, struct error *error);

// Only rewrites the IR as translate_to_spirv does, like `llvm-spirv -s`.
bool translate_regularize(LLVMModuleRef module, const struct translator_options *options,
                          struct error *error);

// Gives a verified module, which the caller disposes of, or NULL. The context must be new, since
// this chooses between typed and opaque pointers. Specialize the module first if need be.
LLVMModuleRef translate_to_llvm(const struct spirv_module *module, LLVMContextRef context,
                                const struct translator_options *options, struct error *error);
